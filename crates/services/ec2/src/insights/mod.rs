//! The Reachability Analyzer: paths, and analyses of them.

pub mod analysis;
mod components;
pub mod path;

pub use analysis::*;
pub use path::*;
