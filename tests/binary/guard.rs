//! `run` keeps Terraform from a state that may be real, however it is called. The `terraform` here only echoes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::commands::{folder, within};
use crate::{assert_has, exits_with};

const REAL: &str = "999988887777";
const REFUSAL: &str = "may be a real state, and the command would overwrite it";

fn state(account: &str) -> String {
    let instance = json!({"attributes": {"arn": format!("arn:aws:ec2:us-east-1:{account}:vpc/vpc-1")}});
    json!({"resources": [{"mode": "managed", "type": "aws_vpc", "instances": [instance]}]}).to_string()
}

/// Runs a script that the command line does not show.
#[track_caller]
fn script(status: i32, files: &[(&str, &str)], text: &str) -> String {
    let folder = folder(&[files, &[("deploy.sh", text)]].concat());
    exits_with(status, &mut within(&folder, &["run", "sh", "deploy.sh"]))
}

#[test]
fn run_guards_real_state() {
    let local = folder(&[("main.tf", ""), ("terraform.tfstate", &state(REAL))]);
    assert_has(&exits_with(2, &mut within(&local, &["run", "terraform", "apply"])), REFUSAL);
    exits_with(2, &mut within(&local, &["run", "sh", "-c", "cd bin && terraform -chdir=.. state rm x"]));
    exits_with(2, &mut within(&local, &["run", "bin/terraform", "apply"]));
    exits_with(2, &mut within(&local, &["run", "--account", REAL, "terraform", "apply"]));
    exits_with(0, &mut within(&local, &["run", "terraform", "plan"]));
    exits_with(0, &mut within(&local, &["run", "bin/terraform", "apply", "-state=mock.tfstate"]));
    exits_with(0, &mut within(&local, &["run", "--no-guard", "terraform", "apply"]));

    let remote = folder(&[("main.tf", "terraform {\n  backend \"gcs\" {}\n}\n")]);
    assert_has(&exits_with(2, &mut within(&remote, &["run", "terraform", "destroy"])), "gcs");
    exits_with(0, &mut within(&remote, &["run", "terraform", "init", "-backend=false"]));
    exits_with(0, &mut within(&remote, &["run", "terraform", "test"]));
}

#[test]
fn only_an_empty_state_is_not_real() {
    let password = json!({"mode": "managed", "type": "random_password", "instances": [{"attributes": {"id": "none"}}]});
    for (status, text) in [
        (2, state("123456789012")),
        (2, json!({"resources": [password], "outputs": {}}).to_string()),
        (2, json!({"resources": [], "outputs": {"key": {"value": "real"}}}).to_string()),
        (2, json!({"encrypted_data": "real"}).to_string()),
        (0, json!({"resources": [], "outputs": {}}).to_string()),
        (0, String::new()),
    ] {
        script(status, &[("terraform.tfstate", &text)], "terraform destroy");
    }
}

#[test]
fn only_a_call_through_a_shim_loses_the_flag() {
    let folder = folder(&[("bin/tofu", "#!/bin/sh\necho \"[$TF_CLI_ARGS] [$TF_CLI_ARGS_apply] [$GIT_DIR]\"\n")]);
    fs::set_permissions(folder.path().join("bin/tofu"), fs::Permissions::from_mode(0o755)).unwrap();
    let printed = |options: &[&str], script: &str| {
        let mut command = within(&folder, &[&["run"], options, &["sh", "-c", script]].concat());
        exits_with(0, command.env("TF_CLI_ARGS", "-no-color").env("GIT_DIR", "real"))
    };
    assert_has(&printed(&[], "tofu apply"), "[-no-color] [] []\n");
    assert_has(&printed(&[], "env -i PATH=$PATH tofu apply"), "[] [] []\n");
    assert_has(&printed(&[], "bin/tofu apply"), "-from-the-PATH -no-color] [-mocklord-guard-");
    assert_has(&printed(&["--no-guard"], "bin/tofu apply"), "[-no-color] [] [real]\n");
}

