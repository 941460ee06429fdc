use serde_json::{Value as Json, json};

use super::*;

const ACCOUNT: &str = "123456789012";
const ROLE: &str = "arn:aws:iam::123456789012:role/ci";
const SESSION: &str = "arn:aws:sts::123456789012:assumed-role/ci/run";

fn policies(kind: PolicyKind, statements: &[Json]) -> Vec<Policy> {
    let text = json!({"Version": "2012-10-17", "Statement": statements}).to_string();
    Vec::from_iter(
        (!statements.is_empty())
            .then(|| Policy::new("p", kind, &text))
            .inspect(|it| assert!(it.document().is_some(), "{text}")),
    )
}

fn role(identity: &[Json]) -> Actor {
    let caller = Caller::Role { arn: ROLE.into(), session: SESSION.into() };
    Actor { identity: policies(PolicyKind::Identity, identity), ..Actor::new(caller) }
}

fn allow(action: &str) -> Json {
    json!({"Effect": "Allow", "Action": action, "Resource": "*"})
}

fn grant(principal: &str) -> Json {
    json!({"Effect": "Allow", "Principal": {"AWS": principal}, "Action": "*", "Resource": "*"})
}

fn word(decision: &Decision) -> &'static str {
    match decision {
        Decision::Allowed(_) => "allowed",
        Decision::Denied(Denial::Explicit(_)) => "denied",
        Decision::Denied(Denial::Implicit(_)) => "not allowed",
        Decision::Unknown(_) => "unknown",
    }
}

#[test]
fn every_operator_compares_as_documented() {
    let (yes, no) = ("allowed", "not allowed");
    for (operator, written, given, expected) in [
        ("StringEquals", json!(["a", "b"]), &["b"][..], yes),
        ("StringEquals", json!("a*"), &["ab"], no),
        ("StringEquals", json!("a"), &[], no),
        ("StringEqualsIfExists", json!("a"), &[], yes),
        ("StringEqualsIfExists", json!("a"), &["b"], no),
        ("StringNotEquals", json!(["a", "b"]), &["b"], no),
        ("StringNotEquals", json!("a"), &[], yes),
        ("StringEqualsIgnoreCase", json!("Ä"), &["ä"], yes),
        ("StringLike", json!("a?c*"), &["abcd"], yes),
        ("StringLike", json!("${*}"), &["a"], no),
        ("StringLike", json!("${aws:PrincipalAccount}-*"), &["123456789012-a"], yes),
        ("StringEquals", json!("${aws:username, 'none'}"), &["none"], yes),
        ("StringEquals", json!("${aws:username}"), &[""], no),
        ("NumericLessThan", json!(10), &["9.5"], yes),
        ("NumericGreaterThanEquals", json!("10"), &["9"], no),
        ("NumericEquals", json!("1"), &["one"], no),
        ("DateLessThan", json!("2030-01-01"), &["2029-12-31T23:59:59Z"], yes),
        ("DateEquals", json!("1970-01-01T01:00:10+01:00"), &["10"], yes),
        ("Bool", json!(true), &["true"], yes),
        ("BinaryEquals", json!("YQ=="), &["YQ=="], yes),
        ("IpAddress", json!(["10.0.0.0/8", "2001:db8::/32"]), &["2001:db8::1"], yes),
        ("NotIpAddress", json!("10.0.0.1"), &["10.0.0.1"], no),
        ("ArnLike", json!("arn:aws:sns:*:*:a:*"), &["arn:aws:sns:r:1:a:b"], yes),
        ("ArnLike", json!("arn:aws:*:r:1:b"), &["arn:aws:sns:x:y:z:r:1:b"], no),
        ("Null", json!("true"), &[], yes),
        ("Null", json!("true"), &["a"], no),
        ("ForAllValues:StringEquals", json!(["a", "b"]), &["a", "c"], no),
        ("ForAllValues:StringEquals", json!("a"), &[], yes),
        ("ForAnyValue:StringEquals", json!("a"), &["c", "a"], yes),
        ("ForAnyValue:StringEquals", json!("a"), &[], no),
        ("ForAnyValue:StringEqualsIfExists", json!("a"), &[], no),
        ("ForAnyValue:StringNotLike", json!("a*"), &["ab", "c"], yes),
    ] {
        let mut statement = allow("*");
        statement["Condition"] = json!({operator: {"Test:Key": written}});
        let mut request = Request::new("s3:GetObject", "*");
        request.context.set_all("test:KEY", given.iter().map(|it| (*it).to_owned()));
        assert_eq!(word(&role(&[statement]).decide(&request)), expected, "{operator} {written} for {given:?}");
    }
}

