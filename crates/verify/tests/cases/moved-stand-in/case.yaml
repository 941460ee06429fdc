why: A stand-in can move to another type, and can change.
runs:
  - {verify: [new, --from, old], exit: 3, applies: true}
