provider "aws" {
  region = "eu-west-1"
}
locals { tags = { Made = formatdate("YYYYMMDDhhmmss", timestamp()), Team = "web" } }
resource "terraform_data" "always" { triggers_replace = uuid() }
resource "aws_sns_topic" "t" {
  name         = "t"
  display_name = substr(terraform_data.always.id, 0, 8)
}
resource "aws_vpc" "v" {
  cidr_block = "10.0.0.0/16"
  tags       = merge(local.tags, { Name = "v" })
}
