//! Sandboxes on demand. `docs/deployments.md` describes the API.

pub mod api;
mod backend;
mod folder;
mod openapi;
mod record;
mod registry;
mod spec;

pub use self::registry::Registry;

/// What stands before a deployment's name in its endpoint. No bucket's name starts so.
pub const ENDPOINT_PREFIX: &str = "/_deployments/";

/// The deployment under whose endpoint a path lies, if any, and the path from there.
pub fn split(path: &str) -> (Option<&str>, &str) {
    let Some(rest) = path.strip_prefix(ENDPOINT_PREFIX) else { return (None, path) };
    let (name, path) = rest.find('/').map_or((rest, "/"), |slash| rest.split_at(slash));
    (Some(name), path)
}
