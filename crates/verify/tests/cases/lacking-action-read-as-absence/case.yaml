why: The provider takes any 400 from DescribeTaskDefinition for a missing definition, so its error hides that Mocklord lacks the action.
runs:
  - exit: 3
    applies: true
    says: [Mocklord lacks ecs:DescribeTaskDefinition]
