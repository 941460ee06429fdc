//! The time to a verdict: `mocklord verify` beside plain `init`, `apply`, `plan` and `destroy` on the same server.

use std::fs;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::contender::Contender;
use super::measure::{costs, medians, seconds};
use super::report::Target::{AtLeast, AtMost};
use super::report::{heading, table, targets};
use super::server::Server;
use super::size;
use super::stack::{self, PROVIDERS, Stack, under_run};

const STEPS: [&[&str]; 4] =
    [&["init"], &["apply", "-auto-approve"], &["plan", "-detailed-exitcode"], &["destroy", "-auto-approve"]];

pub fn run(mocklord: &Contender) -> Result<()> {
    heading("Time to a verdict");
    let tools = stack::tools()?;
    let example = |major| Stack::example(&tools)?.on_provider(major);
    let verify = |major| {
        let [cold, warm] = verify_cold_and_warm(mocklord, || example(major))?;
        anyhow::Ok([cold, warm, validate(example(major)?)?])
    };
    let verdicts = [verify(3)?, verify(4)?, verify(5)?, verify(6)?];
    let rows = PROVIDERS.zip(verdicts).map(|(major, times)| (format!("provider {major}"), times));
    table(["`verify`, cold cache, s", "`verify`, warm cache, s", "`terraform validate`, s"], rows);

    let (on_5, on_6) = (four_commands(mocklord, || example(5))?, four_commands(mocklord, || example(6))?);
    table(["plain commands, s", "the same under `run`, s"], [("provider 5".into(), on_5), ("provider 6".into(), on_6)]);
    let [warm_3, warm_4, warm_5, warm_6] = verdicts.map(|[_, warm, _]| warm);
    targets([
        ("the slowest older provider ÷ provider 6", warm_3.max(warm_4).max(warm_5) / warm_6, AtMost(1.5)),
        ("speed-up on provider 5", on_5[0] / warm_5, AtLeast(100.0)),
        ("speed-up on provider 6, whose sleeps are off", on_6[0] / warm_6, AtLeast(12.0)),
    ]);
    Ok(())
}

/// The runs with and without a deployer take turns. Its policy is the one that `--write-policy` writes.
pub fn run_permissions(mocklord: &Contender) -> Result<()> {
    heading("Checking a deployer");
    let tools = stack::tools()?;
    let cache = TempDir::new()?;
    let measure = |stack: Stack| {
        let verify = |flags: &[&str]| costs(stack.verification(&mocklord.program, cache.path()).args(flags));
        verify(&["--write-policy", "deployer.json"])?;
        medians(9, |_| Ok([verify(&[])?[0], verify(&["--as", "deployer.json"])?[0]]))
    };
    let (example, large) = (measure(Stack::example(&tools)?)?, measure(size::stack_of(&tools, 200)?)?);
    table(["`verify`, s", "with `--as`, s"], [("examples/database".into(), example), ("200 resources".into(), large)]);
    targets([("with `--as` ÷ without, at worst", (example[1] / example[0]).max(large[1] / large[0]), AtMost(1.1))]);
    Ok(())
}

/// Ten copies of `examples/database` in one run, beside a run for each.
pub fn run_ten(mocklord: &Contender) -> Result<()> {
    heading("Ten stacks");
    let tools = stack::tools()?;
    let cache = TempDir::new()?;
    let verify = |stack: &Stack| stack.verify(&mocklord.program, cache.path());
    let stacks = (0..10).map(|_| Stack::example(&tools)).collect::<Result<Vec<_>>>()?;
    let repository = Stack::empty(&tools)?;
    let listing: String = stacks.iter().map(|stack| format!("[[stack]]\npath = {:?}\n", stack.folder.path())).collect();
    fs::write(repository.folder.path().join("mocklord.toml"), listing)?;
    verify(&stacks[0])?;
    let apart = seconds(|| stacks.iter().map(verify).collect::<Result<Vec<_>>>())?;
    let together = seconds(|| verify(&repository))?;
    table(["ten runs, s", "one run, s"], [("examples/database".to_owned(), [apart, together])]);
    targets([("one run ÷ ten runs", together / apart, AtMost(0.6))]);
    Ok(())
}

fn verify_cold_and_warm(mocklord: &Contender, copy: impl Fn() -> Result<Stack>) -> Result<[f64; 2]> {
    let cache = TempDir::new()?;
    let verify = || copy().and_then(|stack| seconds(|| stack.verify(&mocklord.program, cache.path())));
    let cold = verify()?;
    let [warm] = medians(5, |_| Ok([verify()?]))?;
    Ok([cold, warm])
}

/// Without the `init` that it needs.
fn validate(stack: Stack) -> Result<f64> {
    let stack = stack.initialised()?;
    let [time] = medians(5, |_| Ok([seconds(|| stack.terraform(|_| (), &["validate"]))?]))?;
    Ok(time)
}

/// On a server, and under `run`. Each way gets a fresh copy.
fn four_commands(mocklord: &Contender, copy: impl Fn() -> Result<Stack>) -> Result<[f64; 2]> {
    let cache = TempDir::new()?;
    let server = Server::start(mocklord)?;
    let plain = steps(&copy()?, |command| {
        command.env("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", server.port));
        command.envs([("VCR_MODE", "REPLAY_ONLY"), ("VCR_PATH", "mocklord")]);
    })?;
    Ok([plain, steps(&copy()?, |command| under_run(command, &mocklord.program, cache.path(), &[]))?])
}

fn steps(stack: &Stack, wrap: impl Fn(&mut Command)) -> Result<f64> {
    seconds(|| STEPS.iter().map(|arguments| stack.terraform(&wrap, arguments)).collect::<Result<Vec<_>>>())
}
