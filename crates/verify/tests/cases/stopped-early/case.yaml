why: Nobody can tell from a run that has stopped what they would accept.
runs:
  - {verify: [., --accept], exit: 1, never: [unjudged = , exists =]}
