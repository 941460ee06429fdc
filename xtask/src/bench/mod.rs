//! Measures Mocklord beside a bare hyper server and other AWS mocks, on loopback, and prints Markdown.

mod calls;
mod client;
mod contender;
mod deployments;
mod growth;
mod measure;
mod reach;
mod replay;
mod report;
mod scale;
mod server;
mod size;
mod stack;
mod startup;
mod terraform;
mod throughput;
mod verdict;
mod wrk;

use std::path::{self, PathBuf};
use std::thread;

use anyhow::Result;
use clap::ValueEnum;

use self::contender::{Contender, Name};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// `mocklord verify` beside `terraform validate` and the plain commands (needs micromamba)
    Verdict,
    /// `mocklord verify` with 1,000 resources against 100, from nothing and from a state (needs micromamba)
    Size,
    /// `mocklord verify` with `--as` against without (needs micromamba)
    Permissions,
    /// Ten stacks in one `verify`, against a run for each (needs micromamba)
    Stacks,
    /// Time to the first reply, memory, and the first calls that load a catalog
    Startup,
    /// Reads and writes a second (needs wrk)
    Throughput,
    /// Mocklord with 100,000 resources against 100
    Scale,
    /// Paged listings and state.json, with ten times the resources
    Growth,
    /// Adding and removing ten times the children of one parent
    Children,
    /// The memory of each of 200 idle deployments
    Deployments,
    /// One question about 5,000 interfaces, and the list of what is exposed
    Reach,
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
    /// Measure this Mocklord, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Measure this earlier Mocklord too
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// The smaller number of resources in the sections `growth` and `children`
    #[arg(long, value_name = "N", default_value_t = 1000)]
    few: usize,
    /// Measure only the children whose name has this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    family: String,
}

pub fn run(options: &Options) -> Result<()> {
    let prepare = |name| match (name, &options.binary, &options.against) {
        (Name::Mocklord, Some(binary), _) | (Name::Earlier, _, Some(binary)) => {
            Ok(Contender { name, program: path::absolute(binary)? })
        }
        _ => Contender::prepare(name),
    };
    let names = chosen(&options.only).filter(|&name| name != Name::Earlier);
    let names = names.chain(options.against.as_ref().map(|_| Name::Earlier));
    let contenders = names.map(prepare).collect::<Result<Vec<_>>>()?;
    let mocklord = contenders.iter().find(|contender| contender.name == Name::Mocklord);
    println!("Measured on {} cores, over loopback.", thread::available_parallelism()?);
    for section in chosen(&options.sections) {
        match (section, mocklord) {
            (Section::Verdict, Some(mocklord)) => verdict::run(mocklord)?,
            (Section::Size, Some(mocklord)) => size::run(mocklord)?,
            (Section::Permissions, Some(mocklord)) => verdict::run_permissions(mocklord)?,
            (Section::Stacks, Some(mocklord)) => verdict::run_ten(mocklord)?,
            (Section::Startup, _) => startup::run(&contenders)?,
            (Section::Throughput, _) => throughput::run(&contenders)?,
            (Section::Scale, Some(mocklord)) => scale::run(mocklord)?,
            (Section::Growth, Some(mocklord)) => growth::listings::run(mocklord, options.few)?,
            (Section::Children, Some(mocklord)) => growth::children::run(mocklord, options.few, &options.family)?,
            (Section::Deployments, Some(mocklord)) => deployments::run(mocklord)?,
            (Section::Reach, Some(mocklord)) => reach::run(mocklord)?,
            (Section::Replay, Some(mocklord)) => replay::run(mocklord)?,
            (Section::Terraform, _) => terraform::run(&contenders)?,
            (_, None) => eprintln!("Leaving out a section that measures only Mocklord."),
        }
    }
    Ok(())
}

/// The variants that were asked for, or all if none was, in their declared order.
fn chosen<T: ValueEnum + Copy + PartialEq>(asked: &[T]) -> impl Iterator<Item = T> {
    T::value_variants().iter().copied().filter(move |variant| asked.is_empty() || asked.contains(variant))
}
