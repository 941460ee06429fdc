//! The resources and the principals of a share.

use std::collections::BTreeMap;

use api::{ResourceShareAssociationStatus as Status, ResourceShareAssociationType as Type};
use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::EC2_REFERENCE;
use mocklord_core::scope::AccountId;

use super::invitation::Invitation;
use super::share::{Share, account_of, resource_type};
use super::{api, code};

#[derive(Debug, Clone)]
pub struct Association {
    pub created: Timestamp,
    updated: Timestamp,
    has_ended: bool,
    pub invitation: Option<Invitation>,
}

/// Those that have ended stay on show.
#[derive(Debug, Clone, Default)]
pub struct Associations(BTreeMap<String, Association>);

impl Associations {
    pub fn all(&self) -> impl Iterator<Item = (&str, &Association)> {
        self.0.iter().map(|(entity, association)| (entity.as_str(), association))
    }

    pub fn current(&self) -> impl Iterator<Item = (&str, &Association)> {
        self.all().filter(|(_, association)| !association.has_ended)
    }

    pub fn get_mut(&mut self, entity: &str) -> Option<&mut Association> {
        self.0.get_mut(entity)
    }

    fn has(&self, entity: &str) -> bool {
        self.0.get(entity).is_some_and(|association| !association.has_ended)
    }

    fn begin(&mut self, entity: &str, now: Timestamp, invitation: Option<Invitation>) {
        if !self.has(entity) {
            self.0.insert(entity.into(), Association { created: now, updated: now, has_ended: false, invitation });
        }
    }

    pub fn end(&mut self, entity: &str, now: Timestamp) -> Result<()> {
        let Some(association) = self.0.get_mut(entity) else {
            refuse!(
                code::UNKNOWN_RESOURCE_EXCEPTION,
                [principals, resourceArns],
                "{entity} is not associated with the resource share."
            )
        };
        association.end(now);
        Ok(())
    }

    pub fn end_all(&mut self, now: Timestamp) {
        self.0.values_mut().for_each(|association| association.end(now));
    }
}

impl Association {
    fn end(&mut self, now: Timestamp) {
        self.has_ended = true;
        self.updated = now;
        self.invitation.take_if(|invitation| invitation.is_pending());
    }

    fn status(&self) -> Status {
        if self.has_ended { Status::Disassociated } else { Status::Associated }
    }
}

/// What a request adds to a share, or takes from it.
pub struct Changes {
    pub resources: Vec<String>,
    pub principals: Vec<String>,
}

fn admit_resource(cx: &Snapshot, text: &str) -> Result<()> {
    let Some(arn) = Arn::parse(text) else {
        refuse!(
            code::MALFORMED_ARN_EXCEPTION,
            [resourceArns],
            "The specified resource ARN {text} is not valid. Verify the ARN and try again."
        )
    };
    let is_missing = |kind: &&known::Known| kind.arn.id_in(&arn).is_some_and(|id| !cx.has(kind, id));
    let exists = ![known::PREFIX_LIST, known::SUBNET, known::TRANSIT_GATEWAY].iter().any(is_missing);
    admit!(
        cx,
        EC2_REFERENCE,
        exists,
        code::UNKNOWN_RESOURCE_EXCEPTION,
        [resourceArns],
        "The resource {text} could not be found."
    );
    admit!(
        cx,
        EC2_REFERENCE,
        known::SUBNET.id_in(text).and_then(|id| cx.view::<views::Subnet>(id)).is_none_or(|subnet| !subnet.is_default),
        code::OPERATION_NOT_PERMITTED_EXCEPTION,
        [resourceArns],
        "The resource {text} is a default subnet, which cannot be shared."
    );
    Ok(())
}

impl Share {
    pub(super) fn associate(&mut self, tx: &mut Tx, added: &Changes) -> Result<()> {
        for arn in &added.resources {
            admit_resource(tx, arn)?;
            self.resources.begin(arn, tx.now(), None);
        }
        for principal in &added.principals {
            let account = principal.parse::<AccountId>().ok();
            ensure!(
                account.is_some() || Arn::parse(principal).is_some() || principal.ends_with(".amazonaws.com"),
                code::INVALID_PARAMETER_EXCEPTION,
                [principals],
                "Principal ID {principal} is malformed. Verify the ID and try again."
            );
            let is_invited = self.allows_external && account.is_some_and(|account| account != self.owner.account);
            let invitation = is_invited.then(|| Invitation::new(tx)).transpose()?;
            self.principals.begin(principal, tx.now(), invitation);
        }
        Ok(())
    }

    fn associations(&self, cx: &Snapshot, kind: &Type) -> impl Iterator<Item = api::ResourceShareAssociation> {
        let associations = match kind {
            Type::Principal => Some(&self.principals),
            Type::Resource => Some(&self.resources),
            _ => None,
        };
        associations.into_iter().flat_map(Associations::all).map(|(entity, association)| {
            api::ResourceShareAssociation {
                resource_share_arn: Some(self.arn()),
                resource_share_name: Some(self.name.clone()),
                associated_entity: Some(entity.into()),
                association_type: Some(kind.clone()),
                status: Some(cx.state_of_part(self.id(), entity, association.status())),
                status_message: None,
                creation_time: Some(association.created),
                last_updated_time: Some(association.updated),
                external: Some(association.invitation.is_some()),
            }
        })
    }

