why: A guess that the provider refuses gives way to one from its list or its range.
runs:
  - {verify: [., --guess], exit: 3, applies: true, never: [depends on something made up]}
