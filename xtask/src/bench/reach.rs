//! One question about a large network beside a description of it, and how the list of what is exposed grows.

use anyhow::{Result, ensure};

use super::calls::{create_vpc, element};
use super::client::Client;
use super::contender::Contender;
use super::measure::{medians, seconds};
use super::report::Target::AtMost;
use super::report::{grouped, heading, table, targets};
use super::server::Server;

const SAMPLES: usize = 9;
const FEW: usize = 500;
const MANY: usize = 5_000;
const INTERFACES_OF_SUBNET: usize = 100;

pub fn run(mocklord: &Contender) -> Result<()> {
    heading("Reachability");
    let few @ [_, _, listing_few] = measure(mocklord, FEW)?;
    let many @ [describing, asking, listing_many] = measure(mocklord, MANY)?;
    let row = |count, times: [f64; 3]| (format!("{} interfaces", grouped(count)), times.map(|time| time * 1e3));
    table(["describe all, ms", "one question, ms", "list what is exposed, ms"], [row(FEW, few), row(MANY, many)]);
    targets([
        ("one question ÷ describing all", asking / describing, AtMost(1.0)),
        ("listing, many ÷ few", listing_many / listing_few, AtMost(15.0)),
    ]);
    Ok(())
}

/// Seconds to describe all interfaces, to ask whether the first connects to the last, and to list what is exposed.
fn measure(mocklord: &Contender, count: usize) -> Result<[f64; 3]> {
    let server = Server::start_with(mocklord, |command| command.args(["--skip-rule", "quotas"]))?;
    let mut client = server.client();
    let interfaces = build(&mut client, count)?;
    let question = format!("reach.json?from={}&to={}&port=443", interfaces[0], interfaces[count - 1]);
    ensure!(!client.control("GET", &question)?.contains("blocked"), "the interfaces do not connect");
    let exposed = client.control("GET", "reach.json?from=internet")?.matches("is_wide").count();
    ensure!(exposed == count, "{exposed} of {count} interfaces are exposed");
    medians(SAMPLES, |_| {
        Ok([
            seconds(|| client.ec2("Action=DescribeNetworkInterfaces"))?,
            seconds(|| client.control("GET", &question))?,
            seconds(|| client.control("GET", "reach.json?from=internet"))?,
        ])
    })
}

/// Public subnets, each with a security group of its own and interfaces that have Elastic IPs.
fn build(client: &mut Client, count: usize) -> Result<Vec<String>> {
    let vpc = create_vpc(client)?;
    let mut call = |form: String| client.ec2(&format!("Action={form}"));
    let gateway = element(&call("CreateInternetGateway".into())?, "internetGatewayId")?;
    call(format!("AttachInternetGateway&VpcId={vpc}&InternetGatewayId={gateway}"))?;
    let table = element(&call(format!("CreateRouteTable&VpcId={vpc}"))?, "routeTableId")?;
    call(format!("CreateRoute&RouteTableId={table}&DestinationCidrBlock=0.0.0.0/0&GatewayId={gateway}"))?;
    let mut interfaces = Vec::new();
    for number in 0..count / INTERFACES_OF_SUBNET {
        let subnet = element(&call(format!("CreateSubnet&VpcId={vpc}&CidrBlock=10.0.{number}.0/24"))?, "subnetId")?;
        call(format!("AssociateRouteTable&RouteTableId={table}&SubnetId={subnet}"))?;
        let group = element(
            &call(format!("CreateSecurityGroup&VpcId={vpc}&GroupName=g{number}&GroupDescription=d"))?,
            "groupId",
        )?;
        call(format!(
            "AuthorizeSecurityGroupIngress&GroupId={group}&IpProtocol=tcp&FromPort=443&ToPort=443&CidrIp=0.0.0.0/0"
        ))?;
        for _ in 0..INTERFACES_OF_SUBNET {
            let created = call(format!("CreateNetworkInterface&SubnetId={subnet}&SecurityGroupId.1={group}"))?;
            let interface = element(&created, "networkInterfaceId")?;
            let address = element(&call("AllocateAddress".into())?, "allocationId")?;
            call(format!("AssociateAddress&AllocationId={address}&NetworkInterfaceId={interface}"))?;
            interfaces.push(interface);
        }
    }
    Ok(interfaces)
}
