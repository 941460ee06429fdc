//! `--from` with a state or a plan, and `--beside`. The states come from another sandbox, with its own account and seed.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::{Value as Json, json};

use super::{edit, mocklord, sandbox_with, scenario};
use crate::support::{Engine, Outcome, Sandbox, copy_stack, name_of, root, stacks_in, test};

const FORMS: [&str; 3] = ["app.tfstate", "app.json", "app.plan.json"];

pub fn tests() -> Result<Vec<Trial>> {
    let examples = stacks_in("examples")?.into_iter().filter(|folder| name_of(folder) != "tofu-test");
    let own =
        examples.map(|it| test(format!("verify::states::is_no_change::{}", name_of(&it)), move || is_no_change(&it)));
    let others = [
        test("verify::states::each_form_keeps_its_drift_and_its_secrets", each_form_keeps_its_drift),
        test("verify::states::look_ups_and_a_plans_variables_are_real", look_ups_are_real),
        test("verify::states::a_function_needs_no_code_and_keeps_its_versions", function_keeps_its_versions),
        test("verify::states::keep_a_task_definitions_revision", keep_a_revision),
        test("verify::states::of_an_older_provider", of_an_older_provider),
        test("verify::states::beside_show_what_is_taken_and_who_holds_on", beside),
        test("verify::states::each_listed_stack_names_its_own", each_listed_stack_names_its_own),
        test("verify::states::nothing_may_act_on_the_real_resources", nothing_may_act),
    ];
    Ok(own.chain(others).collect())
}

/// Applies the stacks of these files, in their order. Each is `FOLDER.tfstate`, or `FOLDER.json` or `FOLDER.plan.json` for what
/// `terraform show` prints.
fn deploy(sandbox: &Sandbox, files: &[&str]) -> Result<()> {
    let script = |file: &&str| {
        let (folder, form) = file.split_once('.').unwrap_or_default();
        let print = match form {
            "json" => "terraform show -json",
            "plan.json" => "terraform plan -out plan >&2; terraform show -json plan",
            _ => "cat terraform.tfstate",
        };
        format!(
            "(cd {folder}; test -f terraform.tfstate || (terraform init; terraform apply -auto-approve) >&2; {print}) >{file}\n"
        )
    };
    let script = String::from_iter(files.iter().map(script)) + "rm */terraform.tfstate";
    let run = ["run", "--lenient", "--seed", "7", "--account", "111122223333", "--", "sh", "-ec", &script];
    mocklord(sandbox, &run)?.succeeds().map(drop)
}

fn verify(sandbox: &Sandbox, from: &str, options: &[&str]) -> Result<Outcome> {
    mocklord(sandbox, &[&["verify", "app", "--from", from], options].concat())
}

fn ensure_no_change(outcome: Outcome) -> Result<()> {
    let report: Json = outcome.succeeds()?.stdout.parse()?;
    let Json::Object(change) = &report["change"] else { anyhow::bail!("{report:#}") };
    ensure!(change["resources"] == json!([]) && change["rebuilt"]["inexact"] == json!([]), "{report:#}");
    ensure!(change["rebuilt"]["exact"].as_u64() > Some(0), "{report:#}");
    Ok(())
}

fn is_no_change(example: &Path) -> Result<()> {
    let sandbox = sandbox_with(&[])?;
    copy_stack(example, &sandbox.path().join("app"))?;
    deploy(&sandbox, &["app.tfstate"])?;
    ensure_no_change(verify(&sandbox, "app.tfstate", &["--json"])?)
}

fn keep_a_revision() -> Result<()> {
    let sandbox = sandbox_with(&[])?;
    copy_stack(&root().join("examples/fargate"), &sandbox.path().join("app"))?;
    deploy(&sandbox, &["app.tfstate"])?;
    let state = fs::read_to_string(sandbox.path().join("app.tfstate"))?;
    let state = state.replace("task-definition/orders:1", "task-definition/orders:17");
    sandbox.write("app.tfstate", &state.replace("\"revision\": 1,", "\"revision\": 17,"))?;
    ensure_no_change(verify(&sandbox, "app.tfstate", &["--json"])?)
}

