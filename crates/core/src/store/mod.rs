//! The state of all accounts, and the two handles that handlers get on it: a [`Snapshot`] to read, a [`Tx`] to write.
//!
//! The store knows no kind of resource. A type becomes one by implementing [`Resource`], and with that it has a table,
//! typed IDs, tags, references, an index, and a place on the dashboard.

mod admission;
mod generated;
mod life_cycle;
mod links;
mod resource;
mod snapshot;
mod tables;
mod tags;
#[cfg(test)]
mod tests;
mod tx;
mod underway;
mod world;

pub use admission::{QUOTAS, Quota, Rule, RuleSettings};
pub use generated::{GeneratedValues, Values};
pub use links::{Alias, Key, Link, Links, Location, Relation};
pub use resource::{AnyResource, Kind, Ownership, Resource, typed};
pub use snapshot::{Snapshot, Stored};
pub use tables::{Entry, Map, Store};
pub use tags::Tags;
pub use tx::{Change, Draft, Tx, Verb};
pub use underway::{Delay, Pace, Reads};
pub use world::World;
