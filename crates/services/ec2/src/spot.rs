//! Spot instance requests. Each is fulfilled at once, and never interrupted.

use api::{InstanceInterruptionBehavior as Interruption, SpotInstanceState as State, SpotInstanceType};

use super::instance::{self, Instance, launch, lifecycle};
use super::prelude::*;
use super::spot_market;

#[derive(Debug, Clone)]
pub struct SpotRequest {
    id: Id<Self>,
    instance: Id<Instance>,
    state: State,
    changed: Timestamp,
    /// The members that do not change.
    pub terms: Arc<api::SpotInstanceRequest>,
}

impl Resource for SpotRequest {
    const KIND: &Kind = &Kind::new(
        "ec2:spot-instances-request",
        code::INVALID_SPOT_INSTANCE_REQUEST_ID_NOT_FOUND,
        "The spot instance request ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:spot-instances-request/{id}")
    .terraform(&["aws_spot_instance_request"])
    .holds_no_data()
    .prefix("sir");

    id_and_description!(api::SpotInstanceRequest);

    fn describe(&self, cx: &Snapshot) -> api::SpotInstanceRequest {
        let is_running = cx.find::<Instance>(&self.instance).is_some_and(|it| it.state == instance::State::Running);
        let (state, code, message) = match (&self.state, is_running) {
            (State::Active, true) => (State::Active, "fulfilled", "Your spot request is fulfilled."),
            (State::Active, false) => (State::Disabled, "instance-stopped-by-user", "Spot Instance stopped by user."),
            (state, true) => (
                state.clone(),
                "request-canceled-and-instance-running",
                "Spot Instance request canceled, and the instance is running.",
            ),
            (state, false) => (state.clone(), "instance-terminated-by-user", "Spot Instance terminated by user."),
        };
        api::SpotInstanceRequest {
            spot_instance_request_id: self.id.shown(),
            instance_id: self.instance.shown(),
            state: Some(state),
            status: Some(api::SpotInstanceStatus {
                code: text(code),
                message: text(message),
                update_time: Some(self.changed),
            }),
            tags: tags::shown(cx, &self.id),
            ..(*self.terms).clone()
        }
    }

    fn links(&self, links: &mut Links) {
        links.mentions(&self.instance);
    }

    fn ownership(&self) -> Ownership {
        owned_if(self.state == State::Active)
    }
}

impl Filterable for SpotRequest {
    const FILTERS: Filters<api::SpotInstanceRequest> = filters! {
        tags: tags;
        "availability-zone-group" => availability_zone_group,
        "create-time" => create_time,
        "fault-code" => fault.code,
        "fault-message" => fault.message,
        "instance-id" => instance_id,
        "launch.block-device-mapping.delete-on-termination" =>
            launch_specification.block_device_mappings.ebs.delete_on_termination,
        "launch.kernel-id" => launch_specification.kernel_id,
        "launch.ramdisk-id" => launch_specification.ramdisk_id,
        "network-interface.addresses.primary" => launch_specification.network_interfaces.private_ip_addresses.primary,
        "network-interface.delete-on-termination" => launch_specification.network_interfaces.delete_on_termination,
        "network-interface.description" => launch_specification.network_interfaces.description,
        "network-interface.device-index" => launch_specification.network_interfaces.device_index,
        "network-interface.group-id" => launch_specification.network_interfaces.groups,
        "network-interface.network-interface-id" => launch_specification.network_interfaces.network_interface_id,
        "network-interface.private-ip-address" => launch_specification.network_interfaces.private_ip_address,
        "network-interface.subnet-id" => launch_specification.network_interfaces.subnet_id,
        "network-interface.group-name" => launch_specification.security_groups.group_name,
        "launch-group" => launch_group,
        "launch.block-device-mapping.device-name" => launch_specification.block_device_mappings.device_name,
        "launch.block-device-mapping.snapshot-id" => launch_specification.block_device_mappings.ebs.snapshot_id,
        "launch.block-device-mapping.volume-size" => launch_specification.block_device_mappings.ebs.volume_size,
        "launch.block-device-mapping.volume-type" => launch_specification.block_device_mappings.ebs.volume_type,
        "launch.group-id" => launch_specification.security_groups.group_id,
        "launch.group-name" => launch_specification.security_groups.group_name,
        "launch.image-id" => launch_specification.image_id,
        "launch.instance-type" => launch_specification.instance_type,
        "launch.key-name" => launch_specification.key_name,
        "launch.monitoring-enabled" => launch_specification.monitoring.enabled,
        "launched-availability-zone" => launched_availability_zone,
        "product-description" => product_description,
        "spot-instance-request-id" => spot_instance_request_id,
        "spot-price" => spot_price,
        "state" => state,
        "status-code" => status.code,
        "status-message" => status.message,
        "type" => r#type,
        "valid-from" => valid_from,
        "valid-until" => valid_until,
    };
}

