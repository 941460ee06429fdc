//! NAT gateways.

pub mod addresses;

use api::{ConnectivityType, NatGatewayState as State};

use super::address::Address;
use super::interface::Interface;
use super::interface::addresses::AddressRequest;
use super::internet_gateway::InternetGateway;
use super::prelude::*;
use super::route_table::target::RouteTarget;
use super::subnet::Subnet;
use super::vpc::Vpc;
use super::zone::Zone;

const IN_ZONE: Alias<NatGateway> = Alias::new("nat-gateway-zone");

#[derive(Debug, Clone)]
pub struct NatGateway {
    id: Id<Self>,
    vpc: Id<Vpc>,
    subnet: Id<Subnet>,
    zone: Zone,
    connectivity: ConnectivityType,
    created: Timestamp,
    life: Lifecycle,
    /// As they last were, since a gateway still shows them when it is deleted.
    addresses: Vec<api::NatGatewayAddress>,
}

#[derive(Debug, Clone)]
enum Lifecycle {
    Available(Id<Interface>),
    Failed(Error),
    Deleted(Timestamp),
}

impl Resource for NatGateway {
    const KIND: &Kind = &Kind::new("ec2:natgateway", code::NAT_GATEWAY_NOT_FOUND, "The Nat Gateway {} was not found")
        .arn("ec2:{region}:{account}:natgateway/{id}")
        .terraform(&["aws_nat_gateway", "aws_nat_gateway_eip_association"])
        .holds_no_data()
        .takes_seconds(90)
        .prefix("nat")
        .malformed(code::NAT_GATEWAY_MALFORMED);

    id_and_description!(api::NatGateway);

    fn describe(&self, cx: &Snapshot) -> api::NatGateway {
        let shown = api::NatGateway {
            nat_gateway_id: self.id.shown(),
            vpc_id: self.vpc.shown(),
            subnet_id: self.subnet.shown(),
            connectivity_type: Some(self.connectivity.clone()),
            availability_mode: Some(api::AvailabilityMode::Zonal),
            create_time: Some(self.created),
            nat_gateway_addresses: self.addresses.clone(),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        };
        if let Some(state) = cx.transition(&self.id) {
            return api::NatGateway { state: Some(state.into()), ..shown };
        }
        match &self.life {
            Lifecycle::Available(_) => api::NatGateway { state: Some(State::Available), ..shown },
            Lifecycle::Deleted(time) => {
                api::NatGateway { state: Some(State::Deleted), delete_time: Some(*time), ..shown }
            }
            Lifecycle::Failed(error) => api::NatGateway {
                state: Some(State::Failed),
                failure_code: text(error.code()),
                failure_message: text(error.message()),
                ..shown
            },
        }
    }

    fn links(&self, links: &mut Links) {
        if let Lifecycle::Available(interface) = &self.life {
            links.holds(&self.subnet);
            links.holds(interface);
            links.alias(&IN_ZONE, &self.zone.name);
        }
    }

    fn ownership(&self) -> Ownership {
        owned_if(matches!(self.life, Lifecycle::Available(_)))
    }

    fn due(&self, _: Timestamp) -> Option<Timestamp> {
        match self.life {
            Lifecycle::Available(_) => None,
            Lifecycle::Failed(_) => Some(self.created + STILL_LISTED),
            Lifecycle::Deleted(time) => Some(time + STILL_LISTED),
        }
    }

    fn come_due(&self, tx: &mut Tx) -> Result<()> {
        tx.delete::<Self>(&self.id)?;
        Ok(())
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        if let Lifecycle::Available(interface) = &self.life {
            let is_public = self.connectivity == ConnectivityType::Public;
            network.add_gateway(cx, &self.id, view::GatewayKind::Nat { interface: interface.into(), is_public });
        }
    }
}

impl Filterable for NatGateway {
    const FILTERS: Filters<api::NatGateway> = filters! {
        tags: tags;
        "connectivity-type" => connectivity_type,
        "nat-gateway-id" => nat_gateway_id,
        "state" => state,
        "subnet-id" => subnet_id,
        "vpc-id" => vpc_id,
    };
}

impl RouteTarget for NatGateway {
    fn serves(&self, _: &Snapshot, vpc: &Id<Vpc>) -> bool {
        self.vpc == *vpc && matches!(self.life, Lifecycle::Available(_))
    }

    fn get(cx: &Snapshot, id: &Id<Self>) -> Result<Arc<Self>> {
        let live = cx.find::<Self>(id).filter(|gateway| matches!(gateway.life, Lifecycle::Available(_)));
        live.ok_or_else(|| {
            error!(
                code::INVALID_NAT_GATEWAY_ID_NOT_FOUND,
                [Self::KIND.missing(id)],
                "The natGateway ID '{id}' does not exist"
            )
        })
    }
}

