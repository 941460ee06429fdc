//! Old and new versions of Terraform, OpenTofu and Terragrunt, and what people put in front of them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use super::{VPC, mocklord, sandbox_with};
use crate::support::{Outcome, Run, Sandbox, Server, root, test};

const DRIFTING: &str = "resource \"terraform_data\" \"a\" { input = fileexists(\"made\") }\n\
                        resource \"local_file\" \"a\" {\n  filename = \"made\"\n  content = \"\"\n  depends_on = [terraform_data.a]\n}\n";

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::programs::the_oldest_versions_work", the_oldest_versions_work),
        test("verify::programs::older_versions_are_refused_by_name", older_versions_are_refused),
        test("verify::programs::a_module_source_takes_variables", a_module_source_takes_variables),
        test("verify::programs::each_profile_of_a_for_each_is_an_account", each_profile_is_an_account),
        test("verify::programs::a_setup_actions_wrapper_is_passed_by", a_wrapper_is_passed_by),
        test("verify::programs::a_changed_exit_status_hides_no_drift", a_changed_exit_status_hides_no_drift),
        test("verify::programs::the_shims_of_mise_work", the_shims_of_mise_work),
    ]
}

fn with_in_front(sandbox: &Sandbox, folders: &[PathBuf], arguments: &[&str]) -> Result<Outcome> {
    sandbox.command(Server::binary())?.args(arguments).env("PATH", sandbox.search_path(folders)?).run()
}

fn with_version(sandbox: &Sandbox, version: &str, arguments: &[&str]) -> Result<Outcome> {
    with_in_front(sandbox, &[sandbox.tool(version).join("bin")], arguments)
}

fn the_oldest_versions_work() -> Result<()> {
    let drifting = "resource \"random_pet\" \"a\" { keepers = { at = uuid() } }\n";
    let sandbox = sandbox_with(&[("drifting/main.tf", drifting), ("main.tf", VPC)])?;
    let [database, unit] = ["database", "terragrunt/live/subnet"].map(|name| root().join("examples").join(name));
    for (version, program, name) in
        [("terraform-1.3.9", "terraform", "Terraform 1.3.9"), ("opentofu-1.9.1", "tofu", "OpenTofu 1.9.1")]
    {
        let verify = |folder: &str| with_version(&sandbox, version, &["verify", folder, "--binary", program]);
        verify(&database.to_string_lossy())?.succeeds()?.prints(name)?;
        verify("drifting")?.prints("random_pet.a would be replaced")?;
        let life = format!("rm -rf .terraform*; {program} init && {program} plan");
        with_version(&sandbox, version, &["run", "--", "sh", "-c", &life])?.succeeds()?.prints("1 to add")?;
    }
    with_version(&sandbox, "terragrunt-0.85.1", &["verify", &unit.to_string_lossy()])?.succeeds().map(drop)
}

fn older_versions_are_refused() -> Result<()> {
    let sandbox = sandbox_with(&[("main.tf", VPC), ("unit/main.tf", VPC), ("unit/terragrunt.hcl", "")])?;
    let too_old = "Terraform 0.13.7 is too old: Mocklord needs Terraform 1.3 or later";
    with_version(&sandbox, "terraform-0.13.7", &["verify"])?.exits_with(2)?.prints(too_old)?;
    with_version(&sandbox, "terraform-0.13.7", &["run", "terraform", "plan"])?.exits_with(2)?.complains(too_old)?;
    for version in ["terragrunt-0.67.16", "terragrunt-0.79.3"] {
        with_version(&sandbox, version, &["verify", "unit"])?
            .exits_with(2)?
            .prints("needs Terragrunt 0.85 or later")?;
    }
    // The packages of Terragrunt do not know their version, and there is none of an older OpenTofu.
    sandbox.write("old/terragrunt", "#!/bin/sh\necho 'terragrunt version v0.72.6'\n")?;
    sandbox.write("old/tofu", "#!/bin/sh\necho 'OpenTofu v1.6.2'\n")?;
    let old = [sandbox.path().join("old")];
    with_in_front(&sandbox, &old, &["verify", "unit"])?.exits_with(2)?.prints("Terragrunt 0.72.6 is too old")?;
    with_in_front(&sandbox, &old, &["verify", "--binary=tofu"])?.exits_with(2)?.prints("needs OpenTofu 1.9").map(drop)
}

fn a_module_source_takes_variables() -> Result<()> {
    let main = "variable \"size\" {\n  type = string\n  const = true\n}\nmodule \"a\" { source = \"./${var.size}\" }\n";
    let sandbox = sandbox_with(&[("stack/main.tf", main), ("stack/large/main.tf", DRIFTING)])?;
    let outcome = mocklord(&sandbox, &["verify", "stack", "--var", "size=large"])?.exits_with(1)?;
    outcome.prints("pass applies 2 resources")?.prints("module.a.terraform_data.a would be updated").map(drop)
}

