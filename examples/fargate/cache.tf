resource "aws_security_group" "cache" {
  name   = "cache"
  vpc_id = aws_vpc.orders.id

  ingress {
    protocol        = "tcp"
    from_port       = 6379
    to_port         = 6379
    security_groups = [aws_security_group.app.id]
  }
}

resource "aws_elasticache_subnet_group" "orders" {
  name       = "orders"
  subnet_ids = [for subnet in aws_subnet.private : subnet.id]
}

resource "aws_elasticache_replication_group" "sessions" {
  replication_group_id       = "sessions"
  description                = "Sessions of the orders service"
  engine_version             = "7.1"
  node_type                  = "cache.t4g.small"
  num_cache_clusters         = 2
  automatic_failover_enabled = true
  transit_encryption_enabled = true
  subnet_group_name          = aws_elasticache_subnet_group.orders.name
  security_group_ids         = [aws_security_group.cache.id]
}
