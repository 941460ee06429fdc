//! What the commands know of Terraform and OpenTofu: their source files, their plans, and how to run them.

pub mod plan;
pub mod process;
pub mod source;
