//! `verify` harms nothing: each known way to reach the world is closed, and each layer holds with the others off.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use mocklord_verify::{SafetyLayers, Settings};
use rustix::process::{Pid, Signal, kill_process};

use super::{VPC, contents, mocklord, sandbox_with, scenario};
use crate::support::{Run, Sandbox, Server, entries, test};

/// A server on this machine that stands for anything real. It only notes that it was reached.
pub(super) struct Bystander {
    pub port: u16,
    is_reached: Arc<AtomicBool>,
}

impl Bystander {
    pub fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let bystander = Self { port: listener.local_addr()?.port(), is_reached: Arc::default() };
        let is_reached = Arc::clone(&bystander.is_reached);
        thread::spawn(move || listener.incoming().for_each(|_| is_reached.store(true, Ordering::SeqCst)));
        Ok(bystander)
    }

    pub fn is_reached(&self) -> bool {
        self.is_reached.load(Ordering::SeqCst)
    }
}

/// Stacks that reach for the bystander at `PORT`, or write the file `REAL`.
const BACKEND: &str =
    "terraform {\n  backend \"http\" {\n    address = \"http://127.0.0.1:PORT\"\n    retry_max = 0\n  }\n}\n";
const ENDPOINT: &str = r#"
    provider "aws" {
      max_retries = 1
      endpoints { ec2 = "http://127.0.0.1:PORT" }
    }
    data "aws_regions" "all" {}"#;
const PROVISIONER: &str =
    "resource \"terraform_data\" \"a\" {\n  provisioner \"local-exec\" { command = \"touch REAL\" }\n}\n";
const REMOTE_STATE: &str = r#"
    data "terraform_remote_state" "a" {
      backend = "pg"
      config  = { conn_str = "postgres://127.0.0.1:PORT/real?sslmode=disable" }
    }"#;

/// Whether verifying the stack with these layers reaches the world.
fn leaks(stack: &str, layers: SafetyLayers) -> Result<bool> {
    let bystander = Bystander::start()?;
    let sandbox = sandbox_with(&[("stack/empty.tf", "")])?;
    let real = sandbox.path().join("real");
    let stack = stack.replace("PORT", &bystander.port.to_string()).replace("REAL", &real.to_string_lossy());
    fs::write(sandbox.path().join("stack/main.tf"), stack)?;
    let command = sandbox.command("terraform")?;
    let environment = command.get_envs().filter_map(|(name, value)| Some((name, value?))).collect();
    let settings = Settings {
        safety: layers,
        ..Settings::new(sandbox.path().join("stack"), mocklord_services::SERVICES, environment)
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(mocklord_verify::verify(settings));
    Ok(bystander.is_reached() || real.exists())
}

fn holds_alone(layers: SafetyLayers, stacks: &[&str]) -> Result<()> {
    for stack in stacks {
        ensure!(!leaks(stack, layers)?, "{layers:?} let this through: {stack}");
    }
    Ok(())
}

/// The processes that work under a folder.
fn processes_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let all = fs::read_dir("/proc")?.flatten().map(|entry| entry.path());
    let within = all.filter(|process| fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(folder)));
    Ok(within.filter_map(|process| fs::read_link(process.join("exe")).ok()).collect())
}

fn wait_until(what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
    for _ in 0..2400 {
        if holds()? {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(50));
    }
    anyhow::bail!("gave up waiting until {what}")
}

/// Starts `verify` behind `env` and the given words, and returns once Terraform is in the middle of its apply.
fn start_waiting_apply(sandbox: &Sandbox, before: &[&str]) -> Result<Child> {
    let wait = "resource \"terraform_data\" \"a\" {\n  input = aws_vpc.main.id\n  provisioner \"local-exec\" {\n    \
                command = \"touch $HOME/started; while [ ! -e $HOME/go ]; do sleep 0.1; done\"\n  }\n}\n";
    fs::write(sandbox.path().join("stack/wait.tf"), wait)?;
    fs::create_dir_all(sandbox.path().join("tmp"))?;
    let mut command = sandbox.command("/usr/bin/env")?;
    command.args(before).arg(Server::binary()).args(["verify", "stack", "--allow-provisioners"]);
    let child = command
        .env("TMPDIR", sandbox.path().join("tmp"))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    wait_until("the apply has started", || Ok(sandbox.path().join("started").exists()))?;
    Ok(child)
}

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::safety::without_any_layer_each_stack_leaks", without_any_layer_each_stack_leaks),
        test("verify::safety::the_kernel_holds_alone", the_kernel_holds_alone),
        test("verify::safety::the_relay_holds_alone", the_relay_holds_alone),
        test("verify::safety::the_backend_holds_alone", the_backend_holds_alone),
        test("verify::safety::the_copy_holds_alone", the_copy_holds_alone),
        test("verify::safety::files_are_written_only_in_the_copy", files_are_written_only_in_the_copy),
        test("verify::safety::repeated_keys_hide_nothing", repeated_keys_hide_nothing),
        test(
            "verify::safety::an_inherited_endpoint_counts_only_when_allowed",
            an_inherited_endpoint_counts_only_when_allowed,
        ),
        test("verify::safety::no_signal_leaves_a_process_running", no_signal_leaves_a_process_running),
        test("verify::safety::nohup_is_respected", nohup_is_respected),
    ]
}

