//! How a namespace is made for a stack that takes one from outside.

use mocklord_core::assume::{Answer, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;

use crate::namespace::Namespace;

pub static NAMESPACE: Assumption = Assumption::new(
    make,
    WhenNamed::Assume,
    &[
        LookUp::new("aws_service_discovery_dns_namespace", "a DNS namespace", Finds::Otherwise(look_up)),
        LookUp::new("aws_service_discovery_http_namespace", "an HTTP namespace", Finds::Otherwise(look_up)),
    ],
);

/// One of which only the ID is known is public, since that takes every kind of service.
fn make(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
    let name = wanted.text("name").map_or_else(|| format!("{id}.assumed"), str::to_owned);
    let (action, parameters) = match (wanted.text("name"), wanted.text("type")) {
        (Some(_), None) => ("CreateHttpNamespace", json!({"Name": name})),
        (_, Some("DNS_PRIVATE")) => {
            ("CreatePrivateDnsNamespace", json!({"Name": name, "Vpc": Entropy::keyed(&[&wanted.key]).id("vpc")}))
        }
        _ => ("CreatePublicDnsNamespace", json!({"Name": name})),
    };
    assumer.create(Namespace::KIND, id, &format!("servicediscovery:{action}"), parameters)
}

fn look_up(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let name = wanted.text("name")?;
    assumer.several(Namespace::KIND.name, "ns", 1, wanted);
    Some(Answer::ReadBy(
        wanted.text("type").map_or_else(|| json!({"name": name}), |kind| json!({"name": name, "type": kind})),
    ))
}
