- id: mocklord
  name: mocklord verify
  description: Check what AWS would say to the change that a commit makes
  language: python
  # pre-commit adds the files to check. It names none that is deleted, so Git is asked too.
  entry: mocklord verify --changed-since=HEAD
  always_run: true
  require_serial: true