impl SpotRequest {
    pub fn is_persistent(&self) -> bool {
        self.terms.r#type == Some(SpotInstanceType::Persistent)
    }

    /// The request behind an instance that is launched on the spot market.
    pub fn for_launch(tx: &mut Tx, input: &api::RunInstancesInput, instance: &Instance) -> Result<Option<Id<Self>>> {
        let Some(market) =
            input.instance_market_options.as_ref().filter(|it| it.market_type == Some(api::MarketType::Spot))
        else {
            return Ok(None);
        };
        let options = market.spot_options.clone().unwrap_or_default();
        let kind = options.spot_instance_type.unwrap_or(SpotInstanceType::OneTime);
        let interruption = options.instance_interruption_behavior.unwrap_or(Interruption::Terminate);
        admit!(
            tx,
            rules::SPOT,
            (kind == SpotInstanceType::OneTime) == (interruption == Interruption::Terminate),
            code::INVALID_PARAMETER_COMBINATION,
            [SpotInstanceType, InstanceInterruptionBehavior],
            "The request with type '{kind}' is not supported when instanceInterruptionBehavior is set to \
             '{interruption}'."
        );
        admit!(
            tx,
            rules::SPOT,
            input.disable_api_termination != Some(true),
            code::INVALID_PARAMETER_COMBINATION,
            [DisableApiTermination],
            "The disableApiTermination attribute cannot be set for Spot Instances."
        );
        let launched = api::LaunchSpecification {
            image_id: instance.image.shown(),
            instance_type: text(&instance.instance_type),
            key_name: input.key_name.clone(),
            subnet_id: input.subnet_id.clone(),
            network_interfaces: input.network_interfaces.clone(),
            block_device_mappings: input.block_device_mappings.clone(),
            iam_instance_profile: input.iam_instance_profile.clone(),
            ebs_optimized: input.ebs_optimized.or(Some(false)),
            monitoring: Some(
                input
                    .monitoring
                    .clone()
                    .unwrap_or(api::RunInstancesMonitoringEnabled { enabled: Some(false), ..Default::default() }),
            ),
            placement: Some(api::SpotPlacement { availability_zone: text(&instance.zone.name), ..Default::default() }),
            ..Default::default()
        };
        let spot_price = match given(&options.max_price) {
            Some(asked) => Some(price(asked)?),
            None => default_price(tx, instance)?,
        };
        let terms = api::SpotInstanceRequest {
            r#type: Some(kind),
            instance_interruption_behavior: Some(interruption),
            spot_price,
            valid_until: options.valid_until,
            create_time: Some(tx.now()),
            launched_availability_zone: text(&instance.zone.name),
            product_description: instance.source_image.platform_details.as_deref().map(Into::into),
            launch_specification: Some(launched),
            ..Default::default()
        };
        let tags = tags::requested_for(tx, &input.tag_specifications, Self::KIND.type_name())?;
        let request = Self {
            id: tx.new_id()?,
            instance: instance.id.clone(),
            state: State::Active,
            changed: tx.now(),
            terms: Arc::new(terms),
        };
        Ok(Some(tx.create(request, tags).id.clone()))
    }

    /// Closes the request of an instance that is terminated. AWS would launch another for a persistent one.
    pub fn close_on_termination(tx: &mut Tx, id: &Id<Self>) -> Result<()> {
        let request = tx.edit::<Self>(id)?;
        if request.state == State::Active {
            tx.put(Self { state: State::Closed, changed: tx.now(), ..request });
        }
        Ok(())
    }
}

fn default_price(tx: &mut Tx, instance: &Instance) -> Result<Option<String>> {
    let price = tx.recorded_choice("spot-price", |cx| {
        Ok(instance.type_facts(cx).map(|facts| spot_market::price(&facts)).unwrap_or_default())
    })?;
    Ok(Some(price).filter(|price| !price.is_empty()))
}

fn price(text: &str) -> Result<String> {
    let price = text.parse::<f64>().ok().filter(|price| price.is_finite() && *price >= 0.001);
    price
        .map(|price| format!("{price:.6}"))
        .ok_or_else(|| invalid("price", text, "It must be a number of at least 0.001."))
}

