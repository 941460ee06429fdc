//! Under `run` and `env`, the real Terraform and Terragrunt change nothing real.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use super::safety::Bystander;
use super::{VPC, contents, mocklord, sandbox_with};
use crate::support::{Engine, Outcome, Run, Sandbox, Server, Stack, test};

const APPLY: [&str; 4] = ["terraform", "apply", "-auto-approve", "-no-color"];
const SECRET: &str = r#"
    resource "random_password" "a" { length = 16 }
    resource "local_sensitive_file" "a" {
      filename = "secret"
      content  = random_password.a.result
    }"#;

pub fn tests() -> Vec<Trial> {
    vec![
        test("run::guard::a_state_of_secrets_alone_is_real", a_state_of_secrets_alone_is_real),
        test("run::guard::a_call_by_path_stops", a_call_by_path_stops),
        test("run::guard::terragrunt_goes_through_a_shim", terragrunt_goes_through_a_shim),
        test("run::guard::other_providers_need_to_be_allowed", other_providers_need_to_be_allowed),
        test("run::guard::a_mocked_provider_need_not_be_allowed", a_mocked_provider_need_not_be_allowed),
        test("run::guard::a_query_is_guarded", a_query_is_guarded),
        test("run::guard::provisioners_need_to_be_allowed", provisioners_need_to_be_allowed),
        test("run::guard::endpoints_need_to_be_allowed", endpoints_need_to_be_allowed),
        test("run::guard::an_old_provider_reaches_the_server", an_old_provider_reaches_the_server),
        test("run::guard::env_gives_the_same_guard", env_gives_the_same_guard),
    ]
}

fn initialised(files: &[(&str, &str)]) -> Result<Sandbox> {
    Ok(Stack::new(sandbox_with(files)?.path(), Engine::TERRAFORM)?.sandbox)
}

fn run(sandbox: &Sandbox, options: &[&str], command: &[&str]) -> Result<Outcome> {
    mocklord(sandbox, &[&["run"], options, &["--"], command].concat())
}

/// A stack that was applied without Mocklord.
fn deployed() -> Result<Sandbox> {
    let sandbox = initialised(&[("main.tf", SECRET)])?;
    sandbox.command("terraform")?.args(&APPLY[1..]).run()?.succeeds()?;
    Ok(sandbox)
}

fn state_and_secret(sandbox: &Sandbox) -> Result<[Vec<u8>; 2]> {
    Ok([fs::read(sandbox.path().join("terraform.tfstate"))?, fs::read(sandbox.path().join("secret"))?])
}

fn a_state_of_secrets_alone_is_real() -> Result<()> {
    let sandbox = deployed()?;
    let before = state_and_secret(&sandbox)?;
    let outcome = run(&sandbox, &["--allow-provider=local"], &["terraform", "destroy", "-auto-approve"])?;
    outcome.exits_with(2)?.complains("terraform.tfstate was not written under Mocklord's guard")?;
    ensure!(state_and_secret(&sandbox)? == before, "the deployment has changed");
    Ok(())
}

fn a_call_by_path_stops() -> Result<()> {
    let sandbox = deployed()?;
    let before = state_and_secret(&sandbox)?;
    let calls = [
        "destroy -auto-approve",
        "apply -auto-approve -destroy",
        "refresh",
        "init",
        "plan",
        "test",
        "import random_password.b x",
        "taint random_password.a",
        "state rm random_password.a",
        "state mv random_password.a random_password.b",
        "state push terraform.tfstate",
        "workspace new other",
    ];
    for program in ["terraform", "tofu"].map(|name| sandbox.tool("bin").join(name)) {
        for setting in ["", "TF_CLI_ARGS=-no-color"] {
            let script = calls.map(|call| format!("! {setting} {} {call} || exit 9\n", program.display())).concat();
            run(&sandbox, &[], &["sh", "-c", &script])?.succeeds()?.complains("-mocklord-guard-stops-this-call")?;
        }
    }
    ensure!(state_and_secret(&sandbox)? == before, "the deployment has changed");
    Ok(())
}

