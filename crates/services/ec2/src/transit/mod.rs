//! Transit gateways.

pub mod attachment;
pub mod connect;
pub mod multicast;
pub mod peering;
pub mod policy_table;
pub mod prefix_list;
pub mod route;
pub mod route_table;
pub mod vpc_attachment;

use api::TransitGatewayState as State;

use self::attachment::Attachment;
use self::route_table::TransitTable;
use super::cidr;
use super::prelude::*;
use super::route_table::target::RouteTarget;
use super::vpc::Vpc;
use super::vpn::{DEFAULT_ASN, admit_amazon_asn};

const LIVE: Alias<TransitGateway> = Alias::new("live-transit-gateway");
const ENABLE: &str = "enable";
const DISABLE: &str = "disable";

#[derive(Debug, Clone)]
pub struct TransitGateway {
    pub id: Id<Self>,
    description: Option<String>,
    pub options: api::TransitGatewayOptions,
    created: Timestamp,
    is_live: bool,
}

impl Resource for TransitGateway {
    const KIND: &Kind = &Kind::known(
        known::TRANSIT_GATEWAY,
        code::INVALID_TRANSIT_GATEWAY_ID_NOT_FOUND,
        "Transit Gateway {} was deleted or does not exist.",
    )
    .terraform(&["aws_ec2_transit_gateway"])
    .holds_no_data()
    .assumed(&crate::assume::TRANSIT_GATEWAY)
    .takes_seconds(120)
    .prefix("tgw")
    .malformed(code::INVALID_TRANSIT_GATEWAY_ID_MALFORMED);

    id_and_description!(api::TransitGateway);

    fn describe(&self, cx: &Snapshot) -> api::TransitGateway {
        api::TransitGateway {
            transit_gateway_id: self.id.shown(),
            transit_gateway_arn: cx.arn(&self.id),
            description: self.description.clone(),
            options: Some(self.options.clone()),
            state: cx.state_of(&self.id, if self.is_live { State::Available } else { State::Deleted }),
            creation_time: Some(self.created),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        if self.is_live {
            links.alias(&LIVE, "");
        }
    }

    fn ownership(&self) -> Ownership {
        owned_if(self.is_live)
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        if self.is_live {
            let references_groups = self.options.security_group_referencing_support == Some(ENABLE.into());
            network.add_gateway(cx, &self.id, view::GatewayKind::Transit { references_groups });
        }
    }
}

impl Filterable for TransitGateway {
    const FILTERS: Filters<api::TransitGateway> = filters! {
        tags: tags;
        "options.amazon-side-asn" => options.amazon_side_asn,
        "options.association-default-route-table-id" => options.association_default_route_table_id,
        "options.auto-accept-shared-attachments" => options.auto_accept_shared_attachments,
        "options.default-route-table-association" => options.default_route_table_association,
        "options.default-route-table-propagation" => options.default_route_table_propagation,
        "options.dns-support" => options.dns_support,
        "options.multicast-support" => options.multicast_support,
        "options.security-group-referencing-support" => options.security_group_referencing_support,
        "options.propagation-default-route-table-id" => options.propagation_default_route_table_id,
        "options.vpn-ecmp-support" => options.vpn_ecmp_support,
        "owner-id" => owner_id,
        "state" => state,
        "transit-gateway-id" => transit_gateway_id,
    };
}

impl RouteTarget for TransitGateway {
    fn serves(&self, cx: &Snapshot, vpc: &Id<Vpc>) -> bool {
        cx.linked::<Attachment, _>(vpc).any(|attachment| attachment.gateway == self.id && attachment.is_available())
    }

    fn get(cx: &Snapshot, id: &Id<Self>) -> Result<Arc<Self>> {
        Self::usable(cx, id.as_str())
    }

