terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
  backend "s3" {
    bucket = "example-state"
    key    = "app.tfstate"
    region = "eu-west-1"
  }
}

provider "aws" {
  region = "eu-west-1"
}

variable "machines" {
  type = number
}

data "terraform_remote_state" "network" {
  backend   = "s3"
  workspace = terraform.workspace
  config = {
    bucket = "example-state"
    key    = "network.tfstate"
    region = "eu-west-1"
  }
}

data "terraform_remote_state" "database" {
  backend   = "s3"
  workspace = terraform.workspace
  config = {
    bucket = "example-state"
    key    = "database.tfstate"
    region = "eu-west-1"
  }
}

data "aws_subnet" "web" {
  tags = { Name = "web" }
}

module "group" {
  source = "../modules/group"
  name   = "app"
  vpc_id = data.terraform_remote_state.network.outputs.vpc_id
}

resource "aws_vpc_security_group_ingress_rule" "database" {
  security_group_id            = data.terraform_remote_state.database.outputs.group_id
  referenced_security_group_id = module.group.id
  ip_protocol                  = "tcp"
  from_port                    = 5432
  to_port                      = 5432
}

resource "aws_instance" "web" {
  count                  = var.machines
  ami                    = "resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
  instance_type          = "t3.micro"
  subnet_id              = data.aws_subnet.web.id
  vpc_security_group_ids = [module.group.id]

  lifecycle {
    ignore_changes = [ami]
  }
}
