//! Whether a call's cost depends on how much exists.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::calls::{create_group, create_vpc, describe_group};
use super::client::Client;
use super::contender::Contender;
use super::measure::{medians_of, seconds};
use super::report::Target::AtMost;
use super::report::{grouped, heading, table, targets};
use super::server::Server;

const FEW: usize = 100;
const MANY: usize = 100_000;
const SAMPLES: usize = 2000;

pub fn run(mocklord: &Contender) -> Result<()> {
    heading("Scale");
    let (mut small, mut large) = (Account::new(mocklord)?, Account::new(mocklord)?);
    let before = large.server.kilobytes()?;
    small.grow_to(FEW)?;
    large.grow_to(MANY)?;
    let kilobytes_each = (large.server.kilobytes()? - before) / MANY as f64;
    // The two take turns, so that a slow spell of the machine falls on both.
    let samples = (0..SAMPLES).map(|sample| Ok((small.costs(sample)?, large.costs(sample)?)));
    let (few, many) = samples.collect::<Result<(Vec<_>, Vec<_>)>>()?;
    let (few, many) = (medians_of(few), medians_of(many));

    let rows = [(FEW, few), (MANY, many)].map(|(count, row)| (format!("{} security groups", grouped(count)), row));
    table(["describe by ID, µs", "create, µs", "delete, µs"], rows);
    let Account { server, mut client, .. } = large;
    let quiet = longest_read(&server, || Ok(()))?;
    let during_reset = longest_read(&server, || client.control("POST", "reset").map(drop))?;
    table(["longest read, ms"], [("undisturbed".to_owned(), [quiet]), ("during a reset".to_owned(), [during_reset])]);
    targets([
        ("describe among many ÷ among few", many[0] / few[0], AtMost(2.0)),
        ("create among many ÷ among few", many[1] / few[1], AtMost(2.0)),
        ("delete among many ÷ among few", many[2] / few[2], AtMost(2.0)),
        ("memory a resource, KB", kilobytes_each, AtMost(4.0)),
        ("longest read during a reset, ms", during_reset, AtMost(quiet.ceil() + 10.0)),
    ]);
    Ok(())
}

/// A server with one VPC and its security groups.
struct Account {
    server: Server,
    client: Client,
    vpc: String,
    groups: Vec<String>,
}

impl Account {
    fn new(mocklord: &Contender) -> Result<Self> {
        let server =
            Server::start_with(mocklord, |command| command.args(["--quota", "security-groups-per-region=1000000"]))?;
        let mut client = server.client();
        Ok(Self { vpc: create_vpc(&mut client)?, server, client, groups: Vec::new() })
    }

    fn grow_to(&mut self, count: usize) -> Result<()> {
        while self.groups.len() < count {
            self.groups.push(create_group(&mut self.client, &self.vpc, self.groups.len())?);
        }
        Ok(())
    }

    /// The round trips of a describe, a create and a delete, in microseconds. The number of groups stays as it is.
    fn costs(&mut self, sample: usize) -> Result<[f64; 3]> {
        let Self { client, vpc, groups, .. } = self;
        let describe = seconds(|| client.ec2(&describe_group(&groups[sample * groups.len() / SAMPLES])))?;
        let mut group = String::new();
        let create = seconds(|| create_group(client, vpc, MANY + sample).map(|id| group = id))?;
        let delete = seconds(|| client.ec2(&format!("Action=DeleteSecurityGroup&GroupId={group}")))?;
        Ok([describe, create, delete].map(|seconds| seconds * 1e6))
    }
}

/// The slowest of two seconds' reads, in milliseconds, with `disturbance` shortly after the first.
fn longest_read(server: &Server, disturbance: impl FnOnce() -> Result<()> + Send) -> Result<f64> {
    thread::scope(|scope| {
        let disturber = scope.spawn(|| {
            thread::sleep(Duration::from_millis(100));
            disturbance()
        });
        let (mut client, began, mut longest) = (server.client(), Instant::now(), 0.0_f64);
        while began.elapsed() < Duration::from_secs(2) {
            longest = longest.max(seconds(|| client.ec2("Action=DescribeVpcs"))?);
        }
        disturber.join().expect("the disturbance does not panic")?;
        Ok(longest * 1e3)
    })
}
