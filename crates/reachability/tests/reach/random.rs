//! The analysis agrees with [packets](crate::packets) on random networks.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use mocklord_reachability::Ports;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::fixtures::*;
use crate::packets::{End, Host, Model, Peer, Rule, Subnet, Target, Vpc};

const NETWORKS: u64 = 16;
const VPCS: usize = 3;
const SUBNETS_OF_VPC: usize = 2;
const ZONES: [&str; 2] = [ZONE, "us-east-1b"];
const BLOCKS: [&str; 9] = [
    ANYWHERE,
    ANYWHERE,
    "10.0.0.0/8",
    "10.0.0.0/16",
    "10.1.0.0/16",
    "10.2.0.0/16",
    "10.1.1.0/24",
    "0.0.0.0/1",
    "198.51.100.0/24",
];
const RANGES: [(u16, u16); 6] = [(22, 22), (443, 443), (0, 1023), (1024, 65535), (32768, 49151), (49152, 65535)];
const OUTSIDERS: [Ipv4Addr; 2] = [Ipv4Addr::new(8, 8, 8, 8), Ipv4Addr::new(198, 51, 100, 7)];
const PORTS: [u16; 6] = [22, 80, 443, 5432, 40000, 50000];

/// Builds a network in the server, and the same in a model.
struct Builder {
    aws: Aws,
    random: ChaCha8Rng,
    model: Model,
    vpcs: Vec<String>,
    subnets: Vec<String>,
    /// The hosts that are no NAT gateways, with their IDs.
    interfaces: Vec<(End, String)>,
}

impl Builder {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn block(&mut self) -> Ipv4Net {
        BLOCKS[self.below(BLOCKS.len())].parse().unwrap()
    }

    fn rule(&mut self, is_outbound: bool) -> Rule {
        let (first, last) = RANGES[self.below(RANGES.len())];
        let traffic =
            [None, Some("tcp"), Some("tcp"), Some("udp")][self.below(4)].map(|protocol| (protocol, first..=last));
        Rule { is_outbound, traffic, peer: Peer::Block(self.block()) }
    }

    fn build(&mut self) {
        let (transit, table) = self.aws.transit_gateway();
        let mut attachments = Vec::new();
        for vpc in 0..VPCS {
            let block: Ipv4Net = format!("10.{vpc}.0.0/16").parse().unwrap();
            self.vpcs.push(self.aws.vpc(&block.to_string()));
            (0..SUBNETS_OF_VPC).for_each(|number| self.add_subnet(vpc, number));
            let attachment = vpc * SUBNETS_OF_VPC + self.below(SUBNETS_OF_VPC);
            attachments.push(self.aws.attach(&transit, &self.vpcs[vpc], &self.subnets[attachment]));
            self.model.vpcs.push(Vpc { block, attachment });
            self.model.transit_routes.push((block, Some(vpc)));
        }
        for block in [ANYWHERE, "10.1.1.0/24"] {
            let vpc = Some(self.below(VPCS + 1)).filter(|&vpc| vpc < VPCS);
            let target =
                vpc.map_or(json!({"Blackhole": true}), |vpc| json!({"TransitGatewayAttachmentId": attachments[vpc]}));
            self.aws.ok(
                "CreateTransitGatewayRoute",
                with(target, json!({"TransitGatewayRouteTableId": table, "DestinationCidrBlock": block})),
            );
            self.model.transit_routes.push((block.parse().unwrap(), vpc));
        }
        let peerings = [0, 1].map(|vpc| self.aws.peering(&self.vpcs[vpc], &self.vpcs[vpc + 1]));
        for vpc in 0..VPCS {
            let mut targets = vec![
                (Target::Transit, transit.clone()),
                (Target::Internet, self.aws.internet_gateway(&self.vpcs[vpc])),
            ];
            targets.push(self.add_nat(vpc));
            let peers = (0..VPCS).filter(|peer| peer.abs_diff(vpc) == 1);
            targets.extend(peers.map(|peer| (Target::Peer(peer), peerings[peer.min(vpc)].clone())));
            (0..SUBNETS_OF_VPC).for_each(|number| self.add_routes(vpc * SUBNETS_OF_VPC + number, &targets));
            self.add_hosts(vpc);
        }
    }

