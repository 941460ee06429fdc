# The application's VPC has a route to the peered one, and that has none back.
#
# Fails at: connects
# With: has no route back to 10.1.1.
# Naming: aws_route_table.shared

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

resource "aws_vpc" "app" {
  cidr_block = "10.1.0.0/16"
}

resource "aws_vpc" "shared" {
  cidr_block = "10.2.0.0/16"
}

resource "aws_subnet" "app" {
  vpc_id            = aws_vpc.app.id
  cidr_block        = "10.1.1.0/24"
  availability_zone = "us-east-1a"
}

resource "aws_subnet" "shared" {
  vpc_id            = aws_vpc.shared.id
  cidr_block        = "10.2.1.0/24"
  availability_zone = "us-east-1a"
}

resource "aws_vpc_peering_connection" "shared" {
  vpc_id      = aws_vpc.app.id
  peer_vpc_id = aws_vpc.shared.id
  auto_accept = true
}

resource "aws_route" "to_shared" {
  route_table_id            = aws_vpc.app.main_route_table_id
  destination_cidr_block    = aws_vpc.shared.cidr_block
  vpc_peering_connection_id = aws_vpc_peering_connection.shared.id
}

resource "aws_route_table" "shared" {
  vpc_id = aws_vpc.shared.id
}

resource "aws_route_table_association" "shared" {
  route_table_id = aws_route_table.shared.id
  subnet_id      = aws_subnet.shared.id
}

resource "aws_security_group" "directory" {
  vpc_id = aws_vpc.shared.id

  ingress {
    protocol    = "tcp"
    from_port   = 636
    to_port     = 636
    cidr_blocks = [aws_vpc.app.cidr_block]
  }
}

resource "aws_instance" "app" {
  ami           = data.aws_ssm_parameter.image.insecure_value
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.app.id
}

resource "aws_instance" "directory" {
  ami                    = data.aws_ssm_parameter.image.insecure_value
  instance_type          = "t3.micro"
  subnet_id              = aws_subnet.shared.id
  vpc_security_group_ids = [aws_security_group.directory.id]
}
