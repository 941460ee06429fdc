why: This resource cuts the request's ID out of its error, which still has to be put down to Mocklord.
runs:
  - {verify: [.], exit: 3, applies: true, says: [Mocklord lacks ecs:CreateExpressGatewayService]}
