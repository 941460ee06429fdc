//! Mocklord's generators and benchmark. Run them as `cargo xtask <task>`.

mod bench;
mod catalog;
mod codegen;
mod files;
mod sources;
mod test;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(about = "Mocklord's generators and benchmark")]
enum Task {
    /// Regenerate the data files under catalog/
    Catalog(files::Output),
    /// Regenerate each service's api module from the registered actions
    Codegen(codegen::Codegen),
    /// Run the tests, and check that every action succeeds in one of them
    Test(test::Test),
    /// Measure Mocklord beside a bare hyper server, moto and ministack
    Bench(bench::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Catalog(output) => catalog::generate(output),
        Task::Codegen(codegen) => codegen.run(),
        Task::Test(test) => test.run(),
        Task::Bench(options) => bench::run(&options),
    }
}
