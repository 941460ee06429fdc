//! `--policy`, and the requirements of `mocklord.toml`.

use crate::commands::{folder, within};
use crate::{assert_has, exits_with};

const VPC: &str =
    r#"{"action": "CreateVpc", "parameters": {"CidrBlock": "10.0.0.0/16"}, "values": {"vpc": "vpc-0abc"}}"#;

#[test]
fn a_policy_that_does_not_compile_stops_the_start() {
    let folder = folder(&[
        ("policy/ok.rego", "package main\ndeny contains 1 if false"),
        ("policy/bad.rego", "package main\n\ndeny if { ] }"),
    ]);
    for command in [&["serve", "-p", "0"][..], &["run", "--", "true"], &["verify"]] {
        let words = [&command[..1], &["--policy", "policy"], &command[1..]].concat();
        assert_has(&exits_with(2, &mut within(&folder, &words)), "policy/bad.rego:3");
    }
}

#[test]
fn run_asks_about_what_is_left_and_not_about_fixtures() {
    let policy = r#"package main
        deny[msg] { input.resources[i].kind == "ec2:vpc"; msg := sprintf("no VPC, but %s", [input.resources[i].id]) }
        warn[msg] { input.existing[i].id == "vpc-0abc"; msg := "a fixture" }"#;
    let folder = folder(&[("p.rego", policy), ("vpc.jsonl", VPC)]);
    let run = |status, options: &[&str]| {
        exits_with(status, &mut within(&folder, &[&["run", "--policy", "p.rego"], options, &["--", "true"]].concat()))
    };
    assert_has(&run(0, &["--replay", "vpc.jsonl"]), "the policies warn:\n  a fixture");
    assert_has(&run(1, &["--recording", "vpc.jsonl", "--resume"]), "the policies deny:\n  no VPC, but vpc-0abc");
}

#[test]
fn a_wrong_requirement_is_named_with_its_line() {
    for (last_line, part) in [
        ("port = 70000", "mocklord.toml:4: '70000' is not a port"),
        ("port = true", "mocklord.toml:4: expected a port"),
        ("prot = 22", "mocklord.toml:4: there is no key `prot`; the nearest is `port`"),
    ] {
        let settings = format!("[[must-connect]]\nfrom = \"a\"\nto = \"b\"\n{last_line}\n");
        let folder = folder(&[("mocklord.toml", &settings), ("main.tf", "")]);
        assert_has(&exits_with(2, &mut within(&folder, &["verify"])), part);
    }
}