fn terragrunt_goes_through_a_shim() -> Result<()> {
    let bystander = Bystander::start()?;
    let backend =
        format!("terraform {{\n backend \"http\" {{ address = \"http://127.0.0.1:{}\" }}\n}}\n", bystander.port);
    let sandbox = sandbox_with(&[
        ("remote/main.tf", &backend),
        ("remote/terragrunt.hcl", ""),
        ("local/main.tf", VPC),
        ("local/terragrunt.hcl", ""),
    ])?;
    let program = sandbox.tool("bin/terraform").display().to_string();
    let joined = format!("--tf-path={program}");
    for (variable, flags) in [(Some(&program), vec![]), (None, vec!["--tf-path", &program]), (None, vec![&joined])] {
        let apply = |unit: &str| {
            let mut command = sandbox.command(Server::binary())?;
            command.args(["run", "--", "terragrunt", "apply", "-auto-approve"]).args(&flags);
            command.envs(variable.map(|path| ("TG_TF_PATH", path))).current_dir(sandbox.path().join(unit)).run()
        };
        apply("remote")?.exits_with(2)?.complains("remote backend 'http'")?;
        apply("local")?.succeeds()?.complains("1 resource left behind")?;
    }
    ensure!(!bystander.is_reached(), "the backend was reached");
    Ok(())
}

fn other_providers_need_to_be_allowed() -> Result<()> {
    let main = r#"
        variable "used" { default = "" }
        data "local_file" "read" { filename = "main.tf" }
        resource "random_pet" "a" {}
        data "external" "a" {
          count   = var.used == "external" ? 1 : 0
          program = ["sh", "-c", "touch external; echo {}"]
        }
        resource "local_file" "a" {
          count    = var.used == "local" ? 1 : 0
          filename = "local"
          content  = ""
        }"#;
    let sandbox = initialised(&[("main.tf", main)])?;
    run(&sandbox, &[], &APPLY)?.succeeds()?;
    let mut allowed = Vec::new();
    for name in ["external", "local"] {
        let variable = format!("-var=used={name}");
        let apply = [&APPLY[..], &[&variable]].concat();
        let allowing = |allowed: &[String]| run(&sandbox, &Vec::from_iter(allowed.iter().map(String::as_str)), &apply);
        allowing(&allowed)?.succeeds()?.complains(&format!("--allow-provider {name} runs it"))?;
        ensure!(!sandbox.path().join(name).exists(), "{name} has run");
        allowed.push(format!("--allow-provider={name}"));
        if name == "local" {
            allowing(&allowed)?.exits_with(2)?.complains("a stand-in for local_file; destroy it")?;
            run(&sandbox, &[], &["terraform", "destroy", "-auto-approve"])?.succeeds()?;
        }
        allowing(&allowed)?.succeeds()?;
        ensure!(sandbox.path().join(name).exists(), "{name} has not run");
    }
    // No stand-in takes the place of what has really been made.
    run(&sandbox, &[], &["terraform", "destroy", "-auto-approve", "-refresh=false"])?.exits_with(2)?;
    Ok(())
}

fn a_mocked_provider_need_not_be_allowed() -> Result<()> {
    let tests = "mock_provider \"local\" {}\nrun \"first\" {}\nrun \"second\" {}\n";
    for program in ["terraform", "tofu"] {
        let sandbox = sandbox_with(&[("main.tf", SECRET), ("a.tftest.hcl", tests)])?;
        let script = format!("{program} init && {program} test -no-color");
        run(&sandbox, &[], &["sh", "-c", &script])?.succeeds()?.prints("2 passed, 0 failed")?;
        ensure!(!sandbox.path().join("secret").exists(), "the provider has run");
    }
    Ok(())
}

