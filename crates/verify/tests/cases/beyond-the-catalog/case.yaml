why: What the catalog could not check is in the report.
runs:
  - {verify: [.], exit: 0, says: ["not checked: the database parameter no_such_setting"], never: [AWS would accept]}
