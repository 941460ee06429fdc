# Both targets are accepted. The topic's key admits no service, and the role may not pass the task's role.
resource "aws_cloudwatch_event_rule" "nightly" { schedule_expression = "rate(1 day)" }

resource "aws_sns_topic" "news" {
  name              = "news"
  kms_master_key_id = "alias/aws/sns"
}

resource "aws_sns_topic_policy" "news" {
  arn = aws_sns_topic.news.arn
  policy = jsonencode({
    Statement = [{ Effect = "Allow", Principal = { Service = "events.amazonaws.com" }, Action = "sns:Publish", Resource = aws_sns_topic.news.arn }]
  })
}

resource "aws_cloudwatch_event_target" "news" {
  rule = aws_cloudwatch_event_rule.nightly.name
  arn  = aws_sns_topic.news.arn
}

resource "aws_iam_role" "of" {
  for_each = toset(["events", "ecs-tasks"])
  name     = each.key
  assume_role_policy = jsonencode({
    Statement = [{ Effect = "Allow", Principal = { Service = "${each.key}.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
}

resource "aws_iam_role_policy" "run" {
  role   = aws_iam_role.of["events"].name
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "ecs:RunTask", Resource = "*" }] })
}

resource "aws_ecs_cluster" "jobs" { name = "jobs" }

resource "aws_ecs_task_definition" "report" {
  family                = "report"
  task_role_arn         = aws_iam_role.of["ecs-tasks"].arn
  container_definitions = jsonencode([{ name = "report", image = "busybox", memory = 128 }])
}

resource "aws_cloudwatch_event_target" "report" {
  rule     = aws_cloudwatch_event_rule.nightly.name
  arn      = aws_ecs_cluster.jobs.arn
  role_arn = aws_iam_role.of["events"].arn
  ecs_target { task_definition_arn = aws_ecs_task_definition.report.arn }
}
