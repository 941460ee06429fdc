//! Traffic mirroring: targets, and the sessions that send to them.

pub mod filter;

use api::{TrafficMirrorSessionField as Field, TrafficMirrorTargetType as Type};

use self::filter::MirrorFilter;
use super::endpoint::Endpoint;
use super::interface::Interface;
use super::prelude::*;

const LARGEST_NETWORK_ID: i32 = 0xff_ffff;

#[derive(Debug, Clone)]
pub struct Target {
    id: Id<Self>,
    shown: api::TrafficMirrorTarget,
}

impl Resource for Target {
    const KIND: &Kind = &Kind::new(
        "ec2:traffic-mirror-target",
        code::INVALID_TRAFFIC_MIRROR_TARGET_ID_NOT_FOUND,
        "The Traffic Mirror target '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:traffic-mirror-target/{id}")
    .terraform(&["aws_ec2_traffic_mirror_target"])
    .holds_no_data()
    .prefix("tmt")
    .in_use(code::TRAFFIC_MIRROR_TARGET_IN_USE, "The Traffic Mirror target '{}' is in use by a session");

    kept_as_shown!(TrafficMirrorTarget);
}

impl Filterable for Target {
    const FILTERS: Filters<api::TrafficMirrorTarget> = filters! {
        tags: tags;
        "description" => description, "network-interface-id" => network_interface_id, "network-load-balancer-arn" => network_load_balancer_arn,
        "owner-id" => owner_id, "traffic-mirror-target-id" => traffic_mirror_target_id,
    };
}

pub fn create_traffic_mirror_target(
    tx: &mut Tx,
    input: api::CreateTrafficMirrorTargetInput,
) -> Result<api::CreateTrafficMirrorTargetOutput> {
    let kind = match (
        given(&input.network_interface_id),
        given(&input.network_load_balancer_arn),
        given(&input.gateway_load_balancer_endpoint_id),
    ) {
        (Some(id), None, None) => tx.get::<Interface>(id).and(Ok(Type::NetworkInterface))?,
        (None, Some(arn), None) => {
            admit!(
                tx,
                general_rules::ELB_REFERENCE,
                is_known_arn(tx, known::LOAD_BALANCER, arn),
                code::INVALID_PARAMETER_VALUE,
                [NetworkLoadBalancerArn, known::LOAD_BALANCER.missing(arn)],
                "The load balancer '{arn}' does not exist"
            );
            Type::NetworkLoadBalancer
        }
        (None, None, Some(id)) => tx.get::<Endpoint>(id).and(Ok(Type::GatewayLoadBalancerEndpoint))?,
        _ => refuse!(
            code::INVALID_PARAMETER_COMBINATION,
            [NetworkInterfaceId, NetworkLoadBalancerArn, GatewayLoadBalancerEndpointId],
            "Specify one network interface, load balancer or Gateway Load Balancer endpoint."
        ),
    };
    let tags = tags::requested::<Target>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let shown = api::TrafficMirrorTarget {
        traffic_mirror_target_id: id.shown(),
        r#type: Some(kind),
        owner_id: tx.owner(),
        ..reshape(&input)
    };
    Ok(api::CreateTrafficMirrorTargetOutput {
        traffic_mirror_target: Some(tx.create(Target { id, shown }, tags).describe(tx)),
        client_token: input.client_token,
    })
}

describe_action!(
    describe_traffic_mirror_targets: Target,
    DescribeTrafficMirrorTargetsInput.traffic_mirror_target_ids
        => DescribeTrafficMirrorTargetsOutput.traffic_mirror_targets
);

pub fn delete_traffic_mirror_target(
    tx: &mut Tx,
    input: api::DeleteTrafficMirrorTargetInput,
) -> Result<api::DeleteTrafficMirrorTargetOutput> {
    Ok(api::DeleteTrafficMirrorTargetOutput {
        traffic_mirror_target_id: tx.delete::<Target>(&input.traffic_mirror_target_id)?.id.shown(),
    })
}

#[derive(Debug, Clone)]
pub struct Session {
    id: Id<Self>,
    source: Id<Interface>,
    target: Id<Target>,
    filter: Id<MirrorFilter>,
    shown: api::TrafficMirrorSession,
}

impl Resource for Session {
    const KIND: &Kind = &Kind::new(
        "ec2:traffic-mirror-session",
        code::INVALID_TRAFFIC_MIRROR_SESSION_ID_NOT_FOUND,
        "The Traffic Mirror session '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:traffic-mirror-session/{id}")
    .terraform(&["aws_ec2_traffic_mirror_session"])
    .holds_no_data()
    .prefix("tms");

