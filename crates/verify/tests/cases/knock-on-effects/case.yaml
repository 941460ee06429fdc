why: The fault is given once, and what fails through it is no further fault.
runs:
  - {verify: [.], exit: 1, fault-at: aws_subnet.a, never: [2 faults]}
