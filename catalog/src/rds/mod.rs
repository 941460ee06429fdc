//! Database engines, and what goes with each.

mod allowed_values;
mod classes;
mod engines;
mod hosted_zones;
mod options;
mod order;
mod parameters;
mod storage;
mod versions;

pub use allowed_values::AllowedValues;
pub(super) use classes::AddedClass;
pub use classes::ClassOffer;
pub use engines::DbEngine;
pub use options::{DbOption, DbOptionSetting};
pub use order::{compare_versions, is_within};
pub(super) use parameters::AddedParameter;
pub use parameters::{DbParameter, ParameterLevel};
pub use storage::StorageLimits;
pub use versions::{DbFamily, DbVersion};

/// A user's additions. Of two entries for the same thing, the later one counts.
#[derive(Clone, Debug, Default)]
pub(super) struct Added {
    pub versions: Vec<DbVersion>,
    pub default_versions: Vec<DbVersion>,
    pub classes: Vec<AddedClass>,
    pub parameters: Vec<AddedParameter>,
}

#[cfg(test)]
fn engine(name: &str) -> DbEngine {
    super::Catalog::default().db_engine(name).known().unwrap()
}

#[cfg(test)]
fn version(name: &str, version: &str) -> DbVersion {
    super::Catalog::default().db_version(&engine(name), version).unwrap()
}
