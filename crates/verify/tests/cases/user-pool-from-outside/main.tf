provider "aws" { region = "us-east-1" }
data "aws_cognito_user_pools" "staff" { name = "staff" }
data "aws_cognito_user_pool" "partners" { user_pool_id = "us-east-1_Partners1" }
resource "aws_cognito_user_pool_client" "web" {
  for_each = {
    staff     = data.aws_cognito_user_pools.staff.ids[0]
    partners  = data.aws_cognito_user_pool.partners.id
    customers = "us-east-1_Customer1"
  }
  name                                 = "web"
  user_pool_id                         = each.value
  supported_identity_providers         = ["Okta"]
  read_attributes                      = ["custom:team"]
  allowed_oauth_flows_user_pool_client = true
  allowed_oauth_flows                  = ["code"]
  allowed_oauth_scopes                 = ["orders/read"]
  callback_urls                        = ["https://example.com/back"]
}
