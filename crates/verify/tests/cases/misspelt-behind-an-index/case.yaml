why: No value of the variable would give a subnet this attribute, or the object that member.
runs:
  - {verify: [splat, --guess], exit: 1, says: [cidr_blocks]}
  - {verify: [object, --guess], exit: 1, says: [nmae]}
