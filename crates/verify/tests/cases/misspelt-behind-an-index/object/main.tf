provider "aws" { region = "eu-west-1" }
variable "topic" { type = object({ name = string }) }
resource "aws_sns_topic" "t" { name = var.topic.nmae }
