//! restXml and restJson1, which spread a structure over a message's path, query, headers and body.

mod chunked;
mod read;
mod route;
mod write;

pub use read::Message;
pub use route::{Binding, Match, Route, Target};
pub use write::Parts;
