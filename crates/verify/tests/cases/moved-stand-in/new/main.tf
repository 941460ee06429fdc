provider "aws" { region = "eu-west-1" }
moved {
  from = kubernetes_config_map.a
  to   = kubernetes_config_map_v1.a
}
moved {
  from = aws_sqs_queue.a
  to   = aws_sqs_queue.b
}
resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
resource "kubernetes_config_map_v1" "a" {
  metadata { name = "a" }
  data = { vpc = aws_vpc.v.id }
}
resource "aws_sqs_queue" "b" {
  name = "a"
  tags = { Vpc = aws_vpc.v.id }
}
