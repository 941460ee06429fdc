//! A layer of safety: the relay puts the sandbox's endpoint and dummy credentials into the AWS provider's configuration,
//! whatever its version and whatever the stack or the environment says.

use mocklord_core::arn::Arn;
use mocklord_core::ids::Entropy;
use mocklord_core::scope::{AccountId, Scope};
use mocklord_terraform::plugin::endpoints::{self, Endpoints};
use mocklord_terraform::plugin::schema::Block;
use mocklord_terraform::plugin::value::{Value, ValueExt};

use super::Shared;

/// The start of the secret key in which the copy tells a provider the stack's main profile, as JSON.
pub const MAIN_PROFILE: &str = "mocklord-main-profile:";

/// The start of one in which it tells a provider its account.
pub const ACCOUNT: &str = "mocklord-account:";

/// Settings that choose a real identity or a route to the real AWS.
const CLEARED: &[&str] = &[
    "allowed_account_ids",
    "custom_ca_bundle",
    "ec2_metadata_service_endpoint",
    "forbidden_account_ids",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "profile",
    "shared_config_files",
    "shared_credentials_file",
    "shared_credentials_files",
    "skip_credentials_validation",
    "skip_requesting_account_id",
    "sts_region",
    "token",
    "use_dualstack_endpoint",
    "use_fips_endpoint",
];
const CLEARED_BLOCKS: &[&str] = &["assume_role", "assume_role_with_web_identity"];
const SWITCHED_ON: &[&str] = &["s3_force_path_style", "s3_use_path_style", "skip_get_ec2_platforms"];

/// Where one configuration of the provider works.
#[derive(Debug, Clone)]
pub struct Target {
    pub scope: Scope,
    /// Whether some service is sent to another server.
    pub has_other_endpoints: bool,
}

pub fn redirect(config: &mut Value, schema: &Block, shared: &Shared) -> Target {
    let named = config.text("region").or(shared.options.regions.for_profile(config.text("profile")));
    if named.is_none() {
        shared.memory().has_used_fallback_region = true;
    }
    let scope = Scope::new(account(config, shared), named.unwrap_or(&shared.options.fallback_region));
    endpoints::set(config, schema, &own_endpoints(config, shared), &shared.url);
    let has_other_endpoints = config["endpoints"].texts().iter().any(|url| *url != shared.url);

    CLEARED.iter().for_each(|name| config.set(name, Value::Nil));
    CLEARED_BLOCKS.iter().for_each(|name| config.set(name, Vec::<Value>::new()));
    SWITCHED_ON.iter().for_each(|name| config.set(name, true));
    config.set("region", &*scope.region);
    // An access key of twelve digits names its account.
    config.set("access_key", scope.account.to_string());
    config.set("secret_key", "testing");
    // Go's HTTP client now and then loses a reply that comes very quickly, so one attempt is too few.
    // Under throttling it needs as many as it has by default.
    config.set("max_retries", if shared.sandbox.conditions().faults.is_empty() { 3 } else { 25 });
    Target { scope, has_other_endpoints }
}

/// The one that it is told, that of the role that it assumes, or else one for each profile.
fn account(config: &Value, shared: &Shared) -> AccountId {
    let told = config.text("secret_key").and_then(|key| key.strip_prefix(ACCOUNT)?.parse().ok());
    let role = config["assume_role"].items().iter().rev().find_map(|role| role.text("role_arn"));
    let of_role = role.and_then(Arn::parse).and_then(|arn| arn.account.parse().ok());
    let main = config.text("secret_key").and_then(|key| key.strip_prefix(MAIN_PROFILE));
    let main: Option<String> = main.and_then(|json| serde_json::from_str(json).ok());
    let profile = config.text("profile").filter(|own| main.as_deref() != Some(own));
    let of_profile =
        profile.and_then(|profile| Entropy::keyed(&[profile.as_bytes()]).text("123456789", 12).parse().ok());
    told.or(of_role).or(of_profile).unwrap_or(shared.sandbox.cloud.default_account)
}

/// Those that the stack or the environment names, if they are to be kept.
fn own_endpoints(config: &Value, shared: &Shared) -> Endpoints {
    let in_stack = endpoints::in_configuration(config);
    if shared.options.keeps_endpoints {
        return shared.options.inherited_endpoints.clone().into_iter().chain(in_stack).collect();
    }
    shared.memory().has_dropped_endpoints |= !in_stack.is_empty();
    Endpoints::new()
}
