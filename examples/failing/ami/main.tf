# The image ID was pasted from a tutorial, and names no image in this region.
#
# Fails at: apply
# With: InvalidAMIID.NotFound
# Naming: ami-abcd1234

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

resource "aws_instance" "web" {
  ami           = "ami-abcd1234"
  instance_type = "t3.micro"
}
