//! How a function would handle asynchronous invocations, and loops of them.

use mocklord_core::access::Recipient;
use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::{LAMBDA_REFERENCE, SNS_REFERENCE, SQS_REFERENCE};

use super::api::FunctionEventInvokeConfig as Config;
use super::function::Function;
use super::name::Name;
use super::rules::FUNCTION_SETTINGS;
use super::{api, code, role};

pub fn on_success(config: &api::DestinationConfig) -> Option<&str> {
    config.on_success.as_ref()?.destination.as_deref().filter(|arn| !arn.is_empty())
}

pub fn destinations(config: &api::DestinationConfig) -> impl Iterator<Item = &str> {
    let on_failure = config.on_failure.as_ref().and_then(|it| it.destination.as_deref());
    on_failure.filter(|arn| !arn.is_empty()).into_iter().chain(on_success(config))
}

/// Judges where the records of invocations go: to one of these services, with the rights of this role.
pub fn admit_destination(cx: &Snapshot, arn: &str, services: &[&str], role: &str) -> Result<()> {
    let service = Arn::parse(arn).map_or("", |arn| arn.service);
    admit!(
        cx,
        FUNCTION_SETTINGS,
        services.contains(&service) && !arn.ends_with(".fifo"),
        code::INVALID,
        [Destination, About::value(arn)],
        "The provided destination config is invalid: {arn} is a FIFO queue or topic, or of a service other than {}.",
        services.join(", ")
    );
    let kinds = [
        ("lambda", LAMBDA_REFERENCE, known::FUNCTION),
        ("sns", SNS_REFERENCE, known::TOPIC),
        ("sqs", SQS_REFERENCE, known::QUEUE),
    ];
    if let Some((_, rule, kind)) = kinds.into_iter().find(|(name, ..)| *name == service) {
        admit!(
            cx,
            rule,
            Recipient::find(cx, arn).is_some(),
            code::INVALID,
            [Destination, kind.missing(arn)],
            "The destination ARN {arn} is invalid."
        );
    }
    role::admit(cx, role, role::to_send(cx, arn).as_slice(), "Destination")
}

fn save(tx: &mut Tx, mut function: Function, name: Name, mut config: Config) -> Result<Config> {
    admit!(
        tx,
        FUNCTION_SETTINGS,
        config.destination_config.is_some()
            || config.maximum_event_age_in_seconds.is_some()
            || config.maximum_retry_attempts.is_some(),
        code::INVALID,
        [DestinationConfig, MaximumEventAgeInSeconds, MaximumRetryAttempts],
        "You must specify at least one of error handling or destination setting."
    );
    let targets = config.destination_config.get_or_insert_default();
    let own_arn = name.at(name.key()).arn(tx);
    for arn in destinations(targets) {
        admit!(
            tx,
            FUNCTION_SETTINGS,
            arn != own_arn && arn != name.arn(tx),
            code::INVALID,
            [Destination, FunctionName],
            "You can't specify the function as a destination for itself."
        );
        let services = ["events", "lambda", "sns", "sqs", "s3"];
        let services = if on_success(targets) == Some(arn) { &services[..4] } else { &services };
        admit_destination(tx, arn, services, function.version(tx, name)?.role())?;
    }
    targets.on_failure.get_or_insert_default();
    targets.on_success.get_or_insert_default();
    config.function_arn = Some(own_arn);
    config.last_modified = Some(tx.now());
    function.invocations.insert(name.key().into(), config.clone());
    tx.put(function);
    Ok(config)
}

/// The function without its configuration, and that.
fn take(cx: &Snapshot, name: Name) -> Result<(Function, Config)> {
    let mut function = Function::named(cx, name)?;
    let Some(config) = function.invocations.remove(name.key()) else {
        refuse!(
            code::RESOURCE_NOT_FOUND_EXCEPTION,
            [FunctionName, Qualifier],
            "The function {} doesn't have an EventInvokeConfig",
            name.at(name.key()).arn(cx)
        )
    };
    Ok((function, config))
}

pub fn put_function_event_invoke_config(tx: &mut Tx, input: api::PutFunctionEventInvokeConfigInput) -> Result<Config> {
    let name = Name::qualified(tx, &input.function_name, &input.qualifier)?;
    let (function, mut config) = (Function::named(tx, name)?, Config::default());
    set_given!(config, input: destination_config maximum_event_age_in_seconds maximum_retry_attempts);
    save(tx, function, name, config)
}

pub fn update_function_event_invoke_config(
    tx: &mut Tx,
    input: api::UpdateFunctionEventInvokeConfigInput,
) -> Result<Config> {
    let name = Name::qualified(tx, &input.function_name, &input.qualifier)?;
    let (function, mut config) = take(tx, name)?;
    set_given!(config, input: destination_config maximum_event_age_in_seconds maximum_retry_attempts);
    save(tx, function, name, config)
}

pub fn get_function_event_invoke_config(
    cx: &Snapshot,
    input: api::GetFunctionEventInvokeConfigInput,
) -> Result<Config> {
    Ok(take(cx, Name::qualified(cx, &input.function_name, &input.qualifier)?)?.1)
}

pub fn delete_function_event_invoke_config(
    tx: &mut Tx,
    input: api::DeleteFunctionEventInvokeConfigInput,
) -> Result<()> {
    let (function, _) = take(tx, Name::qualified(tx, &input.function_name, &input.qualifier)?)?;
    tx.put(function);
    Ok(())
}

pub fn put_function_recursion_config(
    tx: &mut Tx,
    input: api::PutFunctionRecursionConfigInput,
) -> Result<api::PutFunctionRecursionConfigOutput> {
    let recursive_loop = Some(input.recursive_loop);
    tx.put(Function { recursive_loop: recursive_loop.clone(), ..Function::at(tx, &input.function_name)? });
    Ok(api::PutFunctionRecursionConfigOutput { recursive_loop })
}

pub fn get_function_recursion_config(
    cx: &Snapshot,
    input: api::GetFunctionRecursionConfigInput,
) -> Result<api::GetFunctionRecursionConfigOutput> {
    let recursive_loop = Function::at(cx, &input.function_name)?.recursive_loop;
    Ok(api::GetFunctionRecursionConfigOutput { recursive_loop: recursive_loop.or(Some(api::RecursiveLoop::Terminate)) })
}
