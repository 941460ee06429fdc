//! Writes the policy that allows a set of requests, and little else.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_catalog::IamAction;
use mocklord_core::glob;
use serde_json::{Value as Json, json};

/// Of a managed policy, in characters that are no white space.
const LARGEST: usize = 6144;
/// How many managed policies a role has room for.
const MOST_POLICIES: usize = 10;
/// How many ARNs of one type an action keeps before their common start takes their place. Each is tried in turn, until the
/// policies fit.
const ARNS_KEPT: [usize; 4] = [usize::MAX, 16, 4, 1];

/// Patterns of ARNs, by action.
#[derive(Default)]
pub struct Grants(BTreeMap<String, BTreeSet<String>>);

/// Of one service.
struct Statement<'a> {
    actions: Vec<(&'a str, Option<IamAction>)>,
    arns: BTreeSet<String>,
}

impl Grants {
    pub fn add(&mut self, action: &str, pattern: String) {
        self.0.entry(action.into()).or_default().insert(pattern);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn actions(&self) -> usize {
        self.0.len()
    }

    /// As few documents as IAM's size limit allows.
    pub fn documents(&self) -> Vec<Json> {
        let fits =
            |documents: &Vec<Json>| documents.len() <= MOST_POLICIES && documents.iter().all(|it| size(it) <= LARGEST);
        let mut tries = ARNS_KEPT.iter().map(|&most| self.packed(|arns| shortened(arns, most)));
        tries.find(fits).unwrap_or_else(|| self.packed(|_| ["*".to_owned()].into()))
    }

    fn packed(&self, patterns: impl Fn(&BTreeSet<String>) -> BTreeSet<String>) -> Vec<Json> {
        let mut statements: Vec<Statement> = Vec::new();
        for (action, arns) in &self.0 {
            let new = Statement { actions: vec![(action, IamAction::find(action))], arns: patterns(arns) };
            match statements.iter_mut().find(|statement| statement.can_take(&new)) {
                Some(statement) => statement.take(new),
                None => statements.push(new),
            }
        }
        let mut policies: Vec<Vec<Json>> = Vec::new();
        for statement in statements.iter().map(Statement::to_json) {
            match policies.last_mut().filter(|last| size(&document(last)) + size(&statement) < LARGEST) {
                Some(last) => last.push(statement),
                None => policies.push(vec![statement]),
            }
        }
        policies.iter().map(|statements| document(statements)).collect()
    }
}

impl Statement<'_> {
    /// Whether one statement for both would allow no more than they do apart, since no action can be on what it would gain.
    fn can_take(&self, other: &Self) -> bool {
        let gains_nothing = |a: &Self, b: &Self| {
            let is_void = |arn: &String| {
                let cannot_be_on = |action: &IamAction| !action.targets.is_empty() && action.target_of(arn).is_none();
                has_type(arn) && a.actions.iter().all(|(_, it)| it.as_ref().is_some_and(cannot_be_on))
            };
            b.arns.difference(&a.arns).all(is_void)
        };
        let service = |statement: &Self| statement.actions[0].0.split(':').next().map(str::to_owned);
        service(self) == service(other) && gains_nothing(self, other) && gains_nothing(other, self)
    }

    fn take(&mut self, other: Self) {
        self.actions.extend(other.actions);
        self.arns.extend(other.arns);
    }

    fn to_json(&self) -> Json {
        json!({"Effect": "Allow", "Action": Vec::from_iter(self.actions.iter().map(|(name, _)| name)), "Resource": self.arns})
    }
}

fn document(statements: &[Json]) -> Json {
    json!({"Version": "2012-10-17", "Statement": statements})
}

fn size(json: &Json) -> usize {
    json.to_string().chars().count()
}

