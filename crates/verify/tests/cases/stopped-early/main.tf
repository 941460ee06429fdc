provider "aws" { region = "eu-west-1" }
data "aws_vpc" "v" { tags = { Name = "shared" } }
resource "aws_sns_topic" "t" { name = "t" }
resource "aws_sns_topic" "u" { name = tolist([])[0] }
