why: The provider says in its own words that the zone is not found, and the account may well hold it.
runs:
  - {verify: [.], exit: 3, applies: true}
