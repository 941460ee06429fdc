//! The instances of a service. Their records are not written to the namespace's zone.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Ipv6Addr};

use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::OperationType;
use super::service::{Records, Service};
use super::{api, code, named, operation, paging, quota, rules};

const IPV4: &str = "AWS_INSTANCE_IPV4";
const IPV6: &str = "AWS_INSTANCE_IPV6";
const PORT: &str = "AWS_INSTANCE_PORT";
const CNAME: &str = "AWS_INSTANCE_CNAME";
/// Either of these stands in for the addresses.
const INDIRECT: [&str; 2] = ["AWS_ALIAS_DNS_NAME", "AWS_EC2_INSTANCE_ID"];

type Attributes = BTreeMap<String, String>;

#[derive(Debug, Clone)]
pub struct Instance {
    /// As `service/name`.
    id: Id<Self>,
    service: Id<Service>,
    name: String,
    attributes: Attributes,
    request: Option<String>,
    ownership: Ownership,
}

impl Resource for Instance {
    const KIND: &Kind =
        &Kind::new("servicediscovery:instance", code::INSTANCE_NOT_FOUND, "No instance found with ID {}")
            .without_arn()
            .terraform(&["aws_service_discovery_instance"])
            .holds_no_data()
            .labelled("discovery-instance");

    type Description = api::Instance;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::Instance {
        api::Instance {
            id: Some(self.name.clone()),
            attributes: self.attributes.clone(),
            creator_request_id: self.request.clone(),
            created_by_account: cx.owner(),
        }
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.service);
    }

    fn ownership(&self) -> Ownership {
        self.ownership
    }
}

impl Instance {
    fn new(service: &Service, name: &str, attributes: Attributes, ownership: Ownership) -> Self {
        Self {
            id: id_of(service, name),
            service: service.id.clone(),
            name: name.into(),
            attributes,
            request: None,
            ownership,
        }
    }

    fn finish(&self, tx: &mut Tx, kind: OperationType) -> Result<Option<String>> {
        operation::succeeded(tx, kind, &[("INSTANCE", &self.name), ("SERVICE", self.service.as_str())])
    }
}

fn id_of(service: &Service, name: &str) -> Id<Instance> {
    Id::new(format!("{}/{name}", service.id))
}

fn check(records: Records, attributes: &Attributes) -> Result<()> {
    for (key, value) in attributes {
        let is_valid = match &**key {
            IPV4 => value.parse::<Ipv4Addr>().is_ok(),
            IPV6 => value.parse::<Ipv6Addr>().is_ok(),
            PORT => value.parse::<u16>().is_ok(),
            _ => true,
        };
        ensure!(is_valid, code::INVALID_INPUT, [Attributes, About::value(value)], "'{value}' is not a valid {key}");
    }
    let has = |key| attributes.contains_key(key);
    let has_address = (records.a && has(IPV4)) || (records.aaaa && has(IPV6)) || INDIRECT.into_iter().any(has);
    let needs = [
        (records.a && !has_address, IPV4),
        (records.aaaa && !has_address, IPV6),
        (records.srv && !has(PORT), PORT),
        (records.cname && !has(CNAME), CNAME),
    ];
    match needs.into_iter().find(|(is_missing, _)| *is_missing) {
        Some((_, key)) => {
            refuse!(code::INVALID_INPUT, [Attributes, ServiceId], "The service's records need the attribute {key}")
        }
        None => Ok(()),
    }
}

/// Registers what another service runs, if the service with this ARN still exists.
pub fn enlist(tx: &mut Tx, arn: &str, name: &str, address: &str, port: Option<i32>) {
    let Ok(service) = tx.by_arn::<Service>(arn) else { return };
    let mut attributes = Attributes::from([(IPV4.into(), address.into())]);
    attributes.extend(port.map(|port| (PORT.into(), port.to_string())));
    tx.put(Instance::new(&service, name, attributes, Ownership::Provided));
}

/// Undoes [`enlist`], unless a user has.
pub fn delist(tx: &mut Tx, arn: &str, name: &str) -> Result<()> {
    let instance = tx.by_arn::<Service>(arn).ok().and_then(|service| tx.find::<Instance>(id_of(&service, name)));
    instance.map_or(Ok(()), |instance| tx.delete::<Instance>(&instance.id).map(drop))
}

pub fn register_instance(tx: &mut Tx, input: api::RegisterInstanceInput) -> Result<api::RegisterInstanceOutput> {
    let service = named::<Service>(tx, &input.service_id)?;
    tx.admit(rules::DISCOVERY, check(service.records(), &input.attributes))?;
    let instance = Instance::new(&service, &input.instance_id, input.attributes, Ownership::Owned);
    let instance = tx.put(Instance { request: input.creator_request_id, ..instance });
    let total = tx.count_linked::<Instance, _>(&service.id);
    tx.admit_quota(quota::INSTANCES, total, code::RESOURCE_LIMIT_EXCEEDED, "The service has too many instances")?;
    Ok(api::RegisterInstanceOutput { operation_id: instance.finish(tx, OperationType::RegisterInstance)? })
}

pub fn deregister_instance(tx: &mut Tx, input: api::DeregisterInstanceInput) -> Result<api::DeregisterInstanceOutput> {
    let service = named::<Service>(tx, &input.service_id)?;
    let instance = tx.delete::<Instance>(id_of(&service, &input.instance_id))?;
    Ok(api::DeregisterInstanceOutput { operation_id: instance.finish(tx, OperationType::DeregisterInstance)? })
}

pub fn get_instance(cx: &Snapshot, input: api::GetInstanceInput) -> Result<api::GetInstanceOutput> {
    let service = named::<Service>(cx, &input.service_id)?;
    let instance = cx.get::<Instance>(id_of(&service, &input.instance_id))?;
    Ok(api::GetInstanceOutput { instance: Some(instance.describe(cx)), resource_owner: cx.owner() })
}

pub fn list_instances(cx: &Snapshot, input: api::ListInstancesInput) -> Result<api::ListInstancesOutput> {
    let service = named::<Service>(cx, &input.service_id)?;
    let paging = paging(input.max_results, input.next_token);
    let (instances, next_token) = paging.described(cx, paging.linked::<Instance, _>(cx, &service.id))?;
    Ok(api::ListInstancesOutput { instances: reshape(&instances), next_token, resource_owner: cx.owner() })
}
