//! A recording brings back what Terraform built. With `UPDATE_RECORDINGS=1`, those in `recordings/` are made anew.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use crate::support::{Engine, Run, Sandbox, Server, Stack, root, test};

pub fn tests() -> Vec<Trial> {
    vec![
        test("recordings::a_state_file_survives_a_restart", || a_state_file_survives_a_restart(&Server::binary())),
        test("recordings::database", the_database_recording_replays),
        test("recordings::redeployment", a_redeployment_creates_only_the_difference),
    ]
}

/// Seed, apply, download, restart, upload, replay: the old state file then needs no change.
pub fn a_state_file_survives_a_restart(binary: &Path) -> Result<()> {
    let stack = Stack::example("database")?;
    let server = Server::start_binary(binary, &[])?;
    server.post("/moto-api/seed?a=123", "")?;
    stack.apply(&server)?.succeeds()?;
    let recording = server.download_recording()?;
    drop(server);

    let server = Server::start_binary(binary, &[])?;
    server.replay(&recording)?;
    stack.plan(&server)?.succeeds()?;
    Ok(())
}

fn the_database_recording_replays() -> Result<()> {
    if updating() {
        record("database")?;
    }
    let recording = fs::read_to_string(saved("database.jsonl")).context("cannot read recordings/database.jsonl")?;
    let server = Server::start(&[])?;
    server.replay(&recording)?;

    let databases = server.call("rds", "us-east-1", "Action=DescribeDBInstances&Version=2014-10-31")?;
    ensure!(databases.contains("<DBInstanceIdentifier>orders<"), "the database is missing from {databases}");
    let machines = server.call("ec2", "us-east-1", "Action=DescribeInstances&Version=2016-11-15")?;
    ensure!(machines.contains("<value>orders-web<"), "the machine is missing from {machines}");
    Ok(())
}

fn a_redeployment_creates_only_the_difference() -> Result<()> {
    if updating() {
        let mut state = record("redeployment")?.state()?;
        // The lineage is random, and all that ties a state file to the run that made it.
        state["lineage"] = "00000000-0000-0000-0000-000000000000".into();
        fs::write(saved("redeployment.state.json"), format!("{state:#}\n"))?;
    }
    let (server, sandbox) = (Server::start(&[])?, Sandbox::new(Engine::TERRAFORM)?);
    let mut script = sandbox.client(root().join("examples/redeployment/redeploy.sh"), &server)?;
    script.arg(server.url()).run()?.succeeds()?.prints("Resources: 2 added, 0 changed, 0 destroyed.")?;
    Ok(())
}

fn updating() -> bool {
    env::var_os("UPDATE_RECORDINGS").is_some_and(|value| value == "1")
}

fn saved(name: &str) -> PathBuf {
    root().join("recordings").join(name)
}

/// Applies an example and saves its recording.
fn record(example: &str) -> Result<Stack> {
    let (server, stack) = (Server::start(&["--seed", "1"])?, Stack::example(example)?);
    stack.apply(&server)?.succeeds()?;
    fs::create_dir_all(root().join("recordings"))?;
    fs::write(saved(&format!("{example}.jsonl")), server.download_recording()?)?;
    Ok(stack)
}
