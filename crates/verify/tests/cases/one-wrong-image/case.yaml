why: The template has the fault. The group that uses it has none of its own.
runs:
  - {verify: [.], exit: 1, fault-at: aws_launch_template.t, says: [1 fault]}
