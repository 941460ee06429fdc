//! Customer gateways.

use std::net::IpAddr;

use super::connection::VpnConnection;
use super::state;
use crate::prelude::*;

/// The parameters that identify a live gateway.
const IDENTITY: Alias<CustomerGateway> = Alias::new("customer-gateway-identity");
const DEFAULT_ASN: i64 = 65_000;

#[derive(Debug, Clone)]
pub struct CustomerGateway {
    pub id: Id<Self>,
    pub asn: i64,
    pub address: Option<String>,
    certificate: Option<String>,
    device_name: Option<String>,
    pub is_live: bool,
}

impl Resource for CustomerGateway {
    const KIND: &Kind = &Kind::new(
        "ec2:customer-gateway",
        code::INVALID_CUSTOMER_GATEWAY_ID_NOT_FOUND,
        "The customerGateway ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:customer-gateway/{id}")
    .terraform(&["aws_customer_gateway"])
    .holds_no_data()
    .prefix("cgw")
    .malformed(code::INVALID_CUSTOMER_GATEWAY_ID_MALFORMED);

    id_and_description!(api::CustomerGateway);

    fn describe(&self, cx: &Snapshot) -> api::CustomerGateway {
        let is_extended = self.asn > i32::MAX.into();
        api::CustomerGateway {
            customer_gateway_id: self.id.shown(),
            r#type: text(api::GatewayType::Ipsec1),
            state: text(state(self.is_live)),
            bgp_asn: text(self.asn).filter(|_| !is_extended),
            bgp_asn_extended: text(self.asn).filter(|_| is_extended),
            ip_address: self.address.clone(),
            certificate_arn: self.certificate.clone(),
            device_name: self.device_name.clone(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        if self.is_live {
            links.alias(&IDENTITY, self.identity());
        }
    }

    fn ownership(&self) -> Ownership {
        owned_if(self.is_live)
    }
}

impl Filterable for CustomerGateway {
    const FILTERS: Filters<api::CustomerGateway> = filters! {
        tags: tags;
        "bgp-asn" => bgp_asn,
        "customer-gateway-id" => customer_gateway_id,
        "device-name" => device_name,
        "ip-address" => ip_address,
        "state" => state,
        "type" => r#type,
    };
}

impl CustomerGateway {
    fn identity(&self) -> String {
        format!("{:?}", (self.asn, &self.address, &self.certificate, &self.device_name))
    }
}

pub fn create_customer_gateway(
    tx: &mut Tx,
    input: api::CreateCustomerGatewayInput,
) -> Result<api::CreateCustomerGatewayOutput> {
    ensure!(
        input.bgp_asn.is_none() || input.bgp_asn_extended.is_none(),
        code::INVALID_PARAMETER_COMBINATION,
        [BgpAsn, BgpAsnExtended],
        "Only one of BgpAsn and BgpAsnExtended can be specified."
    );
    let asn = input.bgp_asn.map(i64::from).or(input.bgp_asn_extended).unwrap_or(DEFAULT_ASN);
    admit!(
        tx,
        rules::ASN,
        (1..=u32::MAX.into()).contains(&asn) && asn != 7224,
        code::INVALID_PARAMETER_VALUE,
        [BgpAsn, BgpAsnExtended],
        "Value ({asn}) for parameter bgpAsn is invalid."
    );
    let address = given(&input.ip_address).or(given(&input.public_ip));
    match address {
        Some(address) => drop(address.parse::<IpAddr>().map_err(|_| invalid("ipAddress", address, "Invalid Format."))?),
        None => admit!(
            tx,
            rules::COMBINATION,
            input.certificate_arn.is_some(),
            code::MISSING_PARAMETER,
            [IpAddress, CertificateArn],
            "The request must contain the parameter ipAddress or certificateArn"
        ),
    }
    let tags = tags::requested::<CustomerGateway>(tx, &input.tag_specifications)?;
    let new = CustomerGateway {
        id: tx.new_id()?,
        asn,
        address: address.and_then(text),
        certificate: input.certificate_arn,
        device_name: input.device_name,
        is_live: true,
    };
    let gateway = tx.find_by(&IDENTITY, new.identity()).unwrap_or_else(|| tx.create(new, tags));
    Ok(api::CreateCustomerGatewayOutput { customer_gateway: Some(gateway.describe(tx)) })
}

pub fn describe_customer_gateways(
    cx: &Snapshot,
    input: api::DescribeCustomerGatewaysInput,
) -> Result<api::DescribeCustomerGatewaysOutput> {
    Ok(api::DescribeCustomerGatewaysOutput {
        customer_gateways: describe::<CustomerGateway>(
            cx,
            &input.customer_gateway_ids,
            &input.filters,
            Paging::none(),
        )?
        .0,
    })
}

pub fn delete_customer_gateway(tx: &mut Tx, input: api::DeleteCustomerGatewayInput) -> Result<()> {
    let id = &tx.update::<CustomerGateway>(&input.customer_gateway_id, |gateway| gateway.is_live = false)?.id;
    ensure!(
        tx.count_linked::<VpnConnection, _>(id) == 0,
        code::INCORRECT_STATE,
        [CustomerGatewayId],
        "The customer gateway {id} is in use."
    );
    Ok(())
}
