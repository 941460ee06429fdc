//! Virtual private gateways.

use super::connection::VpnConnection;
use super::{DEFAULT_ASN, admit_amazon_asn, state};
use crate::prelude::*;
use crate::route_table::RouteTable;
use crate::route_table::target::{RouteTarget, unknown_gateway};
use crate::vpc::Vpc;
use crate::zone::{self, Zone};

const LIVE: Alias<VpnGateway> = Alias::new("live-vpn-gateway");

const ATTACHMENT: &str = "attachment";

#[derive(Debug, Clone)]
pub struct VpnGateway {
    pub id: Id<Self>,
    pub asn: i64,
    pub vpc: Option<Id<Vpc>>,
    /// The VPC that it was last detached from.
    former_vpc: Option<Id<Vpc>>,
    is_live: bool,
}

impl Resource for VpnGateway {
    const KIND: &Kind =
        &Kind::new("ec2:vpn-gateway", code::INVALID_VPN_GATEWAY_ID_NOT_FOUND, "The vpnGateway ID '{}' does not exist")
            .arn("ec2:{region}:{account}:vpn-gateway/{id}")
            .terraform(&["aws_vpn_gateway", "aws_vpn_gateway_attachment"])
            .holds_no_data()
            .takes_seconds(30)
            .prefix("vgw");

    id_and_description!(api::VpnGateway);

    fn describe(&self, cx: &Snapshot) -> api::VpnGateway {
        let status = if self.vpc.is_some() { api::AttachmentStatus::Attached } else { api::AttachmentStatus::Detached };
        let attachment = self.vpc.as_ref().or(self.former_vpc.as_ref()).map(|vpc| api::VpcAttachment {
            vpc_id: vpc.shown(),
            state: Some(cx.state_of_part(&self.id, ATTACHMENT, status)),
        });
        api::VpnGateway {
            vpn_gateway_id: self.id.shown(),
            r#type: Some(api::GatewayType::Ipsec1),
            state: Some(state(self.is_live)),
            amazon_side_asn: Some(self.asn),
            availability_zone: None,
            vpc_attachments: Vec::from_iter(attachment),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        self.vpc.iter().for_each(|vpc| links.holds(vpc));
        if self.is_live {
            links.alias(&LIVE, "");
        }
    }

    fn ownership(&self) -> Ownership {
        owned_if(self.is_live)
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        if self.is_live {
            network.add_gateway(cx, &self.id, view::GatewayKind::Private);
        }
    }
}

impl Filterable for VpnGateway {
    const FILTERS: Filters<api::VpnGateway> = filters! {
        tags: tags;
        "amazon-side-asn" => amazon_side_asn,
        "attachment.state" => vpc_attachments.state,
        "attachment.vpc-id" => vpc_attachments.vpc_id,
        "availability-zone" => availability_zone,
        "state" => state,
        "type" => r#type,
        "vpn-gateway-id" => vpn_gateway_id,
    };
}

impl RouteTarget for VpnGateway {
    fn serves(&self, _: &Snapshot, vpc: &Id<Vpc>) -> bool {
        self.vpc.as_ref() == Some(vpc)
    }

    fn get(cx: &Snapshot, id: &Id<Self>) -> Result<Arc<Self>> {
        Self::find_live(cx, id.as_str()).ok_or_else(|| unknown_gateway(id.as_str()))
    }
}

impl VpnGateway {
    pub fn live(cx: &Snapshot, id: &str) -> Result<Self> {
        Self::find_live(cx, id).map(Arc::unwrap_or_clone).ok_or_else(|| Self::KIND.not_found(id))
    }

    fn find_live(cx: &Snapshot, id: &str) -> Option<Arc<Self>> {
        cx.find::<Self>(id).filter(|gateway| gateway.is_live)
    }

    /// The routes that it gives to the tables that it propagates to: the static ones of its connections.
    pub fn routes(cx: &Snapshot, id: &Id<Self>) -> Vec<api::Route> {
        let routes = Self::blocks(cx, id).into_iter().map(|cidr| api::Route {
            destination_cidr_block: text(cidr),
            gateway_id: id.shown(),
            origin: Some(api::RouteOrigin::EnableVgwRoutePropagation),
            state: Some(api::RouteState::Active),
            ..Default::default()
        });
        routes.collect()
    }