/// Without those that another covers, and with one pattern for each type of which there are too many.
fn shortened(arns: &BTreeSet<String>, most: usize) -> BTreeSet<String> {
    let mut by_type: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
    arns.iter().for_each(|arn| by_type.entry(type_of(arn)).or_default().push(arn));
    let mut kept = BTreeSet::new();
    for alike in by_type.values() {
        match &alike[..] {
            [first, .., last] if alike.len() > most => kept.extend([format!("{}*", common_start(first, last))]),
            _ => kept.extend(alike.iter().map(|arn| (*arn).clone())),
        }
    }
    let wide = Vec::from_iter(kept.iter().filter(|pattern| pattern.contains('*')).cloned());
    kept.retain(|arn| !wide.iter().any(|pattern| pattern != arn && glob::matches(pattern, arn)));
    kept
}

/// An ARN up to where a resource's own name starts.
fn type_of(arn: &str) -> &str {
    let resource = arn.splitn(6, ':').last().unwrap_or_default();
    &arn[..arn.len() - resource.len() + resource.find(['/', ':']).unwrap_or_default()]
}

/// Whether a pattern is about one type of resource.
fn has_type(pattern: &str) -> bool {
    pattern != "*" && !type_of(pattern).ends_with([':', '*'])
}

/// It never ends within an escape.
fn common_start<'a>(a: &'a str, b: &str) -> &'a str {
    let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b && *a != '$');
    a[..same.map(|(letter, _)| letter.len_utf8()).sum()].trim_end_matches('*')
}

#[cfg(test)]
mod tests {
    use mocklord_core::policy::{Actor, Policy, PolicyKind, Request};

    use super::*;

    fn allows_all(grants: &Grants, documents: &[Json]) -> bool {
        let policies = documents.iter().map(|it| Policy::new("written", PolicyKind::Identity, &it.to_string()));
        let actor = Actor::somebody(&Default::default(), policies.collect());
        let mut requests = grants.0.iter().flat_map(|(action, arns)| arns.iter().map(|arn| Request::new(action, arn)));
        requests.all(|request| matches!(actor.decide(&request), mocklord_core::policy::Decision::Allowed(_)))
    }

    #[test]
    fn actions_share_a_statement_where_that_allows_no_more() {
        let mut grants = Grants::default();
        for (action, bucket) in [
            ("s3:CreateBucket", "logs"),
            ("s3:DeleteBucket", "logs"),
            ("s3:ListBucket", "a-*"),
            ("s3:ListBucket", "a-1"),
        ] {
            grants.add(action, format!("arn:aws:s3:::{bucket}"));
        }
        grants.add("ec2:DeleteVpc", "arn:aws:ec2:*:*:vpc/*".into());
        grants.add("ec2:DeleteSubnet", "arn:aws:ec2:*:*:subnet/*".into());
        grants.add("ec2:DescribeVpcs", "*".into());
        let statement =
            |actions: &[&str], arns: &[&str]| json!({"Effect": "Allow", "Action": actions, "Resource": arns});
        let statements = [
            statement(&["ec2:DeleteSubnet", "ec2:DeleteVpc"], &["arn:aws:ec2:*:*:subnet/*", "arn:aws:ec2:*:*:vpc/*"]),
            statement(&["ec2:DescribeVpcs"], &["*"]),
            statement(&["s3:CreateBucket", "s3:DeleteBucket"], &["arn:aws:s3:::logs"]),
            statement(&["s3:ListBucket"], &["arn:aws:s3:::a-*"]),
        ];
        assert_eq!(grants.documents(), [document(&statements)]);
    }

    #[test]
    fn any_number_of_resources_stays_within_the_limits() {
        for (types, count) in [(1, 100), (12, 40), (3, 400)] {
            let mut grants = Grants::default();
            for (kind, number) in (0..types).flat_map(|kind| (0..count).map(move |number| (kind, number))) {
                grants.add(&format!("iam:Get{kind}"), format!("arn:aws:iam::123456789012:type{kind}/team-{number}"));
            }
            let documents = grants.documents();
            assert!(documents.len() <= MOST_POLICIES && documents.iter().all(|it| size(it) <= LARGEST));
            assert!(allows_all(&grants, &documents));
            assert!(documents.iter().all(|it| it.to_string().contains("/team-")), "{types} types of {count}");
        }
    }
}
