//! Names, and the certificates that prove them.

pub mod acm;
#[cfg(test)]
mod fixtures;
pub mod route53;
