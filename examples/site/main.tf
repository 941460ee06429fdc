# A site behind CloudFront and WAF. Its pages are in a bucket, and `/api` leads to a function that only signed-in users can call.

terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.40"
    }
  }
}

# A distribution's certificate and web ACL have to be in this region.
provider "aws" {
  region = "us-east-1"
}

locals {
  domain = "notes.example.org"
}

resource "aws_route53_zone" "notes" {
  name = local.domain
}

resource "aws_acm_certificate" "notes" {
  domain_name       = local.domain
  validation_method = "DNS"
}

resource "aws_route53_record" "proof" {
  zone_id = aws_route53_zone.notes.zone_id
  name    = one(aws_acm_certificate.notes.domain_validation_options).resource_record_name
  type    = "CNAME"
  ttl     = 60
  records = [one(aws_acm_certificate.notes.domain_validation_options).resource_record_value]
}

resource "aws_acm_certificate_validation" "notes" {
  certificate_arn         = aws_acm_certificate.notes.arn
  validation_record_fqdns = [aws_route53_record.proof.fqdn]
}

resource "aws_route53_record" "site" {
  zone_id = aws_route53_zone.notes.zone_id
  name    = local.domain
  type    = "A"

  alias {
    name                   = aws_cloudfront_distribution.notes.domain_name
    zone_id                = aws_cloudfront_distribution.notes.hosted_zone_id
    evaluate_target_health = false
  }
}
