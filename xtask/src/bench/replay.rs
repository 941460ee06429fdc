//! How fast a recording loads, against how fast it was written.

use std::{fs, thread};

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use super::calls::{create_vpc, describe_vpc, element, tag_vpc};
use super::contender::Contender;
use super::report::Target::AtLeast;
use super::report::{grouped, heading, table, targets};
use super::server::Server;
use super::wrk::{COUNTER, rate};

const SHORT: usize = 100_000;
const LONG: usize = 1_000_000;
const WRITERS: usize = 10;

pub fn run(mocklord: &Contender) -> Result<()> {
    heading("Replay");
    let live = live_rate(mocklord)?;
    let (short, long) = (replay_rate(mocklord, SHORT)?, replay_rate(mocklord, LONG)?);
    let replay = |lines, rate| (format!("replay of {} lines", grouped(lines)), [rate]);
    table(["changes/s"], [("live writes".to_owned(), [live]), replay(SHORT, short), replay(LONG, long)]);
    targets([
        ("short replay ÷ live writes", short / live, AtLeast(1.0)),
        ("long replay ÷ live writes", long / live, AtLeast(1.0)),
        ("long replay ÷ short replay, 1 if linear", long / short, AtLeast(0.8)),
    ]);
    Ok(())
}

fn live_rate(mocklord: &Contender) -> Result<f64> {
    let server = Server::start(mocklord)?;
    rate(&server, &tag_vpc(&create_vpc(&mut server.client())?, COUNTER))
}

/// Lines a second, from the start of a server that loads them to its first reply.
fn replay_rate(mocklord: &Contender, lines: usize) -> Result<f64> {
    let (file, vpc) = record(mocklord, lines)?;
    let server = Server::start_with(mocklord, |command| command.arg("--replay").arg(file.path()))?;
    ensure!(element(&server.client().ec2(&describe_vpc(&vpc))?, "value")? == "last", "the replay stopped short");
    Ok(lines as f64 / server.startup.as_secs_f64())
}

/// A recording in which a VPC is tagged `lines` times, and the ID of that VPC.
fn record(mocklord: &Contender, lines: usize) -> Result<(NamedTempFile, String)> {
    let server = Server::start(mocklord)?;
    let vpc = create_vpc(&mut server.client())?;
    let write = |writer: usize| {
        let mut client = server.client();
        (writer..lines).step_by(WRITERS).try_for_each(|n| client.ec2(&tag_vpc(&vpc, &n.to_string())).map(drop))
    };
    thread::scope(|scope| {
        let writers: Vec<_> = (0..WRITERS).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().try_for_each(|writer| writer.join().expect("a writer does not panic"))
    })?;
    server.client().ec2(&tag_vpc(&vpc, "last"))?;

    let recording = server.client().control("GET", "recorder/download-recording")?;
    ensure!(recording.lines().count() > lines, "the recording stopped before {} lines", grouped(lines));
    let file = NamedTempFile::new()?;
    fs::write(&file, recording)?;
    Ok((file, vpc))
}
