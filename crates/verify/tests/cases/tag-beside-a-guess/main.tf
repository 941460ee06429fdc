provider "aws" { region = "eu-west-1" }
variable "stage" {}
resource "aws_sns_topic" "t" {
  name = "alerts-${var.stage}"
  tags = {
    Stage = var.stage
    Owner = "R&D {core}"
  }
}
