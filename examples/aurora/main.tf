# An Aurora PostgreSQL cluster in the default VPC, with its key, monitoring role, log group and managed password.

terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.40"
    }
  }
}

provider "aws" {
  region = "eu-west-1"
}

resource "aws_kms_key" "ledger" {
  description             = "The ledger's storage and password"
  enable_key_rotation     = true
  deletion_window_in_days = 7
}

resource "aws_iam_role" "monitoring" {
  name = "ledger-monitoring"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "monitoring.rds.amazonaws.com" }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "monitoring" {
  role       = aws_iam_role.monitoring.name
  policy_arn = "arn:aws:iam::aws:policy/service-role/AmazonRDSEnhancedMonitoringRole"
}

resource "aws_cloudwatch_log_group" "ledger" {
  name              = "/aws/rds/cluster/ledger/postgresql"
  retention_in_days = 30
}

resource "aws_rds_cluster" "ledger" {
  cluster_identifier = "ledger"
  engine             = "aurora-postgresql"
  database_name      = "ledger"

  master_username               = "ledger"
  manage_master_user_password   = true
  master_user_secret_kms_key_id = aws_kms_key.ledger.arn

  storage_encrypted = true
  kms_key_id        = aws_kms_key.ledger.arn

  enabled_cloudwatch_logs_exports = ["postgresql"]
  skip_final_snapshot             = true

  serverlessv2_scaling_configuration {
    min_capacity = 0.5
    max_capacity = 4
  }

  depends_on = [aws_cloudwatch_log_group.ledger]
}

resource "aws_rds_cluster_instance" "ledger" {
  count = 2

  identifier         = "ledger-${count.index}"
  cluster_identifier = aws_rds_cluster.ledger.id
  engine             = aws_rds_cluster.ledger.engine
  instance_class     = "db.serverless"

  monitoring_interval = 30
  monitoring_role_arn = aws_iam_role.monitoring.arn

  depends_on = [aws_iam_role_policy_attachment.monitoring]
}

output "password_secret" {
  value = aws_rds_cluster.ledger.master_user_secret[0].secret_arn
}
