provider "aws" { region = "us-east-1" }
resource "aws_iam_role" "job" {
  name = "job"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = ["lambda.amazonaws.com", "states.amazonaws.com"] } }]
  })
}
resource "aws_lambda_function" "job" {
  function_name = "job"
  role          = aws_iam_role.job.arn
  package_type  = "Image"
  image_uri     = "111122223333.dkr.ecr.us-east-1.amazonaws.com/job:v1"
}
resource "aws_cognito_user_pool" "people" {
  name = "people"
  lambda_config { pre_sign_up = aws_lambda_function.job.arn }
}
resource "aws_sfn_state_machine" "order" {
  name       = "order"
  role_arn   = aws_iam_role.job.arn
  definition = jsonencode({ StartAt = "Work", States = { Work = { Type = "Task", Resource = aws_lambda_function.job.arn, End = true } } })
}
resource "aws_lambda_permission" "people" {
  function_name = aws_lambda_function.job.function_name
  action        = "lambda:InvokeFunction"
  principal     = "cognito-idp.amazonaws.com"
  source_arn    = aws_cognito_user_pool.people.arn
}
resource "aws_iam_role_policy" "job" {
  role = aws_iam_role.job.name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "lambda:InvokeFunction", Resource = aws_lambda_function.job.arn }]
  })
}