    /// Begins the transitions of the associations that a request has changed, and shows those.
    fn changed(&self, tx: &mut Tx, changes: &Changes, status: &Status) -> Vec<api::ResourceShareAssociation> {
        let named = Vec::from_iter(changes.resources.iter().chain(&changes.principals));
        for entity in &named {
            tx.begin_part(self.id(), entity, status);
        }
        let all = self.associations(tx, &Type::Resource).chain(self.associations(tx, &Type::Principal));
        all.filter(|it| it.associated_entity.as_ref().is_some_and(|entity| named.contains(&entity))).collect()
    }
}

pub fn associate_resource_share(
    tx: &mut Tx,
    input: api::AssociateResourceShareInput,
) -> Result<api::AssociateResourceShareOutput> {
    let mut share = Share::edit_own(tx, &input.resource_share_arn)?;
    let added = Changes { resources: input.resource_arns, principals: input.principals };
    share.associate(tx, &added)?;
    let resource_share_associations = tx.put(share).changed(tx, &added, &Status::Associating);
    Ok(api::AssociateResourceShareOutput { resource_share_associations, client_token: input.client_token })
}

/// A principal may take itself out of another account's share.
pub fn disassociate_resource_share(
    tx: &mut Tx,
    input: api::DisassociateResourceShareInput,
) -> Result<api::DisassociateResourceShareOutput> {
    let mut share = Arc::unwrap_or_clone(Share::known(tx, &input.resource_share_arn)?);
    let removed = Changes { resources: input.resource_arns, principals: input.principals };
    let is_leaving = removed.resources.is_empty() && removed.principals == [tx.scope().account.to_string()];
    ensure!(
        share.owner == *tx.scope() || is_leaving,
        code::OPERATION_NOT_PERMITTED_EXCEPTION,
        [resourceShareArn],
        "Only its owner can change the resource share {}.",
        share.arn()
    );
    removed.resources.iter().try_for_each(|arn| share.resources.end(arn, tx.now()))?;
    removed.principals.iter().try_for_each(|principal| share.principals.end(principal, tx.now()))?;
    let resource_share_associations = tx.put(share).changed(tx, &removed, &Status::Disassociating);
    Ok(api::DisassociateResourceShareOutput { resource_share_associations, client_token: input.client_token })
}

pub fn get_resource_share_associations(
    cx: &Snapshot,
    input: api::GetResourceShareAssociationsInput,
) -> Result<api::GetResourceShareAssociationsOutput> {
    let shares = Share::listed(cx, &api::ResourceOwner::IsSelf, &input.resource_share_arns)?;
    let entity = input.resource_arn.or(input.principal);
    let wanted = shares.iter().flat_map(|share| share.associations(cx, &input.association_type)).filter(|it| {
        (entity.is_none() || it.associated_entity == entity)
            && (input.association_status.is_none() || it.status == input.association_status)
    });
    let shown = paging::sorted(wanted, |it| format!("{:?} {:?}", it.resource_share_arn, it.associated_entity));
    let (resource_share_associations, next_token) = Paging::new(input.max_results, input.next_token).by_key(shown)?;
    Ok(api::GetResourceShareAssociationsOutput { resource_share_associations, next_token })
}

fn is_among(wanted: &[String], entity: &str) -> bool {
    wanted.is_empty() || wanted.iter().any(|it| it == entity)
}

pub fn list_resources(cx: &Snapshot, input: api::ListResourcesInput) -> Result<api::ListResourcesOutput> {
    let mut shares = Share::listed(cx, &input.resource_owner, &input.resource_share_arns)?;
    shares.retain(|share| input.principal.iter().all(|principal| share.principals.has(principal)));
    let all = shares.iter().flat_map(|share| {
        let named = share.resources.current().filter(|(arn, _)| is_among(&input.resource_arns, arn));
        named.map(|(arn, association)| api::Resource {
            arn: Some(arn.into()),
            r#type: resource_type(arn),
            resource_share_arn: Some(share.arn()),
            status: Some(api::ResourceStatus::Available),
            resource_region_scope: Some(api::ResourceRegionScope::Regional),
            creation_time: Some(association.created),
            last_updated_time: Some(association.updated),
            ..Default::default()
        })
    });
    let wanted = all.filter(|it| input.resource_type.is_none() || it.r#type == input.resource_type);
    let shown = paging::sorted(wanted, |it| format!("{:?} {:?}", it.resource_share_arn, it.arn));
    let (resources, next_token) = Paging::new(input.max_results, input.next_token).by_key(shown)?;
    Ok(api::ListResourcesOutput { resources, next_token })
}

/// In another account's share, the caller sees only the principals that stand for it.
pub fn list_principals(cx: &Snapshot, input: api::ListPrincipalsInput) -> Result<api::ListPrincipalsOutput> {
    let mut shares = Share::listed(cx, &input.resource_owner, &input.resource_share_arns)?;
    shares.retain(|share| input.resource_arn.iter().all(|arn| share.resources.has(arn)));
    let is_other = |principal| account_of(principal).parse().is_ok_and(|it: AccountId| it != cx.scope().account);
    let all = shares.iter().flat_map(|share| {
        let visible = share.principals.current().filter(|(id, _)| share.owner == *cx.scope() || !is_other(id));
        visible.filter(|(id, _)| is_among(&input.principals, id)).map(|(id, association)| api::Principal {
            id: Some(id.into()),
            resource_share_arn: Some(share.arn()),
            creation_time: Some(association.created),
            last_updated_time: Some(association.updated),
            external: Some(association.invitation.is_some()),
        })
    });
    let shown = paging::sorted(all, |it| format!("{:?} {:?}", it.resource_share_arn, it.id));
    let (principals, next_token) = Paging::new(input.max_results, input.next_token).by_key(shown)?;
    Ok(api::ListPrincipalsOutput { principals, next_token })
}
