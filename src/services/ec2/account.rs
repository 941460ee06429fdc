//! What EC2 says of the account as a whole.

use super::prelude::*;
use super::vpc::Vpc;

pub fn describe_account_attributes(
    cx: &Snapshot,
    input: api::DescribeAccountAttributesInput,
) -> Result<api::DescribeAccountAttributesOutput> {
    let attributes = [
        ("supported-platforms", "VPC".to_owned()),
        ("vpc-max-security-groups-per-interface", cx.limit(quota::GROUPS_PER_INTERFACE).to_string()),
        ("default-vpc", Vpc::default_of(cx).map_or_else(|| "none".into(), |vpc| vpc.id.to_string())),
    ];
    let names = &input.attribute_names;
    let wanted =
        attributes.into_iter().filter(|(name, _)| names.is_empty() || names.iter().any(|it| it.as_str() == *name));
    let shown = wanted.map(|(name, value)| api::AccountAttribute {
        attribute_name: text(name),
        attribute_values: vec![api::AccountAttributeValue { attribute_value: Some(value) }],
    });
    Ok(api::DescribeAccountAttributesOutput { account_attributes: shown.collect() })
}
