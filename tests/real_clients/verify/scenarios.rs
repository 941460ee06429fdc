//! Stacks as their owners have them: each gets a true verdict.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::{Value, json};

use super::{VPC, mocklord, sandbox_with, scenario, verify_text};
use crate::support::{Engine, Run, Sandbox, Server, test};

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::scenarios::a_stand_in_hides_no_fault", a_stand_in_hides_no_fault),
        test("verify::scenarios::every_fault_shows_in_one_run", every_fault_shows_in_one_run),
        test("verify::scenarios::one_cause_is_listed_once", one_cause_is_listed_once),
        test("verify::scenarios::a_vpc_from_elsewhere_is_assumed", a_vpc_from_elsewhere_is_assumed),
        test("verify::scenarios::what_uses_an_assumption_is_still_judged", what_uses_an_assumption_is_still_judged),
        test(
            "verify::scenarios::a_look_up_in_the_stacks_own_vpc_is_not_assumed",
            a_look_up_in_the_stacks_own_vpc_is_not_assumed,
        ),
        test("verify::scenarios::well_known_images_are_in_the_catalog", well_known_images_are_in_the_catalog),
        test("verify::scenarios::an_unknown_image_passes_without_its_rule", an_unknown_image_passes_without_its_rule),
        test(
            "verify::scenarios::only_terraform_decides_that_syntax_is_wrong",
            only_terraform_decides_that_syntax_is_wrong,
        ),
        test(
            "verify::scenarios::a_failure_over_a_stand_ins_value_is_no_fault",
            a_failure_over_a_stand_ins_value_is_no_fault,
        ),
        test(
            "verify::scenarios::a_pass_is_quiet_but_for_an_output_that_changes",
            a_pass_is_quiet_but_for_an_output_that_changes,
        ),
        test(
            "verify::scenarios::profiles_are_accounts_under_every_provider",
            profiles_are_accounts_under_every_provider,
        ),
        test("verify::scenarios::the_copy_has_all_that_the_stack_uses", the_copy_has_all_that_the_stack_uses),
    ]
}

fn a_stand_in_hides_no_fault() -> Result<()> {
    let outcome = verify_text(&scenario("hidden-fault/main.tf")?, &[])?.exits_with(1)?;
    outcome
        .prints("main.tf:6 aws_db_instance.db")?
        .prints("db.t9.huge")?
        .prints("unjudged aws_athena_workgroup.jobs")?
        .prints("judged 1 of 2 resources")?;
    Ok(())
}

fn every_fault_shows_in_one_run() -> Result<()> {
    let report: Value = verify_text(&scenario("four-faults/main.tf")?, &["--json"])?.exits_with(1)?.stdout.parse()?;
    let faults = report["faults"].as_array().into_iter().flatten();
    let found: Value = faults.map(|fault| json!([fault["rule"], fault["places"][0]["line"]])).collect();
    ensure!(
        found == json!([["zone", 8], ["security-group-text", 11], ["db-class", 17], ["db-credentials", 19]]),
        "{report:#}"
    );
    Ok(())
}

fn one_cause_is_listed_once() -> Result<()> {
    let main = "resource \"aws_vpc\" \"a\" {\n  count = 2\n  cidr_block = \"10.${count.index}.0.0/16\"\n  tags = { k = format(\"%0300d\", 1) }\n}\n";
    verify_text(main, &[])?.exits_with(1)?.prints("1 fault main.tf:4 aws_vpc.a[0] main.tf:4 aws_vpc.a[1]")?;
    Ok(())
}

fn a_vpc_from_elsewhere_is_assumed() -> Result<()> {
    let outcome = verify_text(&scenario("existing-vpc/main.tf")?, &[])?.exits_with(3)?;
    outcome
        .prints("pass applies")?
        .prints("pass destroys")?
        .prints("assumed data.aws_vpc.shared (main.tf:3): a VPC")?
        .prints("1 item to review")?;
    Ok(())
}

