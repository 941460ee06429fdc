provider "aws" { region = "eu-west-1" }
resource "aws_ecs_express_gateway_service" "x" {
  execution_role_arn      = "arn:aws:iam::123456789012:role/a"
  infrastructure_role_arn = "arn:aws:iam::123456789012:role/b"
  primary_container { image = "nginx" }
}
