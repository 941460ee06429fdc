//! `--from`.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use super::{VPC, mocklord, sandbox_with};
use crate::support::test;

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::upgrades::reports_an_upgrade", reports_an_upgrade),
        test("verify::upgrades::stops_when_stuck", stops_when_stuck),
        test("verify::upgrades::the_old_version_may_be_out_of_date", the_old_version_may_be_out_of_date),
        test(
            "verify::upgrades::one_more_order_is_compared_with_a_new_deployment",
            one_more_order_is_compared_with_a_new_deployment,
        ),
    ]
}

fn reports_an_upgrade() -> Result<()> {
    let old = format!("{VPC}resource \"aws_internet_gateway\" \"old\" {{}}\n");
    let new = VPC.replace("\"10.0.0.0/16\"", "var.block") + "variable \"block\" {}\nvariable \"added\" {}\n";
    let sandbox =
        sandbox_with(&[("old/main.tf", &old), ("new/main.tf", &new), ("values.tfvars", "block = \"10.1.0.0/16\"")])?;
    let options = [
        "--var-file",
        "values.tfvars",
        "-var",
        "added=1",
        "--json",
        "--junit",
        "junit.xml",
        "--expect",
        "state.json",
        "--update",
    ];
    let outcome =
        mocklord(&sandbox, &[&["verify", "new", "--from", "old", "--binary", "tofu"], &options[..]].concat())?
            .succeeds()?;

    let report: Value = serde_json::from_str(&outcome.stdout)?;
    let losses = json!(["aws_internet_gateway.old would be destroyed", "aws_vpc.main would be replaced: cidr_block"]);
    ensure!(report["verdict"] == "passed" && report["checks"][0]["details"] == losses, "the report is {report:#}");
    let junit = fs::read_to_string(sandbox.path().join("junit.xml"))?;
    ensure!(
        roxmltree::Document::parse(&junit)?.descendants().filter(|node| node.has_tag_name("testcase")).count() == 5,
        "{junit}"
    );
    ensure!(fs::read_to_string(sandbox.path().join("state.json"))?.contains("10.1.0.0/16"));
    Ok(())
}

/// Terraform forgets the subnet, and then cannot delete the VPC.
fn stops_when_stuck() -> Result<()> {
    let old = format!(
        "{VPC}resource \"aws_subnet\" \"a\" {{\n  vpc_id = aws_vpc.main.id\n  cidr_block = \"10.0.0.0/24\"\n}}\n"
    );
    let new = format!("{VPC}removed {{\n  from = aws_subnet.a\n  lifecycle {{\n    destroy = false\n  }}\n}}\n");
    let sandbox = sandbox_with(&[("old/main.tf", &old), ("new/main.tf", &new)])?;
    let ends = [(&[][..], "FAIL destroys"), (&["--real-waits", "--patience", "2"], "FAIL destroys stopped")];
    for (options, line) in ends {
        let outcome = mocklord(&sandbox, &[&["verify", "new", "--from", "old"], options].concat())?.exits_with(1)?;
        outcome.prints(line)?.prints("DependencyViolation")?.prints("still uses it")?;
    }
    Ok(())
}

fn the_old_version_may_be_out_of_date() -> Result<()> {
    let old = r#"
        resource "random_pet" "name" {}
        resource "aws_internet_gateway" "kept" {}
        resource "aws_db_instance" "retired" {
          engine              = "postgres"
          engine_version      = "14.1"
          instance_class      = "db.t3.micro"
          allocated_storage   = 20
          username            = "app"
          password            = "long-enough"
          skip_final_snapshot = true
        }"#;
    let new =
        format!("{VPC}removed {{\n  from = aws_internet_gateway.kept\n  lifecycle {{\n    destroy = false\n  }}\n}}\n");
    let sandbox = sandbox_with(&[("old/main.tf", old), ("new/main.tf", &new)])?;
    let outcome = mocklord(&sandbox, &["verify", "new", "--from", "old"])?.succeeds()?;
    outcome.prints("random_pet.name would be destroyed")?.prints("nothing is left behind")?;
    Ok(())
}

/// No two applies reach the same state, which a comparison of one state with itself would miss.
fn one_more_order_is_compared_with_a_new_deployment() -> Result<()> {
    let new = r#"
        resource "aws_vpc" "main" {
          cidr_block = "10.0.0.0/16"
          tags       = { Made = sha1(uuid()) }
          lifecycle {
            ignore_changes = [tags, tags_all]
          }
        }"#;
    let sandbox = sandbox_with(&[("old/main.tf", VPC), ("new/main.tf", new)])?;
    mocklord(&sandbox, &["verify", "new", "--from", "old", "--orders", "1"])?
        .exits_with(1)?
        .prints("it reaches another state")?;
    Ok(())
}
