provider "aws" { region = "eu-west-1" }
data "aws_ssm_parameter" "image" { name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64" }
resource "aws_launch_template" "t" {
  image_id      = data.aws_ssm_parameter.image.value
  instance_type = "t3.micro"
}
resource "aws_autoscaling_group" "g" {
  name               = "g"
  availability_zones = ["eu-west-1a"]
  min_size           = 1200
  max_size           = 1200
  launch_template { id = aws_launch_template.t.id }
}
