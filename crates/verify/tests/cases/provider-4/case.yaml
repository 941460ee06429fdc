why: Provider 4 asks every VPC about ClassicLink.
provider: 4
runs:
  - {verify: [.], exit: 0}