    /// The destinations of its connections' static routes.
    pub fn blocks(cx: &Snapshot, id: &Id<Self>) -> std::collections::BTreeSet<ipnet::IpNet> {
        cx.linked::<VpnConnection, _>(id).flat_map(|connection| connection.routes.clone()).collect()
    }
}

pub fn create_vpn_gateway(tx: &mut Tx, input: api::CreateVpnGatewayInput) -> Result<api::CreateVpnGatewayOutput> {
    let asn = admit_amazon_asn(tx, input.amazon_side_asn.unwrap_or(DEFAULT_ASN))?;
    Zone::requested(tx, &input.availability_zone, &None, zone::invalid_zone)?;
    tx.admit_quota(
        quota::VPN_GATEWAYS,
        tx.count_by(&LIVE, "") + 1,
        code::VPN_GATEWAY_LIMIT_EXCEEDED,
        "The maximum number of virtual private gateways has been reached.",
    )?;
    let (tags, id) = (tags::requested::<VpnGateway>(tx, &input.tag_specifications)?, tx.new_id()?);
    let gateway = tx.create(VpnGateway { id, asn, vpc: None, former_vpc: None, is_live: true }, tags);
    Ok(api::CreateVpnGatewayOutput { vpn_gateway: Some(gateway.describe(tx)) })
}

pub fn describe_vpn_gateways(
    cx: &Snapshot,
    input: api::DescribeVpnGatewaysInput,
) -> Result<api::DescribeVpnGatewaysOutput> {
    Ok(api::DescribeVpnGatewaysOutput {
        vpn_gateways: describe::<VpnGateway>(cx, &input.vpn_gateway_ids, &input.filters, Paging::none())?.0,
    })
}

pub fn attach_vpn_gateway(tx: &mut Tx, input: api::AttachVpnGatewayInput) -> Result<api::AttachVpnGatewayOutput> {
    let (gateway, vpc) = (VpnGateway::live(tx, &input.vpn_gateway_id)?, tx.get::<Vpc>(&input.vpc_id)?.id.clone());
    ensure!(
        gateway.vpc.as_ref().is_none_or(|own| *own == vpc),
        code::VPN_GATEWAY_ATTACHMENT_LIMIT_EXCEEDED,
        [VpnGatewayId],
        "The maximum number of virtual private gateway attachments has been reached for {}.",
        gateway.id
    );
    admit!(
        tx,
        rules::GATEWAY_PER_VPC,
        tx.linked::<VpnGateway, _>(&vpc).all(|other| other.id == gateway.id),
        code::INVALID_VPC_STATE,
        [VpcId],
        "The VPC {vpc} already has a virtual private gateway attached."
    );
    let state = tx.begin_part(&gateway.id, ATTACHMENT, api::AttachmentStatus::Attaching);
    let vpc_attachment = Some(api::VpcAttachment { vpc_id: vpc.shown(), state: Some(state) });
    tx.put(VpnGateway { vpc: Some(vpc), ..gateway });
    Ok(api::AttachVpnGatewayOutput { vpc_attachment })
}

pub fn detach_vpn_gateway(tx: &mut Tx, input: api::DetachVpnGatewayInput) -> Result<()> {
    let mut gateway = VpnGateway::live(tx, &input.vpn_gateway_id)?;
    gateway.former_vpc = gateway.vpc.take().filter(|vpc| vpc.as_str() == input.vpc_id);
    ensure!(
        gateway.former_vpc.is_some(),
        code::INVALID_VPN_GATEWAY_ATTACHMENT_NOT_FOUND,
        [VpnGatewayId, VpcId],
        "The attachment with vpn gateway ID '{}' and vpc ID '{}' does not exist",
        gateway.id,
        input.vpc_id
    );
    for table in tx.linked::<RouteTable, _>(&gateway.id).collect::<Vec<_>>() {
        tx.update::<RouteTable>(&table.id, |table| table.propagating.retain(|id| *id != gateway.id))?;
    }
    tx.begin_removal(&gateway.id, ATTACHMENT, api::AttachmentStatus::Detaching);
    tx.put(gateway);
    Ok(())
}

pub fn delete_vpn_gateway(tx: &mut Tx, input: api::DeleteVpnGatewayInput) -> Result<()> {
    let gateway = tx.edit::<VpnGateway>(&input.vpn_gateway_id)?;
    let is_unused = gateway.vpc.is_none() && tx.count_linked::<VpnConnection, _>(&gateway.id) == 0;
    ensure!(is_unused, code::INCORRECT_STATE, [VpnGatewayId], "The VPN gateway {} is in use.", gateway.id);
    tx.put(VpnGateway { is_live: false, ..gateway });
    Ok(())
}
