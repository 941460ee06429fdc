why: Nothing is known of a cluster, a task definition, a listener or a network that others own, so none is at fault.
runs:
  - {verify: [., --guess], exit: 3, applies: true}
