variable "name" {}
variable "topic" {}
resource "aws_vpc" "v" {
  count      = var.topic == "" ? 0 : 1
  cidr_block = "10.0.0.0/16"
}
resource "aws_db_instance" "d" {
  for_each            = toset(aws_vpc.v[*].id)
  identifier          = var.name
  engine              = "postgres"
  instance_class      = "db.t9.huge"
  allocated_storage   = 20
  username            = "app"
  password            = "long-enough"
  skip_final_snapshot = true
}
output "vpc" { value = aws_vpc.v[0].id }
