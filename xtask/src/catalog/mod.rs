//! Generates the data files under `catalog/` from the pinned packages.

mod images;
mod instance_types;
mod regions;
mod table;

use anyhow::Result;

use crate::files::Output;

pub fn generate(output: Output) -> Result<()> {
    regions::generate(output)?;
    instance_types::generate(output)?;
    images::generate(output)
}
