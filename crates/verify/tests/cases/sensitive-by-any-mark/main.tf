provider "aws" { region = "eu-west-1" }
variable "team" { sensitive = true }
variable "list" {
  type      = list(string)
  sensitive = true
}
module "m" {
  source = "./m"
  name   = "q1x9z{module}"
}
data "terraform_remote_state" "r" {
  backend = "local"
  config  = { path = "state.json" }
}
resource "aws_ssm_parameter" "p" {
  name  = "p"
  type  = "SecureString"
  value = "q1x9z{schema}"
}
resource "aws_sns_topic" "refused" {
  for_each = toset(["function", "output", "remote", "schema", "upper", "encoded"])
  name     = each.key
  tags = { K = {
    function = sensitive("q1x9z{${each.key}}")
    output   = module.m.token
    remote   = data.terraform_remote_state.r.outputs.token
    schema   = aws_ssm_parameter.p.value
    upper    = "${upper(var.team)}{}"
    encoded  = "${base64encode(var.list[0])}{}"
  }[each.key] }
}
resource "aws_iam_user" "created" { name = lower(var.team) }
resource "aws_iam_user_policy_attachment" "assumed" {
  user       = aws_iam_user.created.name
  policy_arn = "arn:aws:iam::123456789012:policy/${var.list[0]}"
}
