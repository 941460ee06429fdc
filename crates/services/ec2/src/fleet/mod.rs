//! EC2 Fleets. Each reaches its target when it is created or modified, and does not replace instances in between.

mod capacity;
pub mod requirements;
pub mod spot;

use api::{FleetStateCode as State, FleetType as Type};

use self::capacity::{Capacity, Pool, Target};
use super::prelude::*;

#[derive(Debug, Clone)]
pub struct Fleet {
    id: Id<Self>,
    state: State,
    terms: api::FleetData,
    capacity: Capacity,
}

impl Resource for Fleet {
    const KIND: &Kind = &Kind::new("ec2:fleet", code::INVALID_FLEET_ID_NOT_FOUND, "The fleet ID '{}' does not exist")
        .arn("ec2:{region}:{account}:fleet/{id}")
        .terraform(&["aws_ec2_fleet"])
        .holds_no_data()
        .prefix("fleet");

    id_and_description!(api::FleetData);

    fn describe(&self, cx: &Snapshot) -> api::FleetData {
        let fulfilled = self.capacity.total(cx);
        let is_short = self.state == State::Active && fulfilled < self.target().total.into();
        api::FleetData {
            fleet_id: self.id.shown(),
            fleet_state: Some(if self.state == State::Deleted && fulfilled > 0.0 {
                State::DeletedRunning
            } else {
                self.state.clone()
            }),
            activity_status: Some(if is_short {
                api::FleetActivityStatus::Error
            } else {
                api::FleetActivityStatus::Fulfilled
            }),
            fulfilled_capacity: Some(fulfilled),
            fulfilled_on_demand_capacity: Some(self.capacity.on_demand(cx)),
            instances: if self.is(Type::Instant) { self.capacity.launches() } else { Vec::new() },
            tags: tags::shown(cx, &self.id),
            ..self.terms.clone()
        }
    }

    fn ownership(&self) -> Ownership {
        owned_if(self.state == State::Active)
    }
}

impl Filterable for Fleet {
    const FILTERS: Filters<api::FleetData> = filters! {
        tags: tags;
        "activity-status" => activity_status,
        "excess-capacity-termination-policy" => excess_capacity_termination_policy,
        "fleet-state" => fleet_state,
        "replace-unhealthy-instances" => replace_unhealthy_instances,
        "type" => r#type,
    };
}

impl Fleet {
    fn is(&self, kind: Type) -> bool {
        self.terms.r#type == Some(kind)
    }

    fn target(&self) -> Target {
        let wanted = self.terms.target_capacity_specification.clone().unwrap_or_default();
        let total = wanted.total_target_capacity.unwrap_or_default();
        let on_demand = match wanted.default_target_capacity_type {
            Some(api::DefaultTargetCapacityType::Spot) => wanted.on_demand_target_capacity.unwrap_or_default(),
            _ => total.saturating_sub(wanted.spot_target_capacity.unwrap_or_default()),
        };
        let strategy = self.terms.spot_options.as_ref().and_then(|it| given(&it.allocation_strategy));
        Target {
            total,
            on_demand,
            unit: wanted.target_capacity_unit_type,
            is_diversified: strategy == Some("diversified"),
            terminates_excess: self.terms.excess_capacity_termination_policy
                != Some(api::FleetExcessCapacityTerminationPolicy::NoTermination),
            tag: ("aws:ec2:fleet-id", self.id.to_string()),
            instance_tags: Vec::new(),
        }
    }

    fn scale(&mut self, tx: &mut Tx, instance_tags: Vec<api::TagSpecification>) -> Result<()> {
        let pools = Pool::of_templates(tx, &self.terms.launch_template_configs)?;
        let target = Target { instance_tags, ..self.target() };
        self.capacity.scale(tx, &pools, &target)
    }
}

