//! The executions that a function reserves, and those that are kept ready for its versions.

use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::ProvisionedConcurrencyStatusEnum as Status;
use super::function::Function;
use super::name::{LATEST, Name};
use super::quota::CONCURRENT_EXECUTIONS;
use super::rules::CONCURRENCY;
use super::{alias, api, code, stamp};

const NEVER_RESERVED: usize = 100;

/// Finds the functions that take a share of the region's concurrency. They all have the empty value.
const CLAIMANT: Alias<Function> = Alias::new("claimant");

pub fn link(function: &Function, links: &mut Links) {
    if claim(function) > 0 {
        links.alias(&CLAIMANT, "");
    }
}

fn provisioned(function: &Function) -> i64 {
    function.provisioned.values().filter_map(|it| it.requested_provisioned_concurrent_executions).map(i64::from).sum()
}

fn claim(function: &Function) -> usize {
    function.reserved.map_or_else(|| provisioned(function), i64::from).try_into().unwrap_or_default()
}

fn save(tx: &mut Tx, function: Function) -> Result<()> {
    let provisioned = provisioned(&function);
    admit!(
        tx,
        CONCURRENCY,
        function.reserved.is_none_or(|reserved| provisioned <= reserved.into()),
        code::INVALID,
        [ReservedConcurrentExecutions, ProvisionedConcurrentExecutions],
        "ReservedConcurrentExecutions should not be lower than function's total provisioned concurrency [{provisioned}]."
    );
    tx.put(function);
    let claimed: usize = tx.all_by(&CLAIMANT, &"").map(|function| claim(&function)).sum();
    let message = "Specified ReservedConcurrentExecutions for function decreases account's UnreservedConcurrentExecution below its minimum value of [100].";
    tx.admit_quota(CONCURRENT_EXECUTIONS, claimed + NEVER_RESERVED, code::INVALID, message)
}

/// Judges what a qualifier with provisioned concurrency stands for.
pub fn admit_target(cx: &Snapshot, function: &Function, qualifier: &str) -> Result<()> {
    let number = function.number_behind(qualifier);
    admit!(
        cx,
        CONCURRENCY,
        number != LATEST,
        code::INVALID,
        [Qualifier, FunctionVersion, Publish],
        "Provisioned Concurrency Configs cannot be applied to unpublished function versions."
    );
    let has_it = |other: &str| {
        other == number || function.aliases.get(other).is_some_and(|it| alias::versions(it).any(|it| it == number))
    };
    admit!(
        cx,
        CONCURRENCY,
        !function.provisioned.keys().any(|other| other != qualifier && has_it(other)),
        code::RESOURCE_CONFLICT_EXCEPTION,
        [Qualifier, FunctionVersion, function.name.conflict()],
        "Version {number} already has a Provisioned Concurrency configuration, of its own or through an alias"
    );
    Ok(())
}

pub fn put_function_concurrency(tx: &mut Tx, input: api::PutFunctionConcurrencyInput) -> Result<api::Concurrency> {
    let reserved = Some(input.reserved_concurrent_executions);
    save(tx, Function { reserved, ..Function::at(tx, &input.function_name)? })?;
    Ok(api::Concurrency { reserved_concurrent_executions: reserved })
}

pub fn get_function_concurrency(
    cx: &Snapshot,
    input: api::GetFunctionConcurrencyInput,
) -> Result<api::GetFunctionConcurrencyOutput> {
    let reserved_concurrent_executions = Function::at(cx, &input.function_name)?.reserved;
    Ok(api::GetFunctionConcurrencyOutput { reserved_concurrent_executions })
}

pub fn delete_function_concurrency(tx: &mut Tx, input: api::DeleteFunctionConcurrencyInput) -> Result<()> {
    tx.put(Function { reserved: None, ..Function::at(tx, &input.function_name)? });
    Ok(())
}

pub fn put_provisioned_concurrency_config(
    tx: &mut Tx,
    input: api::PutProvisionedConcurrencyConfigInput,
) -> Result<api::PutProvisionedConcurrencyConfigOutput> {
    let name = Name::local(tx, &input.function_name)?.at(&input.qualifier);
    let mut function = Function::named(tx, name)?;
    admit_target(tx, &function, name.key())?;
    let count = Some(input.provisioned_concurrent_executions);
    let config = api::GetProvisionedConcurrencyConfigOutput {
        requested_provisioned_concurrent_executions: count,
        allocated_provisioned_concurrent_executions: count,
        available_provisioned_concurrent_executions: count,
        last_modified: stamp(tx),
        status: Some(Status::Ready),
        status_reason: None,
    };
    let status = Some(tx.begin_part(&function.name, name.key(), Status::InProgress));
    let reply = api::PutProvisionedConcurrencyConfigOutput { status, ..reshape(&config) };
    function.provisioned.insert(name.key().into(), config);
    save(tx, function)?;
    Ok(reply)
}

pub fn get_provisioned_concurrency_config(
    cx: &Snapshot,
    input: api::GetProvisionedConcurrencyConfigInput,
) -> Result<api::GetProvisionedConcurrencyConfigOutput> {
    let name = Name::local(cx, &input.function_name)?.at(&input.qualifier);
    let mut function = Function::named(cx, name)?;
    let Some(config) = function.provisioned.remove(name.key()) else {
        refuse!(
            code::PROVISIONED_CONCURRENCY_CONFIG_NOT_FOUND_EXCEPTION,
            [FunctionName, Qualifier],
            "No Provisioned Concurrency Config found for this function"
        )
    };
    let status = Some(cx.state_of_part(&function.name, name.key(), Status::Ready));
    Ok(api::GetProvisionedConcurrencyConfigOutput { status, ..config })
}

pub fn delete_provisioned_concurrency_config(
    tx: &mut Tx,
    input: api::DeleteProvisionedConcurrencyConfigInput,
) -> Result<()> {
    let name = Name::local(tx, &input.function_name)?.at(&input.qualifier);
    let mut function = Function::named(tx, name)?;
    function.provisioned.remove(name.key());
    tx.put(function);
    Ok(())
}
