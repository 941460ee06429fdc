variable "deployer" {}
variable "how_long" {}
provider "aws" {
  region = "eu-west-1"
  assume_role {
    role_arn = var.deployer
    duration = var.how_long
  }
}
resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
