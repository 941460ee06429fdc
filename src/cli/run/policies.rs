//! Asks the policies about what a command has left, and about each plan that it has saved.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use mocklord_engine::policies::{Objection, Severity};
use mocklord_engine::sandbox::Sandbox;
use mocklord_verify::policy::Review;
use mocklord_verify::report::counted;

use super::list;
use super::log::Log;
use crate::cli::note;

/// Prints the objections, and tells whether nothing is denied.
pub async fn ask(review: Review, sandbox: &Sandbox, log: Log<'_>) -> Result<bool> {
    let states = log.states();
    let mut outcomes = Vec::new();
    for plan in log.plans() {
        let plan = plan.context("cannot read a plan for the policies")?;
        outcomes.push(review.judge(sandbox, &states, Some(plan), |_| false).await?);
    }
    if outcomes.is_empty() {
        let complaint = "a policy reads Terraform's plan, and the command has saved none; `plan -out FILE` does";
        ensure!(!review.reads_plan(), complaint);
        outcomes.push(review.judge(sandbox, &states, None, |_| false).await?);
    }

    let count = outcomes.first().map_or(0, |outcome| outcome.count);
    let objections: BTreeSet<_> = outcomes.into_iter().flat_map(|outcome| outcome.objections).collect();
    let lines = |severity| -> Vec<String> {
        let found = objections.iter().filter(|(objection, _)| objection.severity == severity);
        found.map(|(objection, address)| line(objection, address.as_deref())).collect()
    };
    note(format_args!("the policies have judged {}", counted(count, "resource")));
    list("the policies warn", lines(Severity::Warn));
    let denials = lines(Severity::Deny);
    list("the policies deny", &denials);
    Ok(denials.is_empty())
}

fn line(Objection { message, .. }: &Objection, address: Option<&str>) -> String {
    match address {
        Some(address) if !message.contains(address) => format!("{address}: {message}"),
        _ => message.clone(),
    }
}
