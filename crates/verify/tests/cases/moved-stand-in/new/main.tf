provider "aws" { region = "eu-west-1" }
moved {
  from = kubernetes_config_map.a
  to   = kubernetes_config_map_v1.a
}
moved {
  from = aws_athena_workgroup.a
  to   = aws_athena_workgroup.b
}
resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
resource "kubernetes_config_map_v1" "a" {
  metadata { name = "a" }
  data = { vpc = aws_vpc.v.id }
}
resource "aws_athena_workgroup" "b" {
  name = "a"
  tags = { Vpc = aws_vpc.v.id }
}
