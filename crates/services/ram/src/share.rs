//! Resource shares. Their owner and their principals all find them, so they belong to no account.

use std::collections::BTreeSet;

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::scope::Scope;
use mocklord_core::tag_shape;
use mocklord_core::tagging::{TagRules, listed};

use super::association::{Associations, Changes};
use super::{api, code};

const TAGS: TagRules = TagRules {
    invalid: code::INVALID_PARAMETER_EXCEPTION,
    too_many: code::TAG_LIMIT_EXCEEDED_EXCEPTION,
    is_restricted: true,
};

/// The ID of a resource that it holds.
const RESOURCE: Alias<Share> = Alias::new("shared-resource");
/// A region, and its owner or one of the principals that it has or had.
const PARTY: Alias<Share> = Alias::new("resource-share-party");
/// Stands for an organization or one of its units, which every account is taken to be in.
const EVERY_ACCOUNT: &str = "*";

tag_shape!(api::Tag { key, value });

#[derive(Debug, Clone)]
pub struct Share {
    pub id: Id<Self>,
    pub owner: Scope,
    pub name: String,
    pub allows_external: bool,
    permissions: Vec<String>,
    /// By ARN.
    pub resources: Associations,
    /// By account ID, ARN or service name.
    pub principals: Associations,
    created: Timestamp,
    updated: Timestamp,
    is_deleted: bool,
}

impl Resource for Share {
    const KIND: &Kind =
        &Kind::new("ram:resource-share", code::UNKNOWN_RESOURCE_EXCEPTION, "ResourceShare {} could not be found.")
            .arn("ram:{region}:{account}:resource-share/{id}")
            .terraform(&[
                "aws_ram_resource_share",
                "aws_ram_principal_association",
                "aws_ram_resource_association",
                "aws_ram_resource_share_accepter",
            ])
            .holds_no_data()
            .takes_seconds(2)
            .shared()
            .named_by("name");

    type Description = api::ResourceShare;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::ResourceShare {
        api::ResourceShare {
            resource_share_arn: Some(self.arn()),
            name: Some(self.name.clone()),
            owning_account_id: Some(self.owner.account.to_string()),
            allow_external_principals: Some(self.allows_external),
            status: Some(self.status()),
            feature_set: Some(api::ResourceShareFeatureSet::Standard),
            creation_time: Some(self.created),
            last_updated_time: Some(self.updated),
            tags: if self.owner == *cx.scope() { listed(&cx.tags(&self.id)) } else { Vec::new() },
            ..Default::default()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("Permissions", &self.permissions);
        setup.list("Resources", self.resources.current().map(|(arn, _)| arn));
        setup.list("Principals", self.principals.current().map(|(principal, _)| principal));
    }

    fn links(&self, links: &mut Links) {
        self.resources.current().for_each(|(arn, _)| links.alias(&RESOURCE, resource_id(arn)));
        let owner = self.owner.account.to_string();
        for party in self.principals.all().map(|(principal, _)| account_of(principal)).chain([owner.as_str()]) {
            links.alias(&PARTY, format_args!("{} {party}", self.owner.region));
        }
    }

    fn ownership(&self) -> Ownership {
        if self.is_deleted { Ownership::Gone } else { Ownership::Owned }
    }
}

fn resource_id(arn: &str) -> &str {
    arn.rsplit(['/', ':']).next().unwrap_or(arn)
}

/// As RAM names it: `ec2:TransitGateway`.
pub fn resource_type(arn: &str) -> Option<String> {
    let arn = Arn::parse(arn)?;
    let words = arn.resource.split(['/', ':']).next()?.split('-').filter_map(|word| word.split_at_checked(1));
    Some(format!("{}:{}", arn.service, String::from_iter(words.map(|(first, rest)| first.to_uppercase() + rest))))
}

/// The account that a principal is or lies in.
pub fn account_of(principal: &str) -> &str {
    match Arn::parse(principal) {
        Some(arn) if arn.service == "organizations" => EVERY_ACCOUNT,
        Some(arn) => arn.account,
        None => principal,
    }
}

impl Share {
    pub fn arn(&self) -> String {
        self.owner.arn("ram", format_args!("resource-share/{}", self.id))
    }

