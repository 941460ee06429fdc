provider "aws" { region = "eu-west-1" }
resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "s" {
  vpc_id     = aws_vpc.v.id
  cidr_block = "10.0.0.0/24"
}
resource "aws_nat_gateway" "n" {
  connectivity_type = "private"
  subnet_id         = aws_subnet.s.id
}
resource "aws_route_table" "r" {
  vpc_id = aws_vpc.v.id
  tags   = { Made = timestamp() }
  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_nat_gateway.n.id
  }
}
