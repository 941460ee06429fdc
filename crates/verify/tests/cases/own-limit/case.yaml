why: AWS would start them all, given the quota.
runs:
  - {verify: [.], exit: 3, applies: true, says: ["limit of Mocklord's own"]}
