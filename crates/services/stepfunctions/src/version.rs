//! The published versions of a state machine.

use std::fmt::Display;

use mocklord_core::prelude::*;

use super::alias::MachineAlias;
use super::machine::{Machine, Settings};
use super::{api, code, invalid_arn, paging, quota};

#[derive(Debug)]
pub struct Version {
    pub number: u32,
    settings: Settings,
    revision: Option<String>,
    description: Option<String>,
    created: Timestamp,
}

impl Version {
    pub fn describe(&self, cx: &Snapshot, machine: &Machine) -> api::DescribeStateMachineOutput {
        api::DescribeStateMachineOutput {
            state_machine_arn: machine.qualified_arn(cx, self.number),
            creation_date: Some(self.created),
            revision_id: self.revision.clone(),
            description: self.description.clone(),
            ..machine.with(cx, &self.settings)
        }
    }
}

impl Machine {
    /// That of one of its versions or aliases.
    pub fn qualified_arn(&self, cx: &Snapshot, qualifier: impl Display) -> Option<String> {
        Some(format!("{}:{qualifier}", cx.arn(&self.name)?))
    }
}

/// The machine's name and the number in a version's ARN.
pub fn named<'a>(cx: &Snapshot, arn: &'a str) -> Option<(&'a str, u32)> {
    let (name, number) = cx.local_id(Machine::KIND, arn)?.split_once(':')?;
    Some((name, number.parse().ok()?))
}

/// A revision is published once.
pub fn publish(cx: &Snapshot, machine: &mut Machine, description: Option<String>) -> Result<Arc<Version>> {
    if let Some(latest) = machine.versions.values().next_back().filter(|it| it.revision == machine.revision) {
        return Ok(latest.clone());
    }
    let total = machine.versions.len() + 1;
    cx.admit_quota(quota::VERSIONS, total, code::SERVICE_QUOTA_EXCEEDED_EXCEPTION, "Too many versions.")?;
    machine.last_version += 1;
    let version = Arc::new(Version {
        number: machine.last_version,
        settings: machine.settings.clone(),
        revision: machine.revision.clone(),
        description,
        created: cx.now(),
    });
    machine.versions.insert(version.number, version.clone());
    Ok(version)
}

pub fn publish_state_machine_version(
    tx: &mut Tx,
    input: api::PublishStateMachineVersionInput,
) -> Result<api::PublishStateMachineVersionOutput> {
    let mut machine = Arc::unwrap_or_clone(Machine::by_arn(tx, &input.state_machine_arn)?);
    let current = machine.revision.as_deref().unwrap_or("INITIAL");
    if let Some(wanted) = input.revision_id.filter(|wanted| wanted != current) {
        refuse!(
            code::CONFLICT_EXCEPTION,
            [revisionId],
            "Failed to publish the State Machine version for revision {wanted}. The current State Machine revision is {current}."
        );
    }
    let version = publish(tx, &mut machine, input.description)?;
    Ok(api::PublishStateMachineVersionOutput {
        creation_date: Some(version.created),
        state_machine_version_arn: tx.put(machine).qualified_arn(tx, version.number),
    })
}

/// The newest comes first.
pub fn list_state_machine_versions(
    cx: &Snapshot,
    input: api::ListStateMachineVersionsInput,
) -> Result<api::ListStateMachineVersionsOutput> {
    let machine = Machine::by_arn(cx, &input.state_machine_arn)?;
    let items = machine.versions.values().rev().map(|version| {
        let state_machine_version_arn = machine.qualified_arn(cx, version.number);
        let item = api::StateMachineVersionListItem { creation_date: Some(version.created), state_machine_version_arn };
        (paging::descending(version.number.into()), item)
    });
    let (state_machine_versions, next_token) = paging(input.max_results, input.next_token).by_key(items)?;
    Ok(api::ListStateMachineVersionsOutput { state_machine_versions, next_token })
}

pub fn delete_state_machine_version(
    tx: &mut Tx,
    input: api::DeleteStateMachineVersionInput,
) -> Result<api::DeleteStateMachineVersionOutput> {
    let arn = &input.state_machine_version_arn;
    let (name, number) = named(tx, arn).ok_or_else(|| invalid_arn(arn).with_code(code::VALIDATION_EXCEPTION))?;
    if let Some(machine) = tx.find::<Machine>(name) {
        if let Some(alias) = tx.linked::<MachineAlias, _>(&machine.name).find(|alias| alias.routes_to(arn)) {
            refuse!(
                code::CONFLICT_EXCEPTION,
                [stateMachineVersionArn, alias.id().conflict()],
                "Version to be deleted must not be referenced by an alias. Current list of aliases referencing this \
                 version: [{}]",
                alias.name
            );
        }
        tx.update::<Machine>(name, |machine| _ = machine.versions.remove(&number))?;
    }
    Ok(api::DeleteStateMachineVersionOutput {})
}
