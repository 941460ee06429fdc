provider "aws" {
  region = "us-east-1"
}

data "aws_kinesis_stream" "web" {
  name = "web"
}

resource "aws_sns_topic" "deployments" {
  name = "deployments"
}