    kept_as_shown!(TrafficMirrorSession);

    fn links(&self, links: &mut Links) {
        links.part_of(&self.source);
        links.holds(&self.target);
        links.holds(&self.filter);
    }
}

impl Filterable for Session {
    const FILTERS: Filters<api::TrafficMirrorSession> = filters! {
        tags: tags;
        "description" => description, "network-interface-id" => network_interface_id, "owner-id" => owner_id, "packet-length" => packet_length,
        "session-number" => session_number, "traffic-mirror-filter-id" => traffic_mirror_filter_id, "traffic-mirror-session-id" => traffic_mirror_session_id,
        "traffic-mirror-target-id" => traffic_mirror_target_id, "virtual-network-id" => virtual_network_id,
    };
}

impl Session {
    fn save(tx: &mut Tx, id: Id<Self>, mut shown: api::TrafficMirrorSession) -> Result<Arc<Self>> {
        let source = tx.get::<Interface>(given(&shown.network_interface_id).unwrap_or_default())?.id.clone();
        let target = tx.get::<Target>(given(&shown.traffic_mirror_target_id).unwrap_or_default())?.id.clone();
        let filter = tx.get::<MirrorFilter>(given(&shown.traffic_mirror_filter_id).unwrap_or_default())?.id().clone();
        admit_range(tx, "SessionNumber", shown.session_number, 1..=32766)?;
        admit_range(tx, "VirtualNetworkId", shown.virtual_network_id, 0..=LARGEST_NETWORK_ID)?;
        let is_free = tx
            .linked::<Self, _>(&source)
            .all(|other| other.id == id || other.shown.session_number != shown.session_number);
        ensure!(
            is_free,
            code::SESSION_NUMBER_IN_USE,
            [SessionNumber, NetworkInterfaceId],
            "The session number is already in use on {source}."
        );
        if shown.virtual_network_id.is_none() {
            shown.virtual_network_id =
                Some(tx.generate("virtual-network-id", |entropy| entropy.below(LARGEST_NETWORK_ID as u64) as i32 + 1)?);
        }
        Ok(tx.put(Self { id, source, target, filter, shown }))
    }
}

pub fn create_traffic_mirror_session(
    tx: &mut Tx,
    input: api::CreateTrafficMirrorSessionInput,
) -> Result<api::CreateTrafficMirrorSessionOutput> {
    let tags = tags::requested::<Session>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let shown =
        api::TrafficMirrorSession { traffic_mirror_session_id: id.shown(), owner_id: tx.owner(), ..reshape(&input) };
    let session = Session::save(tx, id, shown)?;
    tx.set_tags(&session.id, tags);
    Ok(api::CreateTrafficMirrorSessionOutput {
        traffic_mirror_session: Some(session.describe(tx)),
        client_token: input.client_token,
    })
}

describe_action!(
    describe_traffic_mirror_sessions: Session,
    DescribeTrafficMirrorSessionsInput.traffic_mirror_session_ids
        => DescribeTrafficMirrorSessionsOutput.traffic_mirror_sessions
);

pub fn modify_traffic_mirror_session(
    tx: &mut Tx,
    input: api::ModifyTrafficMirrorSessionInput,
) -> Result<api::ModifyTrafficMirrorSessionOutput> {
    let session = tx.edit::<Session>(given(&input.traffic_mirror_session_id).unwrap_or_default())?;
    let mut shown: api::TrafficMirrorSession = layered(&[&session.shown, &input]);
    shown.description.take_if(|_| input.remove_fields.contains(&Field::Description));
    shown.packet_length.take_if(|_| input.remove_fields.contains(&Field::PacketLength));
    shown.virtual_network_id.take_if(|_| input.remove_fields.contains(&Field::VirtualNetworkId));
    Ok(api::ModifyTrafficMirrorSessionOutput {
        traffic_mirror_session: Some(Session::save(tx, session.id, shown)?.describe(tx)),
    })
}

pub fn delete_traffic_mirror_session(
    tx: &mut Tx,
    input: api::DeleteTrafficMirrorSessionInput,
) -> Result<api::DeleteTrafficMirrorSessionOutput> {
    Ok(api::DeleteTrafficMirrorSessionOutput {
        traffic_mirror_session_id: tx.delete::<Session>(&input.traffic_mirror_session_id)?.id.shown(),
    })
}
