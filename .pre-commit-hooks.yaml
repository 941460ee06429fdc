- id: mocklord
  name: mocklord verify
  description: Check what AWS would say to the stacks that a commit touches
  language: python
  entry: mocklord verify
  args: [--changed-since=HEAD]
  files: (\.(tf|tofu|tfvars)(\.json)?|\.hcl|(^|/)mocklord\.toml)$
  pass_filenames: false
  require_serial: true