    fn status(&self) -> api::ResourceShareStatus {
        if self.is_deleted { api::ResourceShareStatus::Deleted } else { api::ResourceShareStatus::Active }
    }

    fn is_open_to(&self, scope: &Scope) -> bool {
        let account = scope.account.to_string();
        let has_account = |(principal, _)| [account.as_str(), EVERY_ACCOUNT].contains(&account_of(principal));
        self.owner != *scope && self.owner.region == scope.region && self.principals.current().any(has_account)
    }

    /// The shares of this region that the caller owns, or is or was a principal of, in the order of their IDs.
    pub fn concerning(cx: &Snapshot) -> Vec<Arc<Self>> {
        let parties = [cx.scope().account.to_string(), EVERY_ACCOUNT.into()];
        let shares = parties.iter().flat_map(|party| cx.all_by(&PARTY, &format!("{} {party}", cx.region())));
        let mut shares = Vec::from_iter(shares);
        shares.sort_by(|a, b| a.id.cmp(&b.id));
        shares.dedup_by(|a, b| a.id == b.id);
        shares
    }

    /// The caller's own shares or those that are open to it: with these ARNs, or else all.
    pub fn listed(cx: &Snapshot, owner: &api::ResourceOwner, arns: &[String]) -> Result<Vec<Arc<Self>>> {
        let named: Vec<_> = arns.iter().map(|arn| Self::known(cx, arn)).collect::<Result<_>>()?;
        let mut shares = if named.is_empty() { Self::concerning(cx) } else { named };
        shares.retain(|share| match owner {
            api::ResourceOwner::OtherAccounts => share.is_open_to(cx.scope()),
            _ => share.owner == *cx.scope(),
        });
        Ok(shares)
    }

    /// A share that the caller owns, or that is open to it.
    pub fn known(cx: &Snapshot, arn: &str) -> Result<Arc<Self>> {
        ensure!(
            Arn::parse(arn).is_some(),
            code::MALFORMED_ARN_EXCEPTION,
            [resourceShareArn],
            "The specified resource share ARN {arn} is not valid."
        );
        let share = cx.find::<Self>(resource_id(arn)).filter(|share| share.arn() == arn);
        let share = share.filter(|share| share.owner == *cx.scope() || share.is_open_to(cx.scope()));
        share.ok_or_else(|| Self::KIND.not_found(arn))
    }

