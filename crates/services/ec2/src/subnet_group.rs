//! The subnet groups of RDS, ElastiCache and Redshift, which differ only in their codes and shapes.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::marker::PhantomData;

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::rules::{EC2_REFERENCE, NAME_FORMAT, PARAMETER_VALUE};
use mocklord_core::text::is_made_of;
use mocklord_wire::model::Encode;

use crate::{SubnetFacts, VpcId, code, find_subnet};

const INVALID_SUBNET: Code = Code::new("InvalidSubnet");
/// The name of the group that a service makes by itself, in the default VPC.
pub const DEFAULT: &str = "default";

/// One service's kind of subnet group.
pub trait SubnetGroupKind: Debug + Clone + Send + Sync + 'static {
    const KIND: &'static Kind;
    /// The parameter that holds its name.
    const NAME_PARAMETER: About;
    /// The error code for a name that is taken.
    const EXISTS: Code;
    /// What a name may hold besides letters and digits.
    const PUNCTUATION: &'static str = "-";

    type Description: Encode + 'static;

    fn describe(group: &SubnetGroup<Self>, cx: &Snapshot) -> Self::Description;
}

/// A group does not hold its subnets: AWS lets them be deleted while nothing runs in them.
#[derive(Debug, Clone)]
pub struct SubnetGroup<F: SubnetGroupKind> {
    pub name: Id<Self>,
    pub description: String,
    /// As they were when they were added.
    pub subnets: Vec<SubnetFacts>,
    flavor: PhantomData<F>,
}

impl<F: SubnetGroupKind> Resource for SubnetGroup<F> {
    const KIND: &'static Kind = F::KIND;

    type Description = F::Description;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> F::Description {
        F::describe(self, cx)
    }

    fn links(&self, links: &mut Links) {
        self.subnets.iter().for_each(|subnet| links.mentions(&subnet.id));
    }

    fn ownership(&self) -> Ownership {
        if self.name.as_str() == DEFAULT { Ownership::Provided } else { Ownership::Owned }
    }
}

impl<F: SubnetGroupKind> SubnetGroup<F> {
    pub fn new(name: &str, description: String, subnets: Vec<SubnetFacts>) -> Self {
        Self { name: Id::new(name), description, subnets, flavor: PhantomData }
    }

    pub fn create(tx: &mut Tx, name: &str, description: String, subnets: &[String], tags: Tags) -> Result<Arc<Self>> {
        let name = name.to_lowercase();
        let is_valid = (1..=255).contains(&name.len()) && is_made_of(&name, F::PUNCTUATION);
        admit!(
            tx,
            NAME_FORMAT,
            is_valid,
            code::INVALID_PARAMETER_VALUE,
            [F::NAME_PARAMETER],
            "Invalid subnet group name: {name}"
        );
        admit!(
            tx,
            NAME_FORMAT,
            name != DEFAULT,
            code::INVALID_PARAMETER_VALUE,
            [F::NAME_PARAMETER],
            "Subnet group name default is reserved. Please specify another name."
        );
        ensure!(
            tx.find::<Self>(&name).is_none(),
            F::EXISTS,
            [F::NAME_PARAMETER],
            "The subnet group '{name}' already exists."
        );
        admit!(
            tx,
            PARAMETER_VALUE,
            !description.is_empty(),
            code::INVALID_PARAMETER_VALUE,
            [Description],
            "The subnet group's description must be provided and must not be blank."
        );
        let subnets = in_one_vpc(tx, subnets)?;
        Ok(tx.create(Self::new(&name, description, subnets), tags))
    }

    pub fn modify(tx: &mut Tx, name: &str, description: Option<String>, subnets: &[String]) -> Result<Arc<Self>> {
        let old = tx.edit::<Self>(name)?;
        let subnets = if subnets.is_empty() { old.subnets.clone() } else { in_one_vpc(tx, subnets)? };
        let new = Self::new(old.name.as_str(), description.unwrap_or(old.description.clone()), subnets);
        admit!(
            tx,
            EC2_REFERENCE,
            new.vpc() == old.vpc(),
            code::INVALID_PARAMETER_VALUE,
            [SubnetIds, VpcId],
            "The new Subnets are not in the same Vpc as the existing subnet group"
        );
        Ok(tx.put(new))
    }

    /// The group with this name, or else a page of all.
    pub fn listed(
        cx: &Snapshot,
        name: Option<String>,
        paging: Paging,
    ) -> Result<(Vec<F::Description>, Option<String>)> {
        let (groups, marker) = match name {
            Some(name) => (vec![cx.get::<Self>(name)?], None),
            None => paging.by_id(paging.records::<Self>(cx))?,
        };
        Ok((groups.iter().map(|group| group.describe(cx)).collect(), marker))
    }

    pub fn vpc(&self) -> Option<&VpcId> {
        self.subnets.first().map(|subnet| &subnet.vpc)
    }

    pub fn zones(&self) -> BTreeSet<&str> {
        self.subnets.iter().map(|subnet| subnet.zone.as_str()).collect()
    }

    pub fn is_dual_stack(&self) -> bool {
        self.subnets.iter().all(|subnet| subnet.has_ipv4 && subnet.has_ipv6)
    }
}

/// The subnets with these IDs, of which there is at least one.
pub fn in_one_vpc(cx: &Snapshot, ids: &[String]) -> Result<Vec<SubnetFacts>> {
    ensure!(!ids.is_empty(), INVALID_SUBNET, [SubnetIds], "Subnet IDs are required.");
    let mut seen = BTreeSet::new();
    let ids: Vec<_> = ids.iter().map(String::as_str).filter(|id| seen.insert(*id)).collect();
    let unknown: Vec<_> = ids.iter().copied().filter(|id| find_subnet(cx, id).is_none()).collect();
    admit!(
        cx,
        EC2_REFERENCE,
        unknown.is_empty(),
        code::INVALID_PARAMETER_VALUE,
        [SubnetIds],
        "Some input subnets in :[{}] are invalid.",
        unknown.join(", ")
    );
    let subnet = |(position, id)| find_subnet(cx, id).unwrap_or_else(|| placeholder(cx, id, position));
    let subnets: Vec<_> = ids.iter().copied().enumerate().map(subnet).collect();
    let is_one_vpc = subnets.windows(2).all(|pair| pair[0].vpc == pair[1].vpc);
    admit!(
        cx,
        EC2_REFERENCE,
        is_one_vpc,
        INVALID_SUBNET,
        [SubnetIds, VpcId],
        "The subnets [{}] are not all in the same VPC.",
        ids.join(", ")
    );
    Ok(subnets)
}

/// While the rule is off, unknown subnets are taken to share a VPC, and to be spread over three zones.
fn placeholder(cx: &Snapshot, id: &str, position: usize) -> SubnetFacts {
    SubnetFacts {
        id: Id::new(id),
        vpc: Id::new(Entropy::keyed(&[cx.region().as_bytes()]).id("vpc")),
        zone: format!("{}{}", cx.region(), ["a", "b", "c"][position % 3]),
        free_addresses: 0,
        has_ipv4: true,
        has_ipv6: false,
        maps_public_address: false,
    }
}
