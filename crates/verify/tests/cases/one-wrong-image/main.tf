provider "aws" { region = "eu-west-1" }
resource "aws_launch_template" "t" {
  name          = "t"
  image_id      = "ami-amazonlinux"
  instance_type = "t3.micro"
}
resource "aws_autoscaling_group" "g" {
  name               = "g"
  availability_zones = ["eu-west-1a"]
  min_size           = 1
  max_size           = 1
  launch_template { id = aws_launch_template.t.id }
}
