provider "aws" { region = "eu-west-1" }
resource "aws_sns_topic" "t" { name = "t" }
module "m" {
  for_each = toset(["a", "b"])
  source   = "./m"
  name     = each.key
  topic    = aws_sns_topic.t.arn
}
