//! What EC2's resources share. The prelude brings all of it into scope.

mod listing;
mod parameters;
mod record;
mod recorded;
mod reply;

pub(super) use listing::*;
pub(super) use parameters::*;
pub(super) use record::*;
pub(super) use recorded::Recorded;
pub(super) use reply::*;
