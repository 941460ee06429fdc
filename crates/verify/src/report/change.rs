//! What a change does to what is deployed.

use std::fmt;

use mocklord_terraform::plan::Action;
use serde::Serialize;

use super::{Place, counted};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Change {
    /// The gravest come first.
    pub resources: Vec<Changed>,
    /// Present if it starts from a state or a plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rebuilt: Option<Rebuilt>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Changed {
    pub action: Action,
    #[serde(flatten)]
    pub place: Place,
    /// Those that it updates, or that force its replacement.
    pub arguments: Vec<String>,
    pub outages: Vec<String>,
    /// Where a resource that is destroyed is created again.
    pub moved_to: Option<String>,
    pub judged: bool,
}

/// How well the sandbox has held the resources of a state.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Rebuilt {
    pub exact: usize,
    /// How many are of types that Mocklord has.
    pub modelled: usize,
    pub inexact: Vec<Inexact>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Inexact {
    pub address: String,
    pub reason: String,
}

impl Change {
    /// `creates 2, updates 0, replaces 1, destroys 0`.
    pub fn summary(&self) -> String {
        let count = |action: Action| {
            format!("{}s {}", action.verb(), self.resources.iter().filter(|it| it.action == action).count())
        };
        if self.resources.is_empty() { "nothing changes".into() } else { Action::ALL.map(count).join(", ") }
    }

    /// What has to stand beside the verdict, if anything.
    pub fn caveat(&self) -> Option<String> {
        let count = self.resources.iter().filter(|changed| !changed.judged).count();
        (count > 0).then(|| format!("This change touches {} that Mocklord cannot judge.", counted(count, "resource")))
    }
}

impl Changed {
    pub fn address(&self) -> &str {
        self.place.address.as_deref().unwrap_or_default()
    }

    /// Whether a reviewer has to look twice.
    pub fn is_disruptive(&self) -> bool {
        self.action >= Action::Replace || !self.outages.is_empty()
    }

    /// What there is to say beside its action and its arguments.
    pub fn remarks(&self) -> Vec<String> {
        let outages = self.outages.iter().map(|outage| format!("outage: {outage}"));
        let moved =
            self.moved_to.iter().map(|to| format!("it is created again as {to}, which a moved block would avoid"));
        outages.chain(moved).chain((!self.judged).then(|| "not judged".into())).collect()
    }

    pub(crate) fn moved_block(from: &str, to: &str) -> String {
        format!("moved {{\n  from = {from}\n  to   = {to}\n}}")
    }
}

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} would be {}", self.address(), self.action.participle())?;
        if !self.arguments.is_empty() {
            write!(f, ": {}", self.arguments.join(", "))?;
        }
        self.remarks().iter().try_for_each(|remark| write!(f, "; {remark}"))
    }
}
