# A web server in a public subnet, and a PostgreSQL database that only it can reach.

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

  default_tags {
    tags = { Project = "orders" }
  }
}

variable "public_key" {
  description = "The SSH key that may log in. Nobody holds the private half of the default."
  type        = string
  default     = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIN/sSQ3ty11LeOqqS9h5VsikOoHjKzT6T+OCOJcYA20 deployer@example.com"
}

variable "database_password" {
  description = "The master password. Recordings hold it as sent, so keep real ones away from a mock."
  type        = string
  sensitive   = true
  default     = "only-an-example"
}

output "web_address" {
  value = aws_instance.web.public_ip
}

output "database_endpoint" {
  value = aws_db_instance.orders.endpoint
}
