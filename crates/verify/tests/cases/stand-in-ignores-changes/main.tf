provider "aws" { region = "eu-west-1" }
resource "aws_ecs_service" "s" {
  name            = "s"
  task_definition = "app"
  lifecycle { ignore_changes = [desired_count, deployment_maximum_percent] }
}
