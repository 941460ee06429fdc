//! Shapes as XML.

mod read;
mod write;

pub use read::read;
pub use write::Document;
