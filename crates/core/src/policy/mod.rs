//! Policy documents. They are checked for form, and asked whether they admit a service. No call is ever denied by one.

mod grammar;

use mocklord_wire::error;
use mocklord_wire::error::{Code, Result};

use crate::rules::{IAM_REFERENCE, POLICY_DOCUMENT};
use crate::store::Snapshot;
use crate::{admit, glob, known, views};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PolicyKind {
    /// What a user, a group or a role may do: it names resources and no principals.
    Identity,
    /// Who may assume a role: it names principals and no resources.
    Trust,
    /// Who may use a key, a bucket or a topic: it names both.
    Resource,
}

impl PolicyKind {
    /// Refuses a malformed document with the service's code. While the rule is off, such a document gives `None`.
    pub fn admit(self, cx: &Snapshot, text: &str, code: Code) -> Result<Option<Document>> {
        cx.admit(
            POLICY_DOCUMENT,
            self.parse(text)
                .map_err(|message| error!(code, [Policy, PolicyDocument, AssumeRolePolicyDocument], "{message}")),
        )
    }

    /// Like [`admit`](Self::admit), and also refuses a user or a role as a principal if the account lacks it.
    pub fn admit_with_principals(self, cx: &Snapshot, text: &str, code: Code) -> Result<Option<Document>> {
        let document = self.admit(cx, text, code)?;
        for principal in document.iter().flat_map(Document::principals) {
            if let Principal::Aws(arn) = principal {
                let exists = || cx.view::<views::Identity>(arn).is_some();
                admit!(
                    cx,
                    IAM_REFERENCE,
                    exists(),
                    code,
                    [Policy, PolicyDocument, AssumeRolePolicyDocument, known::ROLE.missing(arn)],
                    "Invalid principal in policy: \"AWS\":\"{arn}\""
                );
            }
        }
        Ok(document)
    }

    /// Says what is wrong with a document in IAM's words.
    pub fn parse(self, text: &str) -> Result<Document, String> {
        grammar::document(self, text)
    }
}

#[derive(Debug, Clone)]
pub struct Document {
    pub statements: Vec<Statement>,
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub id: Option<String>,
    pub effect: Effect,
    pub principals: Clause<Principal>,
    pub actions: Clause<String>,
    pub resources: Clause<String>,
    pub conditions: Vec<Condition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Allow,
    Deny,
}

/// An element such as `Action`, or its negation such as `NotAction`. One that is absent is empty.
#[derive(Debug, Clone)]
pub struct Clause<T> {
    pub is_negated: bool,
    pub items: Vec<T>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Principal {
    Anyone,
    /// An account's ID, or the ARN of an account, a user or a role.
    Aws(String),
    Service(String),
    Federated(String),
    CanonicalUser(String),
}

#[derive(Debug, Clone)]
pub struct Condition {
    pub operator: String,
    pub key: String,
    pub values: Vec<String>,
}

impl<T> Clause<T> {
    fn covers(&self, fits: impl Fn(&T) -> bool) -> bool {
        self.items.iter().any(fits) != self.is_negated
    }
}

impl Principal {
    /// Whether it stands for this service, in any region or partition: `logs.us-east-1.amazonaws.com` does for `logs.amazonaws.com`.
    pub fn is_service(&self, service: &str) -> bool {
        let stem = service.strip_suffix("amazonaws.com").unwrap_or(service);
        let is_region = |label: &str| label.ends_with(|c: char| c.is_ascii_digit()) && !label.contains('.');
        match self {
            Self::Anyone => true,
            Self::Service(name) => name.trim_end_matches(".cn").strip_prefix(stem).is_some_and(|rest| {
                rest == "amazonaws.com" || rest.strip_suffix(".amazonaws.com").is_some_and(is_region)
            }),
            Self::Aws(_) | Self::Federated(_) | Self::CanonicalUser(_) => false,
        }
    }
}

impl Statement {
    pub fn covers_action(&self, action: &str) -> bool {
        self.actions.covers(|pattern| glob::matches(&pattern.to_lowercase(), &action.to_lowercase()))
    }