fn what_uses_an_assumption_is_still_judged() -> Result<()> {
    let main = r#"
        data "aws_vpc" "shared" { tags = { Name = "shared" } }
        data "aws_subnets" "private" { tags = { Tier = "private" } }
        data "aws_security_group" "db" { name = "db" }
        data "aws_iam_role" "monitoring" { name = "monitoring" }
        data "aws_kms_key" "data" { key_id = "alias/data" }
        data "aws_secretsmanager_secret_version" "login" { secret_id = "login" }
        data "aws_ssm_parameter" "user" { name = "/db/username" }
        data "aws_db_subnet_group" "other" { name = "other" }
        resource "aws_db_subnet_group" "own" { subnet_ids = data.aws_subnets.private.ids }
        resource "aws_network_interface" "given" { subnet_id = "subnet-0123456789abcdef0" }
        resource "aws_db_instance" "db" {
          engine                 = "postgres"
          instance_class         = "db.t3.micro"
          allocated_storage      = 20
          storage_encrypted      = true
          kms_key_id             = data.aws_kms_key.data.arn
          username               = data.aws_ssm_parameter.user.value
          password               = jsondecode(data.aws_secretsmanager_secret_version.login.secret_string).password
          db_subnet_group_name   = aws_db_subnet_group.own.name
          vpc_security_group_ids = [data.aws_security_group.db.id]
          monitoring_interval    = 60
          monitoring_role_arn    = data.aws_iam_role.monitoring.arn
          skip_final_snapshot    = true
          deletion_protection    = true
        }
        import {
          to = aws_internet_gateway.adopted
          id = "igw-0123456789abcdef0"
        }
        resource "aws_internet_gateway" "adopted" {}"#;
    let outcome = verify_text(main, &["--orders", "1"])?
        .exits_with(3)?
        .prints("judged 4 of 4 resources")?
        .prints("10 items to review")?;
    outcome.prints("assumed subnet subnet-0123456789abcdef0")?.prints("assumed aws_internet_gateway.adopted")?;
    verify_text(&main.replace("db.t3.micro", "db.t9.huge"), &[])?.exits_with(1)?.prints("1 fault")?;
    Ok(())
}

fn a_look_up_in_the_stacks_own_vpc_is_not_assumed() -> Result<()> {
    let main = format!("{VPC}data \"aws_subnet\" \"none\" {{ vpc_id = aws_vpc.main.id }}\n");
    verify_text(&main, &[])?.exits_with(1)?.prints("no matching EC2 Subnet")?;
    Ok(())
}

