why: AWS takes a trigger whose function does not admit Cognito, and a task whose role may not call its function.
runs:
  - {verify: [closed], exit: 1, applies: true, says: [cognito-idp.amazonaws.com is not allowed, "run a state machine's tasks"]}
  - {verify: [open], exit: 0}
