why: AWS's policy for execution roles lets them pull and log, but not read a secret.
runs:
  - {verify: [.], exit: 1, applies: true, fault-at: aws_ecs_task_definition.app, says: ["secretsmanager:GetSecretValue"], never: ["ecr:"]}