    /// AWS reports a gateway that the VPC is not attached to as not found.
    fn refusal(&self, _table: &str) -> Error {
        error!(
            code::INVALID_TRANSIT_GATEWAY_ID_NOT_FOUND,
            [TransitGatewayId, Self::KIND.missing(self.id.as_str())],
            "The transitGateway ID '{}' does not exist.",
            self.id
        )
    }
}

impl TransitGateway {
    pub fn live(cx: &Snapshot, id: &str) -> Result<Self> {
        let gateway = Arc::unwrap_or_clone(cx.get::<Self>(id)?);
        ensure!(gateway.is_live, code::INCORRECT_STATE, [TransitGatewayId], "{id} is in invalid state");
        cx.admit_past(&gateway.id, "pending", code::INCORRECT_STATE)?;
        Ok(gateway)
    }

    /// Checks its options, gives it the default route table that they call for, and stores it.
    fn save(mut self, tx: &mut Tx) -> Result<Arc<Self>> {
        let options = &mut self.options;
        admit_amazon_asn(tx, options.amazon_side_asn.unwrap_or(DEFAULT_ASN))?;
        for text in &options.transit_gateway_cidr_blocks {
            let block = cidr::parse(text, "transitGatewayCidrBlocks")?;
            let longest = if cidr::Family::V4.has(block) { 24 } else { 64 };
            admit!(
                tx,
                rules::CIDR_RANGE,
                block.prefix_len() <= longest,
                code::INVALID_PARAMETER_VALUE,
                [TransitGatewayCidrBlocks, AddTransitGatewayCidrBlocks],
                "The transit gateway CIDR block {text} must be /{longest} or larger."
            );
        }
        let mut shared =
            options.association_default_route_table_id.clone().or(options.propagation_default_route_table_id.clone());
        for (is_on, table) in [
            (
                options.default_route_table_association == Some(ENABLE.into()),
                &mut options.association_default_route_table_id,
            ),
            (
                options.default_route_table_propagation == Some(ENABLE.into()),
                &mut options.propagation_default_route_table_id,
            ),
        ] {
            if is_on && shared.is_none() {
                shared = TransitTable::create(tx, &self.id, true, Tags::default())?.id.shown();
            }
            *table = table.take().or(shared.clone()).filter(|_| is_on);
            table.as_ref().map(|id| TransitTable::of(tx, id, &self.id)).transpose()?;
        }
        Ok(tx.put(self))
    }
}

pub fn create_transit_gateway(
    tx: &mut Tx,
    input: api::CreateTransitGatewayInput,
) -> Result<api::CreateTransitGatewayOutput> {
    tx.admit_quota(
        quota::TRANSIT_GATEWAYS,
        tx.count_by(&LIVE, "") + 1,
        code::TRANSIT_GATEWAY_LIMIT_EXCEEDED,
        "The maximum number of transit gateways has been reached.",
    )?;
    let tags = tags::requested::<TransitGateway>(tx, &input.tag_specifications)?;
    let defaults = api::TransitGatewayOptions {
        amazon_side_asn: Some(DEFAULT_ASN),
        auto_accept_shared_attachments: Some(DISABLE.into()),
        default_route_table_association: Some(ENABLE.into()),
        default_route_table_propagation: Some(ENABLE.into()),
        dns_support: Some(ENABLE.into()),
        multicast_support: Some(DISABLE.into()),
        security_group_referencing_support: Some(DISABLE.into()),
        vpn_ecmp_support: Some(ENABLE.into()),
        ..Default::default()
    };
    let options = layered(&[&defaults, &input.options]);
    let gateway =
        TransitGateway { id: tx.new_id()?, description: input.description, options, created: tx.now(), is_live: true }
            .save(tx)?;
    tx.set_tags(&gateway.id, tags);
    Ok(api::CreateTransitGatewayOutput { transit_gateway: Some(tx.shown_as(&*gateway, State::Pending)) })
}

pub fn describe_transit_gateways(
    cx: &Snapshot,
    input: api::DescribeTransitGatewaysInput,
) -> Result<api::DescribeTransitGatewaysOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let (transit_gateways, next_token) =
        describe_usable::<TransitGateway>(cx, &input.transit_gateway_ids, &input.filters, paging)?;
    Ok(api::DescribeTransitGatewaysOutput { transit_gateways, next_token })
}

