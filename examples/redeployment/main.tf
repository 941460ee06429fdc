# A pool of workers. Deployment A is the default; deployment B is `-var workers=4`. See redeploy.sh.

terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.40"
    }
  }
}

provider "aws" {
  region = "eu-central-1"
}

variable "workers" {
  description = "How many machines to spread over the zones."
  type        = number
  default     = 2
}

locals {
  zones = ["eu-central-1a", "eu-central-1b"]
}

data "aws_ami" "ubuntu" {
  most_recent = true
  owners      = ["099720109477"] # Canonical

  filter {
    name   = "name"
    values = ["ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*"]
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.40.0.0/16"

  tags = { Name = "workers" }
}

resource "aws_subnet" "workers" {
  count = length(local.zones)

  vpc_id            = aws_vpc.main.id
  availability_zone = local.zones[count.index]
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
}

resource "aws_instance" "worker" {
  count = var.workers

  ami           = data.aws_ami.ubuntu.id
  instance_type = "t3.medium"
  subnet_id     = element(aws_subnet.workers[*].id, count.index)

  tags = { Name = "worker-${count.index}" }

  # A newer image is for new workers, and no reason to replace those that run.
  lifecycle {
    ignore_changes = [ami]
  }
}

output "workers" {
  value = aws_instance.worker[*].id
}
