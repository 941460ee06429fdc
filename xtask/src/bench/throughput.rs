//! Reads and writes a second.

use anyhow::Result;

use super::calls::{create_group, create_vpc, describe_group, describe_vpc, tag_vpc};
use super::contender::{Contender, Name};
use super::measure::in_turns;
use super::report::Target::AtLeast;
use super::report::{heading, table, targets};
use super::server::Server;
use super::wrk::{COUNTER, rate};

const GROUPS: usize = 2000;
const ROUNDS: usize = 29;

pub fn run(contenders: &[Contender]) -> Result<()> {
    heading("Throughput");
    let figures = in_turns(contenders, ROUNDS, rates)?;
    let columns = ["reads/s", "writes/s", "reads/s among 2,000 groups"];
    table(columns, figures.iter().map(|(name, row)| (name.label(), *row)));

    if let (Some(bare), Some(ours)) = (figures.get(&Name::Baseline), figures.get(&Name::Mocklord)) {
        let share = |column: usize| 100.0 * ours[column] / bare[column];
        targets([
            ("reads, % of the baseline's", share(0), AtLeast(70.0)),
            ("writes, % of the baseline's", share(1), AtLeast(45.0)),
            ("reads among 2,000 groups, % of the baseline's", share(2), AtLeast(70.0)),
        ]);
    }
    Ok(())
}

fn rates(contender: &Contender) -> Result<[f64; 3]> {
    let server = Server::start(contender)?;
    // The baseline holds nothing, but gets requests of the same size.
    let stateful = contender.name != Name::Baseline;
    let vpc = if stateful { create_vpc(&mut server.client())? } else { "vpc-0123456789abcdef0".to_owned() };
    let reads = rate(&server, &describe_vpc(&vpc))?;
    let writes = rate(&server, &tag_vpc(&vpc, COUNTER))?;

    let mut group = "sg-0123456789abcdef0".to_owned();
    if stateful {
        let mut client = server.client();
        for number in 0..GROUPS {
            group = create_group(&mut client, &vpc, number)?;
        }
    }
    Ok([reads, writes, rate(&server, &describe_group(&group))?])
}
