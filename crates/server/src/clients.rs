//! The settings that point clients at a sandbox.

use mocklord_core::scope::Scope;
use mocklord_core::service::Services;

use crate::ENDPOINT_PREFIX;

const NO_FILE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// The variables that point an AWS client at a sandbox.
pub fn variables(url: &str, region: &str, has_real_waits: bool) -> Vec<(&'static str, String)> {
    let mut variables = vec![
        ("AWS_ENDPOINT_URL", url),
        ("AWS_ACCESS_KEY_ID", "testing"),
        ("AWS_SECRET_ACCESS_KEY", "testing"),
        ("AWS_REGION", region),
        ("AWS_DEFAULT_REGION", region),
        ("AWS_CONFIG_FILE", NO_FILE),
        ("AWS_SHARED_CREDENTIALS_FILE", NO_FILE),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ];
    if !has_real_waits {
        // The provider's own switch for its tests: with both set, its waiters poll without sleeping first.
        variables.extend([("VCR_MODE", "REPLAY_ONLY"), ("VCR_PATH", "mocklord")]);
    }
    variables.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
}

/// The [`variables`], for a POSIX shell. Here and below, the URL must hold nothing that needs quoting.
pub(crate) fn shell_script(url: &str, _: Services) -> String {
    let variables = variables(url, Scope::DEFAULT_REGION, false);
    variables
        .iter()
        .map(|(name, value)| format!("export {name}={}\n", value.replace('[', r"\[").replace(']', r"\]")))
        .collect()
}

/// A configuration of Terraform's AWS provider. The server is its proxy too, so that a call of any other service ends
/// there, as does one of S3 Control, whose host starts with the account and need not resolve.
pub(crate) fn provider_block(url: &str, services: Services) -> String {
    let names = Vec::from_iter(services.iter().map(|service| name_in_provider(service.model.name)));
    let width = names.iter().map(|name| name.len()).max().unwrap_or_default();
    let endpoints: String = names.iter().map(|name| format!("    {name:width$} = \"{url}\"\n")).collect();
    let region = Scope::DEFAULT_REGION;
    let server = url.split_once(ENDPOINT_PREFIX).map_or(url, |(server, _)| server);
    format!(
        r#"provider "aws" {{
  region                  = "{region}"
  access_key              = "testing"
  secret_key              = "testing"
  s3_use_path_style       = true
  skip_metadata_api_check = true
  http_proxy              = "{server}"
  https_proxy             = "{server}"

  endpoints {{
{endpoints}  }}
}}
"#
    )
}

fn name_in_provider(service: &str) -> &str {
    match service {
        "application-autoscaling" => "appautoscaling",
        "cognito-idp" => "cognitoidp",
        "elasticfilesystem" => "efs",
        "elasticloadbalancing" => "elbv2",
        "states" => "sfn",
        same => same,
    }
}

/// A file for `AWS_CONFIG_FILE`.
pub(crate) fn aws_config(url: &str, _: Services) -> String {
    let region = Scope::DEFAULT_REGION;
    format!(
        "[default]
endpoint_url = {url}
region = {region}
aws_access_key_id = testing
aws_secret_access_key = testing
s3 =
  addressing_style = path
"
    )
}
