# One resource for each protocol and each way to name an endpoint. The provider block comes from the deployment.

resource "aws_vpc" "main" {
  cidr_block = "10.7.0.0/16"
}

resource "aws_s3_bucket" "main" {
  bucket = "deployments"
  tags   = { Team = "payments" }
}

resource "aws_s3_object" "main" {
  bucket  = aws_s3_bucket.main.id
  key     = "job"
  content = "text"
}

resource "aws_iam_instance_profile" "main" {
  name = "web"
}

resource "aws_route53_zone" "main" {
  name = "shop.test"
}

resource "aws_efs_file_system" "main" {}

resource "aws_cloudwatch_log_group" "main" {
  name = "web"
}

resource "aws_cloudwatch_metric_alarm" "main" {
  alarm_name          = "busy"
  namespace           = "AWS/EC2"
  metric_name         = "CPUUtilization"
  statistic           = "Average"
  comparison_operator = "GreaterThanThreshold"
  threshold           = 80
  period              = 60
  evaluation_periods  = 1
}

resource "aws_lb_target_group" "main" {
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.main.id
}
