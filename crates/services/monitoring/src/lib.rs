//! The services that watch the others.

#[cfg(test)]
mod fixtures;
pub mod logs;
