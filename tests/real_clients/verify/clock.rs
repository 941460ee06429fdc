//! Waits are skipped, on every version of the provider.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::Value;

use super::{mocklord, sandbox_with, verify, verify_text};
use crate::support::{Engine, Sandbox, Stack, root, test};

/// Each command is stopped long before this sleep could really end.
const A_LONG_SLEEP: &str = r#"resource "time_sleep" "settling" { create_duration = "2h" }"#;

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::clock::a_database_takes_no_time_on_provider_5", a_database_takes_no_time),
        test("verify::clock::a_waiter_gets_all_its_polls", a_waiter_gets_all_its_polls),
        test("verify::clock::a_long_sleep_is_no_hang", a_long_sleep_is_no_hang),
        test("verify::clock::a_provisioner_gets_its_real_time", a_provisioner_gets_its_real_time),
        test("verify::clock::real_waits_give_the_same_report", real_waits_give_the_same_report),
        test("run::skips_waits", run_skips_waits),
    ]
}

/// The provider would sleep for 80 s in one command.
fn a_database_takes_no_time() -> Result<()> {
    let example = root().join("examples/database");
    let arguments = ["verify", &example.to_string_lossy(), "--timeout", "60"];
    mocklord(&Sandbox::new(Engine::TERRAFORM_AWS_5)?, &arguments)?.succeeds()?.prints("pass destroys").map(drop)
}

/// The provider wants to read the same rules ten times within three minutes.
fn a_waiter_gets_all_its_polls() -> Result<()> {
    let main = r#"
        resource "aws_s3_bucket" "logs" { bucket = "logs" }
        resource "aws_s3_bucket_lifecycle_configuration" "logs" {
          bucket = aws_s3_bucket.logs.id
          rule {
            id     = "expire"
            status = "Enabled"
            filter { prefix = "old/" }
            expiration { days = 30 }
          }
        }"#;
    let sandbox = Sandbox::new(Engine::TERRAFORM_AWS_5)?;
    fs::write(sandbox.path().join("main.tf"), main)?;
    mocklord(&sandbox, &["verify", "--timeout", "50"])?.succeeds()?.prints("judged 2 of 2").map(drop)
}

fn a_long_sleep_is_no_hang() -> Result<()> {
    let main =
        A_LONG_SLEEP.replace("2h", "15m") + "\nresource \"aws_sns_topic\" \"a\" { depends_on = [time_sleep.settling] }";
    verify_text(&main, &["--timeout", "60"])?.succeeds()?.prints("pass destroys").map(drop)
}

/// The sleep would overtake the command if time were skipped while that runs.
fn a_provisioner_gets_its_real_time() -> Result<()> {
    let main = r#"
        resource "terraform_data" "slow" {
          provisioner "local-exec" { command = "sleep 2; touch done" }
        }
        resource "time_sleep" "before" { create_duration = "1s" }
        resource "time_sleep" "settling" {
          create_duration = "10m"
          depends_on      = [time_sleep.before]
        }
        resource "terraform_data" "later" {
          provisioner "local-exec" { command = "test -e done" }
          depends_on = [time_sleep.settling]
        }"#;
    verify_text(main, &["--allow-provisioners", "--timeout", "60"])?.succeeds().map(drop)
}

fn real_waits_give_the_same_report() -> Result<()> {
    let report = |options: &[&str]| -> Result<Value> {
        let outcome = verify(&root().join("examples/network"), &[&["--json"], options].concat())?.succeeds()?;
        let mut report: Value = serde_json::from_str(&outcome.stdout)?;
        report["checks"].as_array_mut().into_iter().flatten().for_each(|check| check["seconds"] = Value::Null);
        Ok(report)
    };
    let (skipped, real) = (report(&[])?, report(&["--real-waits"])?);
    ensure!(skipped == real && skipped["checks"].is_array(), "{skipped}\ndiffers from\n{real}");
    Ok(())
}

fn run_skips_waits() -> Result<()> {
    let stack = Stack::new(sandbox_with(&[("main.tf", A_LONG_SLEEP)])?.path(), Engine::TERRAFORM)?;
    let command = ["run", "--", "timeout", "120", "terraform", "apply", "-auto-approve"];
    mocklord(&stack.sandbox, &command)?.succeeds()?;
    ensure!(fs::read_to_string(stack.sandbox.path().join("terraform.tfstate"))?.contains("settling"));
    Ok(())
}
