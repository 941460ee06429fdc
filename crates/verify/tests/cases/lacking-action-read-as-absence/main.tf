provider "aws" {
  region = "us-east-1"
}

data "aws_ecs_task_definition" "web" {
  task_definition = "web"
}

resource "aws_sns_topic" "deployments" {
  name = "deployments"
}
