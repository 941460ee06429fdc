//! What AWS has on offer: regions, instance types, images, database engines and the like.
//!
//! The data is the sorted text beside this crate's source, embedded in the binary and searched in place, so nothing is loaded
//! before it is asked for. A [`Catalog`] holds only what a user has added, which takes precedence.

mod caches;
pub mod changes;
mod endpoint_services;
mod extend;
mod iam_actions;
mod ids;
mod images;
mod instance_types;
mod kubernetes;
mod lookup;
mod managed_policies;
mod names;
mod prefix_lists;
mod public_parameters;
mod rds;
mod regions;
mod routes;
mod runtimes;
pub mod samples;
mod table;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use endpoint_services::EndpointService;
pub use extend::CatalogError;
pub use iam_actions::{IamAction, IamTarget};
pub use ids::has_catalog_prefix;
pub use images::{Image, Platform, RootSnapshot};
pub use instance_types::InstanceType;
pub use kubernetes::{KubernetesAddon, KubernetesRelease};
pub use lookup::Lookup;
pub use managed_policies::ManagedPolicy;
use mocklord_core::store::Snapshot;
pub use names::*;
pub use prefix_lists::PrefixList;
pub use public_parameters::PublicParameter;
pub use rds::{
    AllowedValues, ClassOffer, DbEngine, DbFamily, DbOption, DbOptionSetting, DbParameter, DbVersion, ParameterLevel,
    StorageLimits, compare_versions, is_within,
};
pub use regions::{EdgeZone, Region, Zone};
pub use routes::rest_action;
pub use runtimes::Runtime;

/// The built-in data, together with a user's additions.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    regions: BTreeMap<String, Region>,
    instance_types: BTreeMap<String, instance_types::AddedType>,
    images: Vec<images::AddedImage>,
    parameters: BTreeMap<String, public_parameters::AddedValue>,
    rds: rds::Added,
}

/// Gives a handler the catalog of its sandbox.
pub trait WithCatalog {
    fn catalog(&self) -> &Catalog;
}

impl WithCatalog for Snapshot {
    fn catalog(&self) -> &Catalog {
        static BUILT_IN: LazyLock<Catalog> = LazyLock::new(Catalog::default);
        self.reference_data::<Catalog>().unwrap_or_else(|| &BUILT_IN)
    }
}
