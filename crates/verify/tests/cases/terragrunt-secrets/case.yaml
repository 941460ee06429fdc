why: Neither a line of the unit nor the password in its source is shown.
runs:
  - {verify: [line], exit: [1, 2], never: [q1x9z]}
  - {verify: [source], exit: 2, never: [q1x9z]}
