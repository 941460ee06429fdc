//! What other services may know of IAM.

use mocklord_core::policy::{Policy, PolicyKind};
use mocklord_core::prelude::*;
use mocklord_core::scope::DEFAULT_CALLER;
use mocklord_core::scope::Scope;

use super::entity::parse_arn;
use super::instance_profile::InstanceProfile;
use super::linked_role;
use super::role::Role;
use super::server_certificate::ServerCertificate;
use super::user::User;

pub fn instance_profile(cx: &Snapshot, name_or_arn: &str) -> Option<views::InstanceProfile> {
    let profile = match parse_arn::<InstanceProfile>(name_or_arn) {
        Some((account, _)) if is_foreign(cx, account) => {
            return Some(views::InstanceProfile::placeholder(cx, name_or_arn));
        }
        Some((_, name)) => cx.find::<InstanceProfile>(name).filter(|profile| profile.entity.arn == name_or_arn)?,
        None => cx.find::<InstanceProfile>(name_or_arn)?,
    };
    let role = profile.role.as_ref().and_then(|name| role_arn(cx, name.as_str())).map(|arn| arn.0);
    Some(views::InstanceProfile { arn: profile.entity.arn.clone(), id: profile.entity.unique_id.clone(), role })
}

pub fn managed_policy(cx: &Snapshot, arn: &str) -> Option<views::ManagedPolicy> {
    Some(views::ManagedPolicy(super::policy::in_force(cx, arn)))
}

pub fn role_arn(cx: &Snapshot, name: &str) -> Option<views::RoleArn> {
    Some(views::RoleArn(cx.find::<Role>(name)?.entity.arn.clone()))
}

pub fn role(cx: &Snapshot, arn: &str) -> Option<views::Role> {
    let (account, name) = parse_arn::<Role>(arn)?;
    match cx.at(Scope::new(account.parse().ok()?, cx.region())).find::<Role>(name) {
        Some(role) if role.entity.arn != arn => None,
        Some(role) => Some(views::Role {
            arn: arn.into(),
            id: role.entity.unique_id.clone(),
            longest_session_seconds: role.longest_session_seconds,
            trust: Policy::new(format!("the trust policy of role {}", role.name), PolicyKind::Trust, &role.trust),
        }),
        None if arn.contains(linked_role::PATH) => {
            Some(views::Role { trust: Policy::allowing_all("its trust policy"), ..views::Role::placeholder(arn) })
        }
        None => is_foreign(cx, account).then(|| views::Role::placeholder(arn)),
    }
}

pub fn identity(cx: &Snapshot, arn: &str) -> Option<views::Identity> {
    let is_named = |kind: &str| arn.contains(&format!(":{kind}/"));
    let could_exist = match parse_arn::<User>(arn) {
        Some((account, name)) => {
            let is_stored = cx.find::<User>(name).is_some_and(|user| user.entity.arn == arn);
            is_stored || name == DEFAULT_CALLER || account != cx.scope().account.to_string()
        }
        None if is_named("role") => role(cx, arn).is_some(),
        None => !["group", "instance-profile", "policy"].into_iter().any(is_named),
    };
    could_exist.then_some(views::Identity)
}

pub fn server_certificate(cx: &Snapshot, arn: &str) -> Option<views::ServerCertificate> {
    let (_, name) = parse_arn::<ServerCertificate>(arn)?;
    (cx.find::<ServerCertificate>(name)?.entity.arn == arn).then_some(views::ServerCertificate)
}

fn is_foreign(cx: &Snapshot, account: &str) -> bool {
    account.parse().is_ok_and(|account| cx.scope().account != account)
}
