//! The policy simulator. It knows only the condition keys that it is given, and those that follow from the caller.

mod result;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use mocklord_core::policy::{Actor, Caller, Context, Policy, PolicyKind, Request, UNKNOWN, account_of};
use mocklord_core::prelude::*;
use mocklord_core::scope::DEFAULT_CALLER;
use mocklord_core::{glob, limits};

use self::result::Simulation;
use super::entity::paging;
use super::principal::{Principal, Source};
use super::{api, code};

/// What both kinds of simulation are asked.
struct Question {
    actions: Vec<String>,
    resources: Vec<String>,
    caller: Option<String>,
    context: Vec<api::ContextEntry>,
    policies: Vec<String>,
    boundary: Vec<String>,
    owner: Option<String>,
    resource_policy: Option<String>,
    max_items: Option<i32>,
    marker: Option<String>,
}

macro_rules! question {
    ($input:ident) => {
        Question {
            actions: $input.action_names,
            resources: $input.resource_arns,
            caller: $input.caller_arn,
            context: $input.context_entries,
            policies: $input.policy_input_list,
            boundary: $input.permissions_boundary_policy_input_list,
            owner: $input.resource_owner,
            resource_policy: $input.resource_policy,
            max_items: $input.max_items,
            marker: $input.marker,
        }
    };
}

impl Question {
    fn answer(self, cx: &Snapshot, principal: &Principal) -> Result<paging::Page<api::EvaluationResult>> {
        let most = limits::RESOURCES_PER_CALL;
        let count = self.resources.len();
        ensure!(count <= most, code::INVALID_INPUT, [About::OwnLimit], "Mocklord simulates at most {most} resources");
        let simulation = Simulation { principal, actor: self.actor(principal)?, request: self.request()? };
        // As on AWS, a page may be shorter than was asked for.
        let size = self.max_items.unwrap_or(100).min(i32::try_from(most / count.max(1)).unwrap_or(1));
        let (actions, marker) = paging(Some(size), self.marker).by_position(self.actions)?;
        let results = actions.iter().map(|action| simulation.result(cx, action, &self.resources));
        Ok((results.collect::<Result<_>>()?, marker))
    }

    fn actor(&self, principal: &Principal) -> Result<Actor> {
        let mut actor = principal.actor();
        if let Some(arn) = &self.caller {
            let other = Actor::new(caller(arn)?);
            actor.caller = other.caller;
            actor.context.extend(other.context);
        }
        actor.identity.extend(parsed("PolicyInputList", &self.policies)?);
        if !self.boundary.is_empty() {
            actor.boundary = parsed("PermissionsBoundaryPolicyInputList", &self.boundary)?;
        }
        Ok(actor)
    }

    /// All of it but the action and the resource.
    fn request(&self) -> Result<Request> {
        let mut context = Context::default();
        for entry in &self.context {
            context.set_all(entry.context_key_name.as_deref().unwrap_or_default(), entry.context_key_values.clone());
        }
        let policy = self.resource_policy.as_ref().map(|text| {
            // A role's own policy names no resource.
            let kind = if PolicyKind::Trust.parse(text).is_ok() { PolicyKind::Trust } else { PolicyKind::Resource };
            checked("ResourcePolicy".into(), kind, text)
        });
        let owner = self.owner.as_deref().map(|owner| {
            account_of(owner).ok_or_else(|| error!(code::INVALID_INPUT, [ResourceOwner], "{owner} is not an account"))
        });
        let (owner, policies) = (owner.transpose()?.map(str::to_owned), Vec::from_iter(policy.transpose()?));
        Ok(Request { owner, context, policies, ..Request::default() })
    }
}

fn caller(arn: &str) -> Result<Caller> {
    match mocklord_core::arn::Arn::parse(arn).and_then(|arn| arn.resource.split_once('/')) {
        Some(("user" | "group", _)) => Ok(Caller::User(arn.into())),
        Some(("role", _)) => Ok(Caller::Role { arn: arn.into(), session: String::new() }),
        _ => refuse!(code::INVALID_INPUT, [CallerArn], "Invalid caller - {arn} is not a user, a group or a role"),
    }
}

fn checked(name: String, kind: PolicyKind, text: &str) -> Result<Policy> {
    match kind.parse(text) {
        Ok(_) => Ok(Policy::new(name, kind, text)),
        Err(fault) => refuse!(
            code::INVALID_INPUT,
            [PolicyInputList, PermissionsBoundaryPolicyInputList, ResourcePolicy],
            "Policy input {name} has invalid content: {fault}"
        ),
    }
}

