//! Security groups, network ACLs, and the hosts themselves.

use crate::fixtures::*;

const GROUP: &str = "ENI_SG_RULES_MISMATCH";
const ACL: &str = "SUBNET_ACL_RESTRICTION";

/// Two subnets of one VPC.
fn start() -> (Aws, Site, Site) {
    let aws = Aws::start();
    let client = aws.site(1);
    let server = aws.site_in(&client.vpc, "10.1.1.0/24");
    aws.assert_open(&client.machine, &server.machine, "443");
    (aws, client, server)
}

#[test]
fn a_group_lets_in_only_its_blocks_and_ports() {
    let (aws, client, server) = start();
    aws.close(&server.group);
    aws.allow_in(&server.group, tcp(443, 443), from("10.1.7.0/24"));
    aws.allow_in(&server.group, tcp(80, 90), from("10.1.0.0/24"));
    let text = aws.assert_blocked(&client.machine, &server.machine, "443", &server.group, GROUP);
    assert!(text.starts_with("has no inbound rule for tcp/443 from 10.1.0."), "{text}");
    aws.assert_blocked(&client.machine, &server.machine, "udp/80", &server.group, GROUP);
    assert_eq!(aws.assert_open(&client.machine, &server.machine, "")["ports"], "tcp/80-90");
}

#[test]
fn a_group_lets_out_requests_by_its_rules_and_replies_always() {
    let (aws, client, server) = start();
    aws.change_group("RevokeSecurityGroupEgress", &client.group, everything(), from(ANYWHERE));
    aws.assert_blocked(&client.machine, &server.machine, "443", &client.group, GROUP);
    aws.assert_open(&server.machine, &client.machine, "443");
}

#[test]
fn a_rule_that_names_a_group_lets_in_only_its_members() {
    let (aws, client, server) = start();
    aws.close(&server.group);
    aws.allow_in(&server.group, tcp(443, 443), from(&client.group));
    aws.assert_open(&client.machine, &server.machine, "443");
    let neighbour = aws.machine(&client.subnet, &aws.group(&client.vpc, "other"));
    aws.assert_blocked(&neighbour, &server.machine, "443", &server.group, GROUP);
}

#[test]
fn a_prefix_list_counts_as_it_is_now() {
    let (aws, client, server) = start();
    let list =
        json!({"PrefixListName": "l", "AddressFamily": "IPv4", "MaxEntries": 2, "Entries": [{"Cidr": "10.9.0.0/16"}]});
    let list = aws.make("CreateManagedPrefixList", list, "/PrefixList/PrefixListId");
    aws.close(&server.group);
    aws.allow_in(&server.group, tcp(443, 443), from(&list));
    aws.assert_blocked(&client.machine, &server.machine, "443", &server.group, GROUP);
    let change = json!({"PrefixListId": list, "CurrentVersion": 1, "AddEntries": [{"Cidr": "10.1.0.0/24"}]});
    aws.ok("ModifyManagedPrefixList", change);
    aws.assert_open(&client.machine, &server.machine, "443");
}

#[test]
fn the_lowest_entry_of_an_acl_decides() {
    let (aws, client, server) = start();
    let acl = aws.acl(&server.vpc, &server.subnet);
    let deny = |port| json!({"RuleAction": "deny", "Protocol": "6", "PortRange": {"From": port, "To": port}});
    aws.entry(&acl, 100, json!({}));
    aws.entry(&acl, 100, json!({"Egress": true}));
    aws.entry(&acl, 200, deny(80));
    aws.entry(&acl, 50, deny(443));
    aws.assert_open(&client.machine, &server.machine, "80");
    let text = aws.assert_blocked(&client.machine, &server.machine, "443", &acl, ACL);
    assert!(text.ends_with("by its inbound rule 50"), "{text}");
    aws.assert_open(&aws.machine(&server.subnet, &server.group), &server.machine, "443");
}

#[test]
fn an_acl_meets_replies_at_both_ends() {
    for is_at_server in [true, false] {
        let (aws, client, server) = start();
        let acl = aws.acl(&client.vpc, if is_at_server { &server.subnet } else { &client.subnet });
        let ports = |is_egress, first, last| json!({"Egress": is_egress, "Protocol": "6", "PortRange": {"From": first, "To": last}});
        aws.entry(&acl, 100, ports(true, 5432, 5432));
        aws.entry(&acl, 100, ports(false, 5432, 5432));
        let text = aws.assert_blocked(&client.machine, &server.machine, "5432", &acl, ACL);
        assert!(text.contains("the replies") && text.ends_with("on ports 32768-65535"), "{text}");
        aws.entry(&acl, 110, ports(is_at_server, 1024, 65535));
        aws.assert_open(&client.machine, &server.machine, "5432");
    }
}

#[test]
fn a_ping_needs_its_answer_let_out() {
    let (aws, client, server) = start();
    let acl = aws.acl(&server.vpc, &server.subnet);
    let icmp =
        |is_egress, kind| json!({"Egress": is_egress, "Protocol": "1", "IcmpTypeCode": {"Type": kind, "Code": -1}});
    aws.entry(&acl, 100, icmp(false, 8));
    aws.entry(&acl, 100, icmp(true, 8));
    aws.assert_blocked(&client.machine, &server.machine, "icmp", &acl, ACL);
    aws.entry(&acl, 110, icmp(true, 0));
    assert_eq!(aws.assert_open(&client.machine, &server.machine, "")["ports"], "icmp");
}

#[test]
fn a_host_has_to_run_and_to_listen() {
    let (aws, client, server) = start();
    let database = aws.database(&server, false);
    assert_eq!(aws.assert_open(&client.machine, database, "")["ports"], "tcp/5432");
    aws.assert_blocked(&client.machine, database, "3306", database, "PROTOCOL_RESTRICTION");
    aws.ok("StopInstances", json!({"InstanceIds": [server.machine]}));
    aws.assert_blocked(&client.machine, &server.machine, "22", &server.machine, "BAD_STATE");
}

#[test]
fn every_obstacle_is_named_at_once() {
    let (aws, client, server) = start();
    aws.close(&server.group);
    let acl = aws.acl(&server.vpc, &server.subnet);
    let connection = aws.reach(&client.machine, &server.machine, "443");
    let hops = connection["hops"].as_array().unwrap().iter().filter(|hop| hop["verdict"] == "blocked");
    let obstacles: Json = hops.map(|hop| json!([hop["way"], hop["resource"]["id"]])).collect();
    assert_eq!(obstacles, json!([["request", acl], ["request", server.group], ["reply", acl]]));
}
