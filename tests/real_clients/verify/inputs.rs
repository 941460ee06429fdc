//! What is missing, `--guess`, and `mocklord.toml`.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use super::{mocklord, sandbox_with, scenario, verify_text};
use crate::support::{Run, Server, test};

const ZONE_ELSEWHERE: &str = r#"
    resource "aws_ebs_volume" "data" {
      availability_zone = "eu-west-1a"
      size              = 1
    }"#;

pub fn tests() -> Vec<Trial> {
    vec![
        test(
            "verify::inputs::a_key_pair_and_an_image_are_faults_until_declared",
            a_key_pair_and_an_image_are_faults_until_declared,
        ),
        test("verify::inputs::one_run_names_all_that_is_missing", one_run_names_all_that_is_missing),
        test("verify::inputs::the_settings_give_variables_and_outputs", the_settings_give_variables_and_outputs),
        test("verify::inputs::accepting_writes_names_and_no_secret", accepting_writes_names_and_no_secret),
        test("verify::inputs::a_guess_causes_no_fault_and_hides_none", a_guess_causes_no_fault_and_hides_none),
        test(
            "verify::inputs::a_zone_of_another_region_asks_for_the_region",
            a_zone_of_another_region_asks_for_the_region,
        ),
        test(
            "verify::inputs::the_region_comes_from_the_environment_or_the_profile",
            the_region_comes_from_the_environment_or_the_profile,
        ),
    ]
}

fn a_key_pair_and_an_image_are_faults_until_declared() -> Result<()> {
    let sandbox = sandbox_with(&[("main.tf", &scenario("own-ami-and-key/main.tf")?)])?;
    let outcome = mocklord(&sandbox, &["verify"])?.exits_with(1)?.prints("the account must hold this key pair")?;
    outcome.prints(r#"exists = ["key-pair ops"]"#)?.prints(r#"exists = ["image ami-0a1b2c3d4e5f60718"]"#)?;
    mocklord(&sandbox, &["verify", "--guess"])?.exits_with(3)?.prints("guessed key-pair ops")?;
    fs::write(sandbox.path().join("mocklord.toml"), r#"exists = ["key-pair ops", "image ami-0a1b2c3d4e5f60718"]"#)?;
    mocklord(&sandbox, &["verify"])?.succeeds()?;
    Ok(())
}

fn one_run_names_all_that_is_missing() -> Result<()> {
    let more = "variable \"size\" {}\nresource \"aws_key_pair\" \"a\" { public_key = file(\"absent.pub\") }\n";
    let files = [
        ("a.tf", scenario("remote-state/main.tf")?),
        ("b.tf", scenario("own-ami-and-key/main.tf")?.replace("provider", "#")),
    ];
    let sandbox = sandbox_with(&[(files[0].0, &files[0].1), (files[1].0, &files[1].1), ("c.tf", more)])?;
    let outcome =
        mocklord(&sandbox, &["verify"])?.exits_with(2)?.prints("5 inputs missing")?.prints("--var size=VALUE")?;
    outcome
        .prints("`vpc_id = VALUE` under [remote-state.net]")?
        .prints("c.tf:2 file of aws_key_pair.a.public_key")?
        .prints("key-pair ops")?;
    Ok(())
}

fn the_settings_give_variables_and_outputs() -> Result<()> {
    let main = scenario("remote-state/main.tf")? + "variable \"size\" { type = number }\n";
    let settings =
        "exists = [\"vpc vpc-*\"]\n[variables]\nsize = 2\n[remote-state.net]\nvpc_id = \"vpc-0123456789abcdef0\"\n";
    let sandbox = sandbox_with(&[("main.tf", &main), ("mocklord.toml", settings)])?;
    mocklord(&sandbox, &["verify"])?.succeeds()?.prints("accepted 1 assumed")?;
    mocklord(&sandbox, &["verify", "-v"])?
        .succeeds()?
        .prints("assumed vpc vpc-0123456789abcdef0 (main.tf:8, accepted)")?;
    Ok(())
}

fn accepting_writes_names_and_no_secret() -> Result<()> {
    let main = r#"
        variable "password" { sensitive = true }
        variable "stage" {
          validation {
            condition     = can(regex("^(dev|prod)$", var.stage))
            error_message = "No such stage."
          }
        }
        data "aws_vpc" "shared" { tags = { Name = var.stage } }
        resource "aws_athena_workgroup" "jobs" {
          name = "jobs"
          tags = { Password = var.password }
        }"#;
    let example = ("terraform.tfvars.example", "password = \"hunter2hunter2\"\n");
    let sandbox = sandbox_with(&[("main.tf", main), example, ("mocklord.toml", "# Ours.\nregion = \"eu-west-1\"\n")])?;
    mocklord(&sandbox, &["verify", "--guess"])?
        .exits_with(3)?
        .prints("var.password (main.tf:2): from terraform.tfvars.example")?;
    mocklord(&sandbox, &["verify", "--guess", "--accept"])?.succeeds()?;
    let written = fs::read_to_string(sandbox.path().join("mocklord.toml"))?;
    let lines: Vec<&str> = written.lines().filter(|line| line.starts_with("  ")).map(str::trim).collect();
    ensure!(
        lines
            == [
                r#""data.aws_vpc.shared","#,
                r#""var.password","#,
                r#""var.stage","#,
                r#""aws_athena_workgroup.jobs","#
            ],
        "{written}"
    );
    ensure!(written.starts_with("# Ours.\nregion") && !written.contains("hunter2"), "{written}");
    mocklord(&sandbox, &["verify"])?.succeeds()?;
    Ok(())
}

fn a_guess_causes_no_fault_and_hides_none() -> Result<()> {
    let main = r#"
        variable "vpc_cidr" {}
        locals { block = var.vpc_cidr }
        resource "aws_vpc" "main" { cidr_block = local.block }
        resource "aws_subnet" "a" {
          vpc_id            = aws_vpc.main.id
          cidr_block        = "172.31.0.0/24"
          availability_zone = "us-east-1a"
        }"#;
    verify_text(main, &["--guess"])?.exits_with(3)?.prints("unjudged aws_subnet.a")?;
    let with_fault = format!(
        "{main}\nresource \"aws_security_group\" \"a\" {{\n vpc_id = aws_vpc.main.id\n description = \"Bob's\"\n}}"
    );
    verify_text(&with_fault, &["--guess"])?.exits_with(1)?.prints("1 fault")?;
    Ok(())
}

fn a_zone_of_another_region_asks_for_the_region() -> Result<()> {
    verify_text(ZONE_ELSEWHERE, &[])?.exits_with(2)?.prints("has a zone of eu-west-1; give it with --region")?;
    verify_text(ZONE_ELSEWHERE, &["--guess"])?
        .exits_with(3)?
        .prints("guessed region: eu-west-1")?
        .prints("judged 1 of 1")?;
    verify_text(ZONE_ELSEWHERE, &["--region", "us-east-1"])?.exits_with(1)?;
    Ok(())
}

fn the_region_comes_from_the_environment_or_the_profile() -> Result<()> {
    let sandbox =
        sandbox_with(&[("stack/main.tf", ZONE_ELSEWHERE), (".aws/config", "[profile work]\nregion = eu-west-1\n")])?;
    for (name, value) in [("AWS_DEFAULT_REGION", "eu-west-1"), ("AWS_PROFILE", "work")] {
        sandbox.command(Server::binary())?.args(["verify", "stack"]).env(name, value).run()?.succeeds()?;
    }
    Ok(())
}
