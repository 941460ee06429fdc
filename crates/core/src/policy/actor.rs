//! The two sides of a question to the evaluator: who asks, with their policies, and what they ask for, with the resource's.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Caller, Context, Decision, Document, Layer, PolicyKind, UNKNOWN};
use crate::arn::Arn;
use crate::scope::{AccountId, Scope};

/// A document that reads as text, and costs nothing to clone.
#[derive(Debug, Clone)]
pub struct Policy(Arc<Parsed>);

#[derive(Debug)]
struct Parsed {
    name: String,
    kind: PolicyKind,
    text: String,
    document: Option<Document>,
}

#[derive(Debug, Clone)]
pub struct Actor {
    pub caller: Caller,
    /// The keys that tell of the caller, such as `aws:PrincipalArn`.
    pub context: Context,
    pub identity: Vec<Policy>,
    /// Each of these two limits the caller, unless it is empty.
    pub boundary: Vec<Policy>,
    pub session: Vec<Policy>,
    pub controls: Controls,
}

/// The policies of an organization.
#[derive(Debug, Clone, Default)]
pub struct Controls {
    /// Those of each level, from the root down to the account. Every level has to allow a request.
    pub service: Vec<Vec<Policy>>,
    /// They can only deny.
    pub resource: Vec<Policy>,
}

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Such as `s3:PutObject`.
    pub action: String,
    /// An ARN, or `*` for an action that is on no one resource.
    pub resource: String,
    /// The account that has the resource. None stands for the caller's own.
    pub owner: Option<String>,
    pub context: Context,
    /// The resource's own.
    pub policies: Vec<Policy>,
}

/// For how many accounts in a request's policies it is tried whether they are the caller's.
const MOST_ACCOUNTS_TRIED: usize = 16;

impl Policy {
    /// `name` is what a decision calls it. One that is malformed, which only a skipped rule lets in, counts as unknown.
    pub fn new(name: impl Into<String>, kind: PolicyKind, text: &str) -> Self {
        Self(Arc::new(Parsed { name: name.into(), kind, text: text.into(), document: kind.parse(text).ok() }))
    }

    /// One that exists, and may say anything.
    pub fn unknown(name: impl Into<String>) -> Self {
        Self::new(name, PolicyKind::Identity, "")
    }

    pub fn allowing_all(name: &str) -> Self {
        Self::new(name, PolicyKind::Identity, r#"{"Statement": {"Effect": "Allow", "Action": "*", "Resource": "*"}}"#)
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn document(&self) -> Option<&Document> {
        self.0.document.as_ref()
    }

    fn rewrite(&mut self, rewrite: &dyn Fn(&str) -> String) {
        let text = rewrite(self.text());
        if text != self.text() {
            *self = Self::new(self.name(), self.0.kind, &text);
        }
    }
}

impl Actor {
    /// One without any policies, and with the keys that follow from who it is.
    pub fn new(caller: Caller) -> Self {
        let mut context = Context::default();
        let service = if let Caller::Service(name) = &caller { Some(name.clone()) } else { None };
        context.set("aws:PrincipalIsAWSService", service.is_some());
        if let Some(arn) = caller.arn() {
            context.set("aws:PrincipalArn", arn);
            context.set_all("aws:PrincipalAccount", caller.account().map(str::to_owned));
            context.set_absent("aws:PrincipalServiceName");
        } else if let Some(service) = service {
            context.set("aws:PrincipalServiceName", service);
        }
        match &caller {
            Caller::User(arn) => {
                context.set("aws:PrincipalType", "User");
                context.set_all("aws:username", arn.rsplit('/').next().map(str::to_owned));
            }
            Caller::Role { .. } => {
                context.set("aws:PrincipalType", "AssumedRole");
                context.set_absent("aws:username");
            }
            Caller::Service(_) | Caller::ServiceAccount(_) => {}
        }
        let (identity, boundary, session, controls) = Default::default();
        Self { caller, context, identity, boundary, session, controls }
    }

    /// Some user or role of an account, of which only the policies are known.
    pub fn somebody(scope: &Scope, identity: Vec<Policy>) -> Self {
        let session = scope.global_arn("sts", format_args!("assumed-role/{UNKNOWN}"));
        let mut actor = Self::new(Caller::Role { arn: scope.global_arn("iam", UNKNOWN), session });
        ["aws:PrincipalType", "aws:username"].iter().for_each(|key| actor.context.set(key, UNKNOWN));
        Self { identity, ..actor }
    }

    /// Like [`decide`](Self::decide), for where `account` only stands in for the real one. Any other account that is
    /// written in a policy or in the request may then be this very one.
    pub fn decide_in_unnamed(&self, account: AccountId, request: &Request) -> Decision {
        let decision = self.decide(request);
        if decision.denial().is_none() {
            return decision;
        }
        let own = account.to_string();
        let texts = self.policies(request).map(|(_, policy)| policy.text()).chain([&*request.resource]);
        let numbers = texts.flat_map(|text| text.split(|it: char| !it.is_ascii_digit()));
        let others = BTreeSet::from_iter(numbers.filter(|it| it.parse::<AccountId>().is_ok() && **it != own));
        let would_mend = |other: &str| {
            let rename = |text: &str| text.replace(other, &own);
            let (mut actor, mut request) = (self.clone(), request.rewritten(&rename));
            actor.policies_mut().chain(&mut request.policies).for_each(|policy| policy.rewrite(&rename));
            actor.decide(&request).denial().is_none()
        };
        let mut others = others.into_iter().enumerate();
        let doubt = others.find(|(tried, other)| *tried == MOST_ACCOUNTS_TRIED || would_mend(other));
        doubt.map_or(decision, |(_, other)| Decision::Unknown(format!("whether the account is {other}")))
    }

    /// All that have a say in a request.
    pub fn policies<'a>(&'a self, request: &'a Request) -> impl Iterator<Item = (Layer, &'a Policy)> {
        let service = self.controls.service.iter().map(|level| (Layer::ServiceControl, level));
        let others = [
            (Layer::ResourceControl, &self.controls.resource),
            (Layer::Resource, &request.policies),
            (Layer::Identity, &self.identity),
            (Layer::Boundary, &self.boundary),
            (Layer::Session, &self.session),
        ];
        service.chain(others).flat_map(|(layer, policies)| policies.iter().map(move |policy| (layer, policy)))
    }

    fn policies_mut(&mut self) -> impl Iterator<Item = &mut Policy> {
        let own = [&mut self.identity, &mut self.boundary, &mut self.session, &mut self.controls.resource];
        own.into_iter().chain(&mut self.controls.service).flatten()
    }
}

impl Request {
    pub fn new(action: &str, resource: &str) -> Self {
        let account = Arn::parse(resource).map(|arn| arn.account).filter(|it| it.parse::<AccountId>().is_ok());
        Self { action: action.into(), resource: resource.into(), owner: account.map(str::to_owned), ..Self::default() }
    }

    /// The action's prefix.
    pub fn service(&self) -> &str {
        self.action.split(':').next().unwrap_or_default()
    }

    /// The same with other texts for its resource, its owner and its keys.
    #[must_use]
    pub fn rewritten(&self, rewrite: &dyn Fn(&str) -> String) -> Self {
        let (resource, owner) = (rewrite(&self.resource), self.owner.as_deref().map(rewrite));
        let mut request = Self { resource, owner, ..self.clone() };
        request.context.rewrite(rewrite);
        request
    }
}
