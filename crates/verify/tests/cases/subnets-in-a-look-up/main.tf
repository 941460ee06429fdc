provider "aws" { region = "eu-west-1" }
data "aws_vpc" "v" { tags = { Name = "shared" } }
resource "aws_subnet" "a" {
  vpc_id     = data.aws_vpc.v.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_subnet" "b" {
  vpc_id     = data.aws_vpc.v.id
  cidr_block = "10.0.1.0/25"
  depends_on = [aws_subnet.a]
}
resource "aws_subnet" "c" {
  vpc_id     = data.aws_vpc.v.id
  cidr_block = "10.0.2.0/30"
}
