//! Injected faults.

use std::io::{Read, Write};
use std::net::TcpStream;

use mocklord_engine::conditions::Conditions;

use crate::fixtures::{Aws, Config, Json, database, json, launch};

fn faulty(fault: Json) -> Aws {
    Aws::under(json!({"faults": [fault]}))
}

#[test]
fn each_service_throttles_with_its_own_code() {
    let aws = faulty(json!({"kind": "throttle"}));
    for (action, code) in [
        ("DescribeVpcs", "RequestLimitExceeded"),
        ("DescribeDBInstances", "Throttling"),
        ("ListRoles", "Throttling"),
        ("ListHostedZones", "Throttling"),
        ("ListBuckets", "SlowDown"),
        ("ListKeys", "ThrottlingException"),
        ("DescribeFileSystems", "ThrottlingException"),
    ] {
        aws.refused(action, json!({}), code);
    }
    assert_eq!(aws.http("GET", "/?Action=DescribeVpcs&Version=2016-11-15", &[], b"").status, 503);
    assert_eq!(aws.last_call()["faults"], json!(["throttle"]));
}

#[test]
fn a_fault_keeps_to_its_service_action_region_and_count() {
    let aws =
        faulty(json!({"kind": "error", "service": "ec2", "action": "Create*", "region": "eu-west-1", "count": 2}));
    let ireland = aws.in_region("eu-west-1");
    aws.ok("CreateInternetGateway", json!({}));
    ireland.ok("DescribeVpcs", json!({}));
    ireland.ok("CreateKey", json!({}));
    let before = aws.mark();
    ireland.refused("CreateInternetGateway", json!({}), "InternalError");
    // One more fault leaves the count of the first as it is.
    aws.worsen(json!({"faults": [{"kind": "error", "status": 503, "service": "rds"}]}));
    ireland.refused("CreateInternetGateway", json!({}), "InternalError");
    assert!(aws.mark() == before);
    ireland.ok("CreateInternetGateway", json!({}));
    aws.refused("DescribeDBInstances", json!({}), "ServiceUnavailable");
    assert_eq!(aws.http("DELETE", "/moto-api/faults", &[], b"").json(), json!({"faults": [], "slow": {}, "lag": {}}));
    aws.ok("DescribeDBInstances", json!({}));
}

#[test]
fn the_seed_picks_a_share_of_the_calls_whatever_comes_between() {
    let struck = |seed, between: usize| {
        let aws = Aws::with(Config::default().seed(seed));
        aws.worsen(json!({"faults": [{"kind": "throttle", "share": 0.3}]}));
        let is_struck = |_| {
            (0..between).for_each(|_| drop(aws.call("ListKeys", json!({}))));
            aws.call("GetCallerIdentity", json!({})).is_err()
        };
        Vec::from_iter((0..100).map(is_struck))
    };
    let first = struck(1, 0);
    assert!((15..45).contains(&first.iter().filter(|is_struck| **is_struck).count()), "{first:?}");
    assert_eq!(first, struck(1, 1));
    assert_ne!(first, struck(2, 0));
}

#[test]
fn a_delayed_call_succeeds_and_is_marked() {
    let aws = faulty(json!({"kind": "latency", "delay": "5ms", "count": 1}));
    for faults in [json!(["latency"]), json!([])] {
        aws.ok("DescribeVpcs", json!({}));
        assert_eq!(aws.last_call()["faults"], faults);
    }
}

#[test]
fn a_dropped_reply_comes_after_the_change() {
    let aws = faulty(json!({"kind": "drop"}));
    let mut stream = TcpStream::connect(aws.address()).unwrap();
    stream.write_all(b"GET /?Action=CreateInternetGateway&Version=2016-11-15 HTTP/1.1\r\nHost: mock\r\n\r\n").unwrap();
    assert_eq!(stream.read_to_end(&mut Vec::new()).unwrap(), 0);
    assert_eq!(aws.last_call()["faults"], json!(["drop"]));
    assert_eq!(aws.ok("DescribeInternetGateways", json!({}))["InternetGateways"].as_array().unwrap().len(), 2);
}

