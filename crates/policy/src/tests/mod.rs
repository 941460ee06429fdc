#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod conventions;
mod failures;
mod values;

use serde_json::json;

use super::*;

fn compile(texts: &[&str]) -> Result<Policies, Error> {
    let source = |(index, text): (usize, &&str)| Source { name: format!("{index}.rego"), text: text.to_string() };
    Policies::compile(&texts.iter().enumerate().map(source).collect::<Vec<_>>())
}

fn objections(texts: &[&str]) -> Result<BTreeSet<Objection>, Error> {
    let input = json!({"nothing": null, "size": 3, "name": "web", "tags": {"Name": "x", "Team": "y"}});
    compile(texts)?.evaluate(Subject::State, input)
}

fn messages(texts: &[&str]) -> Vec<String> {
    objections(texts).unwrap().into_iter().map(|objection| objection.message).collect()
}