#[test]
fn what_no_relay_can_hold_is_refused() {
    let remote_state = "data \"terraform_remote_state\" \"a\" {\n  backend = \"gcs\"\n}\n";
    assert_has(&script(2, &[("a.tf", remote_state)], "terraform plan"), "a.tf:1 opens a real backend");
    script(0, &[("a.tf", &remote_state.replace("gcs", "local"))], "terraform plan");
    assert_has(&script(2, &[], "terraform test -cloud-run=a/b/c"), "would run in HCP Terraform");
    let attached = r#"TF_REATTACH_PROVIDERS='{"example.com/a/b": {}}' terraform plan"#;
    assert_has(&script(2, &[], attached), "--allow-provider example.com/a/b runs it");
}

#[test]
fn a_file_for_another_host_has_the_flag_and_no_shims() {
    let folder = folder(&[]);
    let dotenv = |options: &[&str]| exits_with(0, within(&folder, &["env", "--format=dotenv"]).args(options));
    let has = |text: String| ["\nTF_CLI_ARGS=-mocklord-guard-", "\nPATH="].map(|line| text.contains(line));
    assert_eq!(has(dotenv(&[])), [true, true]);
    assert_eq!(has(dotenv(&["--url=http://mocklord:8000"])), [true, false]);
    assert_eq!(has(dotenv(&["--no-guard"])), [false, false]);
}

#[test]
fn every_way_to_a_real_state_is_seen() {
    let real = state(REAL);
    let in_workspace = [("terraform.tfstate.d/live/terraform.tfstate", &*real)];
    let backend = |settings: &str| format!("terraform {{\n  backend \"local\" {{\n    {settings}\n  }}\n}}\n");
    let recorded = json!({"backend": {"type": "local", "config": {"path": "real.tfstate"}}}).to_string();
    for (files, text) in [
        (&[("terraform.tfstate", &*real)][..], "terraform apply || true"),
        (&in_workspace, "mkdir .terraform; echo live >.terraform/environment; terraform apply"),
        (&in_workspace, "TF_WORKSPACE=live terraform apply"),
        (&in_workspace, "terraform workspace delete -force live"),
        (&[("real.tfstate", &real)], "TF_CLI_ARGS_apply='-state \"real.tfstate\"' terraform apply"),
        (&[("real.tfstate", &real)], "terraform apply -backup=real.tfstate"),
        (&[("real.tfstate", &real)], "terraform init -force-copy -backend-config=path=real.tfstate"),
        (&[("real.tfstate", &real), (".terraform/terraform.tfstate", &recorded)], "terraform apply"),
        (
            &[("s/live/terraform.tfstate", &real), ("a.tf", &backend("workspace_dir = \"s\""))],
            "TF_WORKSPACE=live terraform destroy",
        ),
        (
            &[("real.tfstate", &real), ("a.tf", &backend("")), ("a.tofu", &backend("path = \"real.tfstate\""))],
            "terraform apply",
        ),
    ] {
        assert_has(&script(2, files, text), REFUSAL);
    }
    script(0, &in_workspace, "terraform apply");
}

#[test]
fn it_refuses_when_it_cannot_tell() {
    assert_has(&script(2, &[("a.tf", "terraform {{")], "terraform init"), "may name a backend");
    assert_has(&script(2, &[("terraform.tfstate", "{")], "terraform apply"), "may be a real state");
    assert_has(&script(2, &[("saved", "a plan")], "terraform apply saved"), "was not made under");
    script(0, &[("saved", "a plan")], "terraform plan -out saved && terraform apply saved");
}

#[test]
fn a_mocks_state_is_known_until_it_is_used_elsewhere() {
    let folder = folder(&[
        ("made.json", &state(REAL)),
        ("bin/tofu", "#!/bin/sh\n[ $1 != apply ] || cp made.json terraform.tfstate\n"),
    ]);
    fs::set_permissions(folder.path().join("bin/tofu"), fs::Permissions::from_mode(0o755)).unwrap();
    let apply = || within(&folder, &["run", "--account", REAL, "tofu", "apply"]);
    exits_with(0, &mut apply());
    exits_with(0, &mut apply());
    fs::write(folder.path().join("terraform.tfstate"), state(REAL).replace("vpc-1", "vpc-2")).unwrap();
    exits_with(2, &mut apply());
}
