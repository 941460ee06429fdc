//! How a state machine or an activity is made for a stack that takes one from outside, or is rebuilt from a state.

use mocklord_core::assume::{Assumer, Assumption, Finds, Json, LookUp, Wanted, WhenNamed, json};
use mocklord_core::prelude::*;

use super::quota;

pub static ACTIVITY: Assumption = Assumption::new(
    |assumer, name, _| assumer.call("states:CreateActivity", json!({"name": name})),
    WhenNamed::Refuse,
    &[LookUp::new("aws_sfn_activity", "an activity", Finds::ByName("name"))],
);

pub static MACHINE: Assumption = Assumption::new(
    machine,
    WhenNamed::Refuse,
    &[LookUp::new("aws_sfn_state_machine", "a state machine", Finds::ByName("name"))],
);

fn machine(assumer: &mut dyn Assumer, name: &str, _: &Wanted) -> Result<()> {
    let definition = json!({"StartAt": "Done", "States": {"Done": {"Type": "Succeed"}}}).to_string();
    let role = assumer.snapshot().scope().global_arn("iam", format!("role/{name}"));
    assumer.call("states:CreateStateMachine", json!({"name": name, "definition": definition, "roleArn": role}))
}

/// Every version up to the state's has the latest settings. A change and its undoing make the revision for each.
pub fn restore_versions(assumer: &mut dyn Assumer, attributes: &Json) -> Result<()> {
    let arn = &attributes["arn"];
    let definition = attributes["definition"].as_str().unwrap_or_default();
    let version = attributes["state_machine_version_arn"].as_str().and_then(|arn| arn.rsplit(':').next()?.parse().ok());
    for number in 1..=version.unwrap_or(0).min(quota::VERSIONS.default) {
        for definition in [&format!("{definition} "), definition].iter().filter(|_| number > 1) {
            assumer.call("states:UpdateStateMachine", json!({"stateMachineArn": arn, "definition": definition}))?;
        }
        assumer.call("states:PublishStateMachineVersion", json!({"stateMachineArn": arn}))?;
    }
    Ok(())
}
