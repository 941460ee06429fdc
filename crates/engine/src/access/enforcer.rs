//! Refuses what the policies of a role's session, or of a user, do not allow. Made-up keys stay free to do anything.

use mocklord_core::policy::{Actor, Controls, shown};
use mocklord_core::store::Snapshot;
use mocklord_core::views;
use mocklord_wire::error::{About, Error, Result};
use mocklord_wire::model::Protocol;

use super::{Run, Warden, denial};
use crate::cloud::Call;
use crate::code;

#[derive(Debug)]
pub struct Enforcer {
    pub controls: Controls,
}

impl Warden for Enforcer {
    fn watches(&self, call: &Call) -> bool {
        call.access_key.as_deref().is_some_and(looks_issued)
    }

    fn review(&self, run: &Run) -> Result<()> {
        let (cx, call) = (run.before, run.call);
        let actor = signer(cx, call.access_key.as_deref().unwrap_or_default()).ok_or_else(|| invalid_key(call))?;
        let actor = Actor { controls: self.controls.clone(), ..actor };
        for permission in run.permissions().all.iter().filter(|permission| permission.is_certain) {
            if let Some(cause) = permission.decide(cx, &actor).denial() {
                let (action, resource) = (&permission.request().action, shown(&permission.request().resource));
                let what = format!("{action} on resource: {resource} {}", cause.as_aws_says(action));
                return Err(denial(call, actor.caller.name(), &what).with_hint(cause.to_string()));
            }
        }
        Ok(())
    }
}

/// Whether it has the form of the keys that IAM and STS give out here. The examples of AWS's docs do not count.
fn looks_issued(key: &str) -> bool {
    let is_users = key.starts_with("AKIA") && key.len() == 20;
    (is_users || key.starts_with("ASIA")) && !key.ends_with("EXAMPLE")
}

fn signer(cx: &Snapshot, key: &str) -> Option<Actor> {
    let user = || {
        let key = cx.view::<views::AccessKey>(key).filter(|key| key.is_active)?;
        Some(cx.view::<views::Principal>(&key.user_arn)?.0)
    };
    cx.view::<views::Session>(key).map(|session| session.0).or_else(user)
}

fn invalid_key(call: &Call) -> Error {
    let (code, status) = match call.service.model.protocol() {
        Protocol::Ec2Query => (code::AUTH_FAILURE, 401),
        Protocol::RestXml { .. } if call.service.prefix() == "s3" => (code::INVALID_ACCESS_KEY_ID, 403),
        Protocol::AwsQuery | Protocol::RpcV2Cbor | Protocol::RestXml { .. } => (code::INVALID_CLIENT_TOKEN_ID, 403),
        Protocol::RestJson => (code::UNRECOGNIZED_CLIENT_EXCEPTION, 403),
        Protocol::AwsJson { .. } => (code::UNRECOGNIZED_CLIENT_EXCEPTION, 400),
    };
    Error::new(code, &[About::Account], "The security token included in the request is invalid.").with_status(status)
}
