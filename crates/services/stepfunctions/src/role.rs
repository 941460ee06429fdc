//! What a state machine's role needs. AWS tries it at once only for logging and for EventBridge's rules.

use mocklord_core::access::{Job, Need};
use mocklord_core::prelude::*;
use mocklord_core::rules::IAM_REFERENCE;

use super::definition::{Pattern, Task};
use super::{PRINCIPAL, code};

fn admit_needs(cx: &Snapshot, role: &str, needs: &[Need], refusal: &str) -> Result<()> {
    permit!(
        cx,
        IAM_REFERENCE,
        views::Role::trusts(cx, role, PRINCIPAL),
        code::ACCESS_DENIED_EXCEPTION,
        [roleArn, known::ROLE.missing(role)],
        "Neither the global service principal {PRINCIPAL}, nor the regional one is authorized to assume the provided role."
    );
    for decision in needs.iter().filter_map(|need| need.decide(cx, role)) {
        permit!(
            cx,
            IAM_REFERENCE,
            Some(decision),
            code::ACCESS_DENIED_EXCEPTION,
            [roleArn, known::ROLE.missing(role)],
            "{refusal}"
        );
    }
    Ok(())
}

/// These actions are on no resource, so a policy that names the log group does not allow them.
pub fn admit_logging(cx: &Snapshot, role: &str) -> Result<()> {
    let needs = ["logs:CreateLogDelivery", "logs:ListLogDeliveries"].map(|action| Need::new(action).on("*"));
    admit_needs(cx, role, &needs, "The state machine IAM Role is not authorized to access the Log Destination")
}

/// The rule by which Step Functions hears that a task's job has ended.
fn managed_rule(task: &Task) -> Option<&'static str> {
    let integration = task.integration().filter(|it| it.pattern == Pattern::Job && !task.has_credentials)?;
    match (integration.service, integration.action) {
        ("batch", "submitJob") => Some("StepFunctionsGetEventsForBatchJobsRule"),
        ("codebuild", "startBuild") => Some("StepFunctionsGetEventForCodeBuildStartBuildRule"),
        ("ecs", "runTask") => Some("StepFunctionsGetEventsForECSTaskRule"),
        ("states", "startExecution") => Some("StepFunctionsGetEventsForStepFunctionsExecutionRule"),
        _ => None,
    }
}

pub fn admit_managed_rules(cx: &Snapshot, role: &str, tasks: &[Task]) -> Result<()> {
    tasks.iter().filter_map(managed_rule).try_for_each(|rule| {
        let arn = cx.scope().arn("events", format!("rule/{rule}"));
        let needs = ["events:PutRule", "events:PutTargets"].map(|action| Need::new(action).on(&arn));
        admit_needs(cx, role, &needs, &format!("'{role}' is not authorized to create managed-rule."))
    })
}

/// It has to reach each function, topic and machine that a task names by its ARN.
pub fn job(cx: &Snapshot, role: &str, tasks: &[Task]) -> Job {
    let mut targets: Vec<&str> =
        tasks.iter().filter(|it| !it.has_credentials).flat_map(|it| it.target.as_deref()).collect();
    targets.sort_unstable();
    targets.dedup();
    let needs = targets.into_iter().filter_map(|arn| Need::to_deliver_to(cx, arn)).collect();
    Job::new(role, PRINCIPAL, "run a state machine's tasks", needs)
}
