//! `run`, `env` and `state`, and what `verify` does before it needs Terraform.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::{Server, assert_has, ec2, element, exits_with, mocklord};

const FIXTURE: &str =
    r#"{"action": "CreateVpc", "parameters": {"CidrBlock": "10.0.0.0/16"}, "values": {"vpc": "vpc-0abc"}}"#;

/// A folder with these files, and a `terraform` that does nothing.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/echo", folder.path().join("bin/terraform")).unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

pub fn within(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = mocklord(arguments);
    command.current_dir(folder).env("PATH", format!("{}/bin:/usr/bin:/bin", folder.path().display()));
    command.env("MOCKLORD_CACHE_DIR", folder.path().join(".cache"));
    command
}

#[test]
fn run_isolates_its_child_and_passes_on_its_status() {
    let inherited = [
        ("AWS_PROFILE", "production"),
        ("AWS_SESSION_TOKEN", "production"),
        ("AWS_ACCESS_KEY_ID", "production"),
        ("AWS_ENDPOINT_URL_SQS", "https://production.example"),
        ("AWS_ENDPOINT_URL_EC2", "http://localhost:9000/production"),
        ("AWS_ENDPOINT_URL_S3", "http://localhost:9000"),
    ];
    let printed = exits_with(7, mocklord(&["run", "--", "sh", "-c", "env; exit 7"]).envs(inherited));
    assert!(!printed.contains("production"), "{printed}");
    for line in [
        "AWS_ENDPOINT_URL=http://127.0.0.1:",
        "AWS_ENDPOINT_URL_S3=",
        "sent to another server, and not judged:\n  AWS_ENDPOINT_URL_S3",
        "AWS_CONFIG_FILE=/dev/null",
        "VCR_MODE=REPLAY_ONLY",
    ] {
        assert_has(&printed, line);
    }
    assert!(!exits_with(0, &mut mocklord(&["run", "--real-waits", "env"])).contains("VCR_MODE"));
    assert_has(&exits_with(127, &mut mocklord(&["run", "no-such-program"])), "no-such-program");
}

