//! What Mocklord knows of Terraform and OpenTofu: their files, how to run them safely, and how to stand between them
//! and their providers. This crate knows no sandbox.

pub mod cache;
pub mod clock;
pub mod confinement;
pub mod environment;
pub mod guard;
pub mod hcl;
pub mod manifest;
pub mod output;
pub mod packages;
pub mod plan;
pub mod plugin;
pub mod process;
pub mod program;
pub mod treatment;
pub mod work_folder;