#[test]
fn a_full_zone_refuses_what_has_to_go_there_and_the_rest_goes_elsewhere() {
    let aws = Aws::start();
    let there = json!({"Placement": {"AvailabilityZone": "us-east-1a"}});
    let stopped = json!({"InstanceIds": [aws.new_instance(there.clone())]});
    aws.ok("StopInstances", stopped.clone());
    aws.worsen(json!({"faults": [{"kind": "capacity", "zone": "us-east-1a", "count": 4}]}));

    assert_eq!(
        aws.ok("RunInstances", launch(json!({})))["Instances"][0]["Placement"]["AvailabilityZone"],
        "us-east-1b"
    );
    assert_eq!(aws.ok("CreateDBInstance", database(json!({})))["DBInstance"]["AvailabilityZone"], "us-east-1b");
    aws.refused("RunInstances", launch(there), "InsufficientInstanceCapacity");
    assert_eq!(aws.last_call()["faults"], json!(["capacity"]));
    aws.refused("CreateVolume", json!({"AvailabilityZone": "us-east-1a", "Size": 1}), "InsufficientVolumeCapacity");
    let pinned = database(json!({"DBInstanceIdentifier": "pinned", "AvailabilityZone": "us-east-1a"}));
    aws.refused("CreateDBInstance", pinned, "InsufficientDBInstanceCapacity");
    aws.refused("StartInstances", stopped.clone(), "InsufficientInstanceCapacity");
    aws.ok("StartInstances", stopped);

    let copy = Aws::start();
    assert_eq!(copy.replay(aws.recording()).status, 200);
    assert_eq!(copy.resources(), aws.resources());
}

#[test]
fn conditions_that_could_never_hold_are_refused_with_their_cause() {
    let aws = faulty(json!({"kind": "throttle", "service": "kms"}));
    let before = aws.http("GET", "/moto-api/faults", &[], b"").body;
    let fault = |fault: Json| json!({"faults": [fault]});
    for (conditions, cause) in [
        (fault(json!({"kind": "quake"})), "expected one of `throttle`"),
        (fault(json!({"kind": "error", "service": "ec3"})), "no service 'ec3'"),
        (fault(json!({"kind": "error", "action": "DescribeVpc"})), "fits no action"),
        (fault(json!({"kind": "drop", "action": "DescribeVpcs"})), "fits no action"),
        (fault(json!({"kind": "error", "region": "eu-west-9"})), "no region 'eu-west-9'"),
        (fault(json!({"kind": "error", "share": 30})), "from 0 to 1"),
        (fault(json!({"kind": "error", "status": 404})), "500, 502"),
        (fault(json!({"kind": "throttle", "delay": "1s"})), "kind latency"),
        (fault(json!({"kind": "latency"})), "needs a delay"),
        (fault(json!({"kind": "latency", "delay": "1h"})), "5m at most"),
        (fault(json!({"kind": "capacity", "zone": "us-east-1z"})), "no zone 'us-east-1z'"),
        (json!({"faults": vec![json!({"kind": "error"}); 100]}), "at most 100"),
        (json!({"slow": {"rds:instance": "1s"}}), "rds:db,"),
        (json!({"slow": {"rds": "soon"}}), "or 3reads"),
        (json!({"lag": {"iam:role": "1s"}}), "by service"),
        (json!({"lags": {}}), "unknown field `lags`"),
    ] {
        let reply = aws.control("faults", conditions.to_string());
        assert!(reply.status == 400 && reply.body.contains(cause), "{conditions} gave {}", reply.body);
    }
    assert_eq!(aws.http("GET", "/moto-api/faults", &[], b"").body, before);
    assert_eq!(aws.http("PUT", "/moto-api/faults", &[], before.as_bytes()).body, before);
}

#[test]
fn the_flags_form_of_a_fault_is_that_of_the_route() {
    let faults = vec!["latency, service=ec2,share=0.5,delay=200ms,count=3".parse().unwrap()];
    let written = json!({"kind": "latency", "service": "ec2", "share": 0.5, "count": 3, "delay": "200ms"});
    assert_eq!(json!(Conditions { faults, ..Conditions::default() })["faults"], json!([written]));
}
