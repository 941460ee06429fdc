why: A stand-in plans no change where Terraform is told to ignore one.
runs:
  - {verify: [.], exit: 3, applies: true, never: [not empty]}
