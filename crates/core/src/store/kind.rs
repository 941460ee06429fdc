//! The facts about a kind of resource.
//!
//! Every kind has to state three: its ARN, its Terraform types, and whether it holds data. The steps from [`Kind::new`]
//! to a `Kind` ask for them in that order, so one that leaves a fact out does not compile.

use std::fmt::Display;
use std::time::Duration;

use mocklord_wire::error::{About, Code, Error, Named};

use super::Key;
use crate::arn::ArnTemplate;
use crate::assume::{Assumption, Json, Presumption, Restore, Unprotect};
use crate::code;
use crate::known::Known;
use crate::scope::Level;

/// An error code, and a message in which `{}` stands for the ID.
#[derive(Debug, Clone, Copy)]
struct Refusal(Code, &'static str);

impl Refusal {
    fn of(self, id: &str, fact: About) -> Error {
        Error::new(self.0, &[fact], self.1.replace("{}", id))
    }
}

/// The name of a kind of resource, the form of its IDs, its error codes, and what `verify` needs to know of it.
#[derive(Debug)]
pub struct Kind {
    /// `service:type`, with the type as AWS names it in ARNs and tag specifications.
    pub name: &'static str,
    pub arn: Option<ArnTemplate>,
    /// The resource types that manage it. The first makes one, and a data source of that name looks one up.
    pub terraform_types: &'static [&'static str],
    /// The resource types of other kinds that have to name one before some calls can use it.
    pub activating_types: &'static [&'static str],
    /// Whether destroying one loses something that no configuration brings back.
    pub holds_data: bool,
    /// About how long its [transitions](super::Tx::begin) take on AWS. A kind without any cannot be made slow.
    pub transition_time: Option<Duration>,
    pub assumption: Option<&'static Assumption>,
    pub presumption: Option<&'static Presumption>,
    pub unprotect: Option<Unprotect>,
    pub restore: Option<Restore>,
    /// Takes out of a description what follows from the order in which calls arrive, and is no fault in any order.
    pub forget_order: Option<fn(&mut Json)>,
    pub prefix: Option<&'static str>,
    pub level: Level,
    /// The member of its description that holds what a person calls it.
    pub name_member: &'static str,
    /// Whether calls name it by its name, though it has a generated ID.
    pub is_called_by_name: bool,
    label: Option<&'static str>,
    pub(super) ignores_case: bool,
    pub(super) can_lag: bool,
    not_found: Refusal,
    malformed: Option<Code>,
    in_use: Option<Refusal>,
}

/// A kind that has yet to state its ARN.
pub struct NeedsArn(Kind);

/// A kind that has yet to state its Terraform types.
pub struct NeedsTypes(Kind);

/// A kind that has yet to state whether it holds data.
pub struct NeedsData(Kind);

impl NeedsArn {
    pub const fn arn(self, template: &'static str) -> NeedsTypes {
        NeedsTypes(Kind { arn: Some(ArnTemplate(template)), ..self.0 })
    }

    pub const fn without_arn(self) -> NeedsTypes {
        NeedsTypes(self.0)
    }
}

impl NeedsTypes {
    pub const fn terraform(self, terraform_types: &'static [&'static str]) -> NeedsData {
        NeedsData(Kind { terraform_types, ..self.0 })
    }
}

impl NeedsData {
    pub const fn holds_data(self) -> Kind {
        Kind { holds_data: true, ..self.0 }
    }

    pub const fn holds_no_data(self) -> Kind {
        self.0
    }
}

impl Kind {
    /// A kind, with AWS's answer to an ID that names nothing. In the message, `{}` stands for the ID.
    #[allow(clippy::new_ret_no_self, reason = "it is a kind only once it has stated its facts")]
    pub const fn new(name: &'static str, not_found: Code, message: &'static str) -> NeedsArn {
        let not_found = Refusal(not_found, message);
        NeedsArn(Self {
            name,
            arn: None,
            terraform_types: &[],
            activating_types: &[],
            holds_data: false,
            transition_time: None,
            assumption: None,
            presumption: None,
            unprotect: None,
            restore: None,
            forget_order: None,
            prefix: None,
            level: Level::Regional,
            name_member: "Name",
            is_called_by_name: false,
            label: None,
            ignores_case: false,
            can_lag: true,
            not_found,
            malformed: None,
            in_use: None,
        })
    }

    /// Like [`new`](Self::new), for a kind that other services refer to.
    pub const fn known(known: &Known, not_found: Code, message: &'static str) -> NeedsTypes {
        let Known { name, arn, level, ignores_case } = *known;
        NeedsTypes(Self { arn: Some(arn), level, ignores_case, ..Self::new(name, not_found, message).0 })
    }

    /// Its handlers begin transitions, which take about this long on AWS.
    pub const fn takes_seconds(self, seconds: u64) -> Self {
        Self { transition_time: Some(Duration::from_secs(seconds)), ..self }
    }

