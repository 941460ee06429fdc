//! Lists the rules, quotas and actions, for `mocklord rules` and for the reference page.

use super::table;
use crate::services;

pub fn rules() -> String {
    let rules = services::all_rules().into_iter().map(|rule| [rule.name, rule.summary].map(str::to_owned));
    let quotas = services::all_quotas()
        .map(|quota| [quota.name.to_owned(), quota.default.to_string(), quota.summary.to_owned()]);
    format!(
        "Admission rules. --skip-rule NAME turns one off, and --lenient all.\n\n{}\nQuotas. --quota NAME=N sets one.\n\n{}",
        table(&rules.collect::<Vec<_>>()),
        table(&quotas.collect::<Vec<_>>()),
    )
}
