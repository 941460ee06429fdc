//! The services that watch the others.

pub mod cloudwatch;
#[cfg(test)]
mod fixtures;
pub mod logs;
pub mod sns;