fn well_known_images_are_in_the_catalog() -> Result<()> {
    let report: Value = verify_text(&scenario("public-images/main.tf")?, &["--json"])?.exits_with(3)?.stdout.parse()?;
    let assumed: Value =
        report["assumed"][0]["places"].as_array().into_iter().flatten().map(|it| it["address"].clone()).collect();
    ensure!(assumed == json!([r#"data.aws_ami.x["dlami"]"#, r#"data.aws_ami.x["marketplace"]"#]), "{report:#}");
    Ok(())
}

fn an_unknown_image_passes_without_its_rule() -> Result<()> {
    verify_text(&scenario("skip-ami-root-device/main.tf")?, &["--skip-rule", "ami"])?.succeeds()?;
    Ok(())
}

fn only_terraform_decides_that_syntax_is_wrong() -> Result<()> {
    let sandbox =
        sandbox_with(&[("right/main.tf", &scenario("heredoc/main.tf")?), ("wrong/main.tf", "\nresource {{")])?;
    fs::write(sandbox.path().join("right/more.tf"), b"# caf\xe9\nlocals {\n  twice = { a = 1, a = 2 }\n}\n")?;
    mocklord(&sandbox, &["verify", "right"])?.succeeds()?;
    mocklord(&sandbox, &["verify", "wrong"])?.exits_with(1)?.prints("main.tf:2")?;
    Ok(())
}

fn a_failure_over_a_stand_ins_value_is_no_fault() -> Result<()> {
    let main = r#"
        data "external" "range" { program = ["false"] }
        resource "aws_vpc" "main" { cidr_block = data.external.range.result.cidr }
        resource "aws_subnet" "a" {
          vpc_id     = aws_vpc.main.id
          cidr_block = "172.31.0.0/24"
        }"#;
    verify_text(main, &[])?
        .exits_with(3)?
        .prints("pass applies")?
        .prints("unjudged data.external.range")?
        .prints("unjudged aws_subnet.a")?;
    Ok(())
}

fn a_pass_is_quiet_but_for_an_output_that_changes() -> Result<()> {
    let main = r#"
        data "aws_ami" "linux" {
          most_recent = true
          owners      = ["amazon"]
          name_regex  = "^al2023-ami-2023.*x86_64"
        }
        resource "aws_instance" "kept" {
          ami                     = data.aws_ami.linux.id
          instance_type           = "t3.micro"
          disable_api_termination = true
        }
        output "now" { value = uuid() }"#;
    let report: Value = verify_text(main, &["--json"])?.succeeds()?.stdout.parse()?;
    ensure!(report["notes"] == json!(["the next plan would change the output now"]), "{report:#}");
    Ok(())
}

fn profiles_are_accounts_under_every_provider() -> Result<()> {
    let main = r#"
        provider "aws" {
          region  = "eu-west-1"
          profile = "production"
        }
        provider "aws" {
          alias   = "staging"
          region  = "eu-west-1"
          profile = "staging"
        }
        resource "aws_placement_group" "one" {
          name     = "same"
          strategy = "spread"
        }
        resource "aws_placement_group" "other" {
          provider = aws.staging
          name     = "same"
          strategy = "spread"
        }
        resource "aws_athena_workgroup" "jobs" { name = "jobs" }"#;
    for engine in [Engine::TERRAFORM_AWS_3, Engine::TERRAFORM_AWS_4, Engine::TERRAFORM_AWS_5, Engine::OPENTOFU] {
        let sandbox = Sandbox::new(engine)?;
        fs::write(sandbox.path().join("main.tf"), main)?;
        let options = ["verify", "--binary", engine.program, "--expect", "state.json", "--update"];
        mocklord(&sandbox, &options)?.exits_with(3)?.prints("pass destroys")?.prints("judged 2 of 3 resources")?;
        ensure!(fs::read_to_string(sandbox.path().join("state.json"))?.contains("123456789012/eu-west-1"));
    }
    Ok(())
}

fn the_copy_has_all_that_the_stack_uses() -> Result<()> {
    let main = r#"
        terraform {
          cloud {
            organization = "example"
            workspaces { name = "production" }
          }
        }
        module "linked" {
          source = "./linked"
          block  = { production = "10.0.0.0/16" }[terraform.workspace]
        }"#;
    let module = "variable \"block\" {}\nresource \"aws_vpc\" \"a\" {\n  cidr_block = var.block\n  lifecycle { prevent_destroy = true }\n}\n";
    let sandbox = sandbox_with(&[
        ("stack/main.tofu", main),
        ("stack/bucket.tfstate.tf", VPC),
        ("stack/tests/a.tftest.hcl", "run \"a\" {\n  module { source = \"example.invalid/a/b/c\" }\n}\n"),
        ("elsewhere/main.tf", module),
    ])?;
    std::os::unix::fs::symlink(sandbox.path().join("elsewhere"), sandbox.path().join("stack/linked"))?;
    sandbox
        .command(Server::binary())?
        .args(["verify", "stack"])
        .run()?
        .succeeds()?
        .prints("judged 2 of 2 resources, with OpenTofu")?;
    ensure!(fs::read_to_string(sandbox.path().join("elsewhere/main.tf"))? == module, "the module has changed");
    Ok(())
}
