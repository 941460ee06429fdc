//! Links to the subnets of a VPC.

use mocklord_core::rules::EC2_REFERENCE;

use super::{VpcLink, api, paging};
use crate::prelude::*;

impl Settings for api::VpcLink {
    const KIND: &Kind =
        &Kind::new("apigateway:api-vpclink", code::NOT_FOUND, "Invalid VpcLink identifier specified: {}")
            .arn("apigateway:{region}::/vpclinks/{id}")
            .terraform(&["aws_apigatewayv2_vpc_link"])
            .holds_no_data()
            .takes_seconds(120)
            .in_use(code::BAD_REQUEST, "Cannot delete VPC link. Vpc link '{}' is referenced in an integration");

    type Owner = ();

    fn admit(link: &VpcLink, cx: &Snapshot) -> Result<()> {
        require!(cx, SETTINGS, !link.subnet_ids.is_empty(), [SubnetIds], "SubnetIds for a vpc link cannot be empty");
        for (kind, id) in link.network() {
            require!(
                cx,
                EC2_REFERENCE,
                cx.has(kind, id),
                [SubnetIds, SecurityGroupIds, kind.missing(id)],
                "The ID '{id}' does not exist"
            );
        }
        Ok(())
    }

    fn tags(&mut self) -> Option<&mut TagMap> {
        Some(&mut self.tags)
    }

    fn show(link: &mut VpcLink, cx: &Snapshot) {
        link.vpc_link_id = link.id.shown();
        link.vpc_link_status = cx.state_of(&link.id, api::VpcLinkStatus::Available);
        link.vpc_link_version = Some(api::VpcLinkVersion::V2);
    }

    fn links(link: &VpcLink, links: &mut Links) {
        link.network().for_each(|(kind, id)| links.to_known(kind, id, Relation::Holds));
    }
}

impl VpcLink {
    fn network(&self) -> impl Iterator<Item = (&'static known::Known, &String)> {
        let subnets = self.subnet_ids.iter().map(|id| (known::SUBNET, id));
        subnets.chain(self.security_group_ids.iter().map(|id| (known::SECURITY_GROUP, id)))
    }
}

pub fn create_vpc_link(tx: &mut Tx, input: api::CreateVpcLinkInput) -> Result<api::CreateVpcLinkOutput> {
    let link = VpcLink::new(tx, (), api::VpcLink { created_date: Some(tx.now()), ..reshape(&input) })?;
    link.clone().save(tx)?;
    Ok(reshape(&tx.shown_as(&link, api::VpcLinkStatus::Pending)))
}

pub fn get_vpc_link(cx: &Snapshot, input: api::GetVpcLinkInput) -> Result<api::GetVpcLinkOutput> {
    cx.get::<VpcLink>(&input.vpc_link_id)?.reply(cx)
}

pub fn get_vpc_links(cx: &Snapshot, input: api::GetVpcLinksInput) -> Result<api::GetVpcLinksOutput> {
    let paging = paging(input.max_results, input.next_token);
    let (items, next_token) = paging.described(cx, paging.records::<VpcLink>(cx))?;
    Ok(api::GetVpcLinksOutput { items, next_token })
}

pub fn update_vpc_link(tx: &mut Tx, input: api::UpdateVpcLinkInput) -> Result<api::UpdateVpcLinkOutput> {
    tx.edit::<VpcLink>(input.vpc_link_id.or_empty())?.changed(&input).save_and_reply(tx)
}

pub fn delete_vpc_link(tx: &mut Tx, input: api::DeleteVpcLinkInput) -> Result<api::DeleteVpcLinkOutput> {
    tx.get::<VpcLink>(&input.vpc_link_id)?.delete(tx)?;
    Ok(api::DeleteVpcLinkOutput {})
}
