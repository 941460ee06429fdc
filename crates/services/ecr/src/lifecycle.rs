//! Lifecycle policies, which are checked and never carried out.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use mocklord_core::prelude::*;
use serde::{Deserialize, Deserializer};

use super::repository::Repository;
use super::{api, code, rules};

#[derive(Deserialize)]
struct Document {
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    rule_priority: u64,
    selection: Selection,
    action: Action,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Selection {
    tag_status: TagStatus,
    #[serde(default, deserialize_with = "not_null")]
    tag_prefix_list: Option<Vec<String>>,
    #[serde(default, deserialize_with = "not_null")]
    tag_pattern_list: Option<Vec<String>>,
    storage_class: Option<String>,
    count_type: CountType,
    #[serde(default, deserialize_with = "not_null")]
    count_unit: Option<CountUnit>,
    #[serde(rename = "countNumber")]
    _count_number: NonZeroU64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Action {
    r#type: ActionType,
    #[serde(default, deserialize_with = "not_null")]
    target_storage_class: Option<String>,
}

#[derive(Deserialize, PartialEq, Clone, Copy)]
#[serde(rename_all = "camelCase")]
enum TagStatus {
    Tagged,
    Untagged,
    Any,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
enum CountType {
    ImageCountMoreThan,
    SinceImagePushed,
    SinceImagePulled,
    SinceImageTransitioned,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum CountUnit {
    Days,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
enum ActionType {
    Expire,
    Transition,
}

/// ECR takes a member that is left out, and refuses one that is null.
fn not_null<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl Rule {
    fn fault(&self) -> Option<&'static str> {
        let Self { selection, action, .. } = self;
        let lists = [&selection.tag_prefix_list, &selection.tag_pattern_list];
        let lists = lists.into_iter().flatten().filter(|list| !list.is_empty()).count();
        let mut patterns = selection.tag_pattern_list.iter().flatten();
        if selection.tag_status == TagStatus::Tagged && lists != 1 {
            Some("Must specify either tagPrefixList or tagPatternList when tagStatus=TAGGED.")
        } else if selection.tag_status != TagStatus::Tagged && lists > 0 {
            Some("Cannot specify tagPrefixList or tagPatternList unless tagStatus=TAGGED.")
        } else if patterns.any(|pattern| pattern.matches('*').count() > 4) {
            Some("A tag pattern can have at most four wildcards.")
        } else if (selection.count_type == CountType::ImageCountMoreThan) == selection.count_unit.is_some() {
            Some("countUnit goes with a countType that counts days, and with no other.")
        } else if (action.r#type == ActionType::Transition) != action.target_storage_class.is_some() {
            Some("targetStorageClass goes with the action transition, and with no other.")
        } else {
            None
        }
    }

    /// Whether both can select an image for the same end.
    fn competes_with(&self, other: &Self) -> bool {
        self.selection.storage_class == other.selection.storage_class && self.action.r#type == other.action.r#type
    }
}

fn check(text: &str) -> Result<(), String> {
    let Document { rules } = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if !(1..=50).contains(&rules.len()) {
        return Err("A policy has 1 to 50 rules.".into());
    }
    if BTreeSet::from_iter(rules.iter().map(|rule| rule.rule_priority)).len() < rules.len() {
        return Err("Rule priorities must be unique.".into());
    }
    let fault_among_others = |rule: &Rule| {
        let mut later = rules.iter().filter(|it| it.rule_priority > rule.rule_priority && it.competes_with(rule));
        match rule.selection.tag_status {
            TagStatus::Any => later.next().map(|_| "Rule for tagStatus=ANY must have the highest rulePriority."),
            TagStatus::Untagged => later
                .find(|it| it.selection.tag_status == TagStatus::Untagged)
                .map(|_| "Only one rule can select untagged images."),
            TagStatus::Tagged => None,
        }
    };
    rules
        .iter()
        .find_map(|rule| rule.fault().or_else(|| fault_among_others(rule)))
        .map_or(Ok(()), |fault| Err(fault.into()))
}

pub fn admit(cx: &Snapshot, text: &str) -> Result<()> {
    let refusal = |fault| {
        error!(
            code::INVALID,
            [lifecyclePolicyText, lifecyclePolicy, About::parameter("policy")],
            "Invalid parameter at 'LifecyclePolicyText' failed to satisfy constraint: 'Lifecycle policy validation failure: {fault}'"
        )
    };
    cx.admit(rules::LIFECYCLE, check(text).map_err(refusal)).map(drop)
}

fn not_found(name: &str) -> Error {
    error!(
        code::LIFECYCLE_POLICY_NOT_FOUND_EXCEPTION,
        [repositoryName],
        "Lifecycle policy does not exist for the repository with name '{name}'"
    )
}

pub fn put_lifecycle_policy(tx: &mut Tx, input: api::PutLifecyclePolicyInput) -> Result<api::PutLifecyclePolicyOutput> {
    let mut repository = Repository::named(tx, &input.registry_id, &input.repository_name)?;
    admit(tx, &input.lifecycle_policy_text)?;
    repository.lifecycle = Some(input.lifecycle_policy_text);
    let lifecycle_policy_text = tx.put(repository).lifecycle.clone();
    Ok(api::PutLifecyclePolicyOutput {
        lifecycle_policy_text,
        registry_id: tx.owner(),
        repository_name: Some(input.repository_name),
    })
}

pub fn get_lifecycle_policy(
    cx: &Snapshot,
    input: api::GetLifecyclePolicyInput,
) -> Result<api::GetLifecyclePolicyOutput> {
    let repository = Repository::named(cx, &input.registry_id, &input.repository_name)?;
    Ok(api::GetLifecyclePolicyOutput {
        lifecycle_policy_text: Some(repository.lifecycle.ok_or_else(|| not_found(&input.repository_name))?),
        last_evaluated_at: Some(Timestamp::from_millis(0)),
        registry_id: cx.owner(),
        repository_name: Some(input.repository_name),
    })
}

pub fn delete_lifecycle_policy(
    tx: &mut Tx,
    input: api::DeleteLifecyclePolicyInput,
) -> Result<api::DeleteLifecyclePolicyOutput> {
    let mut repository = Repository::named(tx, &input.registry_id, &input.repository_name)?;
    let text = repository.lifecycle.take().ok_or_else(|| not_found(&input.repository_name))?;
    tx.put(repository);
    Ok(api::DeleteLifecyclePolicyOutput {
        lifecycle_policy_text: Some(text),
        last_evaluated_at: Some(Timestamp::from_millis(0)),
        registry_id: tx.owner(),
        repository_name: Some(input.repository_name),
    })
}
