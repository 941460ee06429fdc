//! Identities, keys and secrets. A service keeps its records to itself, and exports the few facts that others need.

#[cfg(test)]
mod fixtures;
pub mod iam;
pub mod kms;
pub mod secretsmanager;
pub mod ssm;
pub mod sts;
pub mod x509;
