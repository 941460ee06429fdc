//! The examples with a fault. The comment at the top of each `main.tf` says how it fails.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use libtest_mimic::Trial;

use crate::support::{Engine, Server, Stack, name_of, stacks_in, test};

/// When a fault shows.
pub enum Stage {
    Apply,
    /// The apply succeeds, and the next plan is not empty.
    Plan,
    /// Only when the calls finish in another order than they usually do.
    AnotherOrder,
    /// Terraform finds nothing, and the check of `verify` with this name does.
    Check(&'static str),
}

/// What an example says of itself.
pub struct Fault {
    pub stage: Stage,
    /// The error code, the attribute that drifts, or a part of the message.
    pub symptom: String,
    /// The offending value or resource.
    pub culprit: Option<String>,
}

impl Fault {
    pub fn of(folder: &Path) -> Result<Self> {
        let text = fs::read_to_string(folder.join("main.tf"))?;
        let field = |name: &str| {
            let mut header = text.lines().map_while(|line| line.strip_prefix('#'));
            header.find_map(|line| line.trim().strip_prefix(name)).map(str::trim)
        };
        let stage = match field("Fails at:").context("the header lacks `Fails at:`")? {
            "apply" => Stage::Apply,
            "plan" => Stage::Plan,
            "another order" => Stage::AnotherOrder,
            "connects" => Stage::Check("connects"),
            "starts" => Stage::Check("starts"),
            "permits" => Stage::Check("permits"),
            "policies" => Stage::Check("policies"),
            other => bail!("the header names an unknown stage, {other:?}"),
        };
        let symptom = field("With:").context("the header lacks `With:`")?.to_owned();
        Ok(Self { stage, symptom, culprit: field("Naming:").map(str::to_owned) })
    }
}

pub fn tests() -> Result<Vec<Trial>> {
    let stacks = stacks_in("examples/failing")?.into_iter();
    Ok(stacks.map(|folder| test(format!("failing::{}", name_of(&folder)), move || fails_as_it_says(&folder))).collect())
}

fn fails_as_it_says(folder: &Path) -> Result<()> {
    let Fault { stage, symptom, culprit } = Fault::of(folder)?;
    let culprit = culprit.unwrap_or_default();
    let (server, stack) = (Server::start(&[])?, Stack::new(folder, Engine::TERRAFORM)?);
    let apply = stack.apply(&server)?;
    match stage {
        // The colon tells a code from a longer one that begins with it.
        Stage::Apply => apply.exits_with(1)?.complains(&format!(" {symptom}:"))?.complains(&culprit)?,
        Stage::Plan => {
            apply.succeeds()?;
            stack.plan(&server)?.exits_with(2)?.prints(&symptom)?.prints(&format!("# {culprit}"))?
        }
        Stage::AnotherOrder | Stage::Check(_) => apply.succeeds()?,
    };
    Ok(())
}
