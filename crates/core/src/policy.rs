//! The grammar of policy documents. Policies are checked for form, and never enforced.

use std::collections::BTreeSet;

use mocklord_wire::error::{Code, Error, Result};
use serde_json::{Map, Value};

use super::rules::POLICY_DOCUMENT;
use super::text::is_made_of;
use crate::store::Snapshot;

const SYNTAX: &str = "Syntax errors in policy.";
const ELEMENTS: &[&str] =
    &["Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Principal", "NotPrincipal", "Condition"];
const OPERATOR_STEMS: &[&str] =
    &["String", "Numeric", "Date", "Bool", "Binary", "IpAddress", "NotIpAddress", "Arn", "Null"];

type Statement = Map<String, Value>;
/// What is wrong with a document, in IAM's words.
type Check = std::result::Result<(), String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PolicyKind {
    /// What a role may do: it names resources and no principals.
    Identity,
    /// Who may assume a role: it names principals and no resources.
    Trust,
    /// Who may use a key or a secret: it names both.
    Resource,
}

impl PolicyKind {
    /// Refuses a malformed document with the service's code.
    pub fn admit(self, cx: &Snapshot, document: &str, code: Code) -> Result<()> {
        cx.admit(POLICY_DOCUMENT, self.check(document).map_err(|message| Error::new(code, message)))?;
        Ok(())
    }

    fn check(self, text: &str) -> Check {
        let document: Statement = serde_json::from_str(text).map_err(|_| SYNTAX)?;
        require(document.keys().all(|key| ["Version", "Id", "Statement"].contains(&key.as_str())), SYNTAX)?;
        let version = document.get("Version");
        require(version.is_none_or(|version| version == "2012-10-17" || version == "2008-10-17"), SYNTAX)?;
        let statements = one_or_many(document.get("Statement"));
        require(!statements.is_empty(), SYNTAX)?;
        let mut ids = BTreeSet::new();
        for statement in statements {
            let statement = statement.as_object().ok_or(SYNTAX)?;
            self.check_statement(statement)?;
            let id = statement.get("Sid").and_then(Value::as_str).filter(|id| !id.is_empty());
            if let (Some(id), Self::Identity | Self::Trust) = (id, self) {
                require(
                    is_made_of(id, ""),
                    "Statement IDs (SID) must be alpha-numeric. Check that your input satisfies the regular expression [0-9A-Za-z]*",
                )?;
                require(ids.insert(id), "Statement IDs (SID) in a single policy must be unique.")?;
            }
        }
        Ok(())
    }

    fn check_statement(self, statement: &Statement) -> Check {
        let either = |name: &str| statement.get(name).or_else(|| statement.get(&format!("Not{name}")));
        require(statement.keys().all(|key| ELEMENTS.contains(&key.as_str())), SYNTAX)?;
        require(statement.get("Effect").is_some_and(|effect| effect == "Allow" || effect == "Deny"), SYNTAX)?;
        let (actions, resources) = (one_or_many(either("Action")), one_or_many(either("Resource")));
        require(!actions.is_empty(), "Policy statement must contain actions.")?;
        match (self, either("Principal")) {
            (Self::Identity, Some(_)) => return Err("Policy document should not specify a principal.".into()),
            (Self::Identity, None) => require(!resources.is_empty(), "Policy statement must contain resources.")?,
            (_, None) => return Err("Missing required field Principal".into()),
            (Self::Trust, Some(_)) => require(resources.is_empty(), "Has prohibited field Resource")?,
            (Self::Resource, Some(_)) => {}
        }
        for action in actions {
            let action = action.as_str().ok_or(SYNTAX)?;
            require(
                action == "*" || action.contains(':'),
                "Actions/Conditions must be prefaced by a vendor, e.g., iam, sdb, ec2, etc.",
            )?;
            let is_sts = action == "*" || action.to_lowercase().starts_with("sts:");
            require(self != Self::Trust || is_sts, "AssumeRole policy may only specify STS AssumeRole actions.")?;
        }
        for resource in resources {
            let resource = resource.as_str().ok_or(SYNTAX)?;
            let is_valid = resource == "*" || resource.starts_with("arn:") || resource.starts_with("${");
            require(is_valid, &format!("Resource {resource} must be in ARN format or \"*\"."))?;
        }
        statement.get("Condition").map_or(Ok(()), check_condition)
    }
}

fn check_condition(condition: &Value) -> Check {
    condition.as_object().ok_or(SYNTAX)?.iter().try_for_each(|(operator, keys)| {
        let operator = operator.rsplit(':').next().unwrap_or_default();
        require(keys.is_object() && OPERATOR_STEMS.iter().any(|stem| operator.starts_with(stem)), SYNTAX)
    })
}

/// Whether a statement of the document allows something to this service principal, or to everyone.
pub fn allows_service(document: &str, service: &str) -> bool {
    let document: Value = serde_json::from_str(document).unwrap_or_default();
    one_or_many(document.get("Statement")).iter().filter(|statement| statement["Effect"] == "Allow").any(|statement| {
        let principal = &statement["Principal"];
        principal == "*"
            || principal["AWS"] == "*"
            || one_or_many(principal.get("Service")).iter().any(|it| it == service)
    })
}

fn one_or_many(value: Option<&Value>) -> &[Value] {
    match value {
        Some(Value::Array(values)) => values,
        Some(value) => std::slice::from_ref(value),
        None => &[],
    }
}

fn require(holds: bool, message: &str) -> Check {
    if holds { Ok(()) } else { Err(message.into()) }
}

#[cfg(test)]
mod tests {
    use super::PolicyKind::{Identity, Trust};

    #[test]
    fn each_kind_of_policy_has_its_own_elements() {
        let document = |rest: &str| format!(r#"{{"Statement": {{"Effect": "Allow", {rest}}}}}"#);
        assert_eq!(Identity.check(&document(r#""Action": "s3:*", "Resource": ["*"]"#)), Ok(()));
        for (kind, rest, complaint) in [
            (Identity, r#""Action": "s3:*""#, "must contain resources"),
            (Identity, r#""Action": "s3", "Resource": "*""#, "vendor"),
            (Identity, r#""Action": "*", "Resource": "bucket""#, "ARN format"),
            (Identity, r#""Action": "*", "Resource": "*", "Principal": "*""#, "principal"),
            (Identity, r#""Action": "*", "Resource": "*", "Condition": {"Equals": {}}"#, "Syntax"),
            (Trust, r#""Action": "sts:AssumeRole""#, "Principal"),
            (Trust, r#""Action": "sts:AssumeRole", "Principal": "*", "Resource": "*""#, "prohibited"),
        ] {
            assert!(kind.check(&document(rest)).unwrap_err().contains(complaint), "{rest}");
        }
    }
}
