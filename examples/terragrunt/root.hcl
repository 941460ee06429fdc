remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config = {
    bucket = "state-${get_aws_account_id()}"
    key    = "${path_relative_to_include()}.tfstate"
    region = "eu-west-1"
  }
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<-END
    provider "aws" {
      region = "eu-west-1"
    }
  END
}
