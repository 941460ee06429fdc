//! Mocklord's generators and benchmark. Run them as `cargo xtask <task>`.

mod catalog;
mod codegen;
mod files;
mod sources;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(about = "Mocklord's generators and benchmark")]
enum Task {
    /// Regenerate the data files under catalog/
    Catalog(files::Output),
    /// Regenerate src/api from the registered actions
    Codegen(codegen::Codegen),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Catalog(output) => catalog::generate(output),
        Task::Codegen(codegen) => codegen.run(),
    }
}
