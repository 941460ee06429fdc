why: A service needs a port that its task has, and a target group that has a load balancer.
runs:
  - {verify: [.], exit: 1, fault-at: aws_ecs_service.app, says: [does not have an associated load balancer]}
  - {verify: [.], env: {TF_VAR_port: "8080"}, exit: 1, fault-at: aws_ecs_service.app, says: [did not have a container port 8080]}
