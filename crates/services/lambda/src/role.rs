//! What a function's role has to be allowed. Lambda tries each right when it is first needed.

use mocklord_core::access::{Job, Need, Recipient};
use mocklord_core::arn::Arn;
use mocklord_core::policy::UNKNOWN;
use mocklord_core::prelude::*;
use mocklord_core::rules::{IAM_REFERENCE, PARAMETER_VALUE};

use super::function::Function;
use super::rules::{EXECUTION_ROLE, FUNCTION_SETTINGS};
use super::version::Version;
use super::{PRINCIPAL, api, code, invocation};

/// Refuses a call if the role is known to lack a right. `parameter` is what has made it necessary.
pub fn admit(cx: &Snapshot, role: &str, needs: &[Need], parameter: &str) -> Result<()> {
    for need in needs {
        let Some(decision) = cx.enforces(EXECUTION_ROLE).then(|| need.decide(cx, role)).flatten() else { break };
        let (service, action) = need.action.split_once(':').unwrap_or_default();
        permit!(
            cx,
            EXECUTION_ROLE,
            Some(decision),
            code::INVALID,
            [Role, About::parameter(parameter), known::ROLE.missing(role)],
            "The provided execution role does not have permissions to call {action} on {}",
            service.to_uppercase()
        );
    }
    Ok(())
}

/// Judges the role for the settings that a request gives, and for all of them if the role itself is new.
pub fn admit_change(cx: &Snapshot, version: &Version, input: &api::UpdateFunctionConfigurationInput) -> Result<()> {
    let (role, is_new) = (version.role(), input.role.is_some());
    if is_new {
        admit!(
            cx,
            PARAMETER_VALUE,
            known::ROLE.id_in(role).is_some(),
            code::VALIDATION_EXCEPTION,
            [Role],
            "Value '{role}' at 'role' failed to satisfy constraint: Member must be the ARN of a role"
        );
        admit!(
            cx,
            FUNCTION_SETTINGS,
            is_own(cx, role),
            code::ACCESS_DENIED_EXCEPTION,
            [Role, About::Account, known::ROLE.missing(role)],
            "Cross-account pass role is not allowed."
        );
        permit!(
            cx,
            IAM_REFERENCE,
            views::Role::trusts(cx, role, PRINCIPAL),
            code::INVALID,
            [Role, known::ROLE.missing(role)],
            "The role defined for the function cannot be assumed by Lambda."
        );
    }
    if is_new || input.vpc_config.is_some() {
        admit(cx, role, &for_interfaces(cx, version), "VpcConfig")?;
    }
    if let Some(target) = dead_letter_target(version).filter(|_| is_new || input.dead_letter_config.is_some()) {
        let is_near = |arn: Arn| ["sns", "sqs"].contains(&arn.service) && arn.region == cx.region();
        admit!(
            cx,
            FUNCTION_SETTINGS,
            Arn::parse(target).is_some_and(is_near) && !target.ends_with(".fifo"),
            code::INVALID,
            [TargetArn, About::value(target)],
            "Invalid dead letter queue ARN: {target} must be a standard SQS queue or SNS topic in the function's region."
        );
        if Recipient::find(cx, target).is_none() {
            cx.note_gap(format_args!("whether the dead-letter queue {target} exists"));
        }
        admit(cx, role, to_send(cx, target).as_slice(), "TargetArn")?;
    }
    Ok(())
}

pub fn jobs(cx: &Snapshot, function: &Function) -> Vec<Job> {
    let version = &function.latest;
    let job = |purpose, needs| job(cx, version, purpose, needs);
    let destinations = function.invocations.values().filter_map(|config| config.destination_config.as_ref());
    let targets = destinations.flat_map(invocation::destinations).chain(dead_letter_target(version));
    let jobs = [
        job("join the VPC", for_interfaces(cx, version)),
        job("send to its destinations", targets.filter_map(|target| to_send(cx, target)).collect()),
    ];
    jobs.into_iter().flatten().collect()
}

/// None if it takes no right, or if the role is not the account's, as that of an assumed function is not.
pub fn job(cx: &Snapshot, version: &Version, purpose: &'static str, needs: Vec<Need>) -> Option<Job> {
    (!needs.is_empty() && is_own(cx, version.role())).then(|| Job::new(version.role(), PRINCIPAL, purpose, needs))
}

fn is_own(cx: &Snapshot, role: &str) -> bool {
    Arn::parse(role).is_none_or(|arn| arn.account == cx.scope().account.to_string())
}

/// That of sending to a queue, a topic, a function, a bus or a bucket.
pub fn to_send(cx: &Snapshot, target: &str) -> Option<Need> {
    match Arn::parse(target)?.service {
        "s3" => Some(Need::new("s3:PutObject").on(format!("{target}/{UNKNOWN}"))),
        _ => Need::to_deliver_to(cx, target),
    }
}

fn for_interfaces(cx: &Snapshot, version: &Version) -> Vec<Need> {
    let is_in_vpc = version.settings.vpc_config.as_ref().is_some_and(|vpc| !vpc.subnet_ids.is_empty());
    let interface = cx.scope().arn("ec2", format_args!("network-interface/{UNKNOWN}"));
    let actions = ["ec2:CreateNetworkInterface", "ec2:DescribeNetworkInterfaces", "ec2:DeleteNetworkInterface"];
    actions.into_iter().filter(|_| is_in_vpc).map(|action| Need::new(action).on(&interface)).collect()
}

fn dead_letter_target(version: &Version) -> Option<&str> {
    version.settings.dead_letter_config.as_ref()?.target_arn.as_deref()
}
