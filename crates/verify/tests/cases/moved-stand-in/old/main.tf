provider "aws" { region = "eu-west-1" }
resource "kubernetes_config_map" "a" {
  metadata { name = "a" }
}
resource "aws_athena_workgroup" "a" { name = "a" }
