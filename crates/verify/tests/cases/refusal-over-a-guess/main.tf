provider "aws" { region = "eu-west-1" }
variable "block" {}
resource "aws_vpc" "v" { cidr_block = var.block }
resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.v.id
  cidr_block = "172.31.0.0/24"
}
