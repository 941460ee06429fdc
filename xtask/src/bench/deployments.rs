//! What a shared server pays for each job's sandbox.

use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::calls::element;
use super::client::Client;
use super::contender::Contender;
use super::report::Target::AtMost;
use super::report::{heading, table, targets};
use super::server::Server;

const DEPLOYMENTS: usize = 200;
/// How many subnets each gets, in a VPC of its own.
const SUBNETS: usize = 10;

pub fn run(mocklord: &Contender) -> Result<()> {
    heading("Deployments");
    let server = Server::start(mocklord)?;
    let before = server.kilobytes()?;
    let each = || anyhow::Ok((server.kilobytes()? - before) / DEPLOYMENTS as f64);

    let began = Instant::now();
    let mut clients = Vec::new();
    for number in 0..DEPLOYMENTS {
        let mut client = server.client();
        client.deploy(&format!("job-{number}"))?;
        clients.push(client);
    }
    let milliseconds = began.elapsed().as_secs_f64() * 1e3 / DEPLOYMENTS as f64;
    let new = each()?;

    thread::scope(|scope| {
        let writers = Vec::from_iter(clients.iter_mut().map(|client| scope.spawn(|| build_network(client))));
        writers
            .into_iter()
            .try_for_each(|writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    let used = each()?;

    let columns = ["to create one, ms", "memory when new, KB", "idle after use, KB"];
    table(columns, [(format!("each of {DEPLOYMENTS}"), [milliseconds, new, used])]);
    targets([("an idle deployment, MB", used / 1024.0, AtMost(1.0))]);
    Ok(())
}

/// All use the same seed and the same blocks, so one that saw another's resources would be refused or count too many.
fn build_network(client: &mut Client) -> Result<()> {
    let vpc = element(&client.ec2("Action=CreateVpc&CidrBlock=10.0.0.0/16")?, "vpcId")?;
    for number in 0..SUBNETS {
        client.ec2(&format!("Action=CreateSubnet&VpcId={vpc}&CidrBlock=10.0.{number}.0/24"))?;
    }
    let vpcs = client.ec2("Action=DescribeVpcs")?.matches("<vpcId>").count();
    ensure!(vpcs == 2, "a deployment has {vpcs} VPCs, and not the default one and its own");
    Ok(())
}
