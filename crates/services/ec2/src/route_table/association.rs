//! What a route table applies to: a subnet, a gateway, or as the main table the rest of its VPC.

use super::RouteTable;
use crate::api::RouteTableAssociationStateCode as State;
use crate::internet_gateway::InternetGateway;
use crate::prelude::*;
use crate::subnet::Subnet;
use crate::vpc::Vpc;
use crate::vpn::gateway::VpnGateway;

const SUBJECT: Alias<Association> = Alias::new("route-table-subject");

#[derive(Debug, Clone)]
pub struct Association {
    id: Id<Self>,
    table: Id<RouteTable>,
    subject: Subject,
}

#[derive(Debug, Clone)]
pub enum Subject {
    Main(Id<Vpc>),
    Subnet(Id<Subnet>),
    InternetGateway(Id<InternetGateway>),
    VpnGateway(Id<VpnGateway>),
}

impl Subject {
    fn id(&self) -> &str {
        match self {
            Self::Main(id) => id.as_str(),
            Self::Subnet(id) => id.as_str(),
            Self::InternetGateway(id) => id.as_str(),
            Self::VpnGateway(id) => id.as_str(),
        }
    }

    fn is_gateway(&self) -> bool {
        !matches!(self, Self::Main(_) | Self::Subnet(_))
    }

    /// None for a gateway that is not attached.
    fn vpc(&self, cx: &Snapshot) -> Result<Option<Id<Vpc>>> {
        Ok(match self {
            Self::Main(id) => Some(id.clone()),
            Self::Subnet(id) => Some(cx.get::<Subnet>(id)?.vpc.clone()),
            Self::InternetGateway(id) => cx.get::<InternetGateway>(id)?.vpc.clone(),
            Self::VpnGateway(id) => cx.get::<VpnGateway>(id)?.vpc.clone(),
        })
    }
}

impl Resource for Association {
    const KIND: &Kind = &Kind::new(
        "ec2:route-table-association",
        code::INVALID_ASSOCIATION_ID_NOT_FOUND,
        "The association ID '{}' does not exist",
    )
    .without_arn()
    .terraform(&["aws_route_table_association", "aws_main_route_table_association"])
    .holds_no_data()
    .prefix("rtbassoc");

    id_and_description!(api::RouteTableAssociation);

    fn describe(&self, _: &Snapshot) -> api::RouteTableAssociation {
        let subject_if = |is_shown: bool| is_shown.then(|| self.subject.id().to_owned());
        api::RouteTableAssociation {
            route_table_association_id: self.id.shown(),
            route_table_id: self.table.shown(),
            main: Some(self.is_main()),
            subnet_id: subject_if(matches!(self.subject, Subject::Subnet(_))),
            gateway_id: subject_if(self.subject.is_gateway()),
            association_state: state(State::Associated),
            public_ipv4_pool: None,
        }
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.table);
        links.alias(&SUBJECT, self.subject.id());
        match &self.subject {
            Subject::Main(id) => links.part_of(id),
            Subject::Subnet(id) => links.part_of(id),
            Subject::InternetGateway(id) => links.part_of(id),
            Subject::VpnGateway(id) => links.part_of(id),
        }
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }

    fn add_to_network(&self, _: &Snapshot, network: &mut view::Network) {
        network.table_of.insert(self.subject.id().into(), (&self.table).into());
    }
}

impl RouteTable {
    /// The subnet's own table, or else its VPC's main one.
    pub fn of_subnet(cx: &Snapshot, subnet: &Id<Subnet>, vpc: &Id<Vpc>) -> Option<Arc<Self>> {
        let association = cx.find_by(&SUBJECT, subnet).or_else(|| cx.find_by(&SUBJECT, vpc))?;
        cx.find(&association.table)
    }
}

impl Association {
    pub(super) fn create(tx: &mut Tx, table: &RouteTable, subject: Subject) -> Result<Arc<Self>> {
        let is_near = subject.vpc(tx)?.as_ref() == Some(&table.vpc);
        admit!(
            tx,
            rules::SAME_NETWORK,
            is_near,
            code::INVALID_PARAMETER_VALUE,
            [RouteTableId, SubnetId, GatewayId, VpcId],
            "Route table {} and {} belong to different networks",
            table.id,
            subject.id()
        );
        if subject.is_gateway() {
            table.admit_gateway(tx)?;
        }
        let id = tx.new_id()?;
        Ok(tx.put(Self { id, table: table.id.clone(), subject }))
    }

    /// None once its subject has another association.
    pub(super) fn describe_ended(&self, cx: &Snapshot) -> Option<api::RouteTableAssociation> {
        let is_replaced = cx.find_by(&SUBJECT, self.subject.id()).is_some();
        let association_state = state(State::Disassociated);
        (!is_replaced).then(|| api::RouteTableAssociation { association_state, ..self.describe(cx) })
    }

    pub(super) fn is_of_gateway(&self) -> bool {
        self.subject.is_gateway()
    }

    fn is_main(&self) -> bool {
        matches!(self.subject, Subject::Main(_))
    }
}