#[test]
fn who_has_to_allow_depends_on_the_account_and_the_service() {
    let other = "111122223333";
    for (action, owner, identity, granted_to, expected) in [
        ("s3:GetObject", ACCOUNT, true, None, "allowed"),
        ("s3:GetObject", ACCOUNT, false, Some(ROLE), "allowed"),
        ("s3:GetObject", ACCOUNT, false, Some(ACCOUNT), "not allowed"),
        ("s3:GetObject", other, true, None, "not allowed"),
        ("s3:GetObject", other, false, Some(ROLE), "not allowed"),
        ("s3:GetObject", other, true, Some(ACCOUNT), "allowed"),
        ("kms:Decrypt", ACCOUNT, true, Some(other), "not allowed"),
        ("kms:Decrypt", ACCOUNT, true, Some(ACCOUNT), "allowed"),
        ("sts:AssumeRole", ACCOUNT, true, Some(other), "not allowed"),
        ("sts:AssumeRole", ACCOUNT, false, Some(ROLE), "allowed"),
    ] {
        let policies = policies(PolicyKind::Resource, &Vec::from_iter(granted_to.map(grant)));
        let request = Request { owner: Some(owner.into()), policies, ..Request::new(action, "*") };
        let decision = role(&Vec::from_iter(identity.then(|| allow("*")))).decide(&request);
        assert_eq!(word(&decision), expected, "{action} in {owner}, granted to {granted_to:?}");
    }
}

#[test]
fn only_a_grant_to_the_session_itself_gets_past_a_boundary() {
    let actor = Actor { boundary: policies(PolicyKind::Identity, &[allow("ec2:*")]), ..role(&[allow("*")]) };
    let granted =
        |to| Request { policies: policies(PolicyKind::Resource, &[grant(to)]), ..Request::new("s3:GetObject", "*") };
    assert_eq!(actor.decide(&granted(ROLE)), Decision::Denied(Denial::Implicit(Layer::Boundary)));
    assert_eq!(word(&actor.decide(&granted(SESSION))), "allowed");
}

#[test]
fn a_denial_names_its_statement() {
    let deny =
        json!({"Sid": "OnlyLogs", "Effect": "Deny", "NotAction": "s3:List*", "NotResource": "arn:aws:s3:::logs/*"});
    let decide = |action, arn| role(&[allow("*"), deny.clone()]).decide(&Request::new(action, arn));
    assert_eq!(
        decide("s3:GetObject", "arn:aws:s3:::site/a").denial().unwrap().to_string(),
        "statement OnlyLogs of p denies it"
    );
    assert_eq!(word(&decide("s3:GetObject", "arn:aws:s3:::logs/a")), "allowed");
    assert_eq!(word(&decide("S3:listbucket", "arn:aws:s3:::site")), "allowed");
}

#[test]
fn what_cannot_be_known_matters_only_if_the_answer_turns_on_it() {
    let request =
        Request { context: Context::open(), ..Request::new("s3:GetObject", &format!("arn:aws:s3:::site-{UNKNOWN}/a")) };
    let from_office = json!({"Effect": "Deny", "Action": "s3:*", "Resource": "*", "Condition": {"NotIpAddress": {"aws:SourceIp": "10.0.0.0/8"}}});
    assert_eq!(
        role(&[allow("*"), from_office.clone()]).decide(&request),
        Decision::Unknown("the key aws:SourceIp".into())
    );
    assert_eq!(word(&role(&[from_office]).decide(&request)), "not allowed");
    for (pattern, expected) in
        [("site-*", "allowed"), ("site-1/*", "unknown"), ("logs-*", "not allowed"), ("site-*/b", "not allowed")]
    {
        let statement = json!({"Effect": "Allow", "Action": "*", "Resource": format!("arn:aws:s3:::{pattern}")});
        assert_eq!(word(&role(&[statement]).decide(&request)), expected, "{pattern}");
    }
    let with_another = Actor { identity: vec![Policy::unknown("another")], ..role(&[]) };
    assert_eq!(with_another.decide(&request), Decision::Unknown("another".into()));
}

#[test]
fn an_unnamed_account_may_be_the_one_that_a_policy_names() {
    let request = Request::new("iam:PassRole", ROLE);
    let decide = |arn: &str| {
        let actor = role(&[json!({"Effect": "Allow", "Action": "*", "Resource": arn})]);
        word(&actor.decide_in_unnamed(ACCOUNT.parse().unwrap(), &request))
    };
    assert_eq!(decide("arn:aws:iam::111122223333:role/ci"), "unknown");
    assert_eq!(decide("arn:aws:iam::111122223333:role/other"), "not allowed");
}
