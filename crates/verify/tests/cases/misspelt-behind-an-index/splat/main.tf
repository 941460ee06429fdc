provider "aws" { region = "eu-west-1" }
variable "number" { type = number }
resource "aws_vpc" "v" {
  count      = var.number
  cidr_block = "10.${count.index}.0.0/16"
}
resource "aws_subnet" "s" {
  count      = var.number
  vpc_id     = aws_vpc.v[count.index].id
  cidr_block = aws_vpc.v[count.index].cidr_blocks
}
