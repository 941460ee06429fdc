//! Policies in `verify` and `run`.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use super::{VPC, mocklord, sandbox_with, scenario, verify};
use crate::support::{Engine, Stack, root, test};

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::policies::judge_the_state_and_warn", judge_the_state_and_warn),
        test("verify::policies::a_denied_call_is_a_fault", a_denied_call_is_a_fault),
        test("verify::policies::name_the_resource_that_made_it", name_the_maker),
        test("verify::policies::read_the_plan_as_conftest_does", read_the_plan),
        test("run::policies_read_the_saved_plan", read_the_saved_plan),
        test("run::policies_read_every_saved_plan", read_every_saved_plan),
        test("run::policies_know_the_addresses", policies_know_the_addresses_in_run),
    ]
}

fn example(name: &str) -> String {
    root().join("examples/policies").join(name).display().to_string()
}

fn judge_the_state_and_warn() -> Result<()> {
    let known = "[[known-fault]]\naddress = \"aws_instance.app\"\nerror = \"policy\"\nreason = \"tagged later\"\n";
    let sandbox = sandbox_with(&[("stack/main.tf", &scenario("web-tier/main.tf")?), ("stack/mocklord.toml", known)])?;
    let [tags, ports] = ["required_tags.rego", "only_web_ports.rego"].map(example);
    let options = ["verify", "stack", "--policy", &tags, "--policy", &ports, "--var", "ssh_from=0.0.0.0/0"];
    let outcome =
        mocklord(&sandbox, &options)?.exits_with(1)?.prints("FAIL policies 2 faults main.tf:13 aws_vpc.main")?;
    let outcome = outcome.prints("aws_lb.web")?.prints("lacks the tags Environment, Owner")?;
    outcome
        .prints("known main.tf:56 aws_instance.app[0]")?
        .prints("note policy: main.tf:56 aws_instance.app[1]: i-")
        .map(drop)
}

/// The database has the name of its subnet group, and the volumes are those of an Auto Scaling group's machines.
fn name_the_maker() -> Result<()> {
    let outcome = verify(&root().join("examples/three-tier"), &["--policy", &example("encrypted_storage.rego")])?;
    outcome
        .exits_with(1)?
        .prints("aws_db_instance.shop shop is not")?
        .prints("aws_autoscaling_group.app vol-")
        .map(drop)
}

const OF_A_PLAN: &str = r#"package main

deny contains sprintf("%-16s has no tags", [change.address]) if {
	some change in input.resource_changes
	change.change.actions == ["create"]
	change.change.after_unknown.id
	change.change.after.tags == null
}

warn contains sprintf("%s runs %s", [resource.address, provisioner.expressions.command.constant_value]) if {
	some resource in input.configuration.root_module.module_calls[_].module.resources
	some provisioner in resource.provisioners
}

deny contains "a provider has a secret key" if input.configuration.provider_config[_].expressions.secret_key
"#;

/// The plan is that of the stack as it is written, and has what Mocklord cannot judge too.
fn read_the_plan() -> Result<()> {
    let main = "provider \"aws\" { profile = \"ops\" }\nresource \"aws_athena_workgroup\" \"a\" { name = \"a\" }\nmodule \"a\" { source = \"./a\" }\n";
    let module = "resource \"terraform_data\" \"a\" {\n  provisioner \"local-exec\" { command = \"true\" }\n}\n";
    let sandbox = sandbox_with(&[
        ("stack/main.tf", &format!("{VPC}{main}")),
        ("stack/a/main.tf", module),
        ("p.rego", OF_A_PLAN),
    ])?;
    let outcome = mocklord(&sandbox, &["verify", "stack", "--policy", "p.rego"])?.exits_with(1)?;
    let outcome = outcome.prints("FAIL policies 2 faults main.tf:1 aws_vpc.main aws_vpc.main has no tags")?;
    outcome.prints("main.tf:5 aws_athena_workgroup.a")?.prints("note policy: terraform_data.a runs true").map(drop)
}

fn read_the_saved_plan() -> Result<()> {
    let stack = Stack::new(sandbox_with(&[("main.tf", VPC), ("p.rego", OF_A_PLAN)])?.path(), Engine::TERRAFORM)?;
    let plan =
        |more: &[&str]| mocklord(&stack.sandbox, &[&["run", "--policy=p.rego", "terraform", "plan"], more].concat());
    plan(&["-out=saved"])?.exits_with(1)?.complains("the policies deny: aws_vpc.main has no tags")?;
    plan(&[])?.exits_with(2)?.complains("the command has saved none").map(drop)
}

fn read_every_saved_plan() -> Result<()> {
    let sandbox = sandbox_with(&[
        ("first/main.tf", r#"resource "terraform_data" "a" {}"#),
        ("second/main.tf", r#"resource "terraform_data" "b" {}"#),
        ("p.rego", "package main\ndeny contains input.resource_changes[_].address\ndeny contains \"once\""),
    ])?;
    let script = "terraform -chdir=first plan -out=saved && terraform -chdir=second plan -out=saved";
    let outcome = mocklord(&sandbox, &["run", "--policy=p.rego", "sh", "-c", script])?.exits_with(1)?;
    outcome.complains("the policies deny: once terraform_data.a terraform_data.b").map(drop)
}

fn a_denied_call_is_a_fault() -> Result<()> {
    let sandbox = sandbox_with(&[("stack/main.tf", &format!("provider \"aws\" {{ region = \"us-east-1\" }}\n{VPC}"))])?;
    let outcome =
        mocklord(&sandbox, &["verify", "stack", "--policy", &example("allowed_regions.rego")])?.exits_with(1)?;
    ensure!(!outcome.stdout.contains("--skip-rule"), "{outcome}");
    outcome.prints("FAIL applies")?.prints("aws_vpc.main")?.prints("the region us-east-1 is not allowed").map(drop)
}

fn policies_know_the_addresses_in_run() -> Result<()> {
    let stack = Stack::new(sandbox_with(&[("main.tf", VPC)])?.path(), Engine::TERRAFORM)?;
    let options = ["run", "--policy", &example("required_tags.rego"), "--", "terraform", "apply", "-auto-approve"];
    mocklord(&stack.sandbox, &options)?.exits_with(1)?.complains("the policies deny: aws_vpc.main: vpc-").map(drop)
}
