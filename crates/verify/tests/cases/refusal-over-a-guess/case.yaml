why: The subnet may well lie in the real VPC. The line that accepts the resource does not accept that refusal.
runs:
  - {verify: [.], exit: 3, applies: true, says: ["aws_subnet.a: InvalidSubnet.Range over aws_vpc.v.cidr_block"]}
  - {verify: [., --accept], exit: 0}
