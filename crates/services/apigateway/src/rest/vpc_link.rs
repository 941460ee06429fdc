//! Links to network load balancers.

use mocklord_core::rules::ELB_REFERENCE;

use super::patch::Paths;
use super::{VpcLink, api, paging};
use crate::prelude::*;

impl Settings for api::VpcLink {
    const KIND: &Kind = &Kind::new("apigateway:vpclink", code::NOT_FOUND, "Invalid Vpc Link identifier specified: {}")
        .arn("apigateway:{region}::/vpclinks/{id}")
        .terraform(&["aws_api_gateway_vpc_link"])
        .holds_no_data()
        .named_by("name")
        .takes_seconds(180)
        .in_use(code::BAD_REQUEST, "Cannot delete VPC link. Vpc link '{}' is referenced in an integration");

    type Owner = ();

    fn admit(link: &VpcLink, cx: &Snapshot) -> Result<()> {
        require!(cx, SETTINGS, link.name.given().is_some(), [name], "Name cannot be empty");
        require!(cx, SETTINGS, link.target_arns.len() == 1, [targetArns], "A VPC link takes exactly one target ARN");
        for arn in &link.target_arns {
            require!(
                cx,
                SETTINGS,
                Arn::parse(arn).is_some(),
                [targetArns],
                "Invalid ARN. ARN is not well formed {arn}"
            );
            let is_network = known::LOAD_BALANCER.id_in(arn).is_some_and(|id| id.starts_with("net/"));
            require!(cx, SETTINGS, is_network, [targetArns], "NLB ARN is malformed: {arn}");
            require!(
                cx,
                ELB_REFERENCE,
                cx.has_arn(known::LOAD_BALANCER, arn),
                [targetArns, known::LOAD_BALANCER.missing(arn)],
                "Failed to find the network load balancer {arn}"
            );
        }
        Ok(())
    }

    fn tags(&mut self) -> Option<&mut TagMap> {
        Some(&mut self.tags)
    }

    fn show(link: &mut VpcLink, cx: &Snapshot) {
        link.settings.id = link.id.shown();
        link.status = cx.state_of(&link.id, api::VpcLinkStatus::Available);
    }

    fn links(link: &VpcLink, links: &mut Links) {
        link.target_arns.iter().for_each(|arn| links.holds_arn(known::LOAD_BALANCER, arn));
    }
}

pub fn create_vpc_link(tx: &mut Tx, input: api::CreateVpcLinkInput) -> Result<api::VpcLink> {
    let api::CreateVpcLinkInput { description, name, tags, target_arns } = input;
    let link =
        VpcLink::new(tx, (), api::VpcLink { description, name: Some(name), tags, target_arns, ..Default::default() })?;
    link.clone().save(tx)?;
    Ok(tx.shown_as(&link, api::VpcLinkStatus::Pending))
}

pub fn get_vpc_link(cx: &Snapshot, input: api::GetVpcLinkInput) -> Result<api::VpcLink> {
    Ok(cx.get::<VpcLink>(&input.vpc_link_id)?.describe(cx))
}

pub fn get_vpc_links(cx: &Snapshot, input: api::GetVpcLinksInput) -> Result<api::GetVpcLinksOutput> {
    let paging = paging(input.limit, input.position);
    let (items, position) = paging.described(cx, paging.records::<VpcLink>(cx))?;
    Ok(api::GetVpcLinksOutput { items, position })
}

pub fn update_vpc_link(tx: &mut Tx, input: api::UpdateVpcLinkInput) -> Result<api::VpcLink> {
    tx.edit::<VpcLink>(&input.vpc_link_id)?.patch(tx, &Paths::replacing("description name"), &input.patch_operations)
}

pub fn delete_vpc_link(tx: &mut Tx, input: api::DeleteVpcLinkInput) -> Result<()> {
    tx.get::<VpcLink>(&input.vpc_link_id)?.delete(tx)
}
