variable "settings" {}
resource "aws_db_instance" "d" {
  identifier          = "d"
  engine              = "postgres"
  instance_class      = var.settings.class
  allocated_storage   = var.settings.size
  username            = "app"
  password            = var.settings.password
  skip_final_snapshot = true
}
