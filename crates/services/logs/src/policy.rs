//! Resource policies, which let other services write to log groups.

use mocklord_core::policy::{Policy, PolicyKind};
use mocklord_core::prelude::*;

use super::api::PolicyScope;
use super::group::identified;
use super::{api, code, paging, quota};

#[derive(Debug, Clone)]
pub struct ResourcePolicy {
    /// Its name, or the ARN of its one log group.
    id: Id<Self>,
    settings: api::ResourcePolicy,
}

impl Resource for ResourcePolicy {
    const KIND: &Kind =
        &Kind::new("logs:resource-policy", code::RESOURCE_NOT_FOUND_EXCEPTION, "Policy with name [{}] does not exist")
            .without_arn()
            .terraform(&["aws_cloudwatch_log_resource_policy"])
            .holds_no_data();

    type Description = api::ResourcePolicy;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::ResourcePolicy {
        self.settings.clone()
    }
}

pub fn all(cx: &Snapshot) -> Vec<Policy> {
    let parsed = |policy: Arc<ResourcePolicy>| {
        let text = policy.settings.policy_document.as_ref()?;
        Some(Policy::new(format!("resource policy {}", policy.id), PolicyKind::Resource, text))
    };
    cx.all().filter_map(parsed).collect()
}

pub fn put_resource_policy(tx: &mut Tx, input: api::PutResourcePolicyInput) -> Result<api::PutResourcePolicyOutput> {
    let invalid = code::INVALID_PARAMETER_EXCEPTION;
    PolicyKind::Resource.admit(tx, input.policy_document.as_deref().unwrap_or_default(), invalid)?;
    input.resource_arn.as_ref().map(|arn| identified(tx, arn)).transpose()?;
    let id = input.resource_arn.as_ref().or(input.policy_name.as_ref()).map(Id::new);
    let id =
        id.ok_or_else(|| error!(invalid, [policyName, resourceArn], "A policy needs a policyName or a resourceArn"))?;
    let is_of_group = input.resource_arn.is_some();
    let settings = api::ResourcePolicy {
        policy_name: input.policy_name,
        policy_document: input.policy_document,
        last_updated_time: Some(tx.now().millis()),
        policy_scope: Some(if is_of_group { PolicyScope::Resource } else { PolicyScope::Account }),
        resource_arn: input.resource_arn,
        revision_id: is_of_group.then(|| tx.now().millis().to_string()),
    };
    let policy = tx.put(ResourcePolicy { id, settings }).describe(tx);
    let of_account = tx.all::<ResourcePolicy>().filter(|policy| policy.settings.resource_arn.is_none()).count();
    tx.admit_quota(quota::RESOURCE_POLICIES, of_account, code::LIMIT_EXCEEDED_EXCEPTION, "Resource limit exceeded.")?;
    Ok(api::PutResourcePolicyOutput { revision_id: policy.revision_id.clone(), resource_policy: Some(policy) })
}

pub fn describe_resource_policies(
    cx: &Snapshot,
    input: api::DescribeResourcePoliciesInput,
) -> Result<api::DescribeResourcePoliciesOutput> {
    let paging = paging(input.limit, input.next_token);
    let policies = paging.records::<ResourcePolicy>(cx).filter(|policy| match &input.resource_arn {
        Some(arn) => policy.id.as_str() == arn,
        None => policy.settings.resource_arn.is_some() == (input.policy_scope == Some(PolicyScope::Resource)),
    });
    let (resource_policies, next_token) = paging.described(cx, policies)?;
    Ok(api::DescribeResourcePoliciesOutput { resource_policies, next_token })
}

pub fn delete_resource_policy(tx: &mut Tx, input: api::DeleteResourcePolicyInput) -> Result<()> {
    tx.delete::<ResourcePolicy>(input.resource_arn.or(input.policy_name).unwrap_or_default())?;
    Ok(())
}
