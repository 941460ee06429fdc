why: Tasks without a way to the internet start if each service that they need has an endpoint.
runs:
  - {verify: [.], exit: 0, says: [nothing is known to cut off], never: [can reach their registry]}
  - verify: [.]
    env: {TF_VAR_endpoints: '["ecr.api", "ecr.dkr"]'}
    exit: 1
    applies: true
    fault-at: aws_ecs_service.app
    says: [cannot reach CloudWatch Logs]
