//! Mocklord's generators and benchmark. Run them as `cargo xtask <task>`.

mod files;
mod sources;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(about = "Mocklord's generators and benchmark")]
enum Task {}

fn main() -> Result<()> {
    match Task::parse() {}
}
