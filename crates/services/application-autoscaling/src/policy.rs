//! The scaling policies of a target.

use mocklord_core::prelude::*;

use super::api::PolicyType;
use super::target::{Target, part_arn, target_id};
use super::{api, code, paging, quota};
use mocklord_core::rules::SCALING_POLICY;
use mocklord_core::scaling::step_fault;

#[derive(Debug, Clone)]
pub struct Policy {
    id: Id<Self>,
    target: Id<Target>,
    settings: api::ScalingPolicy,
}

impl Resource for Policy {
    const KIND: &Kind = &Kind::new(
        "application-autoscaling:scalingPolicy",
        code::OBJECT_NOT_FOUND_EXCEPTION,
        "No scaling policy found for {}",
    )
    .arn("autoscaling:{region}:{account}:scalingPolicy:*")
    .terraform(&["aws_appautoscaling_policy"])
    .holds_no_data();

    type Description = api::ScalingPolicy;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::ScalingPolicy {
        self.settings.clone()
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.target);
    }
}

impl Policy {
    fn tracking(&self) -> Option<&api::TargetTrackingScalingPolicyConfiguration> {
        let tracks = self.settings.policy_type == Some(PolicyType::TargetTrackingScaling);
        self.settings.target_tracking_scaling_policy_configuration.as_ref().filter(|_| tracks)
    }

    fn check_tracking(&self, cx: &Snapshot) -> Result<()> {
        let Some((tracking, namespace)) = self.tracking().zip(self.settings.service_namespace.as_ref()) else {
            return Ok(());
        };
        tracking.check(namespace)?;
        let Some(metric) = tracking.metric() else { return Ok(()) };
        let is_rival =
            |other: &Arc<Self>| other.id != self.id && other.tracking().and_then(|it| it.metric()) == Some(metric);
        match cx.linked::<Self, _>(&self.target).find(is_rival) {
            Some(other) => refuse!(
                code::VALIDATION_EXCEPTION,
                [PredefinedMetricType, other.id.conflict()],
                "Only one TargetTrackingScaling policy for a given metric specification is allowed."
            ),
            None => Ok(()),
        }
    }
}

fn fault(policy: &api::ScalingPolicy) -> Option<&'static str> {
    match (&policy.policy_type, &policy.step_scaling_policy_configuration) {
        (Some(PolicyType::StepScaling), Some(stepped)) => step_fault(
            stepped
                .step_adjustments
                .iter()
                .map(|step| (step.metric_interval_lower_bound, step.metric_interval_upper_bound))
                .collect(),
        ),
        (Some(PolicyType::TargetTrackingScaling), _)
            if policy.target_tracking_scaling_policy_configuration.is_some() =>
        {
            None
        }
        (Some(PolicyType::PredictiveScaling), _) if policy.predictive_scaling_policy_configuration.is_some() => None,
        _ => Some("A scaling policy must have the configuration of its type"),
    }
}

pub fn put_scaling_policy(tx: &mut Tx, input: api::PutScalingPolicyInput) -> Result<api::PutScalingPolicyOutput> {
    let target =
        tx.get::<Target>(target_id(&input.service_namespace, &input.resource_id, &input.scalable_dimension))?;
    let id = Id::new(format!("{}/{}", target.id(), input.policy_name));
    let policy_arn = match tx.find::<Policy>(&id) {
        Some(old) => old.settings.policy_arn.clone(),
        None => part_arn(tx, &target, "scalingPolicy", format!("policyName/{}", input.policy_name))?,
    };
    let mut settings = api::ScalingPolicy {
        policy_arn: policy_arn.clone(),
        policy_name: Some(input.policy_name),
        service_namespace: Some(input.service_namespace),
        resource_id: Some(input.resource_id),
        scalable_dimension: Some(input.scalable_dimension),
        policy_type: input.policy_type.or(Some(PolicyType::StepScaling)),
        creation_time: Some(tx.now()),
        ..Default::default()
    };
    set_given!(settings, input: step_scaling_policy_configuration target_tracking_scaling_policy_configuration predictive_scaling_policy_configuration);
    if let Some(fault) = fault(&settings) {
        admit!(
            tx,
            SCALING_POLICY,
            false,
            code::VALIDATION_EXCEPTION,
            [StepScalingPolicyConfiguration, TargetTrackingScalingPolicyConfiguration, PolicyType],
            "{fault}"
        );
    }
    let policy = tx.put(Policy { id, target: target.id().clone(), settings });
    tx.admit(SCALING_POLICY, policy.check_tracking(tx))?;
    let total = tx.count_linked::<Policy, _>(target.id());
    tx.admit_quota(
        quota::POLICIES,
        total,
        code::LIMIT_EXCEEDED_EXCEPTION,
        "The scalable target has too many scaling policies",
    )?;
    Ok(api::PutScalingPolicyOutput { policy_arn, alarms: Vec::new() })
}

pub fn describe_scaling_policies(
    cx: &Snapshot,
    input: api::DescribeScalingPoliciesInput,
) -> Result<api::DescribeScalingPoliciesOutput> {
    let paging = paging(input.max_results, input.next_token);
    let policies = paging
        .records::<Policy>(cx)
        .filter(|it| it.settings.service_namespace.as_ref() == Some(&input.service_namespace))
        .filter(|it| {
            input.policy_names.is_empty()
                || it.settings.policy_name.iter().any(|name| input.policy_names.contains(name))
        })
        .filter(|it| input.resource_id.is_none() || it.settings.resource_id == input.resource_id)
        .filter(|it| input.scalable_dimension.is_none() || it.settings.scalable_dimension == input.scalable_dimension);
    let (scaling_policies, next_token) = paging.described(cx, policies)?;
    Ok(api::DescribeScalingPoliciesOutput { scaling_policies, next_token })
}

pub fn delete_scaling_policy(
    tx: &mut Tx,
    input: api::DeleteScalingPolicyInput,
) -> Result<api::DeleteScalingPolicyOutput> {
    let target = target_id(&input.service_namespace, &input.resource_id, &input.scalable_dimension);
    tx.delete::<Policy>(format!("{target}/{}", input.policy_name))?;
    Ok(api::DeleteScalingPolicyOutput::default())
}
