why: Tasks are not known to be cut off while a guess decides which endpoints there are.
runs:
  - {verify: [., --guess], exit: 3, applies: true, says: [whether the tasks of aws_ecs_service.app can reach]}
