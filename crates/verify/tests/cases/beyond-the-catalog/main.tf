provider "aws" { region = "eu-west-1" }
resource "aws_db_parameter_group" "g" {
  name   = "g"
  family = "postgres17"
  parameter {
    name  = "no_such_setting"
    value = "1"
  }
}
