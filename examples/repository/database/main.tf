terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
  backend "s3" {
    bucket = "example-state"
    key    = "database.tfstate"
    region = "eu-west-1"
  }
}

provider "aws" {
  region = "eu-west-1"
}

variable "instance_class" {
  type = string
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

locals {
  network = data.terraform_remote_state.network.outputs
}

module "group" {
  source = "../modules/group"
  name   = "database"
  vpc_id = local.network.vpc_id
}

resource "aws_db_subnet_group" "main" {
  name       = "main"
  subnet_ids = [local.network.subnet_ids["data-a"], local.network.subnet_ids["data-b"]]
}

resource "aws_db_instance" "main" {
  identifier                  = "main"
  engine                      = "postgres"
  instance_class              = var.instance_class
  allocated_storage           = 20
  username                    = "app"
  manage_master_user_password = true
  db_subnet_group_name        = aws_db_subnet_group.main.name
  vpc_security_group_ids      = [module.group.id]
  skip_final_snapshot         = true
}

output "group_id" {
  value = module.group.id
}
