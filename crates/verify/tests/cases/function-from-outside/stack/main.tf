provider "aws" { region = "eu-west-1" }
data "aws_iam_role" "worker" { name = "worker" }
data "aws_sqs_queue" "jobs" { name = "jobs" }
data "aws_lambda_layer_version" "shared" { layer_name = "shared" }
data "aws_lambda_function" "audit" { function_name = "audit" }
resource "aws_lambda_function" "worker" {
  function_name = "worker"
  role          = data.aws_iam_role.worker.arn
  runtime       = "python3.14"
  handler       = "main.handle"
  timeout       = 300
  s3_bucket     = "builds"
  s3_key        = "worker.zip"
  layers        = [data.aws_lambda_layer_version.shared.arn]
  vpc_config {
    subnet_ids         = ["subnet-0123456789abcdef0"]
    security_group_ids = ["sg-0123456789abcdef0"]
  }
}
resource "aws_lambda_event_source_mapping" "jobs" {
  function_name    = aws_lambda_function.worker.arn
  event_source_arn = data.aws_sqs_queue.jobs.arn
}
resource "aws_cloudwatch_event_rule" "paid" {
  event_bus_name = "shop"
  event_pattern  = jsonencode({ source = ["shop"] })
}
resource "aws_cloudwatch_event_target" "audit" {
  event_bus_name = "shop"
  rule           = aws_cloudwatch_event_rule.paid.name
  arn            = data.aws_lambda_function.audit.arn
}
resource "aws_lambda_permission" "other" {
  function_name = "other"
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}
resource "aws_s3_bucket" "files" { bucket = "files" }
resource "aws_s3_bucket_notification" "files" {
  bucket = aws_s3_bucket.files.id
  queue {
    queue_arn = data.aws_sqs_queue.jobs.arn
    events    = ["s3:ObjectCreated:*"]
  }
}
resource "aws_sqs_queue" "source" {
  redrive_policy = jsonencode({ deadLetterTargetArn = "arn:aws:sqs:eu-west-1:123456789012:dead", maxReceiveCount = 3 })
}
resource "aws_lambda_layer_version" "uploaded_by_a_pipeline" {
  layer_name = "tools"
  s3_bucket  = aws_s3_bucket.files.id
  s3_key     = "tools.zip"
}
