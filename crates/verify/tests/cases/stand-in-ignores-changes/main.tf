provider "aws" { region = "eu-west-1" }
resource "aws_kinesis_stream" "s" {
  name        = "s"
  shard_count = 1
  lifecycle { ignore_changes = [shard_count, retention_period] }
}