/// They are named by their places in a list.
fn parsed(list: &str, texts: &[String]) -> Result<Vec<Policy>> {
    let numbered = (1..).zip(texts);
    numbered.map(|(number, text): (usize, _)| checked(format!("{list}.{number}"), PolicyKind::Identity, text)).collect()
}

fn principal(cx: &Snapshot, arn: &str) -> Result<Principal> {
    let is_caller = arn == cx.scope().global_arn("iam", format_args!("user/{DEFAULT_CALLER}"));
    let found = Principal::find(cx, arn).or_else(|| is_caller.then(|| Principal::administrator(cx, arn)));
    found.ok_or_else(|| {
        error!(code::NO_SUCH_ENTITY, [PolicySourceArn, known::ROLE.missing(arn)], "The entity {arn} cannot be found.")
    })
}

fn exclude(principal: &mut Principal, excluded: &api::PolicyIdentifier) {
    use api::PolicyIdentifierPolicyType as Type;
    let is_of_type = |wanted: Type| excluded.policy_type == Some(wanted);
    principal.policies.retain(|(source, _)| match source {
        Source::Managed(arn) => {
            let is_named = excluded.policy_arn.as_ref().is_some_and(|pattern| glob::matches(pattern, arn));
            !is_named && !is_of_type(if source.is_of_aws() { Type::AwsManaged } else { Type::UserManaged })
        }
        Source::Inline { kind, holder, name } => {
            let is_named = excluded.inline_policy_identifier.as_ref().is_some_and(|it| {
                it.attachment_type.as_str() == *kind
                    && it.policy_name == *name
                    && glob::matches(&it.attachment_name, holder)
            });
            !is_named && !is_of_type(Type::Inline)
        }
    });
    if is_of_type(Type::PermissionBoundary) {
        principal.actor.boundary.clear();
    }
}

fn keys_of(policies: &[Policy]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let keys = policies.iter().filter_map(Policy::document).flat_map(|document| document.keys());
    keys.filter(|key| seen.insert(key.to_lowercase())).map(str::to_owned).collect()
}

pub fn simulate_custom_policy(
    cx: &Snapshot,
    input: api::SimulateCustomPolicyInput,
) -> Result<api::SimulateCustomPolicyOutput> {
    ensure!(
        input.resource_policy.is_none() || input.caller_arn.is_some(),
        code::INVALID_INPUT,
        [ResourcePolicy, CallerArn],
        "Invalid caller - Caller is not present and cannot be implied from the policySourceArn"
    );
    let mut actor = Actor::new(Caller::User(cx.scope().global_arn("iam", format_args!("user/{UNKNOWN}"))));
    actor.context = Context::default();
    for level in &input.ordered_organization_policy_input_list {
        let policies = parsed("ServiceControlPolicyInputList", &level.service_control_policy_input_list)?;
        actor.controls.service.push(policies);
    }
    let (evaluation_results, marker) = question!(input).answer(cx, &Principal { actor, policies: Vec::new() })?;
    Ok(api::SimulateCustomPolicyOutput { evaluation_results, is_truncated: Some(marker.is_some()), marker })
}

pub fn simulate_principal_policy(
    cx: &Snapshot,
    input: api::SimulatePrincipalPolicyInput,
) -> Result<api::SimulatePrincipalPolicyOutput> {
    let mut principal = principal(cx, &input.policy_source_arn)?;
    input.policy_exclusion_list.iter().for_each(|excluded| exclude(&mut principal, excluded));
    let (evaluation_results, marker) = question!(input).answer(cx, &principal)?;
    Ok(api::SimulatePrincipalPolicyOutput { evaluation_results, is_truncated: Some(marker.is_some()), marker })
}

pub fn get_context_keys_for_custom_policy(
    _: &Snapshot,
    input: api::GetContextKeysForCustomPolicyInput,
) -> Result<api::GetContextKeysForCustomPolicyOutput> {
    let context_key_names = keys_of(&parsed("PolicyInputList", &input.policy_input_list)?);
    Ok(api::GetContextKeysForCustomPolicyOutput { context_key_names })
}

pub fn get_context_keys_for_principal_policy(
    cx: &Snapshot,
    input: api::GetContextKeysForPrincipalPolicyInput,
) -> Result<api::GetContextKeysForPrincipalPolicyOutput> {
    let mut policies = principal(cx, &input.policy_source_arn)?.actor().identity;
    policies.extend(parsed("PolicyInputList", &input.policy_input_list)?);
    Ok(api::GetContextKeysForPrincipalPolicyOutput { context_key_names: keys_of(&policies) })
}
