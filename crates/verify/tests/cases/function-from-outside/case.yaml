why: A role, code, a layer, a queue, a bus and another function may all come from outside the stack.
runs:
  - {verify: [stack], exit: 3, applies: true, says: ['"judged": 9', tools.zip]}
