//! The behaviour cases in `tests/cases`, through boto3.

use std::path::Path;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::support::{Engine, Run, Sandbox, Server, entries, name_of, root, test};

pub fn tests() -> Result<Vec<Trial>> {
    let mut tests = Vec::new();
    for file in entries(&root().join("tests/cases"))? {
        if let Some(name) = name_of(&file).strip_suffix(".yaml").filter(|&name| name != "givens") {
            tests.push(test(format!("cases::{name}"), move || every_case_agrees(&file)));
        }
    }
    ensure!(!tests.is_empty(), "tests/cases has no case files");
    Ok(tests)
}

fn every_case_agrees(file: &Path) -> Result<()> {
    let (server, sandbox) = (Server::start(&[])?, Sandbox::new(Engine::TERRAFORM)?);
    let mut python = sandbox.client("python", &server)?;
    python.arg(root().join("tests/cases/run.py")).args(["--endpoint", server.url()]).arg(file).run()?.succeeds()?;
    Ok(())
}
