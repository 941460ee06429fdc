provider "aws" {
  region = "eu-west-1"
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "data" {
  count             = 3
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.${count.index}.0/24"
  availability_zone = "eu-west-1${["a", "b", "c"][count.index]}"
}

resource "aws_security_group" "web" {
  name        = "web"
  description = "The shop"
  vpc_id      = aws_vpc.main.id
}

resource "aws_lb" "shop" {
  name            = "shop"
  internal        = true
  subnets         = [aws_subnet.data[0].id, aws_subnet.data[1].id]
  security_groups = [aws_security_group.web.id]
}

resource "aws_ssm_parameter" "address" {
  name           = "/shop/address"
  type           = "String"
  insecure_value = aws_lb.shop.dns_name
}

resource "aws_db_subnet_group" "main" {
  name       = "orders"
  subnet_ids = aws_subnet.data[*].id
}

resource "aws_db_instance" "main" {
  identifier                = "orders"
  engine                    = "postgres"
  engine_version            = "16"
  instance_class            = "db.t4g.micro"
  allocated_storage         = 20
  username                  = "app"
  password                  = "Hunter2-Hunter2"
  db_subnet_group_name      = aws_db_subnet_group.main.name
  final_snapshot_identifier = "orders-last"
}
