why: Nothing is known of the scopes, providers and attributes of a pool from outside, so a client may name any.
runs:
  - {verify: [.], exit: 3, applies: true}
