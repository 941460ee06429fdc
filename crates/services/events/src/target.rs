//! A rule's targets. AWS judges their form, and not whether they exist or admit the rule.

use mocklord_core::access::{Job, Need, Recipient};
use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;

use super::api::Target;
use super::bus::{Bus, check_dead_letters};
use super::rule::{BUS, Rule};
use super::rules::EVENT_TARGET;
use super::{PRINCIPAL, TOO_MANY, api, code, input, paging};

const MOST_TARGETS: usize = 5;

/// The services that EventBridge calls only with a role.
#[rustfmt::skip]
const WITH_ROLE: &[&str] = &[
    "appsync", "batch", "codebuild", "codepipeline", "ecs", "events", "firehose", "glue", "kinesis", "redshift",
    "redshift-serverless", "sagemaker", "states",
];

/// The services that people take for targets, and that are none.
const UNSUPPORTED: &[&str] =
    &["dynamodb", "ecr", "elasticloadbalancing", "iam", "rds", "s3", "scheduler", "secretsmanager"];

pub fn job(cx: &Snapshot, target: &Target) -> Option<Job> {
    let (role, arn) = (target.role_arn.as_ref()?, target.arn.as_ref()?);
    let definition = target.ecs_parameters.as_ref().and_then(|ecs| ecs.task_definition_arn.as_deref());
    Some(Job::new(role, PRINCIPAL, "invoke a target", Need::to_invoke(cx, arn, definition)))
}

/// What EventBridge sends to in its own name.
pub fn recipients<'a>(rule: &Rule, target: &'a Target) -> impl Iterator<Item = &'a str> + use<'a> {
    let has_role = target.role_arn.is_some() || rule.settings.role_arn.is_some();
    let own = target.arn.as_deref().filter(|arn| !has_role && Recipient::action(arn).is_some());
    own.into_iter().chain(target.dead_letter_config.as_ref().and_then(|config| config.arn.as_deref()))
}

fn check(cx: &Snapshot, rule: &Rule, id: &str, target: &Target) -> Result<()> {
    let text = target.arn.as_deref().unwrap_or_default();
    let invalid = |reason: &str| {
        Err(error!(
            code::VALIDATION_EXCEPTION,
            [Arn, About::value(text)],
            "Parameter {text} is not valid. Reason: {reason}."
        ))
    };
    let Some(arn) = Arn::parse(text) else { return invalid("Provided Arn is not in correct format") };
    let is_bus = Bus::KIND.id_in(text).is_some();
    if UNSUPPORTED.contains(&arn.service) {
        return invalid(&format!("{} is not a supported service for a target", arn.service));
    }
    if arn.service == "ecs" && !arn.resource.starts_with("cluster/") {
        return invalid("Provided Arn is not in correct format, since it is not that of a cluster");
    }
    if !is_bus && !arn.region.is_empty() && arn.region != cx.region() {
        return invalid("Creating cross-region target is not permitted").map_err(|it| it.also_about(About::Region));
    }
    if cx.arn(&rule.bus).is_some_and(|own| own == text) {
        return invalid("Source EventBus and Target EventBus must not be the same");
    }
    check_role(&arn, text, target)?;
    check_parameters(&arn, id, target)?;
    check_dead_letters(cx, &target.dead_letter_config)?;
    input::check(id, target)
}

fn check_role(arn: &Arn, text: &str, target: &Target) -> Result<()> {
    let runs_document =
        arn.service == "ssm" && ["document/", "automation-definition/"].iter().any(|it| arn.resource.starts_with(it));
    let is_built_in = arn.service == "events" && arn.resource.starts_with("target/");
    let fault = match &target.role_arn {
        None if (WITH_ROLE.contains(&arn.service) && !is_built_in) || runs_document => "required",
        Some(_) if arn.service == "logs" => "not supported",
        Some(role) if Arn::parse(role).is_none() => "not in the form of an ARN",
        _ => return Ok(()),
    };
    refuse!(code::VALIDATION_EXCEPTION, [RoleArn, Arn], "RoleArn is {fault} for target {text}.")
}

