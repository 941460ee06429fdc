resource "aws_security_group" "edge" {
  name   = "edge"
  vpc_id = aws_vpc.orders.id

  ingress {
    protocol    = "tcp"
    from_port   = 80
    to_port     = 80
    cidr_blocks = ["0.0.0.0/0"]
  }

  egress {
    protocol    = "tcp"
    from_port   = local.port
    to_port     = local.port
    cidr_blocks = [aws_vpc.orders.cidr_block]
  }
}

resource "aws_lb" "orders" {
  name            = "orders"
  subnets         = [for subnet in aws_subnet.public : subnet.id]
  security_groups = [aws_security_group.edge.id]
  depends_on      = [aws_internet_gateway.orders]
}

resource "aws_lb_target_group" "app" {
  name        = "orders"
  vpc_id      = aws_vpc.orders.id
  target_type = "ip"
  protocol    = "HTTP"
  port        = local.port
}

resource "aws_lb_listener" "http" {
  load_balancer_arn = aws_lb.orders.arn
  protocol          = "HTTP"
  port              = 80

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.app.arn
  }
}
