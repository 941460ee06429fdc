//! Typed IDs, and the randomness that they are generated from.

mod entropy;
mod id;

pub use entropy::Entropy;
pub use id::{Id, Names};
