why: A stack that was first applied with -target can accept that, and still be judged whole.
runs:
  - {verify: [.], exit: 0, applies: true}
  - {verify: [., --orders, "1", --binary, tofu], exit: 0, applies: true}
