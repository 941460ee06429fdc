//! The store, and the mechanisms that services share. This crate knows no service and no catalog.

mod code;
pub mod filters;
pub mod hidden;
pub mod ids;
pub mod limits;
pub mod network;
pub mod paging;
pub mod policy;
pub mod prelude;
pub mod rules;
pub mod scope;
pub mod service;
pub mod settings;
pub mod store;
pub mod tagging;
pub mod text;
