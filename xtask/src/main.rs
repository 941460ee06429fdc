//! Mocklord's generators and benchmark. Run them as `cargo xtask <task>`.

mod bench;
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
    /// Regenerate each service's api module from the registered actions
    Codegen(codegen::Codegen),
    /// Measure Mocklord beside a bare hyper server, moto and ministack
    Bench(bench::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Catalog(output) => catalog::generate(output),
        Task::Codegen(codegen) => codegen.run(),
        Task::Bench(options) => bench::run(&options),
    }
}
