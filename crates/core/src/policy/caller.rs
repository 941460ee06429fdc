//! Who makes a request, and how a policy's `Principal` names them.

use super::document::{Clause, Principal};
use super::pattern::is_same;
use super::truth::Truth;
use crate::arn::Arn;

#[derive(Debug, Clone)]
pub enum Caller {
    /// Such as `s3.amazonaws.com`.
    Service(String),
    /// A service that works from an account of AWS's own, by that account's ID.
    ServiceAccount(String),
    /// By its ARN.
    User(String),
    /// By the ARNs of the role and of its session.
    Role { arn: String, session: String },
}

/// A caller can be named at three levels. The nearer the name, the fewer other policies have a say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Itself,
    Role,
    Account,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Itself, Self::Role, Self::Account];
}

impl Caller {
    /// That of a user or a role.
    pub fn arn(&self) -> Option<&str> {
        match self {
            Self::User(arn) | Self::Role { arn, .. } => Some(arn),
            Self::Service(_) | Self::ServiceAccount(_) => None,
        }
    }

    pub fn account(&self) -> Option<&str> {
        Some(Arn::parse(self.arn()?)?.account)
    }

    /// As AWS's errors call it.
    pub fn name(&self) -> &str {
        match self {
            Self::Service(name) | Self::ServiceAccount(name) | Self::User(name) => name,
            Self::Role { session, .. } => session,
        }
    }

    /// Whether a `Principal` names it at this level, or a `NotPrincipal` leaves it in.
    pub(super) fn is_covered(&self, principals: &Clause<Principal>, level: Level) -> Truth {
        let truth = if principals.is_negated {
            !self.is_excepted(&principals.items)
        } else {
            self.is_among(&principals.items, level)
        };
        truth.about(|| "who the caller is".into())
    }

    /// A service may look at the account first and then at the role. So only naming every level is sure to except it.
    fn is_excepted(&self, principals: &[Principal]) -> Truth {
        let levels: &[Level] = match self {
            _ if principals.contains(&Principal::Anyone) => return Truth::Yes,
            Self::Service(_) | Self::ServiceAccount(_) => &[Level::Itself],
            Self::User(_) => &[Level::Itself, Level::Account],
            Self::Role { .. } => &Level::ALL,
        };
        let named = || levels.iter().map(|level| self.is_among(principals, *level));
        let in_part = Truth::Maybe("how the service reads a NotPrincipal that names only a part of the caller".into());
        Truth::all(named()).or(Truth::any(named()).and(in_part))
    }

    fn is_among(&self, principals: &[Principal], level: Level) -> Truth {
        Truth::any(principals.iter().map(|principal| self.is_named_by(principal, level)))
    }

    fn is_named_by(&self, principal: &Principal, level: Level) -> Truth {
        match (principal, self, level) {
            (Principal::Anyone, _, Level::Itself) => Truth::Yes,
            (Principal::Service(name), Self::Service(own), Level::Itself) => is_service(name, own).into(),
            (Principal::Aws(name), Self::ServiceAccount(own), Level::Itself) => (account_of(name) == Some(own)).into(),
            (Principal::Aws(name), _, _) if let Some(account) = account_of(name) => {
                (level == Level::Account && self.account() == Some(account)).into()
            }
            (Principal::Aws(name), Self::User(own) | Self::Role { session: own, .. }, Level::Itself)
            | (Principal::Aws(name), Self::Role { arn: own, .. }, Level::Role) => is_same(name, own),
            _ => Truth::No,
        }
    }
}

/// The account that a principal stands for as a whole.
pub fn account_of(principal: &str) -> Option<&str> {
    match Arn::parse(principal) {
        Some(arn) => (arn.resource == "root").then_some(arn.account),
        None => Some(principal),
    }
}

/// In any region or partition: `logs.us-east-1.amazonaws.com` stands for `logs.amazonaws.com`.
fn is_service(written: &str, service: &str) -> bool {
    let stem = service.strip_suffix("amazonaws.com").unwrap_or(service);
    let is_region = |label: &str| label.ends_with(|c: char| c.is_ascii_digit()) && !label.contains('.');
    let rest = written.trim_end_matches(".cn").strip_prefix(stem);
    rest.is_some_and(|rest| rest == "amazonaws.com" || rest.strip_suffix(".amazonaws.com").is_some_and(is_region))
}
