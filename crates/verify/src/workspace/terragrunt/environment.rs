//! The environment in which a unit is rendered. `get_env` finds the user's variables, but for credentials and for those
//! that would steer Terragrunt elsewhere.

use std::fs;
use std::path::Path;

use anyhow::Result;
use mocklord_core::scope::Scope;
use mocklord_terraform::environment::{self, Environment};

use crate::Settings;
use crate::workspace::region::Regions;

/// The first words after `AWS_` in a variable that holds a credential, leads to one, or leads a client past the server.
const OF_AWS: &[&str] = &[
    "ACCESS_KEY",
    "BEARER_TOKEN",
    "CA_BUNDLE",
    "CONTAINER",
    "CREDENTIAL",
    "EC2_METADATA",
    "ENDPOINT_URL",
    "IGNORE_CONFIGURED",
    "SECRET_ACCESS_KEY",
    "SECRET_KEY",
    "SECURITY_TOKEN",
    "SESSION_TOKEN",
    "USE_DUALSTACK",
    "USE_FIPS",
    "WEB_IDENTITY",
];
/// The same for `TG_` and `TERRAGRUNT_`: Terragrunt's flags for what it works on, whom it acts as, and what it prints.
const OF_TERRAGRUNT: &[&str] = &[
    "ALL",
    "AUTH_PROVIDER_CMD",
    "BACKEND_BOOTSTRAP",
    "BACKEND_REQUIRE",
    "CONFIG",
    "DEBUG",
    "DEPENDENCY_FETCH",
    "DOWNLOAD",
    "FETCH_DEPENDENCY",
    "FILTER",
    "FILTERS",
    "FORMAT",
    "GRAPH",
    "IAM_ASSUME_ROLE",
    "IAM_ROLE",
    "INPUTS_DEBUG",
    "JSON",
    "LOG",
    "PROVIDER_CACHE",
    "QUEUE",
    "RENDER",
    "SOURCE",
    "TELEMETRY",
    "TFPATH",
    "TF",
    "WORKING_DIR",
];

/// Functions such as `get_aws_account_id` ask the server at `url`. `work` is the folder that may be written.
pub fn for_rendering(settings: &Settings, url: &str, work: &Path) -> Result<Environment> {
    let inherited = settings.environment.clone().without(is_withheld);
    let regions = Regions::of(settings, &settings.environment);
    let region = regions.for_profile(None).unwrap_or(Scope::DEFAULT_REGION);
    // A client fails if the profile that it is told of does not exist.
    let profiles = ["AWS_PROFILE", "AWS_DEFAULT_PROFILE"].into_iter().filter_map(|name| inherited.text(name));
    fs::write(work.join("aws-config"), profiles.map(|name| format!("[profile {name}]\n")).collect::<String>())?;
    let places = [
        ("AWS_CONFIG_FILE", "aws-config"),
        ("TG_TF_PATH", "terraform"),
        ("TG_DOWNLOAD_DIR", "terragrunt"),
        ("TMPDIR", "tmp"),
        ("XDG_CACHE_HOME", "tmp"),
    ];
    let environment = inherited.with(mocklord_server::clients::variables(url, region, true));
    Ok(environment.with(places.map(|(name, place)| (name, work.join(place)))))
}

fn is_withheld(name: &str) -> bool {
    let families = [("AWS_", OF_AWS), ("TG_", OF_TERRAGRUNT), ("TERRAGRUNT_", OF_TERRAGRUNT)];
    let is_among = |(prefix, starts): (&str, &[&str])| {
        name.strip_prefix(prefix).is_some_and(|rest| starts.iter().any(|start| is_word_start(rest, start)))
    };
    families.into_iter().any(is_among) || environment::is_about_a_repository(name)
}

/// `CONFIG` starts `CONFIG_FILE`, and `ALL` does not start `ALLOWED_IPS`.
fn is_word_start(name: &str, start: &str) -> bool {
    name.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
}
