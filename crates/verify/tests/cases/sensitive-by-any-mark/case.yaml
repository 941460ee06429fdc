why: Each of these is marked in another way, and each is quoted by an error or a log line.
runs:
  - {verify: [., -v], exit: 1, env: {TF_VAR_team: Team-Q1x9z, TF_VAR_list: '["q1x9z-item"]'}, never: [q1x9z, Q1x9z, Q1X9Z, cTF4OXotaXRlbQ]}
  - {verify: [function], exit: 1, never: [q1x9z]}
