//! The services that put instances to work: load balancers, scaling and shared file systems.

pub mod application_autoscaling;
pub mod autoscaling;
pub mod efs;
pub mod elbv2;
#[cfg(test)]
mod fixtures;
mod schedule;
