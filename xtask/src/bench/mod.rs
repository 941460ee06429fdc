//! Measures Mocklord beside a bare hyper server and other AWS mocks, on loopback, and prints Markdown.

mod calls;
mod client;
mod contender;
mod measure;
mod replay;
mod report;
mod scale;
mod server;
mod startup;
mod terraform;
mod throughput;
mod wrk;

use std::thread;

use anyhow::Result;
use clap::ValueEnum;

use self::contender::{Contender, Name};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Time to the first reply, memory, and the first calls that load a catalog
    Startup,
    /// Reads and writes a second (needs wrk)
    Throughput,
    /// Mocklord with 100,000 resources against 100
    Scale,
    /// Mocklord's replay against its live writes (needs wrk)
    Replay,
    /// Apply and destroy of examples/database (needs micromamba)
    Terraform,
}

#[derive(clap::Args)]
pub struct Options {
    /// The sections to run [default: all]
    sections: Vec<Section>,
    /// Measure only these servers [default: all]
    #[arg(long, value_name = "NAME", num_args = 1..)]
    only: Vec<Name>,
}

pub fn run(options: &Options) -> Result<()> {
    let contenders = chosen(&options.only).map(Contender::prepare).collect::<Result<Vec<_>>>()?;
    let mocklord = contenders.iter().find(|contender| contender.name == Name::Mocklord);
    println!("Measured on {} cores, over loopback.", thread::available_parallelism()?);
    for section in chosen(&options.sections) {
        match (section, mocklord) {
            (Section::Startup, _) => startup::run(&contenders)?,
            (Section::Throughput, _) => throughput::run(&contenders)?,
            (Section::Scale, Some(mocklord)) => scale::run(mocklord)?,
            (Section::Replay, Some(mocklord)) => replay::run(mocklord)?,
            (Section::Scale | Section::Replay, None) => eprintln!("Leaving out a section that measures only Mocklord."),
            (Section::Terraform, _) => terraform::run(&contenders)?,
        }
    }
    Ok(())
}

/// The variants that were asked for, or all if none was, in their declared order.
fn chosen<T: ValueEnum + Copy + PartialEq>(asked: &[T]) -> impl Iterator<Item = T> {
    T::value_variants().iter().copied().filter(move |variant| asked.is_empty() || asked.contains(variant))
}
