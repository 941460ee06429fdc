why: Of an object with a guess in it, the members that are written out stay certain.
runs:
  - {verify: [., --guess], exit: 1, fault-at: module.db.aws_db_instance.d}
