why: Two subnets overlap and one is too small, in any VPC.
runs:
  - {verify: [.], exit: 1, says: [InvalidSubnet.Conflict, InvalidSubnet.Range]}
