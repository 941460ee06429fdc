# A web tier in a zone, and with a certificate and a topic, that belong to someone else.
provider "aws" {
  region = "us-east-1"
}

data "aws_route53_zone" "shared" {
  name = "example.org"
}

data "aws_subnets" "default" {}

resource "aws_lb" "web" {
  subnets                    = data.aws_subnets.default.ids
  enable_deletion_protection = true

  access_logs {
    enabled = true
    bucket  = aws_s3_bucket.uploads.id
  }
}

# The load balancer does not wait for it.
resource "aws_s3_bucket_policy" "logs" {
  bucket = aws_s3_bucket_notification.uploads.bucket
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "logdelivery.elasticloadbalancing.amazonaws.com" }
      Action    = "s3:PutObject"
      Resource  = "${aws_s3_bucket.uploads.arn}/*"
    }]
  })
}

resource "aws_lb_listener" "web" {
  load_balancer_arn = aws_lb.web.arn
  port              = 443
  protocol          = "HTTPS"
  certificate_arn   = "arn:aws:acm:us-east-1:123456789012:certificate/12345678-1234-1234-1234-123456789012"

  default_action {
    type = "fixed-response"
    fixed_response {
      content_type = "text/plain"
      status_code  = 200
    }
  }
}

resource "aws_route53_record" "web" {
  zone_id = data.aws_route53_zone.shared.zone_id
  name    = "www"
  type    = "CNAME"
  ttl     = 60
  records = [aws_lb.web.dns_name]
}

resource "aws_acm_certificate" "own" {
  domain_name       = "shop.example.net"
  validation_method = "EMAIL"
}

resource "aws_acm_certificate_validation" "own" {
  certificate_arn = aws_acm_certificate.own.arn
}

resource "aws_s3_bucket" "uploads" {}

resource "aws_s3_bucket_notification" "uploads" {
  bucket = aws_s3_bucket.uploads.id

  topic {
    topic_arn = "arn:aws:sns:us-east-1:123456789012:pager"
    events    = ["s3:ObjectCreated:*"]
  }
}
