provider "aws" { region = "eu-west-1" }
variable "listener_arn" {}
data "aws_vpc" "main" { tags = { Name = "main" } }
data "aws_subnets" "private" {
  filter {
    name   = "vpc-id"
    values = [data.aws_vpc.main.id]
  }
}
data "aws_ecs_cluster" "shared" { cluster_name = "shared" }
data "aws_ecs_task_definition" "web" { task_definition = "web" }
data "aws_ecr_repository" "web" { name = "web" }
data "aws_ecr_image" "web" {
  repository_name = data.aws_ecr_repository.web.name
  image_tag       = "1"
}
data "aws_service_discovery_dns_namespace" "internal" {
  name = "internal.test"
  type = "DNS_PRIVATE"
}
resource "aws_service_discovery_service" "web" {
  name = "web"
  dns_config {
    namespace_id = data.aws_service_discovery_dns_namespace.internal.id
    dns_records {
      type = "A"
      ttl  = 10
    }
  }
}
resource "aws_lb_target_group" "web" {
  vpc_id      = data.aws_vpc.main.id
  target_type = "ip"
  protocol    = "HTTP"
  port        = 80
}
resource "aws_lb_listener_rule" "web" {
  listener_arn = var.listener_arn
  action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.web.arn
  }
  condition {
    path_pattern { values = ["/*"] }
  }
}
resource "aws_ecs_service" "app" {
  name            = "app"
  cluster         = data.aws_ecs_cluster.shared.arn
  task_definition = data.aws_ecs_task_definition.web.arn
  launch_type     = "FARGATE"
  desired_count   = 1
  network_configuration { subnets = data.aws_subnets.private.ids }
  service_registries { registry_arn = aws_service_discovery_service.web.arn }
  load_balancer {
    target_group_arn = aws_lb_target_group.web.arn
    container_name   = "nginx"
    container_port   = 80
  }
}
resource "aws_appautoscaling_target" "other" {
  service_namespace  = "ecs"
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/shared/other"
  min_capacity       = 1
  max_capacity       = 2
}
