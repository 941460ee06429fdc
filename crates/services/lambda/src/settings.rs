//! A function's settings, and how they have to suit each other.

use std::collections::BTreeMap;

use mocklord_core::prelude::*;
use mocklord_core::rules::{KMS_REFERENCE, PARAMETER_VALUE};
use mocklord_core::text::{given, is_made_of};
use mocklord_wire::model::layered;
use serde_json::json;

use super::api::{FunctionConfiguration, LogFormat, SnapStartApplyOn};
use super::function::Function;
use super::name::LATEST;
use super::package::{self, Package};
use super::rules::FUNCTION_SETTINGS;
use super::runtime::{self, Change};
use super::version::Version;
use super::{api, code, layer, network, role};

const ENVIRONMENT_BYTES: usize = 4096;

/// Those that Lambda sets for every function.
#[rustfmt::skip]
const RESERVED_VARIABLES: &[&str] = &[
    "AWS_ACCESS_KEY", "AWS_ACCESS_KEY_ID", "AWS_DEFAULT_REGION", "AWS_EXECUTION_ENV", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE",
    "AWS_LAMBDA_FUNCTION_NAME", "AWS_LAMBDA_FUNCTION_VERSION", "AWS_LAMBDA_INITIALIZATION_TYPE",
    "AWS_LAMBDA_LOG_GROUP_NAME", "AWS_LAMBDA_LOG_STREAM_NAME", "AWS_LAMBDA_RUNTIME_API", "AWS_REGION",
    "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "LAMBDA_RUNTIME_DIR", "LAMBDA_TASK_ROOT",
];

pub fn defaults(function: &str) -> FunctionConfiguration {
    FunctionConfiguration {
        function_name: Some(function.into()),
        version: Some(LATEST.into()),
        architectures: vec![api::Architecture::X8664],
        description: Some(String::new()),
        ephemeral_storage: Some(api::EphemeralStorage { size: Some(512) }),
        memory_size: Some(128),
        timeout: Some(3),
        tracing_config: Some(api::TracingConfigResponse { mode: Some(api::TracingMode::PassThrough) }),
        ..Default::default()
    }
}

/// Applies what a request gives, and judges the outcome.
pub fn change(
    tx: &mut Tx,
    function: &mut Function,
    input: &api::UpdateFunctionConfigurationInput,
    change: Change,
) -> Result<()> {
    let before = &function.latest.settings;
    let mut settings = FunctionConfiguration {
        function_name: function.name.shown(),
        layers: match &input.layers {
            Some(arns) => layer::attach(tx, arns, &before.layers)?,
            None => before.layers.clone(),
        },
        ..layered(&[before, input])
    };
    set(&mut settings.file_system_configs, input.file_system_configs.clone());
    if let Some(wanted) = input.vpc_config.clone() {
        let vpc = settings.vpc_config.insert(before.vpc_config.clone().unwrap_or_default());
        set(&mut vpc.subnet_ids, wanted.subnet_ids);
        set(&mut vpc.security_group_ids, wanted.security_group_ids);
        set_given!(vpc, wanted: ipv6_allowed_for_dual_stack);
    }
    if let Some(config) = &input.image_config {
        let image_config = Some(config.clone());
        settings.image_config_response = Some(api::ImageConfigResponse { image_config, error: None });
    }
    complete(&mut settings, function.name.as_str());
    function.latest.settings = settings;
    runtime::admit(tx, &function.latest.settings, change)?;
    admit(tx, &function.latest)?;
    if input.environment.is_some() || input.kms_key_arn.is_some() {
        admit_key(tx, &function.latest.settings)?;
    }
    role::admit_change(tx, &function.latest, input)?;
    network::place(tx, function, input)
}

/// Drops what a request has cleared, and fills in what it has left open.
fn complete(settings: &mut FunctionConfiguration, function: &str) {
    settings.kms_key_arn = given(settings.kms_key_arn.take());
    settings.dead_letter_config.take_if(|config| config.target_arn.as_deref().is_none_or(str::is_empty));
    settings.environment.take_if(|environment| environment.variables.is_empty());
    let snap_start = settings.snap_start.get_or_insert_default();
    snap_start.apply_on.get_or_insert(SnapStartApplyOn::None);
    snap_start.optimization_status = Some(api::SnapStartOptimizationStatus::Off);
    let logging = settings.logging_config.get_or_insert_default();
    logging.log_group.get_or_insert_with(|| format!("/aws/lambda/{function}"));
    if *logging.log_format.get_or_insert(LogFormat::Text) == LogFormat::Json {
        logging.application_log_level.get_or_insert(api::ApplicationLogLevel::Info);
        logging.system_log_level.get_or_insert(api::SystemLogLevel::Info);
    }
    if let Some(durable) = &mut settings.durable_config {
        durable.retention_period_in_days.get_or_insert(14);
    }
}

pub fn admit(cx: &Snapshot, version: &Version) -> Result<()> {
    let settings = &version.settings;
    cx.admit(PARAMETER_VALUE, check_sizes(settings))?;
    cx.admit(FUNCTION_SETTINGS, check_package(version))?;
    cx.admit(FUNCTION_SETTINGS, check_logging(&settings.logging_config.clone().unwrap_or_default()))?;
    cx.admit(FUNCTION_SETTINGS, check_snap_start(settings))?;
    if let Some(environment) = &settings.environment {
        cx.admit(FUNCTION_SETTINGS, check_variables(&environment.variables))?;
    }
    let layers = settings.layers.iter().filter_map(|it| layer::archive(cx, it.arn.as_deref()?));
    package::admit_size(cx, layers.chain(version.package.archive()))
}

