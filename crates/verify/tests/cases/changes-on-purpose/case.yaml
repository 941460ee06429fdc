why: Default tags, a trigger and what follows from it change on purpose. Drift beside that is still a fault.
runs:
  - {verify: [meant], exit: 0}
  - {verify: [drifting], exit: 1, fault-at: aws_route_table.r}
