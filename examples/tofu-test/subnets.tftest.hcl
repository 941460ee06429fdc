provider "aws" {
  region = "eu-west-1"
}

variables {
  cidr_block = "10.50.0.0/16"
}

run "makes_a_subnet_in_each_zone" {
  variables {
    zones = ["eu-west-1a", "eu-west-1b"]
  }

  assert {
    condition     = length(distinct(values(output.subnet_ids))) == 2
    error_message = "Each zone needs a subnet of its own."
  }

  assert {
    condition     = alltrue([for subnet in aws_subnet.this : startswith(subnet.availability_zone_id, "euw1-az")])
    error_message = "The subnets must lie in the provider's region."
  }
}

run "grows_by_a_zone" {
  variables {
    zones = ["eu-west-1a", "eu-west-1b", "eu-west-1c"]
  }

  assert {
    condition     = alltrue([for subnet in aws_subnet.this : subnet.vpc_id == output.vpc_id])
    error_message = "Old and new subnets must share one VPC."
  }

  assert {
    condition     = aws_subnet.this["eu-west-1c"].cidr_block == "10.50.32.0/20"
    error_message = "The new subnet must take the next free block."
  }
}
