//! VPC origins, through which a distribution reaches a private load balancer or instance.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::rules::ELB_REFERENCE;
use mocklord_core::text::ALPHANUMERIC;

use super::api::{self, VpcOriginEndpointConfig};
use super::distribution::Distribution;
use super::item::{Config, Item, item_actions};
use super::{code, given, rules, tags};

pub type VpcOrigin = Item<VpcOriginEndpointConfig>;

impl Config for VpcOriginEndpointConfig {
    const KIND: &Kind =
        &Kind::new("cloudfront:vpcorigin", code::ENTITY_NOT_FOUND, "The specified VPC origin does not exist: {}")
            .arn("cloudfront::{account}:vpcorigin/{id}")
            .terraform(&["aws_cloudfront_vpc_origin"])
            .holds_no_data()
            .global()
            .in_use(code::CANNOT_DELETE_ENTITY_WHILE_IN_USE, "The VPC origin {} is in use, and cannot be deleted.")
            .takes_seconds(480);
    const EXISTS: Code = code::ENTITY_ALREADY_EXISTS;

    type Description = api::VpcOrigin;

    fn describe(item: &VpcOrigin, cx: &Snapshot) -> api::VpcOrigin {
        api::VpcOrigin {
            id: item.id.shown(),
            arn: cx.arn(&item.id),
            account_id: cx.owner(),
            status: cx.state_of(&item.id, "Deployed".to_owned()),
            created_time: Some(item.created),
            last_modified_time: Some(item.revision.time),
            vpc_origin_endpoint_config: Some(item.config.clone()),
        }
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn new_id(entropy: &mut Entropy) -> String {
        format!("vo_{}", entropy.text(ALPHANUMERIC, 22))
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        let arn = given(&self.arn).unwrap_or_default();
        admit!(
            cx,
            ELB_REFERENCE,
            known::LOAD_BALANCER.id_in(arn).is_none() || cx.has_arn(known::LOAD_BALANCER, arn),
            code::INVALID_ARGUMENT,
            [Arn, known::LOAD_BALANCER.missing(arn)],
            "The specified load balancer does not exist: {arn}"
        );
        Ok(())
    }

    fn links(&self, links: &mut Links) {
        self.arn.iter().for_each(|arn| links.holds_elsewhere(known::LOAD_BALANCER, arn));
    }
}

pub fn create_vpc_origin(tx: &mut Tx, input: api::CreateVpcOriginInput) -> Result<api::CreateVpcOriginOutput> {
    let origin = VpcOrigin::create(tx, input.vpc_origin_endpoint_config)?;
    tags::add(tx, &origin, input.tags)?;
    Ok(api::CreateVpcOriginOutput {
        vpc_origin: Some(tx.shown_as(&*origin, "Deploying")),
        e_tag: origin.revision.etag(),
        location: None,
    })
}

item_actions!(@handler VpcOriginEndpointConfig, vpc_origin, get get_vpc_origin(GetVpcOriginInput));

pub fn update_vpc_origin(tx: &mut Tx, input: api::UpdateVpcOriginInput) -> Result<api::UpdateVpcOriginOutput> {
    let origin = VpcOrigin::update(tx, &input.id, Some(&input.if_match), input.vpc_origin_endpoint_config)?;
    if let Some(distribution) = tx.linked::<Distribution, _>(&origin.id).next() {
        admit!(
            tx,
            rules::PARTS,
            false,
            code::CANNOT_UPDATE_ENTITY_WHILE_IN_USE,
            [distribution.id.conflict()],
            "The specified VPC origin is currently associated with one or more distributions. Please disassociate the VPC origin from all distributions before updating or deleting."
        );
    }
    Ok(api::UpdateVpcOriginOutput {
        vpc_origin: Some(tx.shown_as(&*origin, "Deploying")),
        e_tag: origin.revision.etag(),
    })
}

pub fn delete_vpc_origin(tx: &mut Tx, input: api::DeleteVpcOriginInput) -> Result<api::DeleteVpcOriginOutput> {
    let origin = VpcOrigin::delete(tx, &input.id, Some(&input.if_match))?;
    Ok(api::DeleteVpcOriginOutput {
        vpc_origin: Some(tx.shown_as(&*origin, "Deploying")),
        e_tag: origin.revision.etag(),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_vpc_origin_changes_only_while_no_distribution_has_it() {
        let aws = Aws::start();
        let arn = "arn:aws:ec2:us-east-1:123456789012:instance/i-0123456789abcdef0";
        let config = |port: u16| json!({"VpcOriginEndpointConfig": {"Name": "app", "Arn": arn, "HTTPPort": port, "HTTPSPort": 443, "OriginProtocolPolicy": "http-only"}});
        let created = aws.ok("CreateVpcOrigin", config(80));
        let id = json!({"Id": created["VpcOrigin"]["Id"]});
        let latest = || with(id.clone(), json!({"IfMatch": aws.ok("GetVpcOrigin", id.clone())["ETag"]}));
        aws.ok("UpdateVpcOrigin", with(latest(), config(8080)));
        let origins =
            list(json!([{"Id": "site", "DomainName": "app.internal", "VpcOriginConfig": {"VpcOriginId": id["Id"]}}]));
        let site = aws.ok("CreateDistribution", distribution(json!({"Origins": origins}), json!({}), json!({})));
        aws.refused("UpdateVpcOrigin", with(latest(), config(80)), "CannotUpdateEntityWhileInUse");
        aws.ok("DeleteDistribution", json!({"Id": site["Distribution"]["Id"], "IfMatch": site["ETag"]}));
        aws.ok("DeleteVpcOrigin", latest());
    }
}
