//! `run` keeps Terraform from a state that may be real, however it is called. The `terraform` here only echoes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::commands::{folder, within};
use crate::{assert_has, exits_with};

const REAL: &str = "999988887777";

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
    let local =
        folder(&[("main.tf", ""), ("terraform.tfstate", &state(REAL)), ("mock.tfstate", &state("123456789012"))]);
    assert_has(&exits_with(2, &mut within(&local, &["run", "terraform", "apply"])), REAL);
    exits_with(2, &mut within(&local, &["run", "sh", "-c", "cd bin && terraform -chdir=.. state rm x"]));
    exits_with(2, &mut within(&local, &["run", "sh", "-c", "cd bin && ./terraform -chdir=.. apply"]));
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
        assert_has(&script(2, files, text), REAL);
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
    let folder = folder(&[("made.json", &state(REAL)), ("bin/tofu", "#!/bin/sh\ncp made.json terraform.tfstate\n")]);
    fs::set_permissions(folder.path().join("bin/tofu"), fs::Permissions::from_mode(0o755)).unwrap();
    let apply = || within(&folder, &["run", "--account", REAL, "tofu", "apply"]);
    exits_with(0, &mut apply());
    exits_with(0, &mut apply());
    fs::write(folder.path().join("terraform.tfstate"), state(REAL).replace("vpc-1", "vpc-2")).unwrap();
    exits_with(2, &mut apply());
}
