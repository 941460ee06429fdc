why: The provider wants one of several arguments, and the one that the stack gives comes from a stand-in.
runs:
  - exit: 3
    applies: true
    says: [it depends on data.external.package]
