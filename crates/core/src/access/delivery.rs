//! What a service sends to a queue, a topic or a function, and whether that admits it.

use super::Need;
use crate::arn::Arn;
use crate::policy::{Agent, Decision, Denial, Layer, Policy};
use crate::scope::Scope;
use crate::store::Snapshot;
use crate::views;

/// What a resource has a service send in the service's own name, once it has been created.
#[derive(Debug, Clone)]
pub struct Delivery {
    /// Such as `sns.amazonaws.com`.
    pub service: &'static str,
    /// The ARN of the resource that it sends for.
    pub source: String,
    /// The ARN of the [`Recipient`].
    pub recipient: String,
}

/// A queue, a topic or a function.
pub struct Recipient<'a> {
    cx: Snapshot,
    arn: &'a str,
    action: &'static str,
    policies: Vec<Policy>,
    key: Option<String>,
}

impl Delivery {
    pub fn new(service: &'static str, source: &str, recipient: &str) -> Self {
        Self { service, source: source.into(), recipient: recipient.into() }
    }

    /// The first denial on its way, or else the first doubt. None if there is no such recipient.
    pub fn decide(&self, cx: &Snapshot) -> Option<Decision> {
        let decisions = self.decisions(cx)?.into_iter().map(|(_, decision)| decision);
        decisions.min_by_key(|decision| match decision {
            Decision::Denied(_) => 0,
            Decision::Unknown(_) => 1,
            Decision::Allowed(_) => 2,
        })
    }

    /// Each with the action and the resource that it is about.
    pub fn decisions(&self, cx: &Snapshot) -> Option<Vec<(String, Decision)>> {
        let Recipient { cx: home, arn, action, policies, key } = Recipient::find(cx, &self.recipient)?;
        let agent = Agent::new(cx, self.service).serving(&self.source);
        let of_key = key.and_then(|key| home.view::<views::KmsKey>(&key)).map(|key| {
            let action = "kms:GenerateDataKey";
            // No service may use the key that AWS manages for another.
            let closed = Decision::Denied(Denial::Implicit(Layer::Resource));
            (format!("{action} on {}", key.arn), if key.is_managed { closed } else { key.admits(&agent, action) })
        });
        Some([(format!("{action} on {arn}"), agent.may(action, arn, &policies))].into_iter().chain(of_key).collect())
    }
}

impl<'a> Recipient<'a> {
    /// The action with which a message is sent to an ARN, if that is a recipient's.
    pub fn action(arn: &str) -> Option<&'static str> {
        match Arn::parse(arn)?.service {
            "lambda" => Some("lambda:InvokeFunction"),
            "sns" => Some("sns:Publish"),
            "sqs" => Some("sqs:SendMessage"),
            _ => None,
        }
    }

    pub fn find(cx: &Snapshot, arn: &'a str) -> Option<Self> {
        let (action, parts) = (Self::action(arn)?, Arn::parse(arn)?);
        let cx = cx.at(Scope::new(cx.scope().account, &parts.scope()?.region));
        let (policies, key) = match parts.service {
            "lambda" => (cx.view::<views::Function>(arn)?.policies, None),
            "sns" => cx.view::<views::Topic>(arn).map(|topic| (topic.policies, topic.key))?,
            _ => cx.view::<views::Queue>(arn).map(|queue| (queue.policies, queue.key))?,
        };
        Some(Self { cx, arn, action, policies, key })
    }

    /// What a role needs to send to it.
    pub fn need(self) -> Need {
        Need { policies: self.policies, ..Need::new(self.action).on(self.arn) }
    }
}
