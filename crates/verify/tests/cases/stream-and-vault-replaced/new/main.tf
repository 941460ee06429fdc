terraform {
  required_providers { aws = { source = "hashicorp/aws", version = "~> 6.0" } }
}
provider "aws" { region = "eu-west-1" }
resource "aws_kinesis_stream" "orders" {
  name        = "orders2"
  shard_count = 1
}
resource "aws_glacier_vault" "receipts" { name = "receipts2" }
