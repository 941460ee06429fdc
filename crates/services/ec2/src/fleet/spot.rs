//! Spot Fleet requests.

use api::BatchState as State;

use super::capacity::{Capacity, Pool, Target};
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct SpotFleet {
    id: Id<Self>,
    state: State,
    created: Timestamp,
    config: api::SpotFleetRequestConfigData,
    capacity: Capacity,
}

impl Resource for SpotFleet {
    const KIND: &Kind = &Kind::new(
        "ec2:spot-fleet-request",
        code::INVALID_SPOT_FLEET_REQUEST_ID_NOT_FOUND,
        "The spot fleet request ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:spot-fleet-request/{id}")
    .terraform(&["aws_spot_fleet_request"])
    .holds_no_data()
    .prefix("sfr");

    id_and_description!(api::SpotFleetRequestConfig);

    fn describe(&self, cx: &Snapshot) -> api::SpotFleetRequestConfig {
        let fulfilled = self.capacity.total(cx);
        let is_short =
            self.state == State::Active && fulfilled < self.config.target_capacity.unwrap_or_default().into();
        let config = api::SpotFleetRequestConfigData {
            fulfilled_capacity: Some(fulfilled),
            on_demand_fulfilled_capacity: Some(self.capacity.on_demand(cx)),
            ..self.config.clone()
        };
        api::SpotFleetRequestConfig {
            spot_fleet_request_id: self.id.shown(),
            spot_fleet_request_state: Some(if self.state == State::Cancelled && fulfilled > 0.0 {
                State::CancelledRunning
            } else {
                self.state.clone()
            }),
            activity_status: Some(if is_short { api::ActivityStatus::Error } else { api::ActivityStatus::Fulfilled }),
            create_time: Some(self.created),
            spot_fleet_request_config: Some(config),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn ownership(&self) -> Ownership {
        owned_if(self.state == State::Active)
    }
}

impl SpotFleet {
    fn scale(&mut self, tx: &mut Tx) -> Result<()> {
        let config = &self.config;
        let templates = Vec::from_iter(config.launch_template_configs.iter().map(|it| reshape(it)));
        let mut pools = Pool::of_templates(tx, &templates)?;
        pools.extend(config.launch_specifications.iter().map(Pool::of_specification));
        let policy = config.excess_capacity_termination_policy.as_ref();
        let target = Target {
            total: config.target_capacity.unwrap_or_default(),
            on_demand: config.on_demand_target_capacity.unwrap_or_default(),
            unit: config.target_capacity_unit_type.clone(),
            is_diversified: config.allocation_strategy == Some(api::AllocationStrategy::Diversified),
            terminates_excess: !policy.is_some_and(|it| it.as_str().eq_ignore_ascii_case("noTermination")),
            tag: ("aws:ec2spot:fleet-request-id", self.id.to_string()),
            instance_tags: Vec::new(),
        };
        self.capacity.scale(tx, &pools, &target)
    }
}

pub fn request_spot_fleet(tx: &mut Tx, input: api::RequestSpotFleetInput) -> Result<api::RequestSpotFleetOutput> {
    let mut asked = input.spot_fleet_request_config;
    let tags = tags::requested::<SpotFleet>(tx, &std::mem::take(&mut asked.tag_specifications))?;
    ensure!(
        asked.launch_specifications.is_empty() != asked.launch_template_configs.is_empty(),
        code::INVALID_SPOT_FLEET_REQUEST_CONFIG,
        [LaunchSpecifications, LaunchTemplateConfigs],
        "Exactly one of LaunchSpecifications and LaunchTemplateConfigs must be specified."
    );
    admit!(
        tx,
        rules::FLEET,
        given(&asked.iam_fleet_role).is_some_and(|role| role.starts_with("arn:") && role.contains(":role/")),
        code::INVALID_SPOT_FLEET_REQUEST_CONFIG,
        [IamFleetRole],
        "Parameter: SpotFleetRequestConfig.IamFleetRole is invalid."
    );
    admit!(
        tx,
        rules::FLEET,
        asked.on_demand_target_capacity.unwrap_or_default() == 0 || asked.launch_specifications.is_empty(),
        code::INVALID_SPOT_FLEET_REQUEST_CONFIG,
        [OnDemandTargetCapacity],
        "On-Demand capacity can only be requested with LaunchTemplateConfigs."
    );
    let defaults = api::SpotFleetRequestConfigData {
        allocation_strategy: Some(api::AllocationStrategy::LowestPrice),
        on_demand_allocation_strategy: Some(api::OnDemandAllocationStrategy::LowestPrice),
        on_demand_target_capacity: Some(0),
        instance_interruption_behavior: Some(api::InstanceInterruptionBehavior::Terminate),
        instance_pools_to_use_count: Some(1),
        replace_unhealthy_instances: Some(false),
        terminate_instances_with_expiration: Some(false),
        r#type: Some(api::FleetType::Maintain),
        ..Default::default()
    };
    let mut fleet = SpotFleet {
        id: tx.new_id()?,
        state: State::Active,
        created: tx.now(),
        config: layered(&[&defaults, &asked]),
        capacity: Capacity::default(),
    };
    fleet.scale(tx)?;
    Ok(api::RequestSpotFleetOutput { spot_fleet_request_id: tx.create(fleet, tags).id.shown() })
}

pub fn describe_spot_fleet_requests(
    cx: &Snapshot,
    input: api::DescribeSpotFleetRequestsInput,
) -> Result<api::DescribeSpotFleetRequestsOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let fleets = named_or_all::<SpotFleet>(cx, &input.spot_fleet_request_ids, &paging)?;
    let (spot_fleet_request_configs, next_token) = paging.described(cx, fleets)?;
    Ok(api::DescribeSpotFleetRequestsOutput { spot_fleet_request_configs, next_token })
}

pub fn describe_spot_fleet_instances(
    cx: &Snapshot,
    input: api::DescribeSpotFleetInstancesInput,
) -> Result<api::DescribeSpotFleetInstancesOutput> {
    let fleet = cx.get::<SpotFleet>(&input.spot_fleet_request_id)?;
    let (active_instances, next_token) =
        Paging::new(input.max_results, input.next_token).by_key(fleet.capacity.active(cx))?;
    Ok(api::DescribeSpotFleetInstancesOutput { active_instances, next_token, spot_fleet_request_id: fleet.id.shown() })
}

pub fn modify_spot_fleet_request(
    tx: &mut Tx,
    input: api::ModifySpotFleetRequestInput,
) -> Result<api::ModifySpotFleetRequestOutput> {
    let mut fleet = tx.edit::<SpotFleet>(&input.spot_fleet_request_id)?;
    let config = &mut fleet.config;
    ensure!(
        fleet.state == State::Active && config.r#type == Some(api::FleetType::Maintain),
        code::FLEET_NOT_IN_MODIFIABLE_STATE,
        [SpotFleetRequestId, Type],
        "Only an active Spot Fleet request of type maintain can be modified, and {} is not one.",
        fleet.id
    );
    set_some(&mut config.target_capacity, input.target_capacity);
    set_some(&mut config.on_demand_target_capacity, input.on_demand_target_capacity);
    set_some(&mut config.excess_capacity_termination_policy, input.excess_capacity_termination_policy);
    set_some(&mut config.context, input.context);
    set(&mut config.launch_template_configs, Some(input.launch_template_configs).filter(|it| !it.is_empty()));
    fleet.scale(tx)?;
    tx.put(fleet);
    Ok(api::ModifySpotFleetRequestOutput { r#return: Some(true) })
}

pub fn cancel_spot_fleet_requests(
    tx: &mut Tx,
    input: api::CancelSpotFleetRequestsInput,
) -> Result<api::CancelSpotFleetRequestsOutput> {
    let mut output = api::CancelSpotFleetRequestsOutput::default();
    for id in &input.spot_fleet_request_ids {
        let Ok(fleet) = tx.edit::<SpotFleet>(id) else {
            let error = api::CancelSpotFleetRequestsError {
                code: Some(api::CancelBatchErrorCode::FleetRequestIdDoesNotExist),
                message: text(SpotFleet::KIND.not_found(id).message()),
            };
            output
                .unsuccessful_fleet_requests
                .push(api::CancelSpotFleetRequestsErrorItem { spot_fleet_request_id: text(id), error: Some(error) });
            continue;
        };
        if input.terminate_instances {
            fleet.capacity.terminate_all(tx)?;
        }
        output.successful_fleet_requests.push(api::CancelSpotFleetRequestsSuccessItem {
            spot_fleet_request_id: text(id),
            previous_spot_fleet_request_state: Some(fleet.state.clone()),
            current_spot_fleet_request_state: Some(if input.terminate_instances {
                State::CancelledTerminating
            } else {
                State::CancelledRunning
            }),
        });
        tx.put(SpotFleet { state: State::Cancelled, ..fleet });
    }
    Ok(output)
}
