terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
  backend "s3" {
    bucket = "example-state"
    key    = "network.tfstate"
    region = "eu-west-1"
  }
}

provider "aws" {
  region = "eu-west-1"
}

variable "cidr" {
  type = string
}

resource "aws_vpc" "main" {
  cidr_block = var.cidr
  tags       = { Name = terraform.workspace }
}

resource "aws_subnet" "all" {
  for_each = {
    data-a = { zone = "a", number = 0 }
    data-b = { zone = "b", number = 1 }
    web    = { zone = "a", number = 2 }
  }
  vpc_id            = aws_vpc.main.id
  availability_zone = "eu-west-1${each.value.zone}"
  cidr_block        = cidrsubnet(var.cidr, 8, each.value.number)
  tags              = { Name = each.key }
}

output "vpc_id" {
  value = aws_vpc.main.id
}

output "subnet_ids" {
  value = { for name, subnet in aws_subnet.all : name => subnet.id }
}
