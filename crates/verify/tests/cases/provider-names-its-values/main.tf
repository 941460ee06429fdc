provider "aws" { region = "eu-west-1" }
variable "a" { type = string }
variable "b" { type = number }
variable "c" { type = string }
resource "aws_placement_group" "p" {
  name     = "p"
  strategy = var.a
}
resource "aws_iam_role" "r" {
  name                 = "r"
  max_session_duration = var.b
  assume_role_policy   = jsonencode({ Version = "2012-10-17", Statement = [{ Action = "sts:AssumeRole", Effect = "Allow", Principal = { Service = "ec2.amazonaws.com" } }] })
}
resource "aws_efs_file_system" "f" { performance_mode = var.c }
