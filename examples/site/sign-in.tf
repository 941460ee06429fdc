resource "aws_cognito_user_pool" "writers" {
  name                     = "writers"
  username_attributes      = ["email"]
  auto_verified_attributes = ["email"]
}

resource "aws_cognito_user_pool_domain" "writers" {
  domain       = "notes-writers"
  user_pool_id = aws_cognito_user_pool.writers.id
}

resource "aws_cognito_user_pool_client" "site" {
  name                                 = "site"
  user_pool_id                         = aws_cognito_user_pool.writers.id
  supported_identity_providers         = ["COGNITO"]
  callback_urls                        = ["https://${local.domain}/"]
  allowed_oauth_flows                  = ["code"]
  allowed_oauth_scopes                 = ["email", "openid"]
  allowed_oauth_flows_user_pool_client = true
}
