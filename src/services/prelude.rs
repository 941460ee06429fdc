//! What nearly every resource's file needs.

pub use std::sync::Arc;

pub(crate) use super::common::filters::filters;
pub use super::common::filters::{Filterable, Filters, describe, describe_these};
pub use super::common::paging::Paging;
pub use super::common::settings::{set, set_some};
pub use crate::clock::Timestamp;
pub use crate::error::{Error, Result};
pub(crate) use crate::error::{ensure, error, refuse};
pub use crate::ids::Id;
pub(crate) use crate::store::admit;
pub use crate::store::{Alias, Kind, Links, Relation, Resource, Snapshot, Standing, Tags, Tx};