    fn add_subnet(&mut self, vpc: usize, number: usize) {
        let block = format!("10.{vpc}.{number}.0/24");
        let zone = usize::from(self.below(6) == 0);
        let id = self.aws.subnet(&self.vpcs[vpc], &block, ZONES[zone]);
        let acl = self.aws.acl(&self.vpcs[vpc], &id);
        let mut entries = Vec::new();
        for is_outbound in [false, true] {
            for _ in 0..self.below(3) {
                entries.push((self.rule(is_outbound), self.below(2) == 0));
            }
            if self.below(12) > 0 {
                entries.push((Rule { is_outbound, traffic: None, peer: Peer::Block(Ipv4Net::default()) }, true));
            }
        }
        for (index, (rule, allows)) in entries.iter().enumerate().rev() {
            let Peer::Block(block) = rule.peer else { unreachable!() };
            let mut entry = json!({"Egress": rule.is_outbound, "RuleAction": if *allows { "allow" } else { "deny" }, "CidrBlock": block.to_string()});
            if let Some((protocol, ports)) = &rule.traffic {
                entry["Protocol"] = json!(if *protocol == "tcp" { "6" } else { "17" });
                entry["PortRange"] = json!({"From": ports.start(), "To": ports.end()});
            }
            self.aws.entry(&acl, index + 1, entry);
        }
        self.subnets.push(id);
        self.model.subnets.push(Subnet { vpc, zone, block: block.parse().unwrap(), routes: Vec::new(), acl: entries });
    }

    fn add_nat(&mut self, vpc: usize) -> (Target, String) {
        let subnet = vpc * SUBNETS_OF_VPC;
        let id = self.aws.nat_gateway(&self.subnets[subnet]);
        let gateways = self.aws.ok("DescribeNatGateways", json!({"NatGatewayIds": [id]}));
        let addresses = &gateways["NatGateways"][0]["NatGatewayAddresses"][0];
        let public = Some(address(&addresses["PublicIp"]));
        self.model.hosts.push(Host { subnet, address: address(&addresses["PrivateIp"]), public, group: None });
        (Target::Nat(self.model.hosts.len() - 1), id)
    }

    /// Most are sensible, so that many connections are open.
    fn add_routes(&mut self, subnet: usize, targets: &[(Target, String)]) {
        let vpc = self.model.subnets[subnet].vpc;
        let own = self.model.vpcs[vpc].block;
        let table = self.aws.table(&self.vpcs[vpc], &self.subnets[subnet]);
        let mut routes = vec![(own, Target::Local)];
        let usual = [(ANYWHERE, 1 + subnet % SUBNETS_OF_VPC), ("10.0.0.0/8", 0)]
            .map(|(block, target)| (block.parse().unwrap(), target));
        let odd: Vec<_> = (0..self.below(3)).map(|_| (self.block(), self.below(targets.len()))).collect();
        for (block, target) in odd.into_iter().chain(usual) {
            if !own.contains(&block) && routes.iter().all(|(other, _)| *other != block) {
                self.aws.route(&table, &block.to_string(), &targets[target].1);
                routes.push((block, targets[target].0));
            }
        }
        self.model.subnets[subnet].routes = routes;
    }

