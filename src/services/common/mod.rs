//! The mechanisms that services share.

pub mod filters;
pub mod paging;
pub mod registry;
pub mod rules;
pub mod tagging;