fn state(code: State) -> Option<api::RouteTableAssociationState> {
    Some(api::RouteTableAssociationState { state: Some(code), status_message: None })
}

pub fn associate_route_table(
    tx: &mut Tx,
    input: api::AssociateRouteTableInput,
) -> Result<api::AssociateRouteTableOutput> {
    let table = tx.get::<RouteTable>(&input.route_table_id)?;
    let subject = match (given(&input.subnet_id), given(&input.gateway_id)) {
        (Some(subnet), None) => Subject::Subnet(Id::new(subnet)),
        (None, Some(gateway)) if gateway.starts_with("igw-") => Subject::InternetGateway(Id::new(gateway)),
        (None, Some(gateway)) if gateway.starts_with("vgw-") => Subject::VpnGateway(Id::new(gateway)),
        (None, Some(gateway)) => {
            refuse!(code::INVALID_PARAMETER_VALUE, [GatewayId], "invalid value for parameter gateway-id: {gateway}")
        }
        (None, None) => refuse!(
            code::MISSING_PARAMETER,
            [SubnetId, GatewayId],
            "The request must contain either subnetId or gatewayId"
        ),
        _ => {
            refuse!(
                code::INVALID_PARAMETER_COMBINATION,
                [SubnetId, GatewayId],
                "The request must contain only one of subnetId and gatewayId"
            )
        }
    };
    let association = match tx.find_by(&SUBJECT, subject.id()) {
        None => Association::create(tx, &table, subject)?,
        Some(same) if same.table == table.id => same,
        Some(_) => refuse!(
            code::RESOURCE_ALREADY_ASSOCIATED,
            [SubnetId, GatewayId],
            "the specified association for route table {} conflicts with an existing association",
            table.id
        ),
    };
    Ok(api::AssociateRouteTableOutput {
        association_id: association.id.shown(),
        association_state: state(State::Associated),
    })
}

pub fn disassociate_route_table(tx: &mut Tx, input: api::DisassociateRouteTableInput) -> Result<()> {
    let association = tx.delete::<Association>(&input.association_id)?;
    ensure!(
        !association.is_main(),
        code::INVALID_PARAMETER_VALUE,
        [AssociationId],
        "cannot disassociate the main route table association {}",
        association.id
    );
    if association.is_of_gateway() {
        tx.update::<RouteTable>(&association.table, |table| table.former = Some(Association::clone(&association)))?;
    }
    Ok(())
}

pub fn replace_route_table_association(
    tx: &mut Tx,
    input: api::ReplaceRouteTableAssociationInput,
) -> Result<api::ReplaceRouteTableAssociationOutput> {
    let old = tx.get::<Association>(&input.association_id)?;
    let table = tx.get::<RouteTable>(&input.route_table_id)?;
    let new = Association::create(tx, &table, old.subject.clone())?;
    tx.delete::<Association>(&old.id)?;
    if old.is_main() {
        tx.update::<RouteTable>(&old.table, |table| table.is_main = false)?;
        tx.update::<RouteTable>(&new.table, |table| table.is_main = true)?;
    }
    Ok(api::ReplaceRouteTableAssociationOutput {
        new_association_id: new.id.shown(),
        association_state: state(State::Associated),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_association_is_made_once_and_goes_with_its_subnet() {
        let network = Network::start();
        let (aws, table) = (&network.aws, network.route_table());
        let request = json!({"RouteTableId": table, "SubnetId": network.subnet});
        assert_eq!(aws.ok("AssociateRouteTable", request.clone()), aws.ok("AssociateRouteTable", request));
        aws.ok("DeleteSubnet", json!({"SubnetId": network.subnet}));
        aws.ok("DeleteRouteTable", json!({"RouteTableId": table}));
    }

    #[test]
    fn a_gateway_stays_on_show_until_it_is_associated_again() {
        let network = Network::start();
        let (aws, table, gateway) = (&network.aws, network.route_table(), network.gateway());
        let associate = |subject| {
            let reply = aws.ok("AssociateRouteTable", with(json!({"RouteTableId": table}), subject));
            json!({"AssociationId": reply["AssociationId"]})
        };
        let states = || {
            let reply = aws.ok("DescribeRouteTables", json!({"RouteTableIds": [table]}));
            let associations = reply["RouteTables"][0]["Associations"].as_array().unwrap();
            Vec::from_iter(associations.iter().map(|it| it["AssociationState"]["State"].clone()))
        };
        let ended = associate(json!({"GatewayId": gateway}));
        aws.ok("DisassociateRouteTable", ended.clone());
        aws.ok("DisassociateRouteTable", associate(json!({"SubnetId": network.subnet})));
        assert_eq!(states(), ["disassociated"]);
        aws.refused("DisassociateRouteTable", ended, "InvalidAssociationID.NotFound");

        let again = associate(json!({"GatewayId": gateway}));
        assert_eq!(states(), ["associated"]);
        aws.ok("DisassociateRouteTable", again);
        aws.ok("DeleteRouteTable", json!({"RouteTableId": table}));
    }
}
