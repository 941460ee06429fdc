provider "aws" {
  region = "us-east-1"
}

data "external" "package" {
  program = ["./package.sh"]
}

resource "aws_sns_topic" "events" {
  name = "events"
}

resource "aws_lambda_function" "worker" {
  function_name = "worker"
  role          = "arn:aws:iam::123456789012:role/worker"
  handler       = "main.handle"
  runtime       = "python3.12"
  filename      = try(data.external.package.result.filename, null)
}
