provider "aws" { region = "eu-west-1" }
variable "password" {}
variable "size" { type = number }
module "db" {
  source   = "./db"
  settings = { class = "db.t9.huge", size = var.size, password = var.password }
}
