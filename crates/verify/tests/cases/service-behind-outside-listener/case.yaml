why: A target group lacks its load balancer here only because the listener that would give it one is not the stack's.
runs:
  - {verify: [., --guess], exit: 3, applies: true}
  - verify: [.]
    env: {TF_VAR_listener_arn: "arn:aws:elasticloadbalancing:eu-west-1:123456789012:listener/app/shared/50dc6c495c0c9188/f2f7dc8efc522ab2"}
    exit: 3
    applies: true
