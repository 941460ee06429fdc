//! What a call needs of its caller's policies, and who is told.
//!
//! A service states its [`Needs`](mocklord_core::access::Needs). The resources that they are on come from the call's own
//! run: what it has named and looked up, and what it has created. The catalog says which of those AWS holds it against.

mod enforcer;
pub mod files;
mod permission;
mod subject;
mod targets;

use std::fmt::Debug;

use mocklord_core::store::{Change, Location, Snapshot};
use mocklord_wire::error::{About, Error, Result};
use mocklord_wire::model::Protocol;

pub use self::enforcer::Enforcer;
pub use self::permission::{Permission, Permissions};
pub use self::subject::{Subject, arn_of};
use crate::cloud::{Call, Cloud, Commit};
use crate::code;

/// Has a say in the calls of clients. While a sandbox has none, nothing is worked out.
pub trait Warden: Debug + Send + Sync {
    /// Whether it wants to review a call.
    fn watches(&self, call: &Call) -> bool;

    /// An error refuses the call.
    fn review(&self, run: &Run) -> Result<()>;
}

/// A call that has run, and is not yet committed.
pub struct Run<'a> {
    pub cloud: &'a Cloud,
    pub call: &'a Call,
    pub before: &'a Snapshot,
    /// Absent if it was refused, or changes nothing.
    pub commit: Option<&'a Commit>,
    pub(crate) look_ups: Vec<Location>,
}

impl Run<'_> {
    pub fn changes(&self) -> &[Change] {
        self.commit.map_or(&[], |commit| &commit.changes)
    }
}

/// As each service words a denial.
pub(crate) fn denial(call: &Call, caller: &str, what: &str) -> Error {
    let (usual, status) = match call.service.model.protocol() {
        Protocol::Ec2Query => (code::UNAUTHORIZED_OPERATION, 403),
        Protocol::AwsQuery | Protocol::RpcV2Cbor | Protocol::RestXml { .. } => (code::ACCESS_DENIED, 403),
        Protocol::RestJson => (code::ACCESS_DENIED_EXCEPTION, 403),
        Protocol::AwsJson { .. } => (code::ACCESS_DENIED_EXCEPTION, 400),
    };
    let code = call.service.access.denied.unwrap_or(usual);
    Error::new(code, &[About::Account], format!("User: {caller} is not authorized to perform: {what}"))
        .with_status(status)
}