/// Only a new gateway is given a default route table unasked.
fn admit_new_defaults(
    cx: &Snapshot,
    old: &api::TransitGatewayOptions,
    new: &api::ModifyTransitGatewayOptions,
) -> Result<()> {
    let association = (
        new.default_route_table_association == Some(ENABLE.into()),
        &old.association_default_route_table_id,
        &new.association_default_route_table_id,
    );
    let propagation = (
        new.default_route_table_propagation == Some(ENABLE.into()),
        &old.propagation_default_route_table_id,
        &new.propagation_default_route_table_id,
    );
    for (name, (is_on, old, new)) in [("Association", association), ("Propagation", propagation)] {
        admit!(
            cx,
            general_rules::PARAMETER_VALUE,
            !is_on || old.is_some() || new.is_some(),
            code::INVALID_PARAMETER_COMBINATION,
            [DefaultRouteTableAssociation, DefaultRouteTablePropagation],
            "{name}DefaultRouteTableId must be given to enable DefaultRouteTable{name}."
        );
    }
    Ok(())
}

pub fn modify_transit_gateway(
    tx: &mut Tx,
    input: api::ModifyTransitGatewayInput,
) -> Result<api::ModifyTransitGatewayOutput> {
    let mut gateway = TransitGateway::live(tx, &input.transit_gateway_id)?;
    let mut changes = input.options.unwrap_or_default();
    let encryption = changes.encryption_support.take().map(|asked| api::EncryptionSupport {
        encryption_state: Some(format!("{asked}d").as_str().into()),
        state_message: None,
    });
    admit_new_defaults(tx, &gateway.options, &changes)?;
    gateway.options = layered(&[&gateway.options, &changes]);
    amend(
        &mut gateway.options.transit_gateway_cidr_blocks,
        changes.add_transit_gateway_cidr_blocks,
        &changes.remove_transit_gateway_cidr_blocks,
    );
    set(&mut gateway.options.encryption_support, encryption.map(Some));
    set(&mut gateway.description, input.description.map(Some));
    let gateway = gateway.save(tx)?;
    Ok(api::ModifyTransitGatewayOutput { transit_gateway: Some(tx.shown_as(&*gateway, State::Modifying)) })
}

pub fn delete_transit_gateway(
    tx: &mut Tx,
    input: api::DeleteTransitGatewayInput,
) -> Result<api::DeleteTransitGatewayOutput> {
    let gateway = tx.update::<TransitGateway>(&input.transit_gateway_id, |gateway| gateway.is_live = false)?;
    let id = &gateway.id;
    tx.admit_past(id, "pending", code::INCORRECT_STATE)?;
    if let Some(attachment) = tx.linked::<Attachment, _>(id).next() {
        refuse!(
            code::INCORRECT_STATE,
            [attachment.id.conflict()],
            "{id} has non-deleted Transit Gateway Attachments: {}.",
            attachment.id
        );
    }
    let has_parts =
        tx.count_linked::<multicast::MulticastDomain, _>(id) + tx.count_linked::<policy_table::PolicyTable, _>(id) > 0;
    ensure!(
        !has_parts,
        code::INCORRECT_STATE,
        [TransitGatewayId],
        "{id} has non-deleted multicast domains or policy tables."
    );
    for table in tx.linked::<TransitTable, _>(id).collect::<Vec<_>>() {
        ensure!(
            table.came_with_gateway || table.defaults(tx) != (false, false),
            code::INCORRECT_STATE,
            [table.id.conflict()],
            "{id} has non-deleted Transit Gateway Route Tables: {}.",
            table.id
        );
        tx.delete::<TransitTable>(&table.id)?;
    }
    Ok(api::DeleteTransitGatewayOutput { transit_gateway: Some(tx.shown_as(&*gateway, State::Deleting)) })
}