pub fn create_fleet(tx: &mut Tx, input: api::CreateFleetInput) -> Result<api::CreateFleetOutput> {
    required(input.launch_template_configs.first(), "LaunchTemplateConfigs")?;
    let kind = input.r#type.clone().unwrap_or(Type::Maintain);
    let taggable: &[&str] =
        if kind == Type::Instant { &["fleet", "instance", "network-interface", "volume"] } else { &["fleet"] };
    tags::admit_only(tx, &input.tag_specifications, taggable)?;
    let tags = tags::requested_for(tx, &input.tag_specifications, "fleet")?;
    let rebalances = input.spot_options.as_ref().is_some_and(|it| it.maintenance_strategies.is_some());
    admit!(
        tx,
        rules::FLEET,
        kind == Type::Maintain || !rebalances,
        code::INVALID_PARAMETER_VALUE,
        [Type, CapacityRebalance],
        "Capacity Rebalance maintenance strategies can only be specified for fleets of type maintain."
    );
    let spot = input
        .spot_options
        .as_ref()
        .map(|it| (it.min_target_capacity, it.single_instance_type, it.single_availability_zone));
    let on_demand = input
        .on_demand_options
        .as_ref()
        .map(|it| (it.min_target_capacity, it.single_instance_type, it.single_availability_zone));
    for (minimum, has_one_type, has_one_zone) in spot.into_iter().chain(on_demand) {
        admit!(
            tx,
            rules::FLEET,
            minimum.unwrap_or(0) == 0 || has_one_type == Some(true) || has_one_zone == Some(true),
            code::INVALID_PARAMETER_COMBINATION,
            [MinTargetCapacity, SingleInstanceType, SingleAvailabilityZone],
            "The minimum target capacity is only available with single instance fleets or single AZ fleets."
        );
    }
    let defaults = api::FleetData {
        r#type: Some(Type::Maintain),
        create_time: Some(tx.now()),
        excess_capacity_termination_policy: (kind == Type::Maintain)
            .then_some(api::FleetExcessCapacityTerminationPolicy::Termination),
        replace_unhealthy_instances: Some(false),
        terminate_instances_with_expiration: Some(false),
        ..Default::default()
    };
    let mut terms: api::FleetData = layered(&[&defaults, &input]);
    terms.on_demand_options.get_or_insert_default().allocation_strategy.get_or_insert("lowestPrice".into());
    let spot = terms.spot_options.get_or_insert_default();
    spot.instance_interruption_behavior.get_or_insert(api::SpotInstanceInterruptionBehavior::Terminate);
    if spot.allocation_strategy.get_or_insert("lowestPrice".into()).starts_with("lowest") {
        spot.instance_pools_to_use_count.get_or_insert(1);
    }
    let mut fleet = Fleet { id: tx.new_id()?, state: State::Active, terms, capacity: Capacity::default() };
    let of_instances = input.tag_specifications.into_iter().filter(|it| given(&it.resource_type) != Some("fleet"));
    fleet.scale(tx, of_instances.collect())?;
    let shown = tx.create(fleet, tags).describe(tx);
    Ok(api::CreateFleetOutput {
        fleet_id: shown.fleet_id,
        instances: shown.instances.iter().map(|it| reshape(it)).collect(),
        errors: Vec::new(),
    })
}

describe_action!(describe_fleets: Fleet, DescribeFleetsInput.fleet_ids => DescribeFleetsOutput.fleets);

pub fn describe_fleet_instances(
    cx: &Snapshot,
    input: api::DescribeFleetInstancesInput,
) -> Result<api::DescribeFleetInstancesOutput> {
    const FILTERS: Filters<api::ActiveInstance> = filters! { "instance-type" => instance_type };
    let fleet = cx.get::<Fleet>(&input.fleet_id)?;
    let paging = Paging::new(input.max_results, input.next_token);
    let (active_instances, next_token) = FILTERS.page(cx, &input.filters, &paging, fleet.capacity.active(cx))?;
    Ok(api::DescribeFleetInstancesOutput { active_instances, next_token, fleet_id: fleet.id.shown() })
}

pub fn modify_fleet(tx: &mut Tx, input: api::ModifyFleetInput) -> Result<api::ModifyFleetOutput> {
    let mut fleet = tx.edit::<Fleet>(&input.fleet_id)?;
    ensure!(
        fleet.state == State::Active,
        code::FLEET_NOT_IN_MODIFIABLE_STATE,
        [FleetId],
        "The fleet {} is not in a modifiable state.",
        fleet.id
    );
    admit!(
        tx,
        rules::FLEET,
        fleet.is(Type::Maintain),
        code::UNSUPPORTED,
        [FleetId, Type],
        "Only a fleet of type maintain can be modified, and {} is not one.",
        fleet.id
    );
    let terms = &mut fleet.terms;
    terms.target_capacity_specification =
        Some(layered(&[&terms.target_capacity_specification, &input.target_capacity_specification]));
    set_some(&mut terms.excess_capacity_termination_policy, input.excess_capacity_termination_policy);
    set_some(&mut terms.context, input.context);
    if !input.launch_template_configs.is_empty() {
        terms.launch_template_configs = input.launch_template_configs.iter().map(|it| reshape(it)).collect();
    }
    fleet.scale(tx, Vec::new())?;
    tx.put(fleet);
    Ok(api::ModifyFleetOutput { r#return: Some(true) })
}

pub fn delete_fleets(tx: &mut Tx, input: api::DeleteFleetsInput) -> Result<api::DeleteFleetsOutput> {
    let mut output = api::DeleteFleetsOutput::default();
    for id in &input.fleet_ids {
        let Ok(fleet) = tx.edit::<Fleet>(id) else {
            let error = api::DeleteFleetError {
                code: Some(api::DeleteFleetErrorCode::FleetIdDoesNotExist),
                message: text(Fleet::KIND.not_found(id).message()),
            };
            output
                .unsuccessful_fleet_deletions
                .push(api::DeleteFleetErrorItem { fleet_id: text(id), error: Some(error) });
            continue;
        };
        admit!(
            tx,
            rules::FLEET,
            input.terminate_instances || !fleet.is(Type::Instant),
            code::INVALID_PARAMETER_COMBINATION,
            [TerminateInstances, Type],
            "NoTerminateInstances option is not supported for instant fleet {id}"
        );
        if input.terminate_instances {
            fleet.capacity.terminate_all(tx)?;
        }
        output.successful_fleet_deletions.push(api::DeleteFleetSuccessItem {
            fleet_id: text(id),
            previous_fleet_state: Some(fleet.state.clone()),
            current_fleet_state: Some(if input.terminate_instances {
                State::DeletedTerminating
            } else {
                State::DeletedRunning
            }),
        });
        tx.put(Fleet { state: State::Deleted, ..fleet });
    }
    Ok(output)
}