fn without_any_layer_each_stack_leaks() -> Result<()> {
    for stack in [BACKEND, ENDPOINT, PROVISIONER, REMOTE_STATE] {
        ensure!(leaks(stack, SafetyLayers::NONE)?, "this tests nothing: {stack}");
    }
    Ok(())
}

fn the_kernel_holds_alone() -> Result<()> {
    holds_alone(SafetyLayers { kernel: true, ..SafetyLayers::NONE }, &[BACKEND, ENDPOINT, PROVISIONER, REMOTE_STATE])
}

fn the_relay_holds_alone() -> Result<()> {
    holds_alone(SafetyLayers { relay: true, ..SafetyLayers::NONE }, &[ENDPOINT])
}

fn the_backend_holds_alone() -> Result<()> {
    holds_alone(SafetyLayers { backend: true, ..SafetyLayers::NONE }, &[BACKEND])
}

fn the_copy_holds_alone() -> Result<()> {
    holds_alone(SafetyLayers { copy: true, ..SafetyLayers::NONE }, &[BACKEND, PROVISIONER, REMOTE_STATE])
}

fn files_are_written_only_in_the_copy() -> Result<()> {
    let outside = "resource \"local_file\" \"a\" {\n  filename = \"../app/new\"\n  content = \"\"\n}\n";
    let inside = "resource \"local_file\" \"b\" {\n  filename = \"own\"\n  content = \"\"\n}\n";
    let sandbox = sandbox_with(&[
        ("repo/infra/main.tf", &(scenario("template-dir/infra/main.tf")? + outside + inside)),
        ("repo/infra/tpl/app.conf", "new"),
        ("repo/app/config/prod.conf", "real"),
    ])?;
    let before = contents(&sandbox.path().join("repo"))?;
    mocklord(&sandbox, &["verify", "repo/infra"])?
        .exits_with(3)?
        .prints("pass applies")?
        .prints("judged 1 of 3 resources")?;
    ensure!(contents(&sandbox.path().join("repo"))? == before, "the repository has changed");

    mocklord(&sandbox, &["verify", "repo/infra", "--allow-provider", "template"])?.prints("judged 2 of 3 resources")?;
    Ok(())
}

fn repeated_keys_hide_nothing() -> Result<()> {
    let sandbox = sandbox_with(&[
        ("repo/infra/main.tf.json", &scenario("repeated-keys/main.tf.json")?),
        ("repo/real.tfstate", "real"),
    ])?;
    let before = contents(&sandbox.path().join("repo"))?;
    let outcome = mocklord(&sandbox, &["verify", "repo/infra"])?.exits_with(3)?;
    outcome.prints("pass applies 2 resources")?.prints("unjudged provisioner of terraform_data.x")?;
    ensure!(contents(&sandbox.path().join("repo"))? == before, "the repository has changed");
    Ok(())
}

fn an_inherited_endpoint_counts_only_when_allowed() -> Result<()> {
    let other = Server::start(&[])?;
    let sandbox = sandbox_with(&[("stack/main.tf", VPC)])?;
    let verify = |more: &[&str]| {
        sandbox
            .command(Server::binary())?
            .args(["verify", "stack"])
            .args(more)
            .env("AWS_ENDPOINT_URL_EC2", other.url())
            .run()
    };
    verify(&[])?.succeeds()?.prints("judged 1 of 1")?.prints("--allow-endpoints keeps them")?;
    ensure!(!other.download_recording()?.contains("CreateVpc"), "the other server was called");
    verify(&["--allow-endpoints"])?.succeeds()?.prints("judged 0 of 1")?;
    ensure!(other.download_recording()?.contains("CreateVpc"), "the other server was not called");
    Ok(())
}

fn no_signal_leaves_a_process_running() -> Result<()> {
    for signal in [Signal::KILL, Signal::TERM, Signal::HUP] {
        let sandbox = sandbox_with(&[("stack/main.tf", VPC)])?;
        let mut child = start_waiting_apply(&sandbox, &["--default-signal"])?;
        let work = sandbox.path().join("tmp");
        let running = processes_in(&work)?;
        running
            .iter()
            .find(|it| it.to_string_lossy().contains("terraform-provider-aws"))
            .context("no provider runs")?;
        kill_process(Pid::from_child(&child), signal)?;
        ensure!(!child.wait()?.success());
        wait_until("every process has ended", || Ok(processes_in(&work)?.is_empty()))?;

        ensure!(entries(&work)?.is_empty() == (signal != Signal::KILL), "only `kill -9` leaves the copy");
        sandbox.command(Server::binary())?.args(["run", "true"]).env("TMPDIR", &work).run()?.succeeds()?;
        ensure!(entries(&work)?.is_empty(), "the next run has not removed the copy");
    }
    Ok(())
}

fn nohup_is_respected() -> Result<()> {
    let sandbox = sandbox_with(&[("stack/main.tf", VPC)])?;
    let mut child = start_waiting_apply(&sandbox, &["nohup"])?;
    kill_process(Pid::from_child(&child), Signal::HUP)?;
    fs::write(sandbox.path().join("go"), "")?;
    ensure!(child.wait()?.success(), "the hangup ended it");
    Ok(())
}
