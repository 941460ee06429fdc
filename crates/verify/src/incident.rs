//! What went wrong with a resource, or was taken on trust, while the relay kept the run going.
//!
//! The relay sees a resource's type and values, and not its address. So it answers with a warning that holds the
//! incident's number, and Terraform prints that warning with the address, the file and the line.

use mocklord_terraform::output::Diagnostic;
use mocklord_terraform::plugin::messages;
use mocklord_terraform::plugin::value::Value;
use mocklord_wire::error::Error;

const MARKER: &str = "Mocklord incident ";

#[derive(Debug, Clone)]
pub struct Incident {
    /// Its place among those of its sandbox.
    pub number: usize,
    pub cause: Cause,
    pub type_name: String,
    /// The resource's arguments, or its state if it has none.
    pub values: Value,
}

#[derive(Debug, Clone)]
pub enum Cause {
    /// Mocklord cannot judge it, for this reason.
    Unjudged(String),
    /// It ran against another server, as the user allowed.
    SentElsewhere,
    /// A look-up found nothing, and was given what this describes.
    Assumed(&'static str),
    /// It names something from outside the stack, which was supplied.
    Uses(Supplied),
    /// The sandbox refused a call. `text` is the provider's account of it.
    Refused { error: Error, text: String, was_retried: bool },
    /// The provider refused by itself, perhaps over one argument. `has_called` is whether it may have asked the sandbox.
    Rejected { text: String, argument: Option<String>, has_called: bool },
}

/// Something that the account would have to hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Supplied {
    /// Such as `subnet` or `key-pair`.
    pub kind: &'static str,
    pub name: String,
    /// AWS's answer if it is not there, for the kinds whose absence is a fault until the user declares them.
    pub refusal: Option<Error>,
}

impl Supplied {
    /// What declares it in the settings.
    pub fn entry_name(&self) -> String {
        format!("{} {}", self.kind, self.name)
    }
}

pub fn marker(number: usize) -> messages::Diagnostic {
    messages::Diagnostic::warning(format!("{MARKER}{number}"))
}

/// The number of the incident that a warning stands for.
pub fn number_in(diagnostic: &Diagnostic) -> Option<usize> {
    diagnostic.summary.strip_prefix(MARKER)?.parse().ok()
}

/// Whether a message has this value in it, and not just as part of a longer name.
pub fn mentions(message: &str, value: &str) -> bool {
    let is_of_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let stands_alone = |(at, _): (usize, &str)| {
        !message[..at].ends_with(is_of_name) && !message[at + value.len()..].starts_with(is_of_name)
    };
    !value.is_empty() && message.match_indices(value).any(stands_alone)
}