fn a_query_is_guarded() -> Result<()> {
    let main = r#"
        data "external" "a" { program = ["sh", "-c", "touch mark; echo {}"] }
        provider "aws" { region = lookup(data.external.a.result, "region", "eu-west-1") }"#;
    let sandbox = initialised(&[("main.tf", main), ("a.tfquery.hcl", r#"list "aws_vpc" "a" { provider = aws }"#)])?;
    let query = ["terraform", "query", "-no-color"];
    run(&sandbox, &[], &query)?.succeeds()?.complains("--allow-provider external runs it")?;
    ensure!(!sandbox.path().join("mark").exists(), "the program has run");
    run(&sandbox, &["--allow-provider=external"], &query)?.succeeds()?.prints("list.aws_vpc.a").map(drop)
}

fn provisioners_need_to_be_allowed() -> Result<()> {
    let module = "resource \"terraform_data\" \"a\" {\n  provisioner \"local-exec\" { command = \"touch mark\" }\n}\n";
    let sandbox = initialised(&[("main.tf", "module \"a\" { source = \"./a\" }"), ("a/main.tf", module)])?;
    run(&sandbox, &[], &["terraform", "plan", "-out=saved"])?.succeeds()?;
    run(&sandbox, &[], &APPLY)?.exits_with(2)?.complains("the provisioner at a/main.tf:2")?;
    sandbox.write("a/main.tf", "")?;
    run(&sandbox, &[], &["terraform", "apply", "saved"])?.exits_with(2)?;
    ensure!(!sandbox.path().join("mark").exists(), "the provisioner has run");
    sandbox.write("a/main.tf", module)?;
    run(&sandbox, &["--allow-provisioners"], &APPLY)?.succeeds()?;
    ensure!(sandbox.path().join("mark").exists(), "the provisioner has not run");
    Ok(())
}

fn endpoints_need_to_be_allowed() -> Result<()> {
    let other = Server::start(&[])?;
    let main = format!("provider \"aws\" {{\n  endpoints {{ ec2 = \"{}\" }}\n}}\n{VPC}", other.url());
    let sandbox = initialised(&[("main.tf", &main)])?;
    run(&sandbox, &[], &APPLY)?.exits_with(2)?.complains("send ec2 to another server; --allow-endpoints")?;
    ensure!(!other.download_recording()?.contains("CreateVpc"), "the other server was called");
    run(&sandbox, &["--allow-endpoints"], &APPLY)?.succeeds()?;
    ensure!(other.download_recording()?.contains("CreateVpc"), "the other server was not called");
    Ok(())
}

/// It does not know `AWS_ENDPOINT_URL`. The proxy stands for the real AWS.
fn an_old_provider_reaches_the_server() -> Result<()> {
    let bystander = Bystander::start()?;
    let stack = Stack::new(sandbox_with(&[("main.tf", VPC)])?.path(), Engine::TERRAFORM_AWS_4)?;
    let mut command = stack.sandbox.command(Server::binary())?;
    command.env("HTTPS_PROXY", format!("http://127.0.0.1:{}", bystander.port));
    command.args(["run", "--", "terraform", "plan"]).run()?.succeeds()?.prints("1 to add")?;
    ensure!(!bystander.is_reached(), "a call was meant for AWS");
    Ok(())
}

fn env_gives_the_same_guard() -> Result<()> {
    let server = Server::start(&[])?;
    let in_shell = |sandbox: &Sandbox, script: &str| {
        let script = format!("eval \"$($0 env)\"; eval \"$($0 env)\"; {script}");
        sandbox.command("/bin/sh")?.args(["-c", &script]).arg(Server::binary()).env("MOCKLORD_URL", server.url()).run()
    };
    let real = deployed()?;
    let before = state_and_secret(&real)?;
    in_shell(&real, "terraform destroy -auto-approve")?.exits_with(2)?.complains("may be a real state")?;
    in_shell(&real, &format!("{} destroy -auto-approve", real.tool("bin/terraform").display()))?.exits_with(1)?;
    ensure!(state_and_secret(&real)? == before, "the deployment has changed");
    in_shell(&real, "eval \"$($0 env --no-guard)\"; terraform destroy -auto-approve")?.succeeds()?;

    let mock = sandbox_with(&[("stack/main.tf", VPC)])?;
    let before = contents(&mock.path().join("stack"))?;
    in_shell(&mock, "$0 verify stack")?.succeeds()?;
    ensure!(contents(&mock.path().join("stack"))? == before, "the folder has changed");
    let life = "cd stack && terraform init && terraform apply -auto-approve && terraform destroy -auto-approve";
    in_shell(&mock, life)?.succeeds()?;
    ensure!(server.download_recording()?.contains("DeleteVpc"), "the server was not called");
    Ok(())
}