fn each_form_keeps_its_drift() -> Result<()> {
    let stack = scenario("deployed.tf")?;
    let sandbox = sandbox_with(&[("app/main.tf", &stack.replace("= 20", "= 200"))])?;
    deploy(&sandbox, &FORMS)?;
    for form in FORMS {
        // AWS has another name for the load balancer than the sandbox.
        edit(&sandbox, form, "elb.amazonaws.com", "elb.example.com")?;
        sandbox.write("app/main.tf", &stack.replace("= 20", "= 200"))?;
        ensure_no_change(verify(&sandbox, form, &["--json"])?)?;
        edit(&sandbox, "app/main.tf", "\"The shop\"", "\"The shop\"\ntags = { Team = \"web\" }")?;
        verify(&sandbox, form, &[])?.succeeds()?.prints("updates 1,")?.prints("the next plan is empty")?;

        sandbox.write("app/main.tf", &stack.replace("Hunter2-Hunter2", "Hunter@"))?;
        let outcome = verify(&sandbox, form, &["-v"])?.exits_with(1)?;
        ensure!(!outcome.to_string().contains("Hunter"), "{outcome}");
        outcome.prints("what is deployed has allocated_storage = 200")?;
    }
    Ok(())
}

fn function_keeps_its_versions() -> Result<()> {
    let sandbox = sandbox_with(&[("app/main.tf", &scenario("function.tf")?)])?;
    let code = sandbox.path().join("app/code.zip");
    std::fs::write(&code, include_bytes!("scenarios/code.zip"))?;
    deploy(&sandbox, &["app.tfstate"])?;
    std::fs::remove_file(code)?;
    edit(&sandbox, "app.tfstate", r#"version": "1""#, r#"version": "3""#)?;
    let report: Json = verify(&sandbox, "app.tfstate", &["--json"])?.succeeds()?.stdout.parse()?;
    ensure!(
        report["change"]["rebuilt"]["exact"] == 4 && report["change"]["rebuilt"]["inexact"] == json!([]),
        "{report:#}"
    );
    Ok(())
}

fn look_ups_are_real() -> Result<()> {
    let network = r#"
        resource "aws_vpc" "shared" {
          cidr_block = "10.9.0.0/16"
          tags       = { Name = "shared" }
        }
        output "zone" { value = "us-east-1b" }"#;
    let app = r#"
        variable "block" {}
        data "aws_vpc" "shared" { tags = { Name = "shared" } }
        data "aws_caller_identity" "me" {}
        data "terraform_remote_state" "network" {
          backend = "local"
          config  = { path = "../network/terraform.tfstate" }
        }
        resource "terraform_data" "owner" { input = { account = data.aws_caller_identity.me.account_id } }
        resource "aws_subnet" "own" {
          vpc_id            = data.aws_vpc.shared.id
          cidr_block        = var.block
          availability_zone = data.terraform_remote_state.network.outputs.zone
        }"#;
    let sandbox = sandbox_with(&[
        ("network/main.tf", network),
        ("app/main.tf", app),
        ("app/a.auto.tfvars", "block = \"10.9.1.0/24\""),
    ])?;
    deploy(&sandbox, &[&["network.tfstate"], &FORMS[..]].concat())?;
    fs::remove_file(sandbox.path().join("app/a.auto.tfvars"))?;
    ensure_no_change(verify(&sandbox, "app.plan.json", &["--json"])?)?;
    verify(&sandbox, "app.tfstate", &["--guess"])?
        .exits_with(3)?
        .prints("nothing changes")?
        .prints("from app.tfstate")?;
    verify(&sandbox, "app.json", &["--var", "block=10.9.2.0/24"])?.succeeds()?.prints("replaces 1")?;
    verify(&sandbox, "app.tfstate", &["--var", "block=10.8.1.0/24"])?
        .exits_with(1)?
        .prints("InvalidSubnet.Range")
        .map(drop)
}

fn of_an_older_provider() -> Result<()> {
    let stack = scenario("deployed.tf")?.replace("insecure_value", "value");
    let old = Sandbox::new(Engine::TERRAFORM_AWS_4)?;
    old.write("app/main.tf", &stack)?;
    deploy(&old, &["app.tfstate"])?;
    let state = old.path().join("app.tfstate").display().to_string();
    let outcome =
        verify(&sandbox_with(&[("app/main.tf", &stack)])?, &state, &["--json", "--binary", "tofu"])?.succeeds()?;
    let change = outcome.stdout.parse::<Json>()?["change"].take();
    let is_mild = |it: &Json| it["action"] == "update" && !it["arguments"].to_string().contains("region");
    ensure!(
        change["rebuilt"]["exact"] == 9 && change["resources"].as_array().is_some_and(|all| all.iter().all(is_mild)),
        "{change:#}"
    );
    Ok(())
}

const NETWORK: &str = r#"
    resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
    resource "aws_security_group" "shared" {
      name   = "shared"
      vpc_id = aws_vpc.main.id
    }
    output "vpc_id" { value = aws_vpc.main.id }
    output "group_id" { value = aws_security_group.shared.id }"#;

const APP: &str = r#"
    data "terraform_remote_state" "network" {
      backend = "local"
      config  = { path = "../network/terraform.tfstate" }
    }
    resource "aws_subnet" "own" {
      vpc_id     = data.terraform_remote_state.network.outputs.vpc_id
      cidr_block = "10.0.1.0/24"
    }
    resource "aws_network_interface" "own" {
      subnet_id       = aws_subnet.own.id
      security_groups = [data.terraform_remote_state.network.outputs.group_id]
    }"#;

fn two_stacks(files: &[&str]) -> Result<Sandbox> {
    let sandbox = sandbox_with(&[("network/main.tf", NETWORK), ("app/main.tf", APP)])?;
    deploy(&sandbox, files)?;
    Ok(sandbox)
}

fn beside() -> Result<()> {
    let sandbox = two_stacks(&["network.tfstate", "network.json", "app.tfstate"])?;
    let another = ["verify", "app", "--beside", "network.json"];
    mocklord(&sandbox, &another)?.succeeds()?.prints("nothing is left behind")?;
    let outcome = mocklord(&sandbox, &[&another[..], &["--beside", "app.tfstate"]].concat())?.exits_with(1)?;
    outcome.prints("InvalidSubnet.Conflict")?.prints("it meets aws_subnet.own of app.tfstate")?;

    edit(&sandbox, "network/main.tf", "= \"shared\"", "= \"common\"")?;
    let rename = ["verify", "network", "--from", "network.tfstate"];
    mocklord(&sandbox, &rename)?.succeeds()?;
    let outcome = mocklord(&sandbox, &[&rename[..], &["--beside", "app.tfstate"]].concat())?.exits_with(1)?;
    outcome.prints("aws_network_interface.own of app.tfstate still uses it").map(drop)
}

fn each_listed_stack_names_its_own() -> Result<()> {
    let sandbox = two_stacks(&["network.tfstate", "app.plan.json"])?;
    let list = "[[stack]]\npath = 'network'\nfrom = '../network.tfstate'\n\
                [[stack]]\npath = 'app'\nfrom = '../app.plan.json'\nbuilds-on = ['network']";
    sandbox.write("mocklord.toml", list)?;
    mocklord(&sandbox, &["verify"])?.succeeds()?.prints("network nothing changes")?.prints("app nothing changes")?;
    edit(
        &sandbox,
        "network/main.tf",
        "value = aws_security_group.shared.id",
        "value = aws_vpc.main.default_security_group_id",
    )?;
    mocklord(&sandbox, &["verify"])?
        .succeeds()?
        .prints("aws_network_interface.own would be updated: security_groups")?;
    edit(&sandbox, "network/main.tf", "10.0.0.0/16", "10.1.0.0/16")?;
    mocklord(&sandbox, &["verify", "--stack", "network"])?
        .exits_with(1)?
        .prints("of app.plan.json still uses it")
        .map(drop)
}

fn nothing_may_act() -> Result<()> {
    let state = json!({"version": 4, "lineage": "a", "resources": []});
    let sandbox =
        sandbox_with(&[("app/main.tf", "resource \"terraform_data\" \"a\" {}"), ("state", &state.to_string())])?;
    verify(&sandbox, "state", &[])?.succeeds()?.prints("creates 1")?;
    for flag in ["--allow-provisioners", "--allow-endpoints", "--allow-provider=helm"] {
        verify(&sandbox, "state", &[flag])?.exits_with(2)?.prints("would act on the real resources")?;
    }
    Ok(())
}