    fn covers_resource(&self, arn: &str) -> bool {
        self.resources.items.is_empty() || self.resources.covers(|it| it.contains("${") || glob::matches(it, arn))
    }
}

impl Document {
    pub fn principals(&self) -> impl Iterator<Item = &Principal> {
        self.statements.iter().flat_map(|statement| &statement.principals.items)
    }

    /// Whether the principal might be allowed the action, on the resource if one is given. Conditions are not evaluated,
    /// so they get the benefit of the doubt: an `Allow` with one counts, and a `Deny` with one does not.
    pub fn might_allow(&self, is_caller: impl Fn(&Principal) -> bool, action: &str, resource: Option<&str>) -> bool {
        let applies = |statement: &&Statement| {
            statement.principals.covers(&is_caller)
                && statement.covers_action(action)
                && resource.is_none_or(|arn| statement.covers_resource(arn))
        };
        let is_denial = |statement: &Statement| statement.effect == Effect::Deny && statement.conditions.is_empty();
        let mut statements = self.statements.iter().filter(applies);
        !statements.clone().any(is_denial) && statements.any(|statement| statement.effect == Effect::Allow)
    }
}

/// Whether a stored policy might allow the action to a service such as `s3.amazonaws.com`. A malformed one, which only
/// a skipped rule lets in, does.
pub fn admits_service(kind: PolicyKind, text: &str, service: &str, action: &str) -> bool {
    kind.parse(text).ok().is_none_or(|document| document.might_allow(|it| it.is_service(service), action, None))
}

#[cfg(test)]
mod tests {
    use super::PolicyKind::{Identity, Trust};
    use super::*;

    #[test]
    fn each_kind_of_policy_has_its_own_elements() {
        let document = |rest: &str| format!(r#"{{"Statement": {{"Effect": "Allow", {rest}}}}}"#);
        Identity.parse(&document(r#""Action": "s3:*", "Resource": ["*"]"#)).unwrap();
        for (kind, rest, complaint) in [
            (Identity, r#""Action": "s3:*""#, "must contain resources"),
            (Identity, r#""Action": "s3", "Resource": "*""#, "vendor"),
            (Identity, r#""Action": "*", "Resource": "bucket""#, "ARN format"),
            (Identity, r#""Action": "*", "Resource": "*", "Principal": "*""#, "principal"),
            (Identity, r#""Action": "*", "NotAction": "s3:*", "Resource": "*""#, "Syntax"),
            (Identity, r#""Action": "*", "Resource": "*", "Condition": {"StringEqualz": {"a:b": "c"}}"#, "Syntax"),
            (Trust, r#""Action": "sts:AssumeRole""#, "Principal"),
            (Trust, r#""Action": "sts:AssumeRole", "Principal": {"Servce": 42}"#, "Syntax"),
            (Trust, r#""Action": "sts:AssumeRole", "Principal": {"Service": "ec2"}"#, "Invalid principal"),
            (Trust, r#""Action": "sts:AssumeRole", "Principal": "*", "Resource": "*""#, "prohibited"),
        ] {
            assert!(kind.parse(&document(rest)).unwrap_err().contains(complaint), "{rest}");
        }
    }

    #[test]
    fn a_service_needs_the_action_and_no_denial() {
        let trusts = |statements: &[(&str, &str)]| {
            let principal = serde_json::json!({"Service": "rds.amazonaws.com"});
            let statement = |(effect, action): &(&str, &str)| serde_json::json!({"Effect": effect, "Action": action, "Principal": principal});
            let text = serde_json::json!({"Statement": Vec::from_iter(statements.iter().map(statement))}).to_string();
            admits_service(Trust, &text, "rds.amazonaws.com", "sts:AssumeRole")
        };
        assert!(trusts(&[("Allow", "sts:Assume*")]));
        assert!(!trusts(&[("Allow", "sts:TagSession")]));
        assert!(!trusts(&[("Allow", "sts:*"), ("Deny", "sts:AssumeRole")]));
    }

    #[test]
    fn patterns_have_two_wildcards() {
        assert!(glob::matches("a*c?e*", "abbcde") && glob::matches("*", ""));
        assert!(!glob::matches("ab*ba", "aba") && !glob::matches("a", "ab"));
    }
}
