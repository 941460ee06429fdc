//! DHCP option sets.

use std::net::IpAddr;

use super::prelude::*;
use super::vpc::Vpc;

const DEFAULT: Alias<DhcpOptions> = Alias::new("default-dhcp-options");
const AMAZON_DNS: &str = "AmazonProvidedDNS";

#[derive(Debug, Clone)]
pub struct DhcpOptions {
    id: Id<Self>,
    options: Vec<(String, Vec<String>)>,
    is_default: bool,
}

impl Resource for DhcpOptions {
    const KIND: &Kind =
        &Kind::new("ec2:dhcp-options", code::INVALID_DHCP_OPTION_ID_NOT_FOUND, "The dhcpOption ID '{}' does not exist")
            .arn("ec2:{region}:{account}:dhcp-options/{id}")
            .terraform(&["aws_vpc_dhcp_options", "aws_vpc_dhcp_options_association", "aws_default_vpc_dhcp_options"])
            .holds_no_data()
            .prefix("dopt")
            .malformed(code::INVALID_DHCP_OPTIONS_ID_MALFORMED)
            .in_use(code::DEPENDENCY_VIOLATION, "The dhcpOptions '{}' has dependencies and cannot be deleted.");

    id_and_description!(api::DhcpOptions);

    fn describe(&self, cx: &Snapshot) -> api::DhcpOptions {
        let option = |(key, values): &(String, Vec<String>)| api::DhcpConfiguration {
            key: text(key),
            values: values.iter().map(|value| api::AttributeValue { value: text(value) }).collect(),
        };
        api::DhcpOptions {
            dhcp_options_id: self.id.shown(),
            dhcp_configurations: self.options.iter().map(option).collect(),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        if self.is_default {
            links.alias(&DEFAULT, "");
        }
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.is_default)
    }
}

impl Filterable for DhcpOptions {
    const FILTERS: Filters<api::DhcpOptions> = filters! {
        tags: tags;
        "dhcp-options-id" => dhcp_options_id,
        "key" => dhcp_configurations.key,
        "owner-id" => owner_id,
        "value" => dhcp_configurations.values.value,
    };
}

impl DhcpOptions {
    pub fn default_of(cx: &Snapshot) -> Option<Id<Self>> {
        cx.find_by(&DEFAULT, "").map(|options| options.id.clone())
    }
}

/// The domain of a region's private host names.
pub fn internal_domain(cx: &Snapshot) -> String {
    match cx.region() {
        "us-east-1" => "ec2.internal".into(),
        region => format!("{region}.compute.internal"),
    }
}

pub fn create_default(tx: &mut Tx) -> Result<Arc<DhcpOptions>> {
    let options = vec![
        ("domain-name".into(), vec![internal_domain(tx)]),
        ("domain-name-servers".into(), vec![AMAZON_DNS.into()]),
    ];
    let id = tx.new_id()?;
    Ok(tx.put(DhcpOptions { id, options, is_default: true }))
}

fn check(cx: &Snapshot, key: &str, values: &[String]) -> Result<()> {
    let is_address = |value: &String| value.parse::<IpAddr>().is_ok();
    let is_server_list = || {
        let ipv6 = values.iter().filter(|value| value.contains(':')).count();
        let ipv4 = values.iter().filter(|value| !value.contains(':') && *value != AMAZON_DNS).count();
        ipv4 <= 4 && ipv6 <= 4
    };
    let is_number_in = |allowed: &dyn Fn(u32) -> bool| matches!(values, [value] if value.parse().is_ok_and(allowed));
    let (is_possible, is_well_formed) = match key {
        "domain-name" => (true, true),
        "domain-name-servers" => {
            (is_server_list(), values.iter().all(|value| is_address(value) || value == AMAZON_DNS))
        }
        "ntp-servers" | "netbios-name-servers" => (is_server_list(), values.iter().all(is_address)),
        "netbios-node-type" => (is_number_in(&|node| [1, 2, 4, 8].contains(&node)), true),
        "ipv6-address-preferred-lease-time" => {
            (true, is_number_in(&|seconds| (140..=i32::MAX.unsigned_abs()).contains(&seconds)))
        }
        _ => return Err(invalid("name", key, "Unknown DHCP option")),
    };
    let refusal = || invalid("value", values.join(","), &format!("Invalid DHCP option value for {key}."));
    if !is_possible {
        return Err(refusal());
    }
    cx.admit(rules::DHCP_OPTIONS, is_well_formed.then_some(()).ok_or_else(refusal))?;
    Ok(())
}

pub fn create_dhcp_options(tx: &mut Tx, input: api::CreateDhcpOptionsInput) -> Result<api::CreateDhcpOptionsOutput> {
    let mut options = Vec::new();
    for option in input.dhcp_configurations {
        let key = required(option.key, "key")?;
        let values: Vec<_> =
            option.values.iter().flat_map(|list| list.split(',')).map(|it| it.trim().to_owned()).collect();
        check(tx, &key, &values)?;
        options.push((key, values));
    }
    required(options.first(), "dhcpConfiguration")?;
    let tags = tags::requested::<DhcpOptions>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let options = tx.create(DhcpOptions { id, options, is_default: false }, tags);
    Ok(api::CreateDhcpOptionsOutput { dhcp_options: Some(options.describe(tx)) })
}

/// Unlike the other actions, it has no code of its own for a malformed ID.
pub fn describe_dhcp_options(
    cx: &Snapshot,
    input: api::DescribeDhcpOptionsInput,
) -> Result<api::DescribeDhcpOptionsOutput> {
    if let Some(id) = input.dhcp_options_ids.iter().find(|id| cx.find::<DhcpOptions>(id).is_none()) {
        refuse!(
            code::INVALID_DHCP_OPTION_ID_NOT_FOUND,
            [DhcpOptions::KIND.missing(id)],
            "The dhcpOption ID '{id}' does not exist"
        );
    }
    let paging = Paging::new(input.max_results, input.next_token);
    let (dhcp_options, next_token) = describe::<DhcpOptions>(cx, &input.dhcp_options_ids, &input.filters, paging)?;
    Ok(api::DescribeDhcpOptionsOutput { dhcp_options, next_token })
}

pub fn associate_dhcp_options(tx: &mut Tx, input: api::AssociateDhcpOptionsInput) -> Result<()> {
    let options = match input.dhcp_options_id.as_str() {
        "default" => None,
        id => Some(tx.get::<DhcpOptions>(id)?.id.clone()),
    };
    tx.update::<Vpc>(&input.vpc_id, |vpc| vpc.dhcp_options = options)?;
    Ok(())
}

pub fn delete_dhcp_options(tx: &mut Tx, input: api::DeleteDhcpOptionsInput) -> Result<()> {
    tx.delete::<DhcpOptions>(&input.dhcp_options_id)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn values_suit_their_keys() {
        let aws = Aws::start();
        let request = |key: &str, value: &str| json!({"DhcpConfigurations": [{"Key": key, "Values": [value]}]});
        for (key, value) in [("ntp-servers", "pool.ntp.org"), ("netbios-node-type", "3"), ("routers", "10.0.0.1")] {
            aws.refused("CreateDhcpOptions", request(key, value), "InvalidParameterValue");
        }
        let made = aws.ok("CreateDhcpOptions", request("domain-name-servers", "10.0.0.2,AmazonProvidedDNS"));
        assert_eq!(
            each(&made["DhcpOptions"]["DhcpConfigurations"][0]["Values"], "Value"),
            ["10.0.0.2", "AmazonProvidedDNS"]
        );
    }
}