pub fn request_spot_instances(
    tx: &mut Tx,
    input: api::RequestSpotInstancesInput,
) -> Result<api::RequestSpotInstancesOutput> {
    tags::requested::<SpotRequest>(tx, &input.tag_specifications)?;
    let (kind, count) = (input.r#type.unwrap_or(SpotInstanceType::OneTime), input.instance_count.unwrap_or(1));
    let interruption = input.instance_interruption_behavior.unwrap_or(Interruption::Terminate);
    // Unlike RunInstances, this action takes a persistent request whose instance is terminated when interrupted.
    let launch_kind = if interruption == Interruption::Terminate { SpotInstanceType::OneTime } else { kind.clone() };
    let options = api::SpotMarketOptions {
        spot_instance_type: Some(launch_kind),
        instance_interruption_behavior: Some(interruption),
        max_price: input.spot_price,
        valid_until: input.valid_until,
        block_duration_minutes: None,
    };
    let request = api::RunInstancesInput {
        instance_market_options: Some(api::InstanceMarketOptionsRequest {
            market_type: Some(api::MarketType::Spot),
            spot_options: Some(options),
        }),
        tag_specifications: input.tag_specifications,
        min_count: count,
        max_count: count,
        ..reshape(&required(input.launch_specification, "launchSpecification")?)
    };
    let mut spot_instance_requests = Vec::new();
    for instance in launch::launch(tx, &request, &[])? {
        let groups = instance.describe(tx).security_groups;
        let Some(id) = &instance.spot_request else { continue };
        let request = tx.update::<SpotRequest>(id, |request| {
            let terms = Arc::make_mut(&mut request.terms);
            (terms.r#type, terms.valid_from) = (Some(kind.clone()), input.valid_from);
            (terms.launch_group, terms.availability_zone_group) =
                (input.launch_group.clone(), input.availability_zone_group.clone());
            terms.launch_specification.get_or_insert_default().security_groups = groups;
        })?;
        let message = "Your Spot request has been submitted for review, and is pending evaluation.";
        let status = api::SpotInstanceStatus {
            code: text("pending-evaluation"),
            message: text(message),
            update_time: Some(tx.now()),
        };
        spot_instance_requests.push(api::SpotInstanceRequest {
            state: Some(State::Open),
            status: Some(status),
            instance_id: None,
            ..request.describe(tx)
        });
    }
    Ok(api::RequestSpotInstancesOutput { spot_instance_requests })
}

describe_action!(
    describe_spot_instance_requests: SpotRequest,
    DescribeSpotInstanceRequestsInput.spot_instance_request_ids
        => DescribeSpotInstanceRequestsOutput.spot_instance_requests
);

/// A running instance stays, and a stopped one is terminated.
pub fn cancel_spot_instance_requests(
    tx: &mut Tx,
    input: api::CancelSpotInstanceRequestsInput,
) -> Result<api::CancelSpotInstanceRequestsOutput> {
    let cancelled = input.spot_instance_request_ids.iter().map(|id| {
        let request = tx.put(SpotRequest { state: State::Cancelled, changed: tx.now(), ..tx.edit(id)? });
        if tx.find::<Instance>(&request.instance).is_some_and(|it| it.state == instance::State::Stopped) {
            lifecycle::terminate_instances(
                tx,
                api::TerminateInstancesInput { instance_ids: vec![request.instance.to_string()], ..Default::default() },
            )?;
        }
        Ok(api::CancelledSpotInstanceRequest {
            spot_instance_request_id: text(id),
            state: Some(api::CancelSpotInstanceRequestState::Cancelled),
        })
    });
    Ok(api::CancelSpotInstanceRequestsOutput { cancelled_spot_instance_requests: cancelled.collect::<Result<_>>()? })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_request_is_fulfilled_and_its_instance_outlives_it() {
        let network = Network::start();
        let (aws, launch) =
            (&network.aws, json!({"ImageId": network.launch(json!({}))["ImageId"], "InstanceType": "t3.micro"}));
        let made = aws.ok("RequestSpotInstances", json!({"SpotPrice": "0.5", "LaunchSpecification": launch}));
        let ids = json!({"SpotInstanceRequestIds": each(&made["SpotInstanceRequests"], "SpotInstanceRequestId")});
        let shown = &aws.ok("DescribeSpotInstanceRequests", ids.clone())["SpotInstanceRequests"][0];
        assert_eq!((&shown["Status"]["Code"], &shown["SpotPrice"]), (&json!("fulfilled"), &json!("0.500000")));
        aws.refused("StopInstances", json!({"InstanceIds": [shown["InstanceId"]]}), "UnsupportedOperation");
        aws.ok("CancelSpotInstanceRequests", ids);
        assert_eq!(network.shown(&shown["InstanceId"])["State"]["Name"], "running");
    }
}
