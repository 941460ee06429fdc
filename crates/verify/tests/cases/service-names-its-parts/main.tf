provider "aws" { region = "eu-west-1" }
resource "aws_vpc" "main" {
  cidr_block           = "10.0.0.0/16"
  enable_dns_hostnames = true
}
resource "aws_subnet" "app" {
  count      = 2
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.${count.index}.0/24"

  availability_zone = "eu-west-1${["a", "b"][count.index]}"
}
variable "port" { default = 80 }
resource "aws_ecs_cluster" "main" { name = "main" }
resource "aws_ecs_task_definition" "app" {
  family       = "app"
  network_mode = "awsvpc"
  cpu          = 256
  memory       = 512

  container_definitions = jsonencode([{ name = "app", image = "registry.internal/app", portMappings = [{ containerPort = 80 }] }])
}
resource "aws_lb_target_group" "app" {
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
  protocol    = "HTTP"
  port        = 80
}
resource "aws_ecs_service" "app" {
  name            = "app"
  cluster         = aws_ecs_cluster.main.id
  task_definition = aws_ecs_task_definition.app.arn
  launch_type     = "FARGATE"
  desired_count   = 1
  network_configuration { subnets = aws_subnet.app[*].id }
  load_balancer {
    target_group_arn = aws_lb_target_group.app.arn
    container_name   = "app"
    container_port   = var.port
  }
}
