//! A seed fixes every ID, in whatever order Terraform's parallel calls arrive.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use crate::support::{Server, Stack, test};

pub fn tests() -> Vec<Trial> {
    vec![test("seeds::two_parallel_applies_get_the_same_ids", two_parallel_applies_get_the_same_ids)]
}

fn two_parallel_applies_get_the_same_ids() -> Result<()> {
    let stack = Stack::example("network")?;
    let (first, second) = (apply_afresh(&stack)?, apply_afresh(&stack)?);
    ensure!(first.len() >= 30, "only {} resources are too few to shuffle the calls", first.len());
    let differing: Vec<_> = first.keys().filter(|&address| first.get(address) != second.get(address)).collect();
    ensure!(first == second, "these got other IDs the second time: {differing:#?}");
    Ok(())
}

/// Applies the stack to a new server with a fixed seed, and returns each resource's ID by its address.
fn apply_afresh(stack: &Stack) -> Result<BTreeMap<String, String>> {
    stack.apply(&Server::start(&["--seed", "42"])?)?.succeeds()?;
    let state = stack.state()?;
    fs::remove_file(stack.state_file())?;

    let mut ids = BTreeMap::new();
    let resources = state["resources"].as_array().context("the state lists no resources")?;
    for resource in resources.iter().filter(|resource| resource["mode"] == "managed") {
        for instance in resource["instances"].as_array().into_iter().flatten() {
            let address = format!("{}.{}[{}]", resource["type"], resource["name"], instance["index_key"]);
            let id = instance["attributes"]["id"].as_str().with_context(|| format!("{address} has no ID"))?;
            ids.insert(address.replace('"', ""), id.to_owned());
        }
    }
    Ok(ids)
}
