//! What a test job pays before its first useful call.

use anyhow::Result;

use super::calls::element;
use super::contender::{Contender, Name};
use super::measure::{in_turns, medians, seconds};
use super::report::Target::AtMost;
use super::report::{heading, table, targets};
use super::server::Server;

const ROUNDS: usize = 41;

pub fn run(contenders: &[Contender]) -> Result<()> {
    heading("Start-up");
    #[cfg(target_os = "linux")]
    contenders.iter().try_for_each(drop_from_page_cache)?;
    let figures = in_turns(contenders, ROUNDS, start)?;
    table(["start to first EC2 reply, ms", "memory, MB"], figures.iter().map(|(name, row)| (name.label(), *row)));

    let Some(mocklord) = contenders.iter().find(|contender| contender.name == Name::Mocklord) else { return Ok(()) };
    let [machine, database] = first_calls(mocklord)?;
    table(["first RunInstances, ms", "first CreateDBInstance, ms"], [(Name::Mocklord.label(), [machine, database])]);

    if let (Some([bare, _]), Some([start, memory])) = (figures.get(&Name::Baseline), figures.get(&Name::Mocklord)) {
        targets([
            ("start-up ÷ the baseline's", start / bare, AtMost(3.0)),
            ("memory, MB", *memory, AtMost(18.0)),
            ("first RunInstances ÷ the baseline's start-up", machine / bare, AtMost(5.0)),
            ("first CreateDBInstance ÷ the baseline's start-up", database / bare, AtMost(5.0)),
        ]);
    }
    Ok(())
}

/// Linux maps more of a file at once if it was written in large pieces, and all of that counts as the process's memory.
#[cfg(target_os = "linux")]
fn drop_from_page_cache(contender: &Contender) -> Result<()> {
    let file = std::fs::File::open(&contender.program)?;
    file.sync_all()?;
    Ok(rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed)?)
}

/// Milliseconds to the first reply, and megabytes after it.
fn start(contender: &Contender) -> Result<[f64; 2]> {
    let server = Server::start(contender)?;
    Ok([server.startup.as_secs_f64() * 1e3, server.kilobytes()? / 1024.0])
}

/// Milliseconds for the first RunInstances and the first CreateDBInstance, each on a new server.
fn first_calls(mocklord: &Contender) -> Result<[f64; 2]> {
    // Another server finds the image, since looking for it would load part of the catalog.
    let search = "Action=DescribeImages&Owner.1=amazon&Filter.1.Name=name&Filter.1.Value.1=al2023-ami-2023*-x86_64";
    let image = element(&Server::start(mocklord)?.client().ec2(search)?, "imageId")?;
    let machine = format!("Action=RunInstances&ImageId={image}&InstanceType=t3.micro&MinCount=1&MaxCount=1");
    let database = "Action=CreateDBInstance&DBInstanceIdentifier=first&Engine=postgres&DBInstanceClass=db.t4g.micro\
                    &AllocatedStorage=20&MasterUsername=bench&MasterUserPassword=only-a-benchmark";
    medians(11, |_| {
        let (first, second) = (Server::start(mocklord)?, Server::start(mocklord)?);
        Ok([seconds(|| first.client().ec2(&machine))? * 1e3, seconds(|| second.client().rds(database))? * 1e3])
    })
}
