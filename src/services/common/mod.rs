//! The mechanisms that services share.

pub mod filters;
pub mod hidden;
pub mod paging;
pub mod policy;
pub mod registry;
pub mod rules;
pub mod settings;
pub mod tagging;
pub mod text;
