//! EC2 Instance Connect endpoints.

use api::Ec2InstanceConnectEndpointState as State;

use super::interface::Interface;
use super::interface::addresses::AddressRequest;
use super::prelude::*;
use super::subnet::Subnet;

#[derive(Debug, Clone)]
pub struct ConnectEndpoint {
    id: Id<Self>,
    interface: Id<Interface>,
    shown: api::Ec2InstanceConnectEndpoint,
}

impl Resource for ConnectEndpoint {
    const KIND: &Kind = &Kind::new(
        "ec2:instance-connect-endpoint",
        code::INVALID_INSTANCE_CONNECT_ENDPOINT_ID_NOT_FOUND,
        "The Instance Connect Endpoint ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:instance-connect-endpoint/{id}")
    .terraform(&["aws_ec2_instance_connect_endpoint"])
    .holds_no_data()
    .takes_seconds(180)
    .prefix("eice");

    kept_as_shown!(Ec2InstanceConnectEndpoint, state);

    fn links(&self, links: &mut Links) {
        links.holds(&self.interface);
    }
}

impl Filterable for ConnectEndpoint {
    const FILTERS: Filters<api::Ec2InstanceConnectEndpoint> = filters! {
        tags: tags;
        "instance-connect-endpoint-id" => instance_connect_endpoint_id, "state" => state, "subnet-id" => subnet_id, "vpc-id" => vpc_id,
    };
}

/// Stores an endpoint's interface with these groups, and gives the groups that it then has.
fn regroup(tx: &mut Tx, mut interface: Interface, groups: &[String]) -> Result<Vec<String>> {
    interface.regroup(tx, groups)?;
    Ok(interface.save(tx)?.groups.iter().map(Id::to_string).collect())
}

pub fn create_instance_connect_endpoint(
    tx: &mut Tx,
    input: api::CreateInstanceConnectEndpointInput,
) -> Result<api::CreateInstanceConnectEndpointOutput> {
    let subnet = tx.get::<Subnet>(&input.subnet_id)?;
    let tags = tags::requested::<ConnectEndpoint>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let interface = Interface::managed(
        tx,
        &subnet,
        &AddressRequest::default(),
        "amazon-vpc",
        format!("EC2 Instance Connect Endpoint ({id})"),
    )?;
    let interface_id = interface.id.clone();
    let label: String = tx.generate("dns-label", |entropy| entropy.hex(8))?;
    let shown = api::Ec2InstanceConnectEndpoint {
        instance_connect_endpoint_id: id.shown(),
        instance_connect_endpoint_arn: tx.arn(&id),
        dns_name: Some(format!("{id}.{label}.ec2-instance-connect-endpoint.{}.amazonaws.com", tx.region())),
        fips_dns_name: Some(format!("{id}.{label}.fips.ec2-instance-connect-endpoint.{}.amazonaws.com", tx.region())),
        network_interface_ids: vec![interface_id.to_string()],
        security_group_ids: regroup(tx, interface, &input.security_group_ids)?,
        subnet_id: subnet.id.shown(),
        vpc_id: subnet.vpc.shown(),
        availability_zone: text(&subnet.zone.name),
        availability_zone_id: text(&subnet.zone.id),
        preserve_client_ip: input.preserve_client_ip.or(Some(false)),
        ip_address_type: input.ip_address_type.or(Some(api::IpAddressType::Ipv4)),
        state: Some(State::CreateComplete),
        state_message: text(""),
        created_at: Some(tx.now()),
        owner_id: tx.owner(),
        ..Default::default()
    };
    let endpoint = tx.create(ConnectEndpoint { id, interface: interface_id, shown }, tags);
    Ok(api::CreateInstanceConnectEndpointOutput {
        instance_connect_endpoint: Some(endpoint.describe(tx)),
        client_token: input.client_token,
    })
}

describe_action!(
    describe_instance_connect_endpoints: ConnectEndpoint,
    DescribeInstanceConnectEndpointsInput.instance_connect_endpoint_ids
        => DescribeInstanceConnectEndpointsOutput.instance_connect_endpoints
);

pub fn modify_instance_connect_endpoint(
    tx: &mut Tx,
    input: api::ModifyInstanceConnectEndpointInput,
) -> Result<api::ModifyInstanceConnectEndpointOutput> {
    let mut endpoint = tx.edit::<ConnectEndpoint>(&input.instance_connect_endpoint_id)?;
    if !input.security_group_ids.is_empty() {
        endpoint.shown.security_group_ids = regroup(tx, tx.edit(&endpoint.interface)?, &input.security_group_ids)?;
    }
    set_some(&mut endpoint.shown.preserve_client_ip, input.preserve_client_ip);
    set_some(&mut endpoint.shown.ip_address_type, input.ip_address_type);
    endpoint.shown.state = Some(State::UpdateComplete);
    tx.put(endpoint);
    Ok(api::ModifyInstanceConnectEndpointOutput { r#return: Some(true) })
}

pub fn delete_instance_connect_endpoint(
    tx: &mut Tx,
    input: api::DeleteInstanceConnectEndpointInput,
) -> Result<api::DeleteInstanceConnectEndpointOutput> {
    let endpoint = tx.delete::<ConnectEndpoint>(&input.instance_connect_endpoint_id)?;
    Interface::remove(tx, &endpoint.interface)?;
    let shown = tx.shown_as(&*endpoint, State::DeleteInProgress);
    Ok(api::DeleteInstanceConnectEndpointOutput { instance_connect_endpoint: Some(shown) })
}
