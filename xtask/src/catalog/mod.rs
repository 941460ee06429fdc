//! Generates the data files under `catalog/` from the pinned packages.

mod caches;
mod db_engines;
mod db_options;
mod endpoint_services;
mod iam_actions;
mod images;
mod instance_types;
mod managed_policies;
mod regions;
mod routes;
mod runtimes;
mod table;

use anyhow::Result;

use crate::files::Output;

pub fn generate(output: Output) -> Result<()> {
    regions::generate(output)?;
    instance_types::generate(output)?;
    images::generate(output)?;
    endpoint_services::generate(output)?;
    db_engines::generate(output)?;
    db_options::generate(output)?;
    caches::generate(output)?;
    managed_policies::generate(output)?;
    iam_actions::generate(output)?;
    runtimes::generate(output)?;
    routes::generate(output)
}
