//! A service that uses a user's role, key, bucket or topic, and whether the policy of that lets it.

use super::{Actor, Caller, Context, Decision, Policy, Request};
use crate::store::Snapshot;

pub struct Agent<'a> {
    cx: &'a Snapshot,
    actor: Actor,
}

impl<'a> Agent<'a> {
    /// `service` is such as `s3.amazonaws.com`. It works for the caller's account.
    pub fn new(cx: &'a Snapshot, service: &str) -> Self {
        Self::of(cx, Caller::Service(service.into()))
    }

    pub fn of(cx: &'a Snapshot, caller: Caller) -> Self {
        let mut actor = Actor::new(caller);
        actor.context.extend(Context::open());
        actor.context.set("aws:SecureTransport", true);
        let agent = Self { cx, actor };
        match agent.actor.caller {
            Caller::Service(_) => agent.with("aws:SourceAccount", cx.scope().account),
            _ => agent,
        }
    }

    /// It works for the resource with this ARN.
    #[must_use]
    pub fn serving(self, arn: &str) -> Self {
        self.with("aws:SourceArn", arn)
    }

    /// It sends this condition key.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.actor.context.set(key, value);
        self
    }

    /// `policies` are the resource's own.
    pub fn may(&self, action: &str, resource: &str, policies: &[Policy]) -> Decision {
        let request = Request { policies: policies.to_vec(), ..Request::new(action, resource) };
        let decision = self.cx.decide(&self.actor, &request);
        if let Decision::Unknown(doubt) = &decision {
            let (caller, resource) = (self.actor.caller.name(), super::shown(resource));
            self.cx
                .note_gap(format_args!("whether {caller} is allowed {action} on {resource}, which turns on {doubt}"));
        }
        decision
    }
}

/// An admission rule on what an [`Agent`] needs. It refuses the call if the `Option<Decision>` is a denial, or is None
/// since the resource cannot be used at all.
#[macro_export]
macro_rules! permit {
    ($cx:expr, $rule:expr, $decision:expr, $($error:tt)+) => {{
        if $cx.enforces($rule) {
            let decision: Option<$crate::policy::Decision> = $decision;
            let denial = decision.as_ref().map($crate::policy::Decision::denial);
            if denial != Some(None) {
                return Err($rule.denial($crate::prelude::error!($($error)+), denial.flatten()));
            }
        }
    }};
}