fn each_profile_is_an_account() -> Result<()> {
    let main = r#"
        locals { profiles = { a = "dev", b = "prod", c = "prod" } }
        provider "aws" { profile = lower("DEV") }
        provider "aws" {
          alias    = "each"
          for_each = local.profiles
          profile  = each.value
        }
        data "aws_caller_identity" "main" {}
        data "aws_caller_identity" "each" {
          for_each = toset(["a", "b", "c"])
          provider = aws.each[each.key]
        }
        locals { ids = [for it in concat([data.aws_caller_identity.main], values(data.aws_caller_identity.each)) : it.id] }
        resource "terraform_data" "a" {
          lifecycle {
            precondition {
              condition     = [for id in local.ids : index(local.ids, id)] == [0, 0, 2, 2] && local.ids[0] == "123456789012"
              error_message = jsonencode(local.ids)
            }
          }
        }"#;
    mocklord(&sandbox_with(&[("stack/main.tofu", main)])?, &["verify", "stack"])?.succeeds().map(drop)
}

/// What the wrappers of `setup-terraform` and `setup-opentofu` do: they write the step's outputs, and turn 2 into 0.
fn wrapper(sandbox: &Sandbox, name: &str, first: &str) -> Result<PathBuf> {
    let real = sandbox.tool("bin").join(name);
    let script = format!(
        "#!/bin/sh\n{first}\n{} \"$@\"\nstatus=$?\necho \"exitcode=$status\" >>\"${{GITHUB_OUTPUT:-/dev/null}}\" || exit 1\n\
         [ $status = 0 ] || [ $status = 2 ]\n",
        real.display()
    );
    sandbox.write(&format!("wrappers/{name}"), &script)
}

fn a_wrapper_is_passed_by() -> Result<()> {
    let sandbox = sandbox_with(&[("stack/main.tf", DRIFTING)])?;
    let outputs = sandbox.write("outputs", "")?;
    for name in ["terraform", "tofu"] {
        let mut command = sandbox.command(Server::binary())?;
        command.args(["verify", "stack", "--binary"]).arg(wrapper(&sandbox, name, "")?).env("GITHUB_OUTPUT", &outputs);
        command.run()?.exits_with(1)?.prints("FAIL idempotent")?.prints("pass destroys")?;
    }
    ensure!(fs::read(outputs)?.is_empty(), "the step has got outputs");
    Ok(())
}

/// This wrapper hides the program behind it.
fn a_changed_exit_status_hides_no_drift() -> Result<()> {
    let sandbox = sandbox_with(&[("stack/main.tf", DRIFTING)])?;
    let wrapper = wrapper(&sandbox, "terraform", "unset TF_LOG")?;
    let mut command = sandbox.command(Server::binary())?;
    command.args(["verify", "stack", "--binary"]).arg(wrapper).env("GITHUB_OUTPUT", sandbox.write("outputs", "")?);
    command.run()?.prints("FAIL idempotent").map(drop)
}

fn the_shims_of_mise_work() -> Result<()> {
    let settings = "[tools]\nterraform = '1.3.9'\nterragrunt = '0.85.1'\n[env]\nSTAGE = 'prod'\n";
    let sandbox = sandbox_with(&[
        ("unit/mise.toml", settings),
        ("unit/main.tf", VPC),
        ("unit/terragrunt.hcl", "terraform_binary = \"terraform\""),
        ("main.tf", ""),
        (".config/mise/config.toml", "[settings]\noffline = true\n"),
    ])?;
    let mise = sandbox.tool("mise-2026.4.3/bin/mise");
    let shims = [sandbox.path().join(".local/share/mise/shims")];
    fs::create_dir_all(&shims[0])?;
    for (name, version) in [("terraform", "1.3.9"), ("terragrunt", "0.85.1")] {
        let installed = sandbox.path().join(".local/share/mise/installs").join(name).join(version);
        fs::create_dir_all(&installed)?;
        symlink(sandbox.tool(&format!("{name}-{version}/bin/{name}")), installed.join(name))?;
        symlink(&mise, shims[0].join(name))?;
    }
    sandbox.command(mise)?.args(["trust", "unit/mise.toml"]).run()?.succeeds()?;
    with_in_front(&sandbox, &shims, &["verify", "unit"])?.succeeds()?.prints("with Terraform 1.3.9")?;
    // Where mise has no version, it hands the call back to the PATH.
    with_in_front(&sandbox, &shims, &["run", "terraform", "plan"])?.succeeds()?.prints("No changes").map(drop)
}
