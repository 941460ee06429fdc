//! From a folder of Terraform to a verdict: [`verify`] applies, plans and destroys a safe copy against a private sandbox.
//!
//! ```text
//! terraform ── relay ── the real AWS provider ── sandbox
//!                └── stand-ins, for what cannot be judged
//! ```
//!
//! The `workspace` is the copy. The `run` gets past each failure, and only writes down what happened, as a `trace`. The
//! `verdict` is a function of that trace, and tells the faults from what may be Mocklord's doing. The `report` has its
//! `secrets` taken out before anything renders it.

mod accepted;
mod access;
mod checks;
mod configuration;
mod deployment;
pub mod expected;
mod guess;
pub mod policy;
pub mod report;
mod run;
mod secrets;
mod settings;
pub mod stand_in;
mod state;
mod text;
mod trace;
mod verdict;
mod workspace;

pub use accepted::{Accepted, KnownFault};
pub use checks::SharedLayers;
pub use deployment::Deployment;
pub use report::{Redacted, Report};
pub use secrets::Secrets;
pub use settings::{Deployer, Progress, Requirement, SafetyLayers, Settings};
pub use trace::Trace;
pub use verdict::change::DATA_LOSS;
pub use workspace::terragrunt::{Outline, is_unit};

/// Runs the checks. Dropping the future ends every process that it started, and removes the copy.
pub async fn verify(mut settings: Settings) -> Redacted {
    for other in settings.layers.iter_mut().chain(&mut settings.deployed) {
        other.secrets = settings.secrets.clone();
        other.on_progress = settings.on_progress.clone();
    }
    Redacted::new(checks::run(&settings).await, settings.secrets)
}

/// The verdict on the trace of an apply, without Terraform. Each module lies in a folder that is named after its call.
pub fn judge_saved(trace: &Trace, settings: Settings) -> anyhow::Result<Redacted> {
    Ok(Redacted::new(checks::judge_saved(trace, &settings)?, settings.secrets))
}
