//! Client VPN endpoints. No client ever connects.

pub mod authorization;
pub mod network;
pub mod route;

use api::{ClientVpnAuthenticationType as Authentication, ClientVpnEndpointStatusCode as Status};

use self::network::TargetNetwork;
use super::cidr::{self, Family};
use super::interface::Interface;
use super::prelude::*;
use super::security_group::SecurityGroup;
use super::vpc::{self, Vpc};

#[derive(Debug, Clone)]
pub struct ClientVpn {
    id: Id<Self>,
    networks: Vec<TargetNetwork>,
    routes: Vec<api::ClientVpnRoute>,
    authorizations: Vec<api::AuthorizationRule>,
    settings: api::ClientVpnEndpoint,
}

impl Resource for ClientVpn {
    const KIND: &Kind = &Kind::new(
        "ec2:client-vpn-endpoint",
        code::INVALID_CLIENT_VPN_ENDPOINT_ID_NOT_FOUND,
        "Endpoint {} does not exist",
    )
    .arn("ec2:{region}:{account}:client-vpn-endpoint/{id}")
    .terraform(&[
        "aws_ec2_client_vpn_endpoint",
        "aws_ec2_client_vpn_authorization_rule",
        "aws_ec2_client_vpn_network_association",
        "aws_ec2_client_vpn_route",
    ])
    .holds_no_data()
    .takes_seconds(300)
    .prefix("cvpn-endpoint");

    id_and_description!(api::ClientVpnEndpoint);

    fn describe(&self, cx: &Snapshot) -> api::ClientVpnEndpoint {
        api::ClientVpnEndpoint {
            status: cx
                .state_of(&self.id, if self.networks.is_empty() { Status::PendingAssociate } else { Status::Available })
                .and_then(status),
            tags: tags::shown(cx, &self.id),
            ..self.settings.clone()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("Routes", &self.routes);
        setup.show("AuthorizationRules", &self.authorizations);
    }

    fn links(&self, links: &mut Links) {
        self.networks.iter().for_each(|network| links.holds(&network.interface));
    }
}

impl Filterable for ClientVpn {
    const FILTERS: Filters<api::ClientVpnEndpoint> =
        filters! { tags: tags; "endpoint-id" => client_vpn_endpoint_id, "transport-protocol" => transport_protocol };
}

fn status(code: Status) -> Option<api::ClientVpnEndpointStatus> {
    Some(api::ClientVpnEndpointStatus { code: Some(code), message: None })
}

impl ClientVpn {
    fn set_portal(&mut self, portal: Option<api::SelfServicePortal>) {
        let url = format!("https://self-service.clientvpn.amazonaws.com/endpoints/{}", self.id);
        set(
            &mut self.settings.self_service_portal_url,
            portal.map(|it| (it == api::SelfServicePortal::Enabled).then_some(url)),
        );
    }

