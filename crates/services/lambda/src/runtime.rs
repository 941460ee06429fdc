//! Runtimes, and when a function's is updated.

use mocklord_catalog::Runtime;
use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::UpdateRuntimeOn;
use super::function::Function;
use super::name::Name;
use super::rules::{FUNCTION_SETTINGS, RETIRED_RUNTIME, RUNTIME};
use super::{api, code};

/// AWS ends a runtime's life in two steps, one for each of these.
#[derive(Debug, Clone, Copy)]
pub enum Change {
    Create,
    Update,
}

pub fn admit_name(cx: &Snapshot, name: &str) -> Result<()> {
    admit!(
        cx,
        RUNTIME,
        Runtime::named(name).is_some(),
        code::INVALID,
        [Runtime, CompatibleRuntimes, About::value(name)],
        "Value {name} at 'runtime' failed to satisfy constraint: Member must satisfy enum value set"
    );
    Ok(())
}

pub fn admit(cx: &Snapshot, settings: &api::FunctionConfiguration, change: Change) -> Result<()> {
    let Some(name) = &settings.runtime else { return Ok(()) };
    admit_name(cx, name)?;
    let Some(runtime) = Runtime::named(name) else { return Ok(()) };
    let end = match change {
        Change::Create => runtime.no_creates_from,
        Change::Update => runtime.no_updates_from,
    };
    admit!(
        cx,
        RETIRED_RUNTIME,
        end.is_none_or(|end| cx.now() < end),
        code::INVALID,
        [Runtime],
        "The runtime parameter of {name} is no longer supported for creating or updating AWS Lambda functions. We recommend you use {} while creating or updating functions.",
        runtime.successor.unwrap_or("a supported runtime")
    );
    Ok(())
}

/// It came with Java 11, Python 3.12 and .NET 8.
pub fn has_snap_start(name: &str) -> bool {
    let is_from = |family: &str, first: u32| {
        let version = name.strip_prefix(family).and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        version.is_some_and(|version| version >= first)
    };
    is_from("java", 11) || is_from("python3.", 12) || is_from("dotnet", 8)
}

pub fn get_runtime_management_config(
    cx: &Snapshot,
    input: api::GetRuntimeManagementConfigInput,
) -> Result<api::GetRuntimeManagementConfigOutput> {
    let name = Name::qualified(cx, &input.function_name, &input.qualifier)?;
    let config = Function::named(cx, name)?.runtime_updates.remove(name.key()).unwrap_or_default();
    Ok(api::GetRuntimeManagementConfigOutput {
        function_arn: Some(name.arn(cx)),
        update_runtime_on: config.update_runtime_on.or(Some(UpdateRuntimeOn::Auto)),
        runtime_version_arn: config.runtime_version_arn,
    })
}

pub fn put_runtime_management_config(
    tx: &mut Tx,
    input: api::PutRuntimeManagementConfigInput,
) -> Result<api::PutRuntimeManagementConfigOutput> {
    let name = Name::qualified(tx, &input.function_name, &input.qualifier)?;
    let mut function = Function::named(tx, name)?;
    admit!(
        tx,
        FUNCTION_SETTINGS,
        input.update_runtime_on != UpdateRuntimeOn::Manual || input.runtime_version_arn.is_some(),
        code::INVALID,
        [UpdateRuntimeOn, RuntimeVersionArn],
        "RuntimeVersionArn is required when UpdateRuntimeOn is Manual."
    );
    let reply = api::PutRuntimeManagementConfigOutput {
        function_arn: Some(name.arn(tx)),
        runtime_version_arn: input.runtime_version_arn,
        update_runtime_on: Some(input.update_runtime_on),
    };
    function.runtime_updates.insert(name.key().into(), reshape(&reply));
    tx.put(function);
    Ok(reply)
}