/// Why AWS would accept the gateway and then mark it as failed.
fn failure(tx: &mut Tx, subnet: &Subnet, elastic: &[Arc<Address>]) -> Result<Option<Error>> {
    // The outcome is recorded, since it depends on a rule that a replay skips.
    let is_reachable = elastic.is_empty()
        || tx.recorded_choice("is-reachable", |cx| {
            Ok(!cx.enforces(rules::INTERNET_GATEWAY) || InternetGateway::of(cx, &subnet.vpc).is_some())
        })?;
    Ok(if !is_reachable {
        Some(error!(
            code::GATEWAY_NOT_ATTACHED,
            [SubnetId, subnet.vpc.conflict()],
            "Network {} has no Internet gateway attached",
            subnet.vpc
        ))
    } else if let Some(address) = elastic.iter().find(|address| address.association.is_some()) {
        Some(error!(
            code::RESOURCE_ALREADY_ASSOCIATED,
            [AllocationId],
            "Elastic IP address [{}] is already associated",
            address.id
        ))
    } else {
        let is_full = subnet.free_addresses() == 0;
        is_full.then(|| {
            error!(
                code::INSUFFICIENT_FREE_ADDRESSES_IN_SUBNET,
                [SubnetId, CidrBlock],
                "Subnet {} has insufficient free addresses to create this NAT gateway",
                subnet.id
            )
        })
    })
}

pub fn create_nat_gateway(tx: &mut Tx, input: api::CreateNatGatewayInput) -> Result<api::CreateNatGatewayOutput> {
    ensure!(
        input.availability_mode != Some(api::AvailabilityMode::Regional),
        Code::NOT_IMPLEMENTED,
        [About::LackingFeature],
        "Mocklord does not implement regional NAT gateways"
    );
    let subnet = tx.get::<Subnet>(required(given(&input.subnet_id), "SubnetId")?)?;
    let connectivity = input.connectivity_type.unwrap_or(ConnectivityType::Public);
    let (is_private, primary) = (connectivity == ConnectivityType::Private, given(&input.allocation_id));
    let allocations = primary.into_iter().chain(input.secondary_allocation_ids.iter().map(String::as_str));
    let elastic: Vec<Arc<Address>> = allocations.map(|id| tx.get(id)).collect::<Result<_>>()?;
    admit!(
        tx,
        rules::COMBINATION,
        is_private || primary.is_some(),
        code::MISSING_PARAMETER,
        [AllocationId, ConnectivityType],
        "The request must contain the parameter AllocationId for a public NAT gateway"
    );
    admit!(
        tx,
        rules::COMBINATION,
        !is_private || elastic.is_empty(),
        code::INVALID_PARAMETER_COMBINATION,
        [AllocationId, ConnectivityType],
        "An AllocationId cannot be specified for a private NAT gateway"
    );
    let message =
        format!("Performing this operation would exceed the limit of {} NAT gateways", tx.limit(quota::NAT_GATEWAYS));
    tx.admit_quota(
        quota::NAT_GATEWAYS,
        tx.count_by(&IN_ZONE, &subnet.zone.name) + 1,
        code::NAT_GATEWAY_LIMIT_EXCEEDED,
        &message,
    )?;
    let (tags, id) = (tags::requested::<NatGateway>(tx, &input.tag_specifications)?, tx.new_id()?);
    let life = match failure(tx, &subnet, &elastic)? {
        Some(error) => Lifecycle::Failed(error),
        None => {
            let request = AddressRequest::for_primary(&input.private_ip_address)?;
            let mut interface =
                Interface::managed(tx, &subnet, &request, "amazon-vpc", format!("Interface for NAT Gateway {id}"))?;
            (interface.kind, interface.checks_source) =
                (api::NetworkInterfaceType::Unlisted("nat_gateway".into()), false);
            let interface = interface.save(tx)?;
            addresses::map(tx, &interface, elastic.iter().take(1), interface.primary_address())?;
            let count = input.secondary_private_ip_address_count;
            addresses::add(
                tx,
                &interface.id,
                elastic.get(1..).unwrap_or_default(),
                &input.secondary_private_ip_addresses,
                count,
            )?;
            Lifecycle::Available(interface.id.clone())
        }
    };
    let (vpc, zone) = (subnet.vpc.clone(), subnet.zone.clone());
    let gateway = NatGateway {
        id,
        vpc,
        subnet: subnet.id.clone(),
        zone,
        connectivity,
        created: tx.now(),
        life,
        addresses: Vec::new(),
    };
    let gateway = gateway.refreshed(tx);
    let gateway = tx.create(gateway, tags);
    let pending = tx.shown_as(&*gateway, State::Pending);
    Ok(api::CreateNatGatewayOutput { nat_gateway: Some(pending), client_token: input.client_token })
}

describe_action!(
    describe_nat_gateways: NatGateway,
    DescribeNatGatewaysInput.nat_gateway_ids, filter => DescribeNatGatewaysOutput.nat_gateways
);

pub fn delete_nat_gateway(tx: &mut Tx, input: api::DeleteNatGatewayInput) -> Result<api::DeleteNatGatewayOutput> {
    let mut gateway = tx.edit::<NatGateway>(&input.nat_gateway_id)?;
    let before = std::mem::replace(&mut gateway.life, Lifecycle::Deleted(tx.now()));
    let gateway = tx.put(gateway);
    if let Lifecycle::Available(interface) = before {
        tx.begin(&gateway.id, State::Deleting);
        Interface::remove(tx, &interface)?;
    }
    Ok(api::DeleteNatGatewayOutput { nat_gateway_id: gateway.id.shown() })
}