    /// One in each subnet, with a group of its own.
    fn add_hosts(&mut self, vpc: usize) {
        let first = self.model.groups.len();
        let groups = [0, 1].map(|number| self.aws.group(&self.vpcs[vpc], &format!("group {number}")));
        for (number, id) in groups.iter().enumerate() {
            let mut rules = vec![Rule { is_outbound: true, traffic: None, peer: Peer::Block(Ipv4Net::default()) }];
            if self.below(4) == 0 {
                self.aws.change_group("RevokeSecurityGroupEgress", id, everything(), from(ANYWHERE));
                rules.clear();
            }
            for is_outbound in [false, false, false, false, true, true] {
                let mut rule = self.rule(is_outbound);
                if self.below(5) == 0 {
                    rule.peer = Peer::Group(first + self.below(groups.len()));
                }
                let peer = match rule.peer {
                    Peer::Block(block) => from(&block.to_string()),
                    Peer::Group(group) => from(&groups[group - first]),
                };
                let traffic = rule.traffic.as_ref().map_or(everything(), |(protocol, ports)| {
                    with(tcp(*ports.start(), *ports.end()), json!({"IpProtocol": protocol}))
                });
                let action = if is_outbound { "AuthorizeSecurityGroupEgress" } else { "AuthorizeSecurityGroupIngress" };
                let added = self.aws.call(action, json!({"GroupId": id, "IpPermissions": [with(traffic, peer)]}));
                assert!(added.is_ok() || added.is_err_and(|(code, _)| code == "InvalidPermission.Duplicate"));
                rules.push(rule);
            }
            self.model.groups.push(rules);
            self.add_interface(vpc * SUBNETS_OF_VPC + number, first + number, id);
        }
    }

    fn add_interface(&mut self, subnet: usize, group: usize, group_id: &str) {
        let created =
            self.aws.ok("CreateNetworkInterface", json!({"SubnetId": self.subnets[subnet], "Groups": [group_id]}));
        let interface = &created["NetworkInterface"];
        let id = interface["NetworkInterfaceId"].as_str().unwrap();
        let public = (self.below(3) > 0).then(|| {
            let allocated = self.aws.ok("AllocateAddress", json!({}));
            self.aws
                .ok("AssociateAddress", json!({"AllocationId": allocated["AllocationId"], "NetworkInterfaceId": id}));
            address(&allocated["PublicIp"])
        });
        self.interfaces.push((End::Host(self.model.hosts.len()), id.into()));
        self.model.hosts.push(Host {
            subnet,
            address: address(&interface["PrivateIpAddress"]),
            public,
            group: Some(group),
        });
    }
}

fn address(text: &Json) -> Ipv4Addr {
    text.as_str().unwrap().parse().unwrap()
}

/// How many of the flows that were tried are open, and how many there are.
fn compare(seed: u64) -> (usize, usize) {
    let mut config = Config::default().seed(seed);
    config.sandbox.quotas.push(("elastic-ips-per-region".into(), 20));
    let mut builder = Builder {
        aws: Aws::with(config),
        random: ChaCha8Rng::seed_from_u64(seed),
        model: Model::default(),
        vpcs: Vec::new(),
        subnets: Vec::new(),
        interfaces: Vec::new(),
    };
    builder.build();
    let Builder { aws, model, interfaces, .. } = builder;
    let outsiders = OUTSIDERS.map(|address| (End::Internet(address), address.to_string()));
    let ends = || interfaces.iter().chain(&outsiders);
    let pairs = ends().flat_map(|client| ends().map(move |server| (client, server)));
    let (mut open, mut all) = (0, 0);
    for ((client, from), (server, to)) in pairs {
        if from == to || matches!((client, server), (End::Internet(_), End::Internet(_))) {
            continue;
        }
        let connection = aws.reach(from, to, "tcp,udp");
        assert_ne!(connection["verdict"], "unknown");
        let ports: Ports = connection["ports"].as_str().unwrap().parse().unwrap();
        for (protocol, port) in ["tcp", "udp"].into_iter().flat_map(|protocol| PORTS.map(|port| (protocol, port))) {
            let is_open = connection["verdict"] == "open"
                && !ports.and(&format!("{protocol}/{port}").parse().unwrap()).is_empty();
            let expected = model.connects(*client, *server, protocol, port);
            assert_eq!(
                is_open, expected,
                "seed {seed}: {client:?} to {server:?} on {protocol}/{port}\n{connection}\n{model:?}"
            );
            open += usize::from(is_open);
            all += 1;
        }
    }
    (open, all)
}

#[test]
fn sets_of_flows_go_where_each_of_their_packets_goes() {
    let counts: Vec<_> = (0..NETWORKS).map(compare).collect();
    let open: usize = counts.iter().map(|(open, _)| open).sum();
    let all: usize = counts.iter().map(|(_, all)| all).sum();
    assert!((all / 10..all * 9 / 10).contains(&open), "{open} of {all} are open, which shows little");
}