    /// A copy to change, which only the owner gets.
    pub fn edit_own(cx: &Snapshot, arn: &str) -> Result<Self> {
        let share = Self::known(cx, arn)?;
        if share.owner != *cx.scope() || share.is_deleted {
            return Err(Self::KIND.not_found(arn));
        }
        Ok(Self { updated: cx.now(), ..Arc::unwrap_or_clone(share) })
    }
}

pub fn view(cx: &Snapshot, id: &str) -> Option<views::Share> {
    let lender =
        || cx.all_by(&RESOURCE, &id).find(|share| share.is_open_to(cx.scope())).map(|share| share.owner.clone());
    (cx.count_by(&RESOURCE, id) > 0).then(|| views::Share { lender: lender() })
}

pub fn shared_with_caller(cx: &Snapshot, (): ()) -> Option<views::SharedWithCaller> {
    let mut found = BTreeSet::new();
    for share in Share::concerning(cx).iter().filter(|share| share.is_open_to(cx.scope())) {
        found.extend(share.resources.current().map(|(arn, _)| (resource_id(arn).to_owned(), share.owner.clone())));
    }
    Some(views::SharedWithCaller(found))
}

pub fn create_resource_share(
    tx: &mut Tx,
    input: api::CreateResourceShareInput,
) -> Result<api::CreateResourceShareOutput> {
    for arn in &input.permission_arns {
        let is_permission = Arn::parse(arn).is_some_and(|arn| arn.service == "ram");
        ensure!(
            is_permission,
            code::MALFORMED_ARN_EXCEPTION,
            [permissionArns],
            "The specified permission ARN {arn} is not valid."
        );
    }
    let tags = TAGS.requested(tx, &input.tags)?;
    let id = tx.generate("resource-share", |entropy| entropy.uuid())?;
    let mut share = Share {
        id: Id::new(id.to_string()),
        owner: tx.scope().clone(),
        name: input.name,
        allows_external: input.allow_external_principals != Some(false),
        permissions: input.permission_arns,
        resources: Associations::default(),
        principals: Associations::default(),
        created: tx.now(),
        updated: tx.now(),
        is_deleted: false,
    };
    share.associate(tx, &Changes { resources: input.resource_arns, principals: input.principals })?;
    let resource_share = Some(tx.create(share, tags).describe(tx));
    Ok(api::CreateResourceShareOutput { resource_share, client_token: input.client_token })
}

pub fn get_resource_shares(cx: &Snapshot, input: api::GetResourceSharesInput) -> Result<api::GetResourceSharesOutput> {
    let has_tag = |share: &Share, wanted: &api::TagFilter| {
        let has_value = |value: &str| wanted.tag_values.is_empty() || wanted.tag_values.iter().any(|it| it == value);
        cx.tags(&share.id).iter().any(|(key, value)| wanted.tag_key.as_deref() == Some(key) && has_value(value))
    };
    let mut shares = Share::listed(cx, &input.resource_owner, &input.resource_share_arns)?;
    shares.retain(|share| {
        input.name.iter().all(|name| *name == share.name)
            && input.resource_share_status.iter().all(|status| *status == share.status())
            && input.tag_filters.iter().all(|wanted| has_tag(share, wanted))
    });
    let shown =
        paging::sorted(shares.iter().map(|share| share.describe(cx)), |it| format!("{:?}", it.resource_share_arn));
    let (resource_shares, next_token) = Paging::new(input.max_results, input.next_token).by_key(shown)?;
    Ok(api::GetResourceSharesOutput { resource_shares, next_token })
}

pub fn update_resource_share(
    tx: &mut Tx,
    input: api::UpdateResourceShareInput,
) -> Result<api::UpdateResourceShareOutput> {
    let mut share = Share::edit_own(tx, &input.resource_share_arn)?;
    set(&mut share.name, input.name);
    set(&mut share.allows_external, input.allow_external_principals);
    let resource_share = Some(tx.put(share).describe(tx));
    Ok(api::UpdateResourceShareOutput { resource_share, client_token: input.client_token })
}

/// A deleted share stays on show.
pub fn delete_resource_share(
    tx: &mut Tx,
    input: api::DeleteResourceShareInput,
) -> Result<api::DeleteResourceShareOutput> {
    let mut share = Share::edit_own(tx, &input.resource_share_arn)?;
    share.resources.end_all(tx.now());
    share.principals.end_all(tx.now());
    tx.put(Share { is_deleted: true, ..share });
    Ok(api::DeleteResourceShareOutput { return_value: Some(true), client_token: input.client_token })
}

/// A share that names no permission has AWS's default one for each type of its resources.
pub fn list_resource_share_permissions(
    cx: &Snapshot,
    input: api::ListResourceSharePermissionsInput,
) -> Result<api::ListResourceSharePermissionsOutput> {
    let share = Share::known(cx, &input.resource_share_arn)?;
    let mut arns = BTreeSet::from_iter(share.permissions.clone());
    if arns.is_empty() {
        let types = share.resources.all().filter_map(|(arn, _)| resource_type(arn));
        let start = format!("arn:{}:ram::aws:permission/AWSRAMDefaultPermission", cx.scope().partition());
        arns.extend(types.map(|name| format!("{start}{}", resource_id(&name))));
    }
    let shown = arns.iter().map(|arn| {
        let permission = api::ResourceSharePermissionSummary {
            arn: Some(arn.clone()),
            name: Some(resource_id(arn).into()),
            version: Some("1".into()),
            default_version: Some(true),
            status: Some("ASSOCIATED".into()),
            ..Default::default()
        };
        (arn, permission)
    });
    let (permissions, next_token) = Paging::new(input.max_results, input.next_token).by_key(shown)?;
    Ok(api::ListResourceSharePermissionsOutput { permissions, next_token })
}

tag_actions! {
    TAGS, |cx, input| Share::edit_own(cx, &input.resource_share_arn.or(input.resource_arn).unwrap_or_default())?.id;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
}