    /// Some calls can use one only once a resource of these Terraform types names it, as a listener does a target group.
    pub const fn activated_by(self, activating_types: &'static [&'static str]) -> Self {
        Self { activating_types, ..self }
    }

    /// One can be made for a stack that takes it from outside.
    pub const fn assumed(self, assumption: &'static Assumption) -> Self {
        Self { assumption: Some(assumption), ..self }
    }

    /// One may need something that happens outside the stack.
    pub const fn presuming(self, presumption: &'static Presumption) -> Self {
        Self { presumption: Some(presumption), ..self }
    }

    /// A part of its description follows from the order in which calls arrive, and this takes that out.
    pub const fn ordered_by_arrival(self, forget_order: fn(&mut Json)) -> Self {
        Self { forget_order: Some(forget_order), ..self }
    }

    /// One can be protected from deletion, and this lifts the protection.
    pub const fn unprotected_by(self, unprotect: Unprotect) -> Self {
        Self { unprotect: Some(unprotect), ..self }
    }

    /// One has a history that creating it does not bring back, such as its versions, and this does.
    pub const fn restored_by(self, restore: Restore) -> Self {
        Self { restore: Some(restore), ..self }
    }

    /// Its IDs are generated: the prefix, a dash and hexadecimal digits.
    pub const fn prefix(self, prefix: &'static str) -> Self {
        Self { prefix: Some(prefix), ..self }
    }

    /// AWS has a code of its own for text that lacks the form of such an ID.
    pub const fn malformed(self, code: Code) -> Self {
        Self { malformed: Some(code), ..self }
    }

    /// AWS's answer to deleting one that another resource holds, if not `DependencyViolation`.
    pub const fn in_use(self, code: Code, message: &'static str) -> Self {
        Self { in_use: Some(Refusal(code, message)), ..self }
    }

    /// It belongs to the account and not to a region.
    pub const fn global(self) -> Self {
        Self { level: Level::Global, ..self }
    }

    /// Its names are unique among all accounts, and every account finds the same resources.
    pub const fn shared(self) -> Self {
        Self { level: Level::Shared, ..self }
    }

    /// What a person calls it is in this member of its description, and not in `Name`.
    pub const fn named_by(self, name_member: &'static str) -> Self {
        Self { name_member, ..self }
    }

    /// Calls name it by its name, though it has a generated ID.
    pub const fn called_by_name(self) -> Self {
        Self { is_called_by_name: true, ..self }
    }

    /// Reports and settings call it this, and not by its type's name.
    pub const fn labelled(self, label: &'static str) -> Self {
        Self { label: Some(label), ..self }
    }

    /// It goes by a name, which is found in any letter case.
    pub const fn ignoring_case(self) -> Self {
        Self { ignores_case: true, ..self }
    }

    /// AWS promises that a new one is found at once.
    pub const fn strongly_consistent(self) -> Self {
        Self { can_lag: false, ..self }
    }

    /// The fact that a call names one that it cannot use.
    pub fn missing(&self, reference: impl Display) -> About {
        About::Missing(Named { kind: self.name, reference: reference.to_string() })
    }

    /// The fact that one stands in a call's way.
    pub fn conflict(&self, id: &str) -> About {
        About::Conflict(Named { kind: self.name, reference: id.to_owned() })
    }

    /// The name without its service.
    pub fn type_name(&self) -> &'static str {
        self.name.split_once(':').map_or(self.name, |(_, name)| name)
    }

    pub fn label(&self) -> &'static str {
        self.label.unwrap_or(self.type_name())
    }

    /// What its generated IDs start with.
    pub fn id_prefix(&self) -> &'static str {
        self.prefix.unwrap_or(self.type_name())
    }

    pub fn is_well_formed(&self, id: &str) -> bool {
        self.prefix.is_none_or(|prefix| {
            let digits = id.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('-')).unwrap_or_default();
            (1..=32).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    }

    /// AWS's answer to an ID of this kind that names nothing.
    pub fn not_found(&self, id: &str) -> Error {
        match (self.malformed, self.prefix) {
            (Some(code), Some(prefix)) if !self.is_well_formed(id) => {
                Error::new(code, &[self.missing(id)], format!("Invalid id: \"{id}\" (expecting \"{prefix}-...\")"))
            }
            _ => self.not_found.of(id, self.missing(id)),
        }
    }

    pub(super) fn held(&self, id: &str, holder: &Key) -> Error {
        let fact = About::Conflict(Named { kind: holder.space, reference: holder.name.to_string() });
        let error = match self.in_use {
            Some(refusal) => refusal.of(id, fact),
            None => {
                let message = format!("The {} '{id}' has dependencies and cannot be deleted.", self.type_name());
                Error::new(code::DEPENDENCY_VIOLATION, &[fact], message)
            }
        };
        error.with_hint(format!("{} {} still uses it", holder.space, holder.name))
    }
}
