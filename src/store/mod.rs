//! The state of all accounts, and the two handles that handlers get on it: a [`Snapshot`] to read, a [`Tx`] to write.
//!
//! The store knows no kind of resource. A type becomes one by implementing [`Resource`], and with that it has a table,
//! typed IDs, tags, references, an index, and a place on the dashboard.

mod admission;
mod draws;
mod links;
mod resource;
mod snapshot;
mod tables;
mod tags;
mod tx;
mod world;

pub use admission::{Policy, QUOTAS, Quota, Rule};
pub(crate) use admission::{admit, quotas, rules};
pub use draws::{Draws, Values};
pub use links::{Alias, Key, Links, Relation};
pub use resource::{AnyResource, Kind, Resource, Standing, typed};
pub use snapshot::Snapshot;
pub use tables::{Entry, Map, Store};
pub use tags::Tags;
pub use tx::{Change, Draft, Tx, Verb};
pub use world::World;
