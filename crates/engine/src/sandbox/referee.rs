//! A second opinion on each call, for a caller that wants to get past refusals: `verify` finds all faults in one run so.

use mocklord_core::store::Change;
use mocklord_wire::error::Error;

use super::Sandbox;
use crate::cloud::Call;

pub trait Referee: Send + Sync {
    /// Sees a call's result before its client does. It may block, and it may change the sandbox.
    fn review(&self, sandbox: &Sandbox, call: &Call, result: Result<&[Change], &Error>) -> Ruling;
}

#[derive(Debug)]
pub enum Ruling {
    /// The client gets the result.
    Uphold,
    /// The refused call runs again.
    Retry,
    /// The refused call runs again, without this admission rule.
    Waive(&'static str),
    /// The client gets this error in place of a result that changed nothing.
    Replace(Error),
}
