//! How a sandbox's owner watches its calls, and gets them past refusals. `verify` finds all faults in one run so.

use mocklord_core::store::{Change, Unchecked, Values};
use mocklord_wire::error::Error;

use super::Sandbox;
use crate::cloud::Call;

pub trait Hooks: Send + Sync {
    /// Sees a call's result before its client does. It may block, and it may change the sandbox.
    fn review(&self, sandbox: &Sandbox, call: &Call, result: Result<&[Change], &Error>) -> Decision;

    /// Values that a changing call is to have in place of generated ones.
    fn pin(&self, _sandbox: &Sandbox, _call: &Call) -> Values {
        Values::new()
    }

    /// Where calls note the values that the catalog cannot check.
    fn unchecked(&self) -> Option<Unchecked> {
        None
    }
}

#[derive(Debug)]
pub enum Decision {
    /// The client gets the result.
    Pass,
    /// The refused call runs again.
    Retry,
    /// The refused call runs again, once some time has passed.
    RetryLater,
    /// The refused call runs again, without this admission rule.
    Waive(&'static str),
    /// The client gets this error in place of a result that changed nothing.
    Replace(Error),
}

/// An error on its way to a client.
pub struct Refused<'a> {
    /// Clients quote it, which ties their own error to this one.
    pub request_id: &'a str,
    /// Absent if the request could not be read, or is for an action that Mocklord lacks.
    pub call: Option<&'a Call>,
    pub error: &'a Error,
}

pub type OnRefusal = Box<dyn Fn(Refused) + Send + Sync>;
