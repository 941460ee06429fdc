provider "aws" { region = "eu-west-1" }
resource "random_string" "user" {
  length  = 8
  special = false
}
resource "random_id" "suffix" { byte_length = 4 }
resource "random_pet" "name" {}
resource "aws_s3_bucket" "b" { bucket = "${random_pet.name.id}-${random_id.suffix.hex}" }
resource "aws_db_instance" "d" {
  identifier                  = "d"
  engine                      = "postgres"
  instance_class              = "db.t4g.micro"
  allocated_storage           = 20
  username                    = random_string.user.result
  manage_master_user_password = true
  skip_final_snapshot         = true
}