#[test]
fn run_forwards_signals_and_sums_up() {
    let script = "trap 'exit 0' TERM; echo $AWS_ENDPOINT_URL; for i in $(seq 600); do sleep 0.05; done; exit 9";
    let mut command = mocklord(&["run", "--fail-on-leftovers", "--", "sh", "-c", script]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut url = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
    let agent = ureq::config::Config::builder().proxy(None).http_status_as_error(false).build().new_agent();
    let call = |form: &str| {
        agent.get(format!("{}/?Action={form}", url.trim())).call().unwrap().body_mut().read_to_string().unwrap()
    };
    let created = call("CreateVpc&CidrBlock=10.0.0.0/16");
    for form in [
        "CreateVpc&CidrBlock=10.0.0.0/8",
        "CreateCoipPool",
        "DescribeVpcs&VpcId.1=vpc-0def",
        "GetCallerIdentity&Colour=red",
    ] {
        call(form);
    }
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();

    let output = child.wait_with_output().unwrap();
    let summary = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{summary}");
    let leftover = format!("1 resource left behind:\n  {}", element(&created, "vpcId"));
    for part in [
        "5 calls, 1 change",
        "1 refusal:\n  ec2:CreateVpc: InvalidVpc.Range",
        "ec2:CreateCoipPool",
        "sts:GetCallerIdentity Colour",
        &leftover,
    ] {
        assert_has(&summary, part);
    }
}

#[test]
fn an_interrupt_ends_a_slow_policy() {
    let slow =
        "package main\ndeny if { r := numbers.range(1, 5000); some a in r; some b in r; some c in r; a + b + c < 0 }";
    let folder = folder(&[("slow.rego", slow)]);
    let mut child = within(&folder, &["run", "--policy", "slow.rego", "true"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut summary = BufReader::new(child.stderr.take().unwrap());
    summary.read_line(&mut String::new()).unwrap();
    // One that comes between the summary and the policy is lost.
    while child.try_wait().unwrap().is_none() {
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn run_compares_with_the_expected_state() {
    let folder = folder(&[
        ("a.jsonl", FIXTURE),
        ("b.jsonl", &FIXTURE.replace("/16\"", "/16\", \"InstanceTenancy\": \"dedicated\"")),
    ]);
    let run = |fixture, more: &[&str]| {
        within(
            &folder,
            &[&["run", "--fail-on-leftovers", "--replay", fixture, "--expect", "state.json"], more, &["true"]].concat(),
        )
    };
    assert_has(&exits_with(2, &mut run("a.jsonl", &[])), "--update writes it");
    exits_with(0, &mut run("a.jsonl", &["--update"]));
    exits_with(0, &mut run("a.jsonl", &[]));
    assert_has(&exits_with(1, &mut run("b.jsonl", &[])), r#"InstanceTenancy: "default" -> "dedicated""#);
}

#[test]
fn an_expected_state_holds_what_only_other_actions_show() {
    let bucket = r#"{"action": "CreateBucket", "parameters": {"Bucket": "site"}}"#;
    let versioning = r#"{"action": "PutBucketVersioning", "parameters": {"Bucket": "site", "VersioningConfiguration": {"Status": "Enabled"}}}"#;
    let folder = folder(&[("a.jsonl", bucket), ("b.jsonl", &format!("{bucket}\n{versioning}"))]);
    let run =
        |more: &[&str]| within(&folder, &[&["run", "--expect", "state.json", "--replay"], more, &["true"]].concat());
    exits_with(0, &mut run(&["a.jsonl", "--update"]));
    assert_has(&exits_with(1, &mut run(&["b.jsonl"])), r#"site Configuration Versioning: {"Status":"Enabled"}"#);
}

#[test]
fn verify_says_why_it_cannot_start() {
    let stack = folder(&[("main.tf", ""), ("bin/terragrunt.hcl", "")]);
    assert_has(&exits_with(2, within(&stack, &["verify"]).env("PATH", "")), "neither terraform nor tofu");
    assert_has(&exits_with(2, &mut within(&folder(&[]), &["verify"])), "no .tf files");
    assert_has(&exits_with(2, &mut within(&stack, &["verify", "bin"])), "is a Terragrunt unit");
    assert_has(&exits_with(2, &mut within(&stack, &["verify", "-var-file=none.tfvars"])), "none.tfvars");
    assert_has(
        &exits_with(2, &mut within(&folder(&[("main.tf", "\nresource {{")]), &["verify"])),
        "main.tf cannot be made safe: line 2",
    );
}

#[test]
fn verify_stops_unless_terraform_has_recorded_a_local_backend() {
    assert_has(
        &exits_with(2, &mut within(&folder(&[("main.tf", "")]), &["verify"])),
        "could not be replaced with a local one",
    );
}

#[test]
fn the_settings_file_is_strict_and_allows_nothing() {
    for (text, complaint) in [
        ("# Ours.\n\nskip_rules = []", "mocklord.toml:3: there is no key `skip_rules`; the nearest is `skip-rule`"),
        ("allow-provisioners = true", "mocklord.toml:1: `allow-provisioners` can only be given on the command line"),
        ("binary = \"./evil\"", "mocklord.toml:1: unknown variant `./evil`"),
        ("seed = 1\norders = \"many\"", "mocklord.toml:2: invalid type"),
    ] {
        assert_has(
            &exits_with(2, &mut within(&folder(&[("main.tf", ""), ("mocklord.toml", text)]), &["verify"])),
            complaint,
        );
    }
}

#[test]
fn verify_stops_a_command_that_hangs() {
    let record = r#"mkdir -p .terraform; echo '{"backend": {"type": "local"}}' >.terraform/terraform.tfstate"#;
    let hanging = folder(&[("main.tf", ""), ("hang", &format!("#!/bin/sh\n{record}\n[ $1 != apply ] || sleep 60\n"))]);
    fs::set_permissions(hanging.path().join("hang"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_has(&exits_with(3, &mut within(&hanging, &["verify", "--binary", "./hang", "--timeout", "2"])), "--timeout");
}

#[test]
fn env_prints_what_a_shell_can_take() {
    let script =
        format!("eval \"$({} env -p 4321)\"; echo \"$AWS_ENDPOINT_URL [$AWS_PROFILE]\"", Server::binary().display());
    assert_eq!(
        exits_with(0, Command::new("sh").args(["-c", &script]).env("AWS_PROFILE", "x")),
        "http://127.0.0.1:4321 []\n"
    );
    for (format, line) in [
        ("fish", "set -gx AWS_REGION 'us-east-1'\n"),
        ("powershell", "$env:AWS_REGION = 'us-east-1'\n"),
        ("dotenv", "\nAWS_REGION=us-east-1\n"),
    ] {
        assert_has(&exits_with(0, &mut mocklord(&["env", "--format", format])), line);
    }
}

#[test]
fn env_keeps_any_value_within_its_quotes() {
    for (format, region, line) in [
        ("powershell", "a’; exit; ‘b'", "$env:AWS_REGION = 'a’’; exit; ‘‘b'''\n"),
        ("dotenv", "a\nPATH=$HOME\"", concat!(r#"AWS_REGION="a\nPATH=\$HOME\"""#, "\n")),
    ] {
        assert_has(&exits_with(0, &mut mocklord(&["env", "--format", format, "--region", region])), line);
    }
}

#[test]
fn an_error_in_a_file_cannot_steer_the_terminal() {
    let line = r#"{"action": "DeleteVpc\u001b[2J\nforged"}"#;
    let folder = folder(&[("fixture.json", line), ("catalog.json", r#"{"a\u001b[2J\nforged": []}"#)]);
    for arguments in [&["state", "fixture.json"][..], &["-p", "0", "--catalog", "catalog.json"]] {
        let printed = exits_with(2, &mut within(&folder, arguments));
        assert_has(&printed, r"\u{1b}[2J\nforged");
        assert!(!printed.contains('\u{1b}') && printed.lines().count() == 1, "{printed}");
    }
}

#[test]
fn state_is_the_same_from_a_server_and_from_its_recording() {
    let server = Server::start(&[]).unwrap();
    let created = ec2(&server, "CreateVpc&CidrBlock=10.0.0.0/16").unwrap();
    let folder = folder(&[("a.jsonl", &server.download_recording().unwrap())]);
    for (form, part) in [(&[][..], element(&created, "vpcId")), (&["--json"], "<vpc:10.0.0.0/16>")] {
        let from_server = exits_with(0, mocklord(&["state", "--url", server.url()]).args(form));
        assert_eq!(from_server, exits_with(0, within(&folder, &["state", "a.jsonl"]).args(form)));
        assert_has(&from_server, part);
    }
}

#[test]
fn completions_and_rules_are_printed() {
    assert_has(&exits_with(0, &mut mocklord(&["completions", "bash"])), "--fail-on-leftovers");
    assert_has(&exits_with(0, &mut mocklord(&["rules"])), "vpcs-per-region");
}
