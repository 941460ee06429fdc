//! The types of deployment.

mod dummy;
mod mocklord;

use std::path::PathBuf;
use std::sync::Arc;

use mocklord_core::service::Services;
use mocklord_engine::sandbox::Sandbox;
use schemars::{Schema, SchemaGenerator};

use crate::body::Members;

pub static BACKENDS: &[&dyn Backend] = &[&mocklord::Mocklord, &dummy::Dummy];

/// One type of deployment. It is handed the members of a spec, without `type` and `ttl`.
pub trait Backend: Sync {
    /// The `type` that asks for it.
    fn name(&self) -> &'static str;

    /// The schema of the members that [`check`](Self::check) accepts.
    fn schema(&self, generator: &mut SchemaGenerator) -> Schema;

    /// Refuses members of the wrong form, with the reason.
    fn check(&self, members: &Members) -> Result<(), String>;

    /// Builds what is to answer at the deployment's endpoint, if anything. This may block. Dropping the result frees it.
    fn provision(&self, members: &Members, site: Site) -> anyhow::Result<Option<Arc<Sandbox>>>;
}

/// What the server gives a deployment.
pub struct Site<'a> {
    pub name: &'a str,
    pub services: Services,
    /// A file of its own, if deployments are to survive a restart.
    pub recording: Option<PathBuf>,
    /// Whether this is such a restart, so that the file holds what it had.
    pub is_resumed: bool,
}
