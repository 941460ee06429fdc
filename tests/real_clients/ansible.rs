//! The playbook in `ansible.yaml`, with Ansible's amazon.aws collection.

use anyhow::Result;
use libtest_mimic::Trial;

use crate::support::{Engine, Run, Sandbox, Server, root, test};

pub fn tests() -> Vec<Trial> {
    vec![test("ansible::a_second_run_changes_nothing", a_second_run_changes_nothing)]
}

fn a_second_run_changes_nothing() -> Result<()> {
    let server = Server::start(&[])?;
    let sandbox = Sandbox::new(Engine::TERRAFORM)?;
    let play = || {
        let mut ansible = sandbox.client("ansible-playbook", &server)?;
        ansible.envs([("AWS_URL", server.url()), ("AWS_REGION", "us-east-1"), ("LC_ALL", "C.UTF-8")]);
        ansible.arg(root().join("tests/real_clients/ansible.yaml")).run()?.succeeds()
    };
    play()?.prints("changed=7")?;
    play()?.prints("changed=0")?;
    Ok(())
}
