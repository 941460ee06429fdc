//! Replies against botocore's own models, for a state with every kind of resource.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::support::{Engine, Run, Sandbox, Server, root, test};

pub fn tests() -> Vec<Trial> {
    vec![test("wire::replies_fit_botocores_models", replies_fit)]
}

fn replies_fit() -> Result<()> {
    let server = Server::start(&["--replay", &root().join("tests/binary/releases/v1.jsonl").to_string_lossy()])?;
    let sandbox = Sandbox::new(Engine::TERRAFORM)?;
    let mut python = sandbox.client("python", &server)?;
    python.arg(root().join("tests/real_clients/wire.py")).env("AWS_DEFAULT_REGION", "us-east-1");
    let checked: usize = python.run()?.succeeds()?.stdout.trim().parse()?;
    ensure!(checked > 10_000, "only {checked} values were checked");
    Ok(())
}
