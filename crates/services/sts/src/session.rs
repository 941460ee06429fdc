//! Sessions of assumed roles. Their credentials do not expire.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use mocklord_core::arn::Arn;
use mocklord_core::policy::{Actor, Caller, Policy, PolicyKind};
use mocklord_core::prelude::*;
use mocklord_core::rules::{IAM_REFERENCE, NAME_FORMAT, TAG_FORMAT};
use mocklord_core::scope::Scope;
use mocklord_core::text::{ALPHANUMERIC, UPPER_BASE32, is_made_of};

use super::{api, code};

#[derive(Debug, Clone)]
pub struct Session {
    /// It holds the role's account, which is how a later request finds its way there.
    access_key: Id<Self>,
    pub user: api::AssumedRoleUser,
    role: String,
    /// The text of one policy, and the ARNs of others. Together they limit what the role allows.
    policy: Option<String>,
    policy_arns: Vec<String>,
    tags: BTreeMap<String, String>,
}

impl Resource for Session {
    const KIND: &Kind = &Kind::new("sts:session", code::INVALID_CLIENT_TOKEN_ID, "The access key {} is invalid.")
        .arn("sts::{account}:assumed-role/*")
        .terraform(&[])
        .holds_no_data()
        .global();

    type Description = api::AssumedRoleUser;

    fn id(&self) -> &Id<Self> {
        &self.access_key
    }

    fn describe(&self, _: &Snapshot) -> api::AssumedRoleUser {
        self.user.clone()
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("Policy", &self.policy);
        setup.list("PolicyArns", &self.policy_arns);
        setup.show("SessionTags", &self.tags);
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

/// A role that is not here may do anything.
pub fn view(cx: &Snapshot, access_key: &str) -> Option<views::Session> {
    let session = cx.find::<Session>(access_key)?;
    let caller = Caller::Role { arn: session.role.clone(), session: session.user.arn.clone()? };
    let mut actor = match cx.view::<views::Principal>(&session.role) {
        Some(role) => Actor { caller, ..role.0 },
        None => Actor { identity: vec![Policy::unknown("the role's policies")], ..Actor::new(caller) },
    };
    actor.context.set_all("aws:userid", session.user.assumed_role_id.clone());
    session.tags.iter().for_each(|(key, value)| actor.context.set(&format!("aws:PrincipalTag/{key}"), value));
    let inline = session.policy.iter().map(|text| Policy::new("the session's policy", PolicyKind::Identity, text));
    let managed = session.policy_arns.iter().filter_map(|arn| cx.view::<views::ManagedPolicy>(arn));
    actor.session = inline.chain(managed.map(|policy| policy.0)).collect();
    Some(views::Session(actor))
}

pub fn assume_role(tx: &mut Tx, input: api::AssumeRoleInput) -> Result<api::AssumeRoleOutput> {
    let (arn, name) = (&input.role_arn, &input.role_session_name);
    let account = Arn::parse(arn).and_then(|arn| arn.account.parse().ok());
    let account = account.ok_or_else(|| error!(code::VALIDATION_ERROR, [RoleArn], "{arn} is invalid"))?;
    admit!(
        tx,
        NAME_FORMAT,
        is_made_of(name, "_+=,.@-"),
        code::VALIDATION_ERROR,
        [RoleSessionName],
        "Value '{name}' at 'roleSessionName' failed to satisfy constraint: Member must satisfy regular expression pattern: [\\w+=,.@-]*"
    );
    let keys = BTreeSet::from_iter(input.tags.iter().map(|tag| tag.key.to_lowercase()));
    admit!(
        tx,
        TAG_FORMAT,
        keys.len() == input.tags.len(),
        code::INVALID_PARAMETER_VALUE,
        [Tags],
        "Duplicate tag keys found. Please note that Tag keys are case insensitive."
    );
    admit!(
        tx,
        TAG_FORMAT,
        input.transitive_tag_keys.iter().all(|key| keys.contains(&key.to_lowercase())),
        code::INVALID_PARAMETER_VALUE,
        [TransitiveTagKeys, Tags],
        "The specified transitive tag key must be included in the requested tags."
    );
    if let Some(policy) = &input.policy {
        PolicyKind::Identity.admit(tx, policy, code::MALFORMED_POLICY_DOCUMENT)?;
    }
    let denied = || {
        error!(code::ACCESS_DENIED, [RoleArn], "User is not authorized to perform: sts:AssumeRole on resource: {arn}")
            .with_status(403)
    };
    let role = tx
        .admit(IAM_REFERENCE, tx.view::<views::Role>(arn).ok_or_else(denied))?
        .unwrap_or_else(|| views::Role::placeholder(arn));
    let seconds = input.duration_seconds.unwrap_or(3600);
    admit!(
        tx,
        IAM_REFERENCE,
        seconds <= role.longest_session_seconds,
        code::VALIDATION_ERROR,
        [DurationSeconds, About::parameter("MaxSessionDuration")],
        "The requested DurationSeconds exceeds the MaxSessionDuration set for this role."
    );

    let scope = Scope::new(account, tx.region());
    let role_name = arn.rsplit('/').next().unwrap_or_default();
    let user = api::AssumedRoleUser {
        assumed_role_id: Some(format!("{}:{name}", role.id)),
        arn: Some(scope.global_arn("sts", format!("assumed-role/{role_name}/{name}"))),
    };
    let access_key =
        tx.generate("session", |entropy| Id::new(format!("ASIA{account}{}", entropy.text(UPPER_BASE32, 8))))?;
    let session = Session {
        access_key,
        user,
        role: input.role_arn,
        policy: input.policy,
        policy_arns: input.policy_arns.into_iter().filter_map(|policy| policy.arn).collect(),
        tags: input.tags.into_iter().map(|tag| (tag.key, tag.value)).collect(),
    };
    let session = tx.within(scope, |tx| tx.put(session));
    let mut secrets = tx.secret_entropy("credentials");
    Ok(api::AssumeRoleOutput {
        credentials: Some(api::Credentials {
            access_key_id: session.access_key.shown(),
            secret_access_key: Some(secrets.text(ALPHANUMERIC, 40)),
            session_token: Some(secrets.text(ALPHANUMERIC, 128)),
            expiration: Some(tx.now() + Duration::from_secs(seconds.unsigned_abs().into())),
        }),
        assumed_role_user: Some(session.describe(tx)),
        source_identity: input.source_identity,
        ..Default::default()
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn an_assumed_role_leads_into_its_account() {
        let aws = Aws::start();
        let role =
            |account| json!({"RoleArn": format!("arn:aws:iam::{account}:role/ci/deploy"), "RoleSessionName": "run"});
        aws.refused("AssumeRole", role("123456789012"), "AccessDenied");
        let reply = aws.ok("AssumeRole", role("222233334444"));
        let caller =
            aws.signed_by(reply["Credentials"]["AccessKeyId"].as_str().unwrap()).ok("GetCallerIdentity", json!({}));
        assert_eq!(caller["Account"], "222233334444");
        assert_eq!(caller["Arn"], "arn:aws:sts::222233334444:assumed-role/deploy/run");
    }
}