fn check_parameters(arn: &Arn, id: &str, target: &Target) -> Result<()> {
    for (parameter, is_given, service, is_required) in [
        ("BatchParameters", target.batch_parameters.is_some(), "batch", true),
        ("EcsParameters", target.ecs_parameters.is_some(), "ecs", true),
        ("KinesisParameters", target.kinesis_parameters.is_some(), "kinesis", false),
        ("RunCommandParameters", target.run_command_parameters.is_some(), "ssm", arn.resource.starts_with("document/")),
        ("SqsParameters", target.sqs_parameters.is_some(), "sqs", arn.resource.ends_with(".fifo")),
    ] {
        let fault = match (is_given, arn.service == service) {
            (false, true) if is_required => "must be specified",
            (true, false) => "not valid",
            _ => continue,
        };
        refuse!(
            code::VALIDATION_EXCEPTION,
            [Arn, About::parameter(parameter)],
            "Parameter(s) {parameter} {fault} for target: {id}."
        );
    }
    ensure!(
        target
            .ecs_parameters
            .iter()
            .all(|ecs| ecs.launch_type != Some(api::LaunchType::Fargate) || ecs.network_configuration.is_some()),
        code::VALIDATION_EXCEPTION,
        [LaunchType, NetworkConfiguration],
        "Parameter NetworkConfiguration must be specified for target {id} when launch type is FARGATE."
    );
    Ok(())
}

pub fn put_targets(tx: &mut Tx, input: api::PutTargetsInput) -> Result<api::PutTargetsOutput> {
    let mut rule = Rule::at(tx, &input.event_bus_name, &input.rule)?;
    for mut target in input.targets {
        let id = target.id.clone().unwrap_or_default();
        tx.admit(EVENT_TARGET, check(tx, &rule, &id, &target))?;
        if let Some(ecs) = &mut target.ecs_parameters {
            ecs.task_count.get_or_insert(1);
        }
        rule.targets.insert(id, target);
    }
    admit!(
        tx,
        EVENT_TARGET,
        rule.targets.len() <= MOST_TARGETS,
        code::LIMIT_EXCEEDED_EXCEPTION,
        [Rule, rule.id.conflict()],
        "{TOO_MANY} A rule has at most {MOST_TARGETS} targets."
    );
    tx.put(rule);
    Ok(api::PutTargetsOutput { failed_entries: Vec::new(), failed_entry_count: Some(0) })
}

pub fn remove_targets(tx: &mut Tx, input: api::RemoveTargetsInput) -> Result<api::RemoveTargetsOutput> {
    let mut rule = Rule::at(tx, &input.event_bus_name, &input.rule)?;
    rule.targets.retain(|id, _| !input.ids.contains(id));
    tx.put(rule);
    Ok(api::RemoveTargetsOutput { failed_entries: Vec::new(), failed_entry_count: Some(0) })
}

pub fn list_targets_by_rule(cx: &Snapshot, input: api::ListTargetsByRuleInput) -> Result<api::ListTargetsByRuleOutput> {
    let rule = Rule::at(cx, &input.event_bus_name, &input.rule)?;
    let (targets, next_token) = paging(input.limit, input.next_token).by_key(rule.targets)?;
    Ok(api::ListTargetsByRuleOutput { targets, next_token })
}

pub fn list_rule_names_by_target(
    cx: &Snapshot,
    input: api::ListRuleNamesByTargetInput,
) -> Result<api::ListRuleNamesByTargetOutput> {
    let (bus, paging) = (Bus::at(cx, &input.event_bus_name)?, paging(input.limit, input.next_token));
    let has_target = |rule: &Arc<Rule>| rule.targets.values().any(|it| it.arn.as_ref() == Some(&input.target_arn));
    let (rules, next_token) = paging.by_id(paging.all_by(cx, &BUS, &bus.name).filter(has_target))?;
    let rule_names = rules.iter().filter_map(|rule| rule.settings.name.clone()).collect();
    Ok(api::ListRuleNamesByTargetOutput { rule_names, next_token })
}
