//! What another account has lent through RAM: subnets with their VPCs, transit gateways and prefix lists.
//!
//! The records stay with their owner. What a borrower may do looks them up here, and all else finds nothing.

use std::collections::BTreeMap;

use mocklord_core::paging::Page;
use mocklord_core::scope::Scope;
use mocklord_core::store::{Entry, Key};

use super::image::Image;
use super::prefix_list::PrefixList;
use super::prelude::*;
use super::sharing::Shared;
use super::snapshot::EbsSnapshot;
use super::subnet::Subnet;
use super::transit::TransitGateway;
use super::vpc::Vpc;

/// A resource that other accounts can be let use.
pub trait Lendable: Filterable {
    fn tags_mut(shown: &mut Self::Description) -> &mut Vec<api::Tag>;

    /// The IDs that may be of this kind among those lent to the caller, each with its owner.
    fn lent(cx: &Snapshot) -> BTreeMap<String, Scope> {
        cx.view::<views::SharedWithCaller>(()).into_iter().flat_map(|shared| shared.0).collect()
    }

    fn lender(cx: &Snapshot, id: &str) -> Option<Scope> {
        cx.view::<views::Share>(id)?.lender
    }

    /// The caller's own, or one that is lent to it.
    fn usable(cx: &Snapshot, id: &str) -> Result<Arc<Self>> {
        let lent = || cx.at(Self::lender(cx, id)?).find(id);
        cx.find(id).or_else(lent).ok_or_else(|| Self::KIND.not_found(id))
    }

    /// The view from the account that owns it, which for an unknown ID is the caller's.
    fn home(cx: &Snapshot, id: &str) -> Snapshot {
        Self::lender(cx, id).map_or_else(|| cx.clone(), |owner| cx.at(owner))
    }
}

impl Lendable for Subnet {
    fn tags_mut(shown: &mut api::Subnet) -> &mut Vec<api::Tag> {
        &mut shown.tags
    }
}

impl Lendable for TransitGateway {
    fn tags_mut(shown: &mut api::TransitGateway) -> &mut Vec<api::Tag> {
        &mut shown.tags
    }
}

impl Lendable for PrefixList {
    fn tags_mut(shown: &mut api::ManagedPrefixList) -> &mut Vec<api::Tag> {
        &mut shown.tags
    }
}

/// A VPC is lent with any of its subnets.
impl Lendable for Vpc {
    fn tags_mut(shown: &mut api::Vpc) -> &mut Vec<api::Tag> {
        &mut shown.tags
    }

    fn lent(cx: &Snapshot) -> BTreeMap<String, Scope> {
        let vpc_of =
            |(id, owner): (String, Scope)| Some((cx.at(owner.clone()).find::<Subnet>(&id)?.vpc.to_string(), owner));
        Subnet::lent(cx).into_iter().filter_map(vpc_of).collect()
    }

    fn lender(cx: &Snapshot, id: &str) -> Option<Scope> {
        Self::lent(cx).remove(id)
    }
}

/// Holds a borrower's own tags of a lent resource. It does not see the owner's.
#[derive(Debug, Clone)]
pub struct Loan(Id<Self>);

impl Resource for Loan {
    const KIND: &Kind = &Kind::new("ec2:shared-resource", code::INVALID_ID, "The ID '{}' is not valid")
        .without_arn()
        .terraform(&[])
        .holds_no_data();

    type Description = ();

    fn id(&self) -> &Id<Self> {
        &self.0
    }

    fn describe(&self, _: &Snapshot) {}

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

/// Where the caller's tags go, if the resource with this ID is lent to it, or is an image or a snapshot that it can see.
pub fn tag_holder(tx: &mut Tx, id: &str) -> Option<Entry> {
    let is_lent = tx.view::<views::Share>(id).and_then(|share| share.lender).or_else(|| Vpc::lender(tx, id)).is_some();
    if !is_lent && Image::visible(tx, id).is_err() && EbsSnapshot::visible(tx, id).is_err() {
        return None;
    }
    let loan = tx.put(Loan(Id::new(id)));
    tx.entry(&Key::of(&loan.0)).cloned()
}

pub fn is_loan(entry: &Entry) -> bool {
    entry.record.kind().name == Loan::KIND.name
}

/// The caller's tags on a resource, whoever owns it.
pub fn own_tags<T: Resource>(cx: &Snapshot, id: &Id<T>) -> Vec<api::Tag> {
    let tags = tags::shown(cx, id);
    if tags.is_empty() { tags::shown(cx, &Id::<Loan>::new(id.as_str())) } else { tags }
}

/// A resource as the caller sees it, whoever owns it.
pub fn shown<T: Lendable>(cx: &Snapshot, record: &T) -> T::Description {
    let id = record.id().as_str();
    let lender = if cx.find::<T>(id).is_some() { None } else { T::lender(cx, id) };
    let Some(owner) = lender else { return record.describe(cx) };
    let mut shown = record.describe(&cx.at(owner));
    *T::tags_mut(&mut shown) = tags::shown(cx, &Id::<Loan>::new(id));
    shown
}

pub fn all_lent<T: Lendable>(cx: &Snapshot) -> Vec<Arc<T>> {
    T::lent(cx).into_iter().filter_map(|(id, owner)| cx.at(owner).find(&id)).collect()
}

/// Like [`describe`], with what is lent to the caller.
pub fn describe_usable<T: Lendable>(
    cx: &Snapshot,
    ids: &[String],
    filters: &[api::Filter],
    paging: Paging,
) -> Result<Page<T::Description>> {
    let named: Vec<_> = ids.iter().map(|id| T::usable(cx, id)).collect::<Result<_>>()?;
    let records = if named.is_empty() { paging.records_with(cx, all_lent(cx)) } else { paging::in_order(named) };
    T::FILTERS.page(cx, filters, &paging, records.map(|record| (paging::key_of(&*record), shown(cx, &*record))))
}
