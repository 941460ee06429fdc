//! What AWS has on offer: regions, instance types, images and the like.
//!
//! The data is the sorted text under `catalog/`, embedded in the binary and searched in place, so nothing is loaded
//! before it is asked for. A [`Catalog`] holds only what a user has added, which takes precedence.

mod extend;
mod ids;
mod images;
mod instance_types;
mod names;
mod public_parameters;
mod regions;
mod table;

use std::collections::BTreeMap;

pub use extend::CatalogError;
pub use images::{Image, Platform, RootSnapshot};
pub use instance_types::InstanceType;
pub use names::*;
pub use public_parameters::PublicParameter;
pub use regions::{Region, Zone};

/// The built-in data, together with a user's additions.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    regions: BTreeMap<String, Region>,
    instance_types: BTreeMap<String, instance_types::AddedType>,
    images: Vec<images::AddedImage>,
}
