variable "block" {
  default   = "10.0.0.0/q1x9z"
  sensitive = true
}
resource "terraform_data" "d" { input = cidrsubnet(var.block, 8, 1) }
