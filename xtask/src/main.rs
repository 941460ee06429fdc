//! Mocklord's generators and benchmark. Run them as `cargo xtask <task>`.

mod catalog;
mod files;
mod sources;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(about = "Mocklord's generators and benchmark")]
enum Task {
    /// Regenerate the data files under catalog/
    Catalog(files::Output),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Catalog(output) => catalog::generate(output),
    }
}
