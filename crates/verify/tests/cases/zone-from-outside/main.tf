provider "aws" { region = "eu-west-1" }
resource "aws_route53_record" "r" {
  zone_id = "Z0123456789ABCDEFGHIJ"
  name    = "app.example.com"
  type    = "A"
  ttl     = 60
  records = ["203.0.113.1"]
}
