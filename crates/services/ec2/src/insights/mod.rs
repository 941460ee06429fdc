//! The Reachability Analyzer: paths, and analyses of them.

mod analysis;
mod components;
mod path;

pub use analysis::*;
pub use path::*;
