//! The pre-commit hook, under the real pre-commit and Git.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use super::sandbox_with;
use crate::support::{Outcome, Run, Sandbox, Server, root, test};

const GOOD: &str = "resource \"terraform_data\" \"a\" {}\n";
const FAULTY: &str = "resource \"terraform_data\" \"a\" { input = local.absent }\n";

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::git::a_git_module_leaves_the_index_alone", a_git_module_leaves_the_index_alone),
        test("verify::git::the_hook_sees_all_files_and_deleted_ones", the_hook_sees_every_change),
    ]
}

fn command(sandbox: &Sandbox, folder: &str) -> Result<Command> {
    let mut command = sandbox.command("/usr/bin/env")?;
    let bin = Server::binary().parent().context("the binary has no folder")?.to_owned();
    command.current_dir(sandbox.path().join(folder)).env("PATH", sandbox.search_path(&[bin])?);
    Ok(command)
}

pub fn shell(sandbox: &Sandbox, folder: &str, script: &str) -> Result<Outcome> {
    command(sandbox, folder)?.args(["sh", "-ec", script]).run()
}

/// A repository with the stacks `app` and `other`, and with the published hook, which runs the binary under test.
fn repository(app: &[(&str, &str)]) -> Result<Sandbox> {
    let hook =
        fs::read_to_string(root().join(".pre-commit-hooks.yaml"))?.replace("language: python", "language: system");
    let hook: String = hook.lines().map(|line| format!("  {line}\n")).collect();
    let sandbox = sandbox_with(&[
        (".gitconfig", "[user]\nname = test\nemail = test@example.com\n"),
        ("repo/.pre-commit-config.yaml", &format!("repos:\n- repo: local\n  hooks:\n{hook}")),
        ("repo/mocklord.toml", "[[stack]]\npath = 'app'\n[[stack]]\npath = 'other'\n"),
        ("repo/other/main.tf", GOOD),
    ])?;
    for (name, text) in app {
        sandbox.write(&format!("repo/app/{name}"), &text.replace("HOME", &sandbox.path().to_string_lossy()))?;
    }
    shell(&sandbox, "repo", "git init --quiet; pre-commit install; git add .")?.succeeds()?;
    Ok(sandbox)
}

fn a_git_module_leaves_the_index_alone() -> Result<()> {
    let sandbox = repository(&[("main.tf", "module \"a\" { source = \"git::file://HOME/module\" }\n")])?;
    sandbox.write("module/module.tf", GOOD)?;
    shell(&sandbox, "module", "git init --quiet; git add .; git commit --quiet -m Module")?.succeeds()?;
    shell(&sandbox, "repo", "git commit -m First; git worktree add ../linked")?.succeeds()?.complains("Passed")?;
    for folder in ["repo", "linked"] {
        shell(&sandbox, folder, "echo >>app/main.tf; git commit -a -m Next")?.succeeds()?.complains("Passed")?;
        let listed = shell(&sandbox, folder, "git status --short; git ls-files")?.succeeds()?.stdout;
        ensure!(listed == ".pre-commit-config.yaml\napp/main.tf\nmocklord.toml\nother/main.tf\n", "{folder}: {listed}");
    }
    Ok(())
}

fn the_hook_sees_every_change() -> Result<()> {
    let sandbox = repository(&[("main.tf", FAULTY), ("locals.tf", "locals { absent = 1 }\n")])?;
    shell(&sandbox, "repo", "git commit -m First; pre-commit run --all-files")?.succeeds()?;
    shell(&sandbox, "repo", "git rm app/locals.tf; git commit -m Fault")?.exits_with(1)?.complains("0 of 1 stack")?;
    shell(&sandbox, "repo", "git commit --no-verify -m Fault")?.succeeds()?;
    shell(&sandbox, "repo", "pre-commit run --all-files")?.exits_with(1)?.prints("1 of 2 stacks passed")?;
    shell(&sandbox, "repo", "echo >>other/main.tf; git commit -a -m Other")?.succeeds().map(drop)
}