    /// Checks its settings, fills in those that follow from others, and stores it.
    fn save(mut self, tx: &mut Tx) -> Result<Arc<Self>> {
        let settings = &mut self.settings;
        for (name, value, allowed) in [
            ("VpnPort", settings.vpn_port, &[443, 1194][..]),
            ("SessionTimeoutHours", settings.session_timeout_hours, &[8, 10, 12, 24]),
        ] {
            admit!(
                tx,
                rules::CLIENT_VPN,
                value.is_none_or(|value| allowed.contains(&value)),
                code::INVALID_PARAMETER_VALUE,
                [About::parameter(name)],
                "{name} must be one of {allowed:?}."
            );
        }
        admit!(
            tx,
            rules::CLIENT_VPN,
            settings.dns_servers.len() <= 2,
            code::INVALID_PARAMETER_VALUE,
            [DnsServers],
            "You can specify up to two DNS servers."
        );
        let mutual = settings.authentication_options.iter().filter_map(|it| it.mutual_authentication.as_ref());
        let roots = mutual.filter_map(|it| given(&it.client_root_certificate_chain));
        for arn in roots.chain(given(&settings.server_certificate_arn)) {
            admit!(
                tx,
                general_rules::ACM_REFERENCE,
                is_known_arn(tx, known::CERTIFICATE, arn),
                code::INVALID_PARAMETER_VALUE,
                [ServerCertificateArn, ClientRootCertificateChainArn, known::CERTIFICATE.missing(arn)],
                "Certificate not found: {arn}"
            );
        }
        let logs = settings.connection_log_options.get_or_insert_default();
        if logs.enabled == Some(true) {
            tx.admit(rules::CLIENT_VPN, required(given(&logs.cloudwatch_log_group), "CloudwatchLogGroup"))?;
            logs.cloudwatch_log_stream.get_or_insert_with(|| format!("{}-{}", self.id, tx.region()));
        }
        let handler = settings.client_connect_options.get_or_insert_default();
        handler.enabled.get_or_insert(false);
        handler.status = Some(api::ClientVpnEndpointAttributeStatus {
            code: Some(api::ClientVpnEndpointAttributeStatusCode::Applied),
            message: None,
        });
        settings.client_login_banner_options.get_or_insert_default().enabled.get_or_insert(false);
        if let Some(vpc) = given(&settings.vpc_id).map(|id| tx.get::<Vpc>(id)).transpose()? {
            if settings.security_group_ids.is_empty() {
                settings.security_group_ids.push(SecurityGroup::default_of(tx, &vpc.id)?.id.to_string());
            }
            for id in &settings.security_group_ids {
                let group = tx.get::<SecurityGroup>(id)?;
                vpc::admit_same(tx, code::INVALID_PARAMETER_VALUE, (id, &group.vpc), (&vpc.id, &vpc.id))?;
            }
        } else {
            admit!(
                tx,
                rules::CLIENT_VPN,
                settings.security_group_ids.is_empty(),
                code::INVALID_PARAMETER_VALUE,
                [SecurityGroupIds, VpcId],
                "Security Groups cannot be specified without a VPC ID."
            );
        }
        for network in &self.networks {
            let mut interface = tx.edit::<Interface>(&network.interface)?;
            interface.regroup(tx, &settings.security_group_ids)?;
            interface.save(tx)?;
        }
        Ok(tx.put(self))
    }
}

fn authentication(asked: &api::ClientVpnAuthenticationRequest) -> Result<api::ClientVpnAuthentication> {
    let (name, is_given) = match required(asked.r#type.as_ref(), "AuthenticationOptions.Type")? {
        Authentication::CertificateAuthentication => ("MutualAuthentication", asked.mutual_authentication.is_some()),
        Authentication::FederatedAuthentication => {
            ("FederatedAuthentication", asked.federated_authentication.is_some())
        }
        _ => ("ActiveDirectory", asked.active_directory.is_some()),
    };
    required(is_given.then_some(name), name)?;
    let certificate = asked.mutual_authentication.as_ref().map(|it| api::CertificateAuthentication {
        client_root_certificate_chain: it.client_root_certificate_chain_arn.clone(),
    });
    Ok(api::ClientVpnAuthentication { mutual_authentication: certificate, ..reshape(asked) })
}

pub fn create_client_vpn_endpoint(
    tx: &mut Tx,
    input: api::CreateClientVpnEndpointInput,
) -> Result<api::CreateClientVpnEndpointOutput> {
    let tags = tags::requested::<ClientVpn>(tx, &input.tag_specifications)?;
    if input.traffic_ip_address_type != Some(api::TrafficIpAddressType::Ipv6) {
        let block =
            Family::V4.parse(required(given(&input.client_cidr_block), "ClientCidrBlock")?, "clientCidrBlock")?;
        admit!(
            tx,
            rules::CIDR_RANGE,
            (12..=22).contains(&block.prefix_len()),
            code::INVALID_PARAMETER_VALUE,
            [ClientCidrBlock],
            "Client cidr block {} must be of size /12 to /22.",
            cidr::shown(block)
        );
    }
    let id = tx.new_id()?;
    let defaults = api::ClientVpnEndpoint {
        client_vpn_endpoint_id: id.shown(),
        creation_time: text(tx.now()),
        dns_name: Some(format!("*.{id}.prod.clientvpn.{}.amazonaws.com", tx.region())),
        description: text(""),
        split_tunnel: Some(false),
        vpn_protocol: Some(api::VpnProtocol::Openvpn),
        transport_protocol: Some(api::TransportProtocol::Udp),
        vpn_port: Some(443),
        session_timeout_hours: Some(24),
        disconnect_on_session_timeout: Some(true),
        endpoint_ip_address_type: Some(api::EndpointIpAddressType::Ipv4),
        traffic_ip_address_type: Some(api::TrafficIpAddressType::Ipv4),
        ..Default::default()
    };
    let authentication_options = input.authentication_options.iter().map(authentication).collect::<Result<_>>()?;
    let settings = api::ClientVpnEndpoint { authentication_options, ..layered(&[&defaults, &input]) };
    let mut endpoint = ClientVpn { id, networks: Vec::new(), routes: Vec::new(), authorizations: Vec::new(), settings };
    endpoint.set_portal(input.self_service_portal);
    let endpoint = endpoint.save(tx)?;
    tx.set_tags(&endpoint.id, tags);
    Ok(api::CreateClientVpnEndpointOutput {
        client_vpn_endpoint_id: endpoint.id.shown(),
        dns_name: defaults.dns_name,
        status: status(Status::PendingAssociate),
    })
}

describe_action!(
    describe_client_vpn_endpoints: ClientVpn,
    DescribeClientVpnEndpointsInput.client_vpn_endpoint_ids => DescribeClientVpnEndpointsOutput.client_vpn_endpoints
);

pub fn modify_client_vpn_endpoint(
    tx: &mut Tx,
    mut input: api::ModifyClientVpnEndpointInput,
) -> Result<api::ModifyClientVpnEndpointOutput> {
    let mut endpoint = tx.edit::<ClientVpn>(required(given(&input.client_vpn_endpoint_id), "ClientVpnEndpointId")?)?;
    let servers =
        input.dns_servers.take().map(|it| if it.enabled == Some(false) { Vec::new() } else { it.custom_dns_servers });
    if input.vpc_id.is_some() && input.vpc_id != endpoint.settings.vpc_id {
        ensure!(
            endpoint.networks.is_empty(),
            code::INVALID_PARAMETER_VALUE,
            [VpcId],
            "The VPC of {} cannot change while it has target networks.",
            endpoint.id
        );
        endpoint.settings.security_group_ids.clear();
    }
    endpoint.settings = layered(&[&endpoint.settings, &input]);
    set(&mut endpoint.settings.dns_servers, servers);
    endpoint.set_portal(input.self_service_portal);
    endpoint.save(tx)?;
    Ok(api::ModifyClientVpnEndpointOutput { r#return: Some(true) })
}

pub fn delete_client_vpn_endpoint(
    tx: &mut Tx,
    input: api::DeleteClientVpnEndpointInput,
) -> Result<api::DeleteClientVpnEndpointOutput> {
    let endpoint = tx.delete::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    ensure!(
        endpoint.networks.is_empty(),
        code::INVALID_PARAMETER_VALUE,
        [ClientVpnEndpointId],
        "Cannot delete the endpoint {} while it has associated target networks.",
        endpoint.id
    );
    Ok(api::DeleteClientVpnEndpointOutput { status: tx.shown_as(&*endpoint, Status::Deleting).status })
}
