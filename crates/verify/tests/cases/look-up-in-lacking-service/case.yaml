why: A look-up that fails for want of an action is put down to Mocklord, and not to the stack.
runs:
  - exit: 3
    applies: true
    says: [Mocklord lacks kinesis:DescribeStream]
