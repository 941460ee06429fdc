//! What each service states of permissions: what a call [needs](Needs) of its caller, and what the [job](Job) that a
//! resource gives to a role needs of that role.

mod call;
mod delivery;
mod need;

use mocklord_wire::error::Code;

pub use self::call::Needs;
pub use self::delivery::{Delivery, Recipient};
pub use self::need::{Job, Need};

pub struct Access {
    /// Says where a call needs more than, or other than, the action of its own name on the resources that it names.
    pub needs: fn(&mut Needs),
    /// What its actions start with in a policy, if that is not its signing name.
    pub prefix: Option<&'static str>,
    /// Its answer to a call that is denied, if that is not the usual one of its protocol.
    pub denied: Option<Code>,
    /// Whether AWS sends all of its calls to one region.
    pub is_global: bool,
    /// Whether only `"Resource": "*"` allows an action that has no resource types. Other services hold such an action
    /// against an ARN that they do not document.
    pub insists_on_star: bool,
}

impl Access {
    pub const fn new(needs: fn(&mut Needs)) -> Self {
        Self { needs, prefix: None, denied: None, is_global: false, insists_on_star: false }
    }

    pub const fn prefixed(self, prefix: &'static str) -> Self {
        Self { prefix: Some(prefix), ..self }
    }

    pub const fn denying_with(self, code: Code) -> Self {
        Self { denied: Some(code), ..self }
    }

    pub const fn global(self) -> Self {
        Self { is_global: true, ..self }
    }

    pub const fn insisting_on_star(self) -> Self {
        Self { insists_on_star: true, ..self }
    }
}
