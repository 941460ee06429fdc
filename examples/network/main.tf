# A three-tier network across three zones: public, application and data subnets, with their routes and firewalls.

terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.40"
    }
  }
}

provider "aws" {
  region = "eu-west-1"
}

data "aws_availability_zones" "available" {
  state = "available"
}

locals {
  # Each zone's name, with its position.
  zones = { for index, name in slice(data.aws_availability_zones.available.names, 0, 3) : name => index }
}

resource "aws_vpc" "main" {
  cidr_block           = "10.20.0.0/16"
  enable_dns_hostnames = true

  tags = { Name = "shop" }
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id

  tags = { Name = "shop" }
}

output "vpc_id" {
  value = aws_vpc.main.id
}
