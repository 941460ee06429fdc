//! How a service's calls travel: its protocols, its routes, and the place of each member in a REST message.

use anyhow::{Context, Result, bail};

use super::botocore::{Reference, Shape};
use super::plan::Plan;
use super::routes::Route;

/// The items of the service's `protocols`.
pub fn protocols(plan: &Plan) -> Result<String> {
    let metadata = &plan.model.metadata;
    let protocol = |name: &&str| {
        let variant = match *name {
            "ec2" => "Ec2Query".into(),
            "query" => "AwsQuery".into(),
            "smithy-rpc-v2-cbor" => "RpcV2Cbor".into(),
            "rest-json" => "RestJson".into(),
            "rest-xml" => format!("RestXml {{ wraps_errors: {} }}", metadata.endpoint_prefix != "s3"),
            "json" => {
                let target = metadata.target_prefix.as_ref().context("the model has no target prefix")?;
                let version = metadata.json_version.as_ref().context("the model has no JSON version")?;
                format!("AwsJson {{ target: {target:?}, content_type: \"application/x-amz-json-{version}\" }}")
            }
            other => bail!("Mocklord has no codec for the protocol {other}"),
        };
        Ok(format!("Protocol::{variant}"))
    };
    Ok(metadata.protocols().iter().map(protocol).collect::<Result<Vec<_>>>()?.join(", "))
}

/// The items of the service's `bindings`.
pub fn actions(plan: &Plan) -> String {
    let binding = |Route { action, method, path, query, headers, status }| {
        let root = plan.settings.roots.get(action).cloned().unwrap_or_else(|| format!("{action}Response"));
        let route =
            format!("action: {action:?}, method: {method:?}, path: {path:?}, query: {query:?}, headers: {headers:?}");
        format!("        rest::Binding {{ route: rest::Route {{ {route} }}, status: {status}, root: {root:?} }},\n")
    };
    plan.model.routes().map(binding).collect()
}

/// The builder calls that say where a member of a REST service travels.
pub fn place(plan: &Plan, owner_name: &str, owner: &Shape, name: &str, target: &Reference) -> Result<String> {
    let shape = plan.shape(target);
    let wire_name = target.location_name.as_deref().unwrap_or(name);
    let is_payload = owner.payload.as_deref() == Some(name);
    let is_xml = plan.model.metadata.protocol == "rest-xml";
    let place = match (target.location.as_deref(), &*shape.kind) {
        (Some("uri"), _) => "Label",
        (Some("querystring"), _) => "Query",
        (Some("header" | "headers"), _) => "Header",
        (Some(other), kind) => bail!("Mocklord has no codec for {owner_name}.{name}, a {kind} in the {other}"),
        (None, "blob" | "string") if is_payload => "Raw",
        (None, _) if is_payload || plan.settings.unwrapped.contains(owner_name, name) => "Root",
        (None, _) if target.xml_attribute => "Attribute",
        (None, "list") if is_xml && (target.flattened || shape.flattened) => "Flat",
        (None, _) => "Body",
    };
    let item = shape.member.as_ref().and_then(|item| item.location_name.as_deref());
    let mut calls = if place == "Body" { String::new() } else { format!(".at(Place::{place})") };
    match place {
        "Header" => calls += &format!(".query({:?})", wire_name.to_lowercase()),
        "Query" if shape.kind == "map" => calls += ".query(\"\")",
        "Label" | "Query" => calls += &format!(".query({wire_name:?})"),
        "Body" if !is_xml && wire_name != name => calls += &format!(".json({wire_name:?})"),
        _ if wire_name != name => calls += &format!(".xml({wire_name:?})"),
        _ => {}
    }
    if let (Some(item), "Body") = (item, place) {
        calls += &format!(".item({item:?})");
    }
    let usual_format = if place == "Header" { "rfc822" } else { "iso8601" };
    if shape.kind == "timestamp" && shape.timestamp_format.as_deref().unwrap_or(usual_format) == "rfc822" {
        calls += ".http_date()";
    }
    if !is_xml && place == "Body" && shape.timestamp_format.as_deref() == Some("iso8601") {
        calls += ".iso_date()";
    }
    if shape.members.values().any(|member| member.xml_attribute) {
        calls += ".attributes()";
    }
    Ok(calls)
}
