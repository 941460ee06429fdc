variable "name" { sensitive = true }
resource "aws_sns_topic" "t" {
  name = "module"
  tags = { K = var.name }
}
output "token" {
  value     = join("", ["q1x9", "z{output}"])
  sensitive = true
}
