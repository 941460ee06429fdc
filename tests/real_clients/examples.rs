//! The examples that are meant to work.

use std::path::Path;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::support::{Engine, Run, Sandbox, Server, Stack, entries, name_of, root, stacks_in, test};

pub fn tests() -> Result<Vec<Trial>> {
    let mut tests = vec![
        test("examples::machine::tofu_with_an_endpoints_block", an_endpoints_block_leads_to_the_server),
        test("examples::cli", the_walkthrough_passes),
    ];
    for folder in stacks_in("examples")? {
        let name = format!("examples::{}", name_of(&folder));
        if entries(&folder)?.iter().any(|file| name_of(file).ends_with(".tftest.hcl")) {
            tests.push(test(name, move || passes_its_own_tests(&folder)));
            continue;
        }
        for engine in [Engine::TERRAFORM, Engine::TERRAFORM_AWS_5] {
            let folder = folder.clone();
            tests.push(test(format!("{name}::{}", engine.provider), move || applies_and_destroys(&folder, engine)));
        }
    }
    Ok(tests)
}

fn applies_and_destroys(folder: &Path, engine: Engine) -> Result<()> {
    let (server, stack) = (Server::start(&[])?, Stack::new(folder, engine)?);
    stack.apply(&server)?.succeeds()?;
    stack.plan(&server)?.succeeds()?;
    stack.destroy(&server)?.succeeds()?;
    Ok(())
}

fn passes_its_own_tests(folder: &Path) -> Result<()> {
    let (server, stack) = (Server::start(&[])?, Stack::new(folder, Engine::OPENTOFU)?);
    let outcome = stack.run(&server, &["test"])?.succeeds()?;
    ensure!(!outcome.stdout.contains(" 0 passed"), "no test was run by {outcome}");
    Ok(())
}

/// `AWS_ENDPOINT_URL` names a bystander here, so only the block can have led to the server.
fn an_endpoints_block_leads_to_the_server() -> Result<()> {
    let (server, bystander) = (Server::start(&[])?, Server::start(&[])?);
    let stack = Stack::new(&root().join("examples/machine"), Engine::OPENTOFU)?;
    let endpoint = format!("-var=endpoint={}", server.url());
    let has_key = |server: &Server| -> Result<bool> {
        Ok(server.call("ec2", "us-west-2", "Action=DescribeKeyPairs&Version=2016-11-15")?.contains("deployer"))
    };

    stack.run(&bystander, &["apply", "-auto-approve", &endpoint])?.succeeds()?;
    ensure!(has_key(&server)? && !has_key(&bystander)?, "the calls did not follow the endpoints block");
    stack.run(&bystander, &["plan", "-detailed-exitcode", &endpoint])?.succeeds()?;
    stack.run(&bystander, &["destroy", "-auto-approve", &endpoint])?.succeeds()?;
    ensure!(!has_key(&server)?, "the key pair outlived the destroy");
    Ok(())
}

fn the_walkthrough_passes() -> Result<()> {
    let (server, sandbox) = (Server::start(&[])?, Sandbox::new(Engine::TERRAFORM)?);
    let mut script = sandbox.client(root().join("examples/cli/walkthrough.sh"), &server)?;
    script.arg(server.url()).run()?.succeeds()?.prints("Every step went as expected.")?;
    Ok(())
}
