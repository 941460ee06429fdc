//! Scaling policies.

use mocklord_core::prelude::*;
use mocklord_core::rules::SCALING_POLICY;

use super::group::Group;
use super::{api, code, is_among, new_arn, paging, part_id, parts, quota};
use mocklord_core::scaling::step_fault;

#[derive(Debug, Clone)]
pub struct Policy {
    id: Id<Self>,
    group: Id<Group>,
    settings: api::ScalingPolicy,
}

impl Resource for Policy {
    const KIND: &Kind = &Kind::new("autoscaling:scalingPolicy", code::VALIDATION_ERROR, "Policy '{}' not found")
        .arn("autoscaling:{region}:{account}:scalingPolicy:*")
        .terraform(&["aws_autoscaling_policy"])
        .holds_no_data();

    type Description = api::ScalingPolicy;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::ScalingPolicy {
        self.settings.clone()
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.group);
    }
}

fn check(policy: &api::ScalingPolicy) -> Result<()> {
    let kind = policy.policy_type.as_deref().unwrap_or_default();
    let adjusts = matches!(
        policy.adjustment_type.as_deref(),
        Some("ChangeInCapacity" | "ExactCapacity" | "PercentChangeInCapacity")
    );
    let (is_whole, needs) = match kind {
        "SimpleScaling" => {
            (adjusts && policy.scaling_adjustment.is_some(), "an AdjustmentType and a ScalingAdjustment")
        }
        "StepScaling" => (adjusts, "an AdjustmentType"),
        "TargetTrackingScaling" => (policy.target_tracking_configuration.is_some(), "a TargetTrackingConfiguration"),
        "PredictiveScaling" => (policy.predictive_scaling_configuration.is_some(), "a PredictiveScalingConfiguration"),
        _ => refuse!(code::VALIDATION_ERROR, [PolicyType], "The policy type '{kind}' is not valid"),
    };
    ensure!(is_whole, code::VALIDATION_ERROR, [PolicyType], "A {kind} policy needs {needs}");
    let steps =
        policy.step_adjustments.iter().map(|step| (step.metric_interval_lower_bound, step.metric_interval_upper_bound));
    if let Some(fault) = step_fault(steps.collect()).filter(|_| kind == "StepScaling") {
        refuse!(code::VALIDATION_ERROR, [StepAdjustments], "{fault}");
    }
    if let Some(metric) =
        policy.target_tracking_configuration.as_ref().and_then(|it| it.predefined_metric_specification.as_ref())
    {
        let needs_label = metric.predefined_metric_type == Some("ALBRequestCountPerTarget".into());
        ensure!(
            !needs_label || metric.resource_label.is_some(),
            code::VALIDATION_ERROR,
            [ResourceLabel, PredefinedMetricType],
            "A resource label is required for the metric ALBRequestCountPerTarget"
        );
    }
    Ok(())
}

pub fn put_scaling_policy(tx: &mut Tx, input: api::PutScalingPolicyInput) -> Result<api::PutScalingPolicyOutput> {
    let group = tx.get::<Group>(&input.auto_scaling_group_name)?.name.clone();
    let id = part_id(&group, &input.policy_name);
    let policy_arn = match tx.find::<Policy>(&id) {
        Some(old) => old.settings.policy_arn.clone(),
        None => new_arn(tx, "scalingPolicy", format!("autoScalingGroupName/{group}:policyName/{}", input.policy_name))?,
    };
    let is_stepped = input.policy_type.as_deref() == Some("StepScaling");
    let mut settings = api::ScalingPolicy {
        auto_scaling_group_name: group.shown(),
        policy_name: Some(input.policy_name),
        policy_arn: policy_arn.clone(),
        policy_type: input.policy_type.or(Some("SimpleScaling".into())),
        enabled: input.enabled.or(Some(true)),
        metric_aggregation_type: input.metric_aggregation_type.or(is_stepped.then(|| "Average".into())),
        step_adjustments: input.step_adjustments,
        ..Default::default()
    };
    set_given!(settings, input: adjustment_type min_adjustment_step min_adjustment_magnitude scaling_adjustment cooldown estimated_instance_warmup
        target_tracking_configuration predictive_scaling_configuration);
    tx.admit(SCALING_POLICY, check(&settings))?;
    let policy = tx.put(Policy { id, group, settings });
    tx.admit_quota(
        quota::PARTS,
        tx.count_linked::<Policy, _>(&policy.group),
        code::LIMIT_EXCEEDED,
        "The quota for the number of scaling policies has been reached",
    )?;
    Ok(api::PutScalingPolicyOutput { policy_arn, alarms: Vec::new() })
}

pub fn describe_policies(cx: &Snapshot, input: api::DescribePoliciesInput) -> Result<api::DescribePoliciesOutput> {
    let paging = paging(input.max_records, input.next_token);
    let policies = parts::<Policy>(cx, &paging, input.auto_scaling_group_name)?
        .filter(|it| {
            is_among(&input.policy_names, &it.settings.policy_name)
                || is_among(&input.policy_names, &it.settings.policy_arn)
        })
        .filter(|it| is_among(&input.policy_types, &it.settings.policy_type));
    let (scaling_policies, next_token) = paging.described(cx, policies)?;
    Ok(api::DescribePoliciesOutput { scaling_policies, next_token })
}

pub fn delete_policy(tx: &mut Tx, input: api::DeletePolicyInput) -> Result<()> {
    let in_arn =
        input.policy_name.split_once(":autoScalingGroupName/").and_then(|(_, path)| path.split_once(":policyName/"));
    let (group, name) =
        in_arn.unwrap_or((input.auto_scaling_group_name.as_deref().unwrap_or_default(), &input.policy_name));
    tx.delete::<Policy>(part_id(&Id::new(group), name))?;
    Ok(())
}
