why: Provider 3 asks every VPC about ClassicLink.
provider: 3
runs:
  - {verify: [.], exit: 0}
