why: Each count needs an apply before it. The fault is reported, and what lies behind both is judged.
runs:
  - {verify: [.], exit: 1, says: [Invalid for_each argument, db.t9.huge]}
