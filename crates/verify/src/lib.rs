//! From a folder of Terraform to a verdict: [`verify`] applies, plans and destroys a safe copy against a private sandbox.
//!
//! ```text
//! terraform ── relay ── the real AWS provider ── sandbox
//!                └── stand-ins, for what cannot be judged
//! ```
//!
//! The `stack` is the copy, the `judge` answers in the relay, and the `referee` watches the sandbox. They get past each
//! failure and note it as an incident. Afterwards the `diagnosis` tells the faults from what may be Mocklord's doing.

mod checks;
mod diagnosis;
pub mod expected;
mod guess;
mod incident;
mod judge;
pub mod policy;
mod referee;
pub mod report;
mod runner;
mod settings;
mod stack;
mod state;

pub use report::Report;
pub use settings::{Accepted, KnownFault, Progress, Requirement, SafetyLayers, Settings, is_among};
pub use stack::terragrunt::{Outline, is_unit};

/// Runs the checks. Dropping the future ends every process that it started, and removes the copy.
pub async fn verify(settings: Settings) -> Report {
    checks::run(&settings).await
}
