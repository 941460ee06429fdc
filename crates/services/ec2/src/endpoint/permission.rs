//! The principals that may connect to an endpoint service.

use mocklord_core::arn::Arn;
use mocklord_core::ids::Entropy;
use mocklord_core::store::{Entry, Key};

use super::service::EndpointService;
use crate::prelude::*;

const PREFIX: &str = "vpce-svc-perm";
/// Finds a service by the ID of one of its permissions.
pub(super) const SERVICE: Alias<EndpointService> = Alias::new("service-permission");

/// Holds the tags of a principal's permission. It is stored when it is first tagged.
#[derive(Debug, Clone)]
pub struct Permission {
    id: Id<Self>,
    service: Id<EndpointService>,
}

impl Resource for Permission {
    const KIND: &Kind = &Kind::new("ec2:vpc-endpoint-service-permission", code::INVALID_ID, "The ID '{}' is not valid")
        .arn("ec2:{region}:{account}:vpc-endpoint-service-permission/{id}")
        .terraform(&["aws_vpc_endpoint_service_allowed_principal"])
        .holds_no_data()
        .prefix(PREFIX);

    id_and_description!(());

    fn describe(&self, _: &Snapshot) {}

    fn links(&self, links: &mut Links) {
        links.part_of(&self.service);
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

/// Where the tags go, if a service has a permission with this ID.
pub fn tag_holder(tx: &mut Tx, id: &str) -> Option<Entry> {
    let service = tx.find_by(&SERVICE, id)?.id.clone();
    let permission = tx.put(Permission { id: Id::new(id), service });
    tx.entry(&Key::of(&permission.id)).cloned()
}

impl EndpointService {
    pub(super) fn permission_id(&self, principal: &str) -> Id<Permission> {
        Id::new(Entropy::keyed(&[self.id.as_str().as_bytes(), principal.as_bytes()]).id(PREFIX))
    }

    fn permission(&self, cx: &Snapshot, principal: &str) -> api::AllowedPrincipal {
        let kinds = [("*", "All"), (":root", "Account"), (":user/", "User"), (":role/", "Role")];
        let kind = kinds.iter().find(|(mark, _)| principal.contains(mark)).map_or("Service", |(_, kind)| kind);
        let id = self.permission_id(principal);
        api::AllowedPrincipal {
            principal: text(principal),
            principal_type: Some(kind.into()),
            service_id: self.id.shown(),
            service_permission_id: id.shown(),
            tags: tags::shown(cx, &id),
            ..Default::default()
        }
    }
}

pub fn modify_vpc_endpoint_service_permissions(
    tx: &mut Tx,
    input: api::ModifyVpcEndpointServicePermissionsInput,
) -> Result<api::ModifyVpcEndpointServicePermissionsOutput> {
    let added = &input.add_allowed_principals;
    for principal in added {
        let is_principal = principal == "*" || Arn::parse(principal).is_some() || principal.ends_with(".amazonaws.com");
        admit!(
            tx,
            rules::ENDPOINT_OPTIONS,
            is_principal,
            code::INVALID_PRINCIPAL,
            [AddAllowedPrincipals],
            "Invalid Principal: '{principal}'"
        );
    }
    let service = tx.update::<EndpointService>(&input.service_id, |service| {
        amend(&mut service.principals, added.clone(), &input.remove_allowed_principals);
    })?;
    for principal in &input.remove_allowed_principals {
        if let Some(permission) = tx.find::<Permission>(&service.permission_id(principal)) {
            tx.delete::<Permission>(&permission.id)?;
        }
    }
    let shown = added.iter().map(|principal| {
        let api::AllowedPrincipal {
            permission_type, principal, principal_type, service_id, service_permission_id, ..
        } = service.permission(tx, principal);
        api::AddedPrincipal { permission_type, principal, principal_type, service_id, service_permission_id }
    });
    Ok(api::ModifyVpcEndpointServicePermissionsOutput { added_principals: shown.collect(), return_value: Some(true) })
}

pub fn describe_vpc_endpoint_service_permissions(
    cx: &Snapshot,
    input: api::DescribeVpcEndpointServicePermissionsInput,
) -> Result<api::DescribeVpcEndpointServicePermissionsOutput> {
    const FILTERS: Filters<api::AllowedPrincipal> =
        filters! { "principal" => principal, "principal-type" => principal_type };
    let paging = Paging::new(input.max_results, input.next_token);
    let service = cx.get::<EndpointService>(&input.service_id)?;
    let all = service.principals.iter().map(|principal| service.permission(cx, principal));
    let all = paging::sorted(all, |it| it.principal.clone().unwrap_or_default());
    let (allowed_principals, next_token) = FILTERS.page(cx, &input.filters, &paging, all)?;
    Ok(api::DescribeVpcEndpointServicePermissionsOutput { allowed_principals, next_token })
}
