//! A user, a group or a role with all the policies that count for it, as the evaluator takes them.

use mocklord_core::policy::{Actor, Caller, Policy, PolicyKind, UNKNOWN};
use mocklord_core::prelude::*;
use mocklord_core::scope::Scope;

use super::attachment::Identity;
use super::entity::parse_arn;
use super::group::Group;
use super::policy::in_force;
use super::role::Role;
use super::user::User;

/// How a policy comes to count.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// By its ARN.
    Managed(String),
    /// With the type and the name of its holder, and its own name.
    Inline { kind: &'static str, holder: String, name: String },
}

impl Source {
    pub fn is_of_aws(&self) -> bool {
        matches!(self, Self::Managed(arn) if arn.contains(":iam::aws:policy/"))
    }
}

pub struct Principal {
    /// Without its identity's policies.
    pub actor: Actor,
    pub policies: Vec<(Source, Policy)>,
}

impl Principal {
    /// By its ARN, in whichever account.
    pub fn find(cx: &Snapshot, arn: &str) -> Option<Self> {
        if let Some((cx, role)) = stored::<Role>(cx, arn) {
            let session = cx.scope().global_arn("sts", format_args!("assumed-role/{}/{UNKNOWN}", role.name));
            return Some(Self::new(&cx, &*role, Caller::Role { arn: arn.into(), session }));
        }
        if let Some((cx, group)) = stored::<Group>(cx, arn) {
            return Some(Self::new(&cx, &*group, Caller::User(arn.into())));
        }
        let (cx, user) = stored::<User>(cx, arn)?;
        let mut principal = Self::new(&cx, &*user, Caller::User(arn.into()));
        principal.actor.context.set("aws:userid", &user.entity.unique_id);
        let groups = user.groups.iter().filter_map(|id| cx.find::<Group>(id));
        principal.policies.extend(groups.flat_map(|group| policies(&cx, &*group)));
        Some(principal)
    }

    /// The user that a caller is taken to be, who may do anything.
    pub fn administrator(cx: &Snapshot, arn: &str) -> Self {
        let policy = format!("arn:{}:iam::aws:policy/AdministratorAccess", cx.scope().partition());
        let policies = vec![(Source::Managed(policy.clone()), in_force(cx, &policy))];
        Self { actor: Actor::new(Caller::User(arn.into())), policies }
    }

    fn new<T: Identity>(cx: &Snapshot, identity: &T, caller: Caller) -> Self {
        let mut actor = Actor::new(caller);
        actor.context.set_tags("aws:PrincipalTag/", cx.tags(identity.id()).iter());
        actor.boundary.extend(identity.policies().boundary.iter().map(|arn| in_force(cx, arn)));
        Self { actor, policies: policies(cx, identity) }
    }

    pub fn actor(&self) -> Actor {
        Actor { identity: self.policies.iter().map(|(_, policy)| policy.clone()).collect(), ..self.actor.clone() }
    }
}

pub fn view(cx: &Snapshot, arn: &str) -> Option<views::Principal> {
    Some(views::Principal(Principal::find(cx, arn)?.actor()))
}

/// With the cloud as its own account sees it.
fn stored<T: Identity>(cx: &Snapshot, arn: &str) -> Option<(Snapshot, Arc<T>)> {
    let (account, name) = parse_arn::<T>(arn)?;
    let home = cx.at(Scope::new(account.parse().ok()?, cx.region()));
    let identity = home.find::<T>(name).filter(|identity| identity.entity().arn == arn)?;
    Some((home, identity))
}

fn policies<T: Identity>(cx: &Snapshot, identity: &T) -> Vec<(Source, Policy)> {
    let (kind, holder) = (T::KIND.type_name(), identity.id());
    let inline = identity.policies().inline.iter().map(|(name, text)| {
        let policy = Policy::new(format!("{kind}_{holder}_{name}"), PolicyKind::Identity, text);
        (Source::Inline { kind, holder: holder.to_string(), name: name.clone() }, policy)
    });
    let managed = identity.policies().attached.iter().map(|arn| (Source::Managed(arn.clone()), in_force(cx, arn)));
    inline.chain(managed).collect()
}
