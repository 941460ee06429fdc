//! Images and snapshots that their owner lets other accounts use.

use std::collections::BTreeSet;

use mocklord_core::paging::Records;
use mocklord_core::scope::AccountId;

use super::prelude::*;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grantee {
    Everyone,
    Account(String),
    Organization(String),
    Unit(String),
}

#[derive(Debug, Clone, Default)]
pub struct Grantees(BTreeSet<Grantee>);

impl Grantees {
    pub fn everyone() -> Self {
        Self([Grantee::Everyone].into())
    }

    pub fn is_public(&self) -> bool {
        self.0.contains(&Grantee::Everyone)
    }

    /// Whether it has the grantee that a Describe action names as `all`, `self` or an account.
    pub fn has(&self, cx: &Snapshot, name: &str) -> bool {
        if name == "all" { self.is_public() } else { self.0.contains(&Grantee::Account(account(cx, name))) }
    }

    pub fn permissions(&self) -> impl Iterator<Item = api::LaunchPermission> {
        self.0.iter().cloned().map(|grantee| {
            let mut permission = api::LaunchPermission::default();
            match grantee {
                Grantee::Everyone => permission.group = Some(api::PermissionGroup::All),
                Grantee::Account(id) => permission.user_id = Some(id),
                Grantee::Organization(arn) => permission.organization_arn = Some(arn),
                Grantee::Unit(arn) => permission.organizational_unit_arn = Some(arn),
            }
            permission
        })
    }

    /// Applies the two forms that a request can have: lists of changes, or one operation on some accounts and groups.
    pub fn change(
        &mut self,
        mut changes: api::LaunchPermissionModifications,
        operation: Option<api::OperationType>,
        accounts: Vec<String>,
        groups: &[String],
    ) -> Result<()> {
        let accounts = accounts.into_iter().map(|id| api::LaunchPermission { user_id: Some(id), ..Default::default() });
        let groups =
            groups.iter().map(|name| api::LaunchPermission { group: Some(name.as_str().into()), ..Default::default() });
        let list = if operation == Some(api::OperationType::Remove) { &mut changes.remove } else { &mut changes.add };
        list.extend(accounts.chain(groups));
        for permission in changes.add {
            self.0.extend(grantees(permission)?);
        }
        for permission in changes.remove {
            let removed = grantees(permission)?;
            self.0.retain(|grantee| !removed.contains(grantee));
        }
        Ok(())
    }
}

fn grantees(permission: api::LaunchPermission) -> Result<Vec<Grantee>> {
    if let Some(api::PermissionGroup::Unlisted(name)) = &permission.group {
        refuse!(
            code::INVALID_AMI_ATTRIBUTE_ITEM_VALUE,
            [Group, UserGroups, GroupNames],
            "Invalid attribute item value \"{name}\" for UserGroup item type."
        );
    }
    if let Some(id) = permission.user_id.as_ref().filter(|id| id.parse::<AccountId>().is_err()) {
        refuse!(
            code::INVALID_AMI_ATTRIBUTE_ITEM_VALUE,
            [UserId, UserIds],
            "Invalid attribute item value \"{id}\" for userId item type."
        );
    }
    let grantees = [
        permission.group.map(|_| Grantee::Everyone),
        permission.user_id.map(Grantee::Account),
        permission.organization_arn.map(Grantee::Organization),
        permission.organizational_unit_arn.map(Grantee::Unit),
    ];
    Ok(grantees.into_iter().flatten().collect())
}

/// The account that a request calls `self` or names.
pub fn account(cx: &Snapshot, name: &str) -> String {
    if name == "self" { cx.scope().account.to_string() } else { name.into() }
}

/// A resource that an account may see without owning it.
pub trait Shared: Resource {
    fn shared_with(&self) -> &Grantees;

    /// Those that AWS and other publishers offer to everyone: all of them, or the one with this ID.
    fn published(cx: &Snapshot, id: Option<&str>) -> Vec<Self>;

    fn visible(cx: &Snapshot, id: &str) -> Result<Arc<Self>> {
        let found = cx
            .find(id)
            .or_else(|| Self::published(cx, Some(id)).pop().map(Arc::new))
            .or_else(|| other_accounts(cx).find_map(|other| other.find::<Self>(id)).filter(|it| it.is_open_to(cx)));
        found.ok_or_else(|| Self::KIND.not_found(id))
    }

    /// Those with these IDs, or else all that the caller can see, from where the page before ended.
    fn all_visible<'a>(cx: &'a Snapshot, ids: &[String], paging: &Paging) -> Result<Records<'a, Self>> {
        if !ids.is_empty() {
            let named: Vec<_> = ids.iter().map(|id| Self::visible(cx, id)).collect::<Result<_>>()?;
            return Ok(paging::in_order(named));
        }
        let mut others: Vec<_> = Self::published(cx, None).into_iter().map(Arc::new).collect();
        other_accounts(cx)
            .for_each(|other| others.extend(paging.records::<Self>(&other).filter(|it| it.is_open_to(cx))));
        Ok(paging.records_with(cx, others))
    }

    /// A copy to change, which only the owner gets.
    fn edit_own(tx: &Tx, id: &str) -> Result<Self> {
        Self::visible(tx, id)?;
        tx.edit(id).map_err(|_| {
            error!(code::AUTH_FAILURE, [ImageId, SnapshotId], "Not authorized for {}:{id}", Self::KIND.type_name())
        })
    }

    fn is_open_to(&self, cx: &Snapshot) -> bool {
        self.shared_with().is_public() || self.shared_with().has(cx, "self")
    }
}

pub fn other_accounts(cx: &Snapshot) -> impl Iterator<Item = Snapshot> {
    cx.scopes().filter(|scope| scope.region == cx.region() && *scope != cx.scope()).map(|scope| cx.at(scope.clone()))
}

/// The caller's view of the region that a copy comes from.
pub fn source_region(cx: &Snapshot, region: &str) -> Result<Snapshot> {
    let is_known = mocklord_core::scope::Scope::is_region_name(region) && cx.catalog().has_region(region);
    ensure!(is_known || region == cx.region(), code::INVALID_REGION, [SourceRegion], "Invalid region: {region}");
    Ok(cx.at(mocklord_core::scope::Scope::new(cx.scope().account, region)))
}
