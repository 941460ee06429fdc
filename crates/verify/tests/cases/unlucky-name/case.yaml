why: A user name must start with a letter, and one draw in four starts with a digit.
runs:
  - {verify: [.], exit: 1, fault-at: aws_db_instance.d, says: [random_string.user can draw]}
