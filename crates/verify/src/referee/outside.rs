//! Gets a call past a refusal that is only about something outside the stack, which the real account may well hold.

use std::convert::Infallible;

use mocklord_engine::cloud::Call;
use mocklord_engine::sandbox::referee::Ruling;
use mocklord_wire::error::Error;

use super::is_absence;
use super::supply::{self, Supplier, Wanted};
use crate::incident::{Supplied, mentions};

/// The rules about references to another service, a word in the names of the parameters that hold them, and their kind.
const REFERENCES: &[(&str, &str, &str)] = &[
    ("iam-reference", "Role", "role"),
    ("iam-reference", "InstanceProfile", "instance-profile"),
    ("kms-reference", "Kms", "kms-key"),
    ("kms-reference", "KMS", "kms-key"),
    ("kms-reference", "kms", "kms-key"),
    ("s3-reference", "Bucket", "bucket"),
];
/// The same for what is known by the service in its ARN.
const ARN_REFERENCES: &[(&str, &str, &str)] = &[
    ("acm-reference", "acm", "certificate"),
    ("elbv2-reference", "elasticloadbalancing", "load-balancing"),
    ("logs-reference", "logs", "log-group"),
    ("s3-reference", "s3", "bucket"),
    ("sns-reference", "sns", "topic"),
];

pub fn get_past(supplier: &mut Supplier, call: &Call, error: &Error) -> Option<Ruling> {
    let texts = texts_of(call);
    let given = |name: &str| texts.iter().find(|(member, _)| member.ends_with(name)).map(|(_, text)| text);
    // Nothing is known of a supplied image or VPC but its ID, so it is taken to suit.
    match (error.rule(), error.code().as_str()) {
        (Some(rule @ "image-fits-type"), _) if supplier.has_supplied(given("ImageId")?) => {
            return Some(Ruling::Waive(rule));
        }
        (_, "InvalidSubnet.Range") if supplier.has_supplied(given("VpcId")?) => {
            return supplier.widen(given("VpcId")?, given(".CidrBlock")?).then_some(Ruling::Retry);
        }
        _ => {}
    }
    let is_about_reference = error.rule().is_some_and(|rule| rule.ends_with("-reference"));
    if !is_absence(error) && !is_about_reference {
        return None;
    }
    let mut is_supplied = false;
    for (member, text) in &texts {
        if !supplier.ledger.is_own(text) {
            is_supplied |= supply(supplier, call, error, member, text).is_some();
        }
    }
    // Another call may have had it supplied since this one was refused.
    if is_supplied
        || (texts.iter().any(|(_, text)| supplier.has_supplied(text)) && !supplier.still_refuses(call, error))
    {
        return Some(Ruling::Retry);
    }
    let rule = error.rule()?;
    let references = REFERENCES.iter().filter(|(name, ..)| *name == rule);
    let named = references.flat_map(|&(_, word, kind)| {
        texts.iter().filter(move |(member, _)| member.contains(word)).map(move |(_, text)| (kind, text))
    });
    let by_arn = ARN_REFERENCES.iter().filter(|(name, ..)| *name == rule).flat_map(|&(_, service, kind)| {
        let is_its_arn = move |text: &str| text.starts_with("arn:") && text.split(':').nth(2) == Some(service);
        texts.iter().filter(move |(_, text)| is_its_arn(text)).map(move |(_, text)| (kind, text))
    });
    let named: Vec<_> = named.chain(by_arn).filter(|(_, text)| !supplier.ledger.is_own(text)).collect();
    named.iter().for_each(|(kind, text)| note(supplier, kind, text, None));
    (!named.is_empty()).then_some(Ruling::Waive(rule))
}

/// Creates what one text of a refused call names, if it is absent and of a kind that can be made.
fn supply(supplier: &mut Supplier, call: &Call, error: &Error, member: &str, text: &str) -> Option<()> {
    let is_named = mentions(error.message(), text);
    let is_reference = call.action.is_write() && is_named;
    let by_name =
        |ending: &str, creation: &str| is_reference && member.ends_with(ending) && call.action.name != creation;
    let kind = match supply::kind_of_id(text) {
        Some(kind) if is_named || error.rule() == Some("ec2-reference") => kind,
        _ if by_name(".KeyName", "") && error.rule() == Some("key-pair") => "key-pair",
        _ if by_name(".DBSubnetGroupName", "CreateDBSubnetGroup") => "db-subnet-group",
        _ if by_name(".RoleName", "CreateRole") => "role",
        _ => return None,
    };
    if !supplier.create(kind, text, &Wanted::default()) {
        return None;
    }
    note(supplier, kind, text, ["image", "key-pair"].contains(&kind).then(|| error.clone()));
    Some(())
}

/// What is made up is listed as such already.
fn note(supplier: &mut Supplier, kind: &'static str, name: &str, refusal: Option<Error>) {
    let supplied = Supplied { kind, name: name.into(), refusal };
    if !supplier.ledger.made_up.contains(name) && !supplier.ledger.named.contains(&supplied) {
        supplier.ledger.named.push(supplied);
    }
}

/// Each text of a call, with the names of its structure and its member, as in `CreateSubnetInput.VpcId`.
fn texts_of(call: &Call) -> Vec<(String, String)> {
    let mut texts = Vec::new();
    let Ok(()) = call.fields().try_each(&mut |fields| {
        fields.iter().try_for_each(|(member, value)| {
            value.try_each(&mut |element| {
                let text = element.as_text().filter(|text| !text.is_empty());
                texts.extend(text.map(|text| (format!("{}.{}", fields.shape().name, member.name), text.to_owned())));
                Ok::<(), Infallible>(())
            })
        })
    });
    texts
}
