//! The time to a verdict: `mocklord verify` beside plain `init`, `apply`, `plan` and `destroy` on the same server.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::contender::Contender;
use super::measure::{medians, seconds};
use super::report::Target::{AtLeast, AtMost};
use super::report::{heading, table, targets};
use super::server::Server;
use super::stack::{self, Stack};

const STEPS: [&[&str]; 4] =
    [&["init"], &["apply", "-auto-approve"], &["plan", "-detailed-exitcode"], &["destroy", "-auto-approve"]];

/// 500 resources: a VPC, 99 subnets, 100 security groups, and three rules for each group.
const LARGE: &str = r#"
    provider "aws" { region = "us-east-1" }
    resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
    resource "aws_subnet" "all" {
      count      = 99
      vpc_id     = aws_vpc.main.id
      cidr_block = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
    }
    resource "aws_security_group" "all" {
      count  = 100
      name   = "group-${count.index}"
      vpc_id = aws_vpc.main.id
    }
    resource "aws_vpc_security_group_ingress_rule" "all" {
      count             = 300
      security_group_id = aws_security_group.all[count.index % 100].id
      ip_protocol       = "tcp"
      from_port         = 1000 + count.index
      to_port           = 1000 + count.index
      cidr_ipv4         = "10.0.0.0/16"
    }"#;

pub fn run(mocklord: &Contender) -> Result<()> {
    heading("Time to a verdict");
    let tools = stack::tools()?;
    let small = medians(3, |_| times(mocklord, || Stack::example(&tools)))?;
    let large = times(mocklord, || large(&tools))?;
    let columns =
        ["plain commands, s", "the same under `run`, s", "`verify`, cold cache, s", "`verify`, warm cache, s"];
    table(columns, [("examples/database".to_owned(), small), ("500 resources".to_owned(), large)]);
    let [plain, _, cold, warm] = small;
    targets([
        ("speed-up with a warm cache", plain / warm, AtLeast(5.0)),
        ("speed-up with a cold cache", plain / cold, AtLeast(2.0)),
    ]);
    Ok(())
}

/// Ten copies of `examples/database` in one run, beside a run for each.
pub fn run_ten(mocklord: &Contender) -> Result<()> {
    heading("Ten stacks");
    let tools = stack::tools()?;
    let cache = TempDir::new()?;
    let verify = |stack: &Stack| stack.verify(&mocklord.program, cache.path());
    let stacks = (0..10).map(|_| Stack::example(&tools)).collect::<Result<Vec<_>>>()?;
    let repository = Stack::empty(&tools)?;
    let listing: String = stacks.iter().map(|stack| format!("[[stack]]\npath = {:?}\n", stack.folder.path())).collect();
    fs::write(repository.folder.path().join("mocklord.toml"), listing)?;
    verify(&stacks[0])?;
    let apart = seconds(|| stacks.iter().map(verify).collect::<Result<Vec<_>>>())?;
    let together = seconds(|| verify(&repository))?;
    table(["ten runs, s", "one run, s"], [("examples/database".to_owned(), [apart, together])]);
    targets([("one run ÷ ten runs", together / apart, AtMost(0.6))]);
    Ok(())
}

fn large(tools: &Path) -> Result<Stack> {
    let stack = Stack::empty(tools)?;
    fs::write(stack.folder.path().join("main.tf"), LARGE)?;
    Ok(stack)
}

/// In the order of the table's columns. Each way gets a fresh copy.
fn times(mocklord: &Contender, copy: impl Fn() -> Result<Stack>) -> Result<[f64; 4]> {
    let cache = TempDir::new()?;
    let verify = || copy().and_then(|stack| seconds(|| stack.verify(&mocklord.program, cache.path())));
    let cold = verify()?;
    let warm = verify()?;
    let server = Server::start(mocklord)?;
    let plain = steps(&copy()?, |command| {
        command.env("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", server.port));
        command.envs([("VCR_MODE", "REPLAY_ONLY"), ("VCR_PATH", "mocklord")]);
    })?;
    let under_run = steps(&copy()?, |command| {
        command.env("MOCKLORD_CACHE_DIR", cache.path());
        command.arg(&mocklord.program).args(["run", "--recording", "cloud.jsonl", "--resume", "--"]);
    })?;
    Ok([plain, under_run, cold, warm])
}

fn steps(stack: &Stack, wrap: impl Fn(&mut Command)) -> Result<f64> {
    seconds(|| STEPS.iter().map(|arguments| stack.terraform(&wrap, arguments)).collect::<Result<Vec<_>>>())
}
