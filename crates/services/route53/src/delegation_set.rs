//! Reusable sets of name servers.

use mocklord_core::prelude::*;

use super::{ID_ALPHABET, api, bare, code, location, paging};

#[derive(Debug, Clone)]
pub struct DelegationSet {
    id: Id<Self>,
    reference: String,
    pub name_servers: Vec<String>,
}

impl Resource for DelegationSet {
    const KIND: &Kind = &Kind::new(
        "route53:delegationset",
        code::NO_SUCH_DELEGATION_SET,
        "The specified delegation set {} does not exist.",
    )
    .arn("route53:::delegationset/{id}")
    .terraform(&["aws_route53_delegation_set"])
    .holds_no_data()
    .in_use(code::DELEGATION_SET_IN_USE, "The delegation set {} is in use by a hosted zone.")
    .global();

    type Description = api::DelegationSet;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::DelegationSet {
        api::DelegationSet {
            id: Some(format!("/delegationset/{}", self.id)),
            caller_reference: Some(self.reference.clone()),
            name_servers: self.name_servers.clone(),
        }
    }
}

pub fn name_servers(tx: &mut Tx) -> Result<Vec<String>> {
    let server = |(domain, first): (&str, u64)| {
        tx.generate("name-server", |entropy| {
            let number = entropy.below(512);
            format!("ns-{}.awsdns-{:02}.{domain}", first + number, number / 8)
        })
    };
    [("com", 0), ("net", 512), ("org", 1024), ("co.uk", 1536)].into_iter().map(server).collect()
}

pub fn create_reusable_delegation_set(
    tx: &mut Tx,
    input: api::CreateReusableDelegationSetInput,
) -> Result<api::CreateReusableDelegationSetOutput> {
    let id = Id::new(tx.generate("delegationset", |entropy| format!("N0{}", entropy.text(ID_ALPHABET, 12)))?);
    let set = DelegationSet { id, reference: input.caller_reference, name_servers: name_servers(tx)? };
    Ok(api::CreateReusableDelegationSetOutput {
        location: location(format!("delegationset/{}", set.id)),
        delegation_set: Some(tx.put(set).describe(tx)),
    })
}

pub fn get_reusable_delegation_set(
    cx: &Snapshot,
    input: api::GetReusableDelegationSetInput,
) -> Result<api::GetReusableDelegationSetOutput> {
    Ok(api::GetReusableDelegationSetOutput {
        delegation_set: Some(cx.get::<DelegationSet>(bare(&input.id))?.describe(cx)),
    })
}

pub fn list_reusable_delegation_sets(
    cx: &Snapshot,
    input: api::ListReusableDelegationSetsInput,
) -> Result<api::ListReusableDelegationSetsOutput> {
    let paging = paging(input.max_items.as_deref(), input.marker.clone())?;
    let (delegation_sets, next_marker) = paging.described(cx, paging.records::<DelegationSet>(cx))?;
    Ok(api::ListReusableDelegationSetsOutput {
        delegation_sets,
        marker: input.marker,
        is_truncated: Some(next_marker.is_some()),
        next_marker,
        max_items: input.max_items.or(Some("100".into())),
    })
}

pub fn delete_reusable_delegation_set(
    tx: &mut Tx,
    input: api::DeleteReusableDelegationSetInput,
) -> Result<api::DeleteReusableDelegationSetOutput> {
    tx.delete::<DelegationSet>(bare(&input.id))?;
    Ok(api::DeleteReusableDelegationSetOutput::default())
}
