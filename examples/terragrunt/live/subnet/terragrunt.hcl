include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules//subnet"
}

dependency "vpc" {
  config_path = "../vpc"
}

inputs = {
  vpc_id = dependency.vpc.outputs.id
  cidr   = "10.7.1.0/24"
}
