//! The time to a verdict on a large stack, from nothing and from a state, with each version of the provider.

use std::fs;
use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use super::contender::Contender;
use super::measure::{costs, medians};
use super::report::Target::AtMost;
use super::report::{heading, table, targets};
use super::stack::{self, PROVIDERS, Stack, under_run};

/// Five resources for each of `local.groups`: a subnet, a security group and three rules. One subnet is left out for the VPC.
const OF_ANY_SIZE: &str = r#"
    provider "aws" { region = "us-east-1" }
    resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
    resource "aws_subnet" "all" {
      count      = local.groups - 1
      vpc_id     = aws_vpc.main.id
      cidr_block = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
    }
    resource "aws_security_group" "all" {
      count  = local.groups
      name   = "group-${count.index}"
      vpc_id = aws_vpc.main.id
    }
    resource "aws_security_group_rule" "all" {
      count             = local.groups * 3
      security_group_id = aws_security_group.all[count.index % local.groups].id
      type              = "ingress"
      protocol          = "tcp"
      from_port         = 1000 + count.index
      to_port           = 1000 + count.index
      cidr_blocks       = ["10.0.0.0/16"]
    }"#;

/// What a change adds to that stack.
const ONE_MORE: &str = r#"resource "aws_security_group" "new" { vpc_id = aws_vpc.main.id }"#;

pub fn run(mocklord: &Contender) -> Result<()> {
    let tools = stack::tools()?;
    for major in PROVIDERS {
        heading(&format!("A large stack, provider {major}"));
        let cache = TempDir::new()?;
        let measure = |runs, resources| {
            let stack = stack_of(&tools, resources)?.on_provider(major)?;
            from_nothing_and_from_a_state(&stack, &mocklord.program, cache.path(), runs)
        };
        let ([small, small_change], [large, large_change]) = (measure(5, 100)?, measure(1, 1000)?);
        let columns = ["`verify`, s", "Mocklord's processor time, s", "that of Terraform and the provider, s"];
        let rows = [
            ("100 resources, from nothing", small),
            ("100 resources, from a state", small_change),
            ("1,000 resources, from nothing", large),
            ("1,000 resources, from a state", large_change),
        ];
        table(columns, rows.map(|(name, row)| (name.to_owned(), row)));
        targets([
            ("Mocklord's time for ten times the resources", large[1] / small[1], AtMost(12.0)),
            ("1,000 resources from a state ÷ from nothing", large_change[0] / large[0], AtMost(1.0)),
        ]);
    }
    Ok(())
}

pub fn stack_of(tools: &Path, resources: usize) -> Result<Stack> {
    let stack = Stack::empty(tools)?;
    let text = format!("locals {{ groups = {} }}{OF_ANY_SIZE}", resources / 5);
    fs::write(stack.folder.path().join("main.tf"), text)?;
    Ok(stack)
}

fn from_nothing_and_from_a_state(stack: &Stack, mocklord: &Path, cache: &Path, runs: usize) -> Result<[[f64; 3]; 2]> {
    let verify = |flags: &[&str]| medians(runs, |_| costs(stack.verification(mocklord, cache).args(flags)));
    let from_nothing = verify(&[])?;
    for arguments in [&["init"][..], &["apply", "-auto-approve"]] {
        stack.terraform(|command| under_run(command, mocklord, cache, &[]), arguments)?;
    }
    fs::write(stack.folder.path().join("change.tf"), ONE_MORE)?;
    Ok([from_nothing, verify(&["--from", "terraform.tfstate"])?])
}
