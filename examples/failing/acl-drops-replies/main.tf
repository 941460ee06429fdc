# The ACL is written as if it kept state: it lets port 6379 in and out, and the replies go to other ports.
#
# Fails at: connects
# With: has no outbound rule for the replies
# Naming: aws_network_acl.cache

terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.40"
    }
  }
}

provider "aws" {
  region = "us-east-1"
}

data "aws_ssm_parameter" "image" {
  name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "app" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "us-east-1a"
}

resource "aws_subnet" "cache" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.2.0/24"
  availability_zone = "us-east-1a"
}

resource "aws_network_acl" "cache" {
  vpc_id     = aws_vpc.main.id
  subnet_ids = [aws_subnet.cache.id]

  ingress {
    rule_no    = 100
    action     = "allow"
    protocol   = "tcp"
    from_port  = 6379
    to_port    = 6379
    cidr_block = aws_subnet.app.cidr_block
  }

  egress {
    rule_no    = 100
    action     = "allow"
    protocol   = "tcp"
    from_port  = 6379
    to_port    = 6379
    cidr_block = aws_subnet.app.cidr_block
  }
}

resource "aws_instance" "app" {
  ami           = data.aws_ssm_parameter.image.insecure_value
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.app.id
}

resource "aws_instance" "cache" {
  ami           = data.aws_ssm_parameter.image.insecure_value
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.cache.id
}
