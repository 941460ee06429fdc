//! The cause of a provider's error. One that quotes the ID of a request is the sandbox's refusal of that request.

use mocklord_terraform::output::{one_line, request_ids};
use mocklord_terraform::plugin::messages::Diagnostic;
use mocklord_terraform::treatment::Treatment;

use super::Responder;
use super::managed::references;
use crate::run::hooks::Explanation;
use crate::stand_in::Subject;
use crate::text::mentions;
use crate::trace::Cause;

/// What providers say of an exchange with a server, of a wait for one, or of a file that is not part of the stack.
const OF_THE_SURROUNDINGS: &[&str] = &[
    "StatusCode:",
    "status code:",
    "request send failed",
    "send request failed",
    "timeout while waiting",
    "no such file",
    "permission denied",
];
const NOT_FOUND: &str = "couldn't find resource";
const OF_A_FULL_DISK: &[&str] = &["no space left on device", "disk quota exceeded"];

impl Responder {
    /// One for each error among a reply's diagnostics.
    pub(super) fn explain(&self, subject: &Subject, diagnostics: &[Diagnostic]) -> Vec<Explanation> {
        let explain = |error: &Diagnostic| {
            let text = one_line(&error.summary, &error.detail);
            let mut ledger = self.shared.ledger();
            let quoted = request_ids(&error.summary).chain(request_ids(&error.detail)).map(str::to_owned);
            let has_found_nothing = text.contains(NOT_FOUND);
            let mut named = if has_found_nothing { references(subject) } else { Vec::new() };
            named.retain(|name| mentions(&text, name));
            let lacked = has_found_nothing.then(|| ledger.request_that_lacked(subject.type_name)).flatten();
            let lacked = lacked.or_else(|| ledger.request_that_lacked_action_in(&text));
            let mut ids = quoted.chain(ledger.request_that_missed(&named)).chain(lacked);
            let refusal = ids.find_map(|id| ledger.explain(&self.shared.sandbox, &id, subject.type_name, &text));
            let is_masked = || ledger.deployed.masks.shows_in(&text);
            let over_mask = || {
                is_masked()
                    .then(|| Cause::Unjudged(format!("it meets a value that could not be rebuilt: {text}")).into())
            };
            refusal.or_else(over_mask).unwrap_or_else(|| self.own_cause(error).into())
        };
        diagnostics.iter().filter(|it| it.is_error()).map(explain).collect()
    }

    pub fn causes(&self, subject: &Subject, diagnostics: &[Diagnostic]) -> Vec<Cause> {
        self.explain(subject, diagnostics).into_iter().map(|explanation| explanation.cause).collect()
    }

    /// Of an error that no request has led to.
    pub(super) fn own_cause(&self, error: &Diagnostic) -> Cause {
        let text = one_line(&error.summary, &error.detail);
        let says = |signs: &[&str]| signs.iter().any(|it| error.summary.contains(it) || error.detail.contains(it));
        let is_about_files = matches!(self.treatment, Treatment::Files { .. }) && says(&["could not archive"]);
        if says(OF_A_FULL_DISK) {
            Cause::OwnFailure(text)
        } else if says(OF_THE_SURROUNDINGS) || is_about_files {
            Cause::Unjudged(format!("it failed for a reason that may not hold on your machine or on AWS: {text}"))
        } else {
            Cause::Rejected { text, path: error.path() }
        }
    }
}