/// The model's wider bounds are for functions on a capacity provider or an accelerator.
fn check_sizes(settings: &FunctionConfiguration) -> Result<()> {
    if settings.capacity_provider_config.is_some() || settings.accelerator_config.is_some() {
        return Ok(());
    }
    let storage = settings.ephemeral_storage.as_ref().and_then(|storage| storage.size);
    let sizes =
        [("Timeout", settings.timeout, 1800), ("MemorySize", settings.memory_size, 10_240), ("Size", storage, 10_240)];
    for (parameter, value, most) in sizes {
        let value = value.unwrap_or_default();
        ensure!(
            value <= most,
            code::VALIDATION_EXCEPTION,
            [About::parameter(parameter)],
            "Value '{value}' at '{parameter}' failed to satisfy constraint: Member must have value less than or equal to {most}"
        );
    }
    Ok(())
}

fn check_package(Version { settings, package, .. }: &Version) -> Result<()> {
    let has_runtime = settings.runtime.is_some() || settings.runtime_config.is_some();
    let has_handler = settings.handler.as_ref().is_some_and(|handler| !handler.is_empty());
    if let Package::Image(_) = package {
        ensure!(
            !has_runtime && !has_handler && settings.layers.is_empty(),
            code::INVALID,
            [PackageType, Handler, Runtime, Layers],
            "Please don't provide Handler or Runtime or Layer when the intended function PackageType is Image."
        );
        return Ok(());
    }
    ensure!(
        has_runtime && has_handler,
        code::INVALID,
        [PackageType, Handler, Runtime],
        "Runtime and Handler are mandatory parameters for functions created with deployment packages."
    );
    let image_config = settings.image_config_response.as_ref().and_then(|it| it.image_config.as_ref());
    ensure!(
        image_config.is_none_or(|it| it.command.is_empty() && it.entry_point.is_empty()),
        code::INVALID,
        [PackageType, ImageConfig],
        "Please don't provide ImageConfig when the intended function PackageType is Zip."
    );
    Ok(())
}

fn check_logging(logging: &api::LoggingConfig) -> Result<()> {
    let has_levels = logging.application_log_level.is_some() || logging.system_log_level.is_some();
    ensure!(
        !has_levels || logging.log_format == Some(LogFormat::Json),
        code::INVALID,
        [LogFormat, ApplicationLogLevel, SystemLogLevel],
        "LogLevel is not supported when LogFormat is set to 'Text'. Remove LogLevel from your request or change the LogFormat to 'JSON' and try again."
    );
    Ok(())
}

fn check_snap_start(settings: &FunctionConfiguration) -> Result<()> {
    if settings.snap_start.as_ref().is_none_or(|it| it.apply_on != Some(SnapStartApplyOn::PublishedVersions)) {
        return Ok(());
    }
    if let Some(runtime) = &settings.runtime {
        ensure!(
            runtime::has_snap_start(runtime),
            code::INVALID,
            [SnapStart, Runtime],
            "{runtime} is not supported for SnapStart enabled functions."
        );
    }
    Ok(())
}

/// The messages leave out the values, which may be secret.
fn check_variables(variables: &BTreeMap<String, String>) -> Result<()> {
    for key in variables.keys() {
        ensure!(
            key.len() > 1 && key.starts_with(|c: char| c.is_ascii_alphabetic()) && is_made_of(key, "_"),
            code::VALIDATION_EXCEPTION,
            [Variables, About::value(key)],
            "The key '{key}' at 'environment.variables' failed to satisfy constraint: Member must satisfy regular expression pattern: [a-zA-Z]([a-zA-Z0-9_])+"
        );
        ensure!(
            !RESERVED_VARIABLES.contains(&key.as_str()),
            code::INVALID,
            [Variables, About::value(key)],
            "Lambda was unable to configure your environment variables because the environment variables you have provided contains reserved keys that are currently not supported for modification. Reserved keys used in this request: {key}"
        );
    }
    let size = json!(variables).to_string().len();
    ensure!(
        size <= ENVIRONMENT_BYTES,
        code::INVALID,
        [Variables],
        "Lambda was unable to configure your environment variables because the environment variables you have provided exceeded the 4KB limit. Measured size: {size} bytes"
    );
    Ok(())
}

/// A key is used only once there are variables to encrypt.
fn admit_key(cx: &Snapshot, settings: &FunctionConfiguration) -> Result<()> {
    let Some(key) = settings.kms_key_arn.as_ref().filter(|_| settings.environment.is_some()) else { return Ok(()) };
    admit!(
        cx,
        KMS_REFERENCE,
        cx.view::<views::KmsKey>(key).is_some_and(|key| key.is_enabled),
        code::INVALID,
        [About::parameter("KMSKeyArn"), known::KEY.missing(key)],
        "Lambda was unable to encrypt your environment variables because the KMS key {key} was not found or cannot be used."
    );
    Ok(())
}
