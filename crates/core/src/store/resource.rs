//! What the store needs to know of a kind of resource.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use mocklord_wire::error::{Code, Error, Result};
use mocklord_wire::model::Encode;
use mocklord_wire::time::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Key, Link, Links, Snapshot, Tx};
use crate::code;
use crate::ids::Id;
use crate::network::Network;
use crate::scope::{Level, Scope};

/// A record of plain data, as the store keeps it.
pub trait Resource: Debug + Clone + Send + Sync + 'static {
    const KIND: &'static Kind;

    /// The shape in which AWS shows it.
    type Description: Encode + 'static;

    fn id(&self) -> &Id<Self>;

    fn describe(&self, cx: &Snapshot) -> Self::Description;

    /// Declares what it refers to, and the other names that it can be found by.
    fn links(&self, _links: &mut Links) {}

    fn ownership(&self) -> Ownership {
        Ownership::Owned
    }

    /// Answers a change that a resource which it links to has [announced](Tx::announce).
    fn react(&self, _tx: &mut Tx) -> Result<()> {
        Ok(())
    }

    /// When AWS next does something to it unasked, such as forgetting a terminated instance.
    fn due(&self, _now: Timestamp) -> Option<Timestamp> {
        None
    }

    /// Does that, once the clock has been advanced to the time.
    fn come_due(&self, _tx: &mut Tx) -> Result<()> {
        Ok(())
    }

    /// Adds its part, if packets come from it, go to it or pass it.
    fn add_to_network(&self, _cx: &Snapshot, _network: &mut Network) {}
}

/// Whether a resource is one that its user still has to clean up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ownership {
    /// The user made it, and it is live.
    Owned,
    /// AWS made or keeps it: a default, a setting, a final snapshot, or a part that goes with its owner.
    Provided,
    /// Terminated, deleted or pending deletion, though still shown.
    Gone,
}

/// A [`Resource`] of any kind.
pub trait AnyResource: Any + Debug + Send + Sync {
    fn key(&self) -> Key;
    fn kind(&self) -> &'static Kind;
    /// Its links, sorted, given the scope in which it was created.
    fn all_links(&self, origin: &Scope) -> Vec<Link>;
    fn description(&self, cx: &Snapshot) -> Box<dyn Encode>;
    fn current_ownership(&self) -> Ownership;
    fn react_to_change(&self, tx: &mut Tx) -> Result<()>;
    fn due_time(&self, now: Timestamp) -> Option<Timestamp>;
    fn do_what_is_due(&self, tx: &mut Tx) -> Result<()>;
    fn add_own_part(&self, cx: &Snapshot, network: &mut Network);
}

/// The record as a `T`, if it is one.
pub fn typed<T: Resource>(record: Arc<dyn AnyResource>) -> Option<Arc<T>> {
    (record as Arc<dyn Any + Send + Sync>).downcast().ok()
}

impl<T: Resource> AnyResource for T {
    fn key(&self) -> Key {
        Key::of(self.id())
    }

    fn kind(&self) -> &'static Kind {
        T::KIND
    }

    fn all_links(&self, origin: &Scope) -> Vec<Link> {
        let mut links = Links::new(origin, T::KIND.level);
        self.links(&mut links);
        links.finish()
    }

    fn description(&self, cx: &Snapshot) -> Box<dyn Encode> {
        Box::new(self.describe(cx))
    }

    fn current_ownership(&self) -> Ownership {
        self.ownership()
    }

    fn react_to_change(&self, tx: &mut Tx) -> Result<()> {
        self.react(tx)
    }

    fn due_time(&self, now: Timestamp) -> Option<Timestamp> {
        self.due(now)
    }

    fn do_what_is_due(&self, tx: &mut Tx) -> Result<()> {
        self.come_due(tx)
    }

    fn add_own_part(&self, cx: &Snapshot, network: &mut Network) {
        self.add_to_network(cx, network);
    }
}

/// An error code, and a message in which `{}` stands for the ID.
#[derive(Debug, Clone, Copy)]
struct Refusal(Code, &'static str);

impl Refusal {
    fn about(self, id: &str) -> Error {
        Error::new(self.0, self.1.replace("{}", id))
    }
}

/// The name of a kind of resource, the form of its IDs, and its error codes.
#[derive(Debug)]
pub struct Kind {
    /// `service:type`, with the type as AWS names it in ARNs and tag specifications.
    pub name: &'static str,
    pub prefix: Option<&'static str>,
    pub level: Level,
    /// The member of its description that holds what a person calls it.
    pub name_member: &'static str,
    pub(super) ignores_case: bool,
    pub(super) can_lag: bool,
    not_found: Refusal,
    malformed: Option<Code>,
    in_use: Option<Refusal>,
}

impl Kind {
    /// A kind, with AWS's answer to an ID that names nothing. In the message, `{}` stands for the ID.
    pub const fn new(name: &'static str, not_found: Code, message: &'static str) -> Self {
        let not_found = Refusal(not_found, message);
        Self {
            name,
            prefix: None,
            level: Level::Regional,
            name_member: "Name",
            ignores_case: false,
            can_lag: true,
            not_found,
            malformed: None,
            in_use: None,
        }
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

    /// It goes by a name, which is found in any letter case.
    pub const fn ignoring_case(self) -> Self {
        Self { ignores_case: true, ..self }
    }

    /// AWS promises that a new one is found at once.
    pub const fn strongly_consistent(self) -> Self {
        Self { can_lag: false, ..self }
    }

    /// The name without its service.
    pub fn type_name(&self) -> &'static str {
        self.name.split_once(':').map_or(self.name, |(_, name)| name)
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
                Error::new(code, format!("Invalid id: \"{id}\" (expecting \"{prefix}-...\")"))
            }
            _ => self.not_found.about(id),
        }
    }

    pub(super) fn held(&self, id: &str, holder: &Key) -> Error {
        let usual = || format!("The {} '{id}' has dependencies and cannot be deleted.", self.type_name());
        let error =
            self.in_use.map_or_else(|| Error::new(code::DEPENDENCY_VIOLATION, usual()), |refusal| refusal.about(id));
        error.with_hint(format!("{} {} still uses it", holder.space, holder.name))
    }
}
