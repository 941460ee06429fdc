why: A guess in the provider block causes no fault.
runs:
  - {verify: [., --guess], exit: 3, applies: true}
