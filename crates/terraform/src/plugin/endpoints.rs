//! Where the AWS provider sends each service's calls.

use std::collections::BTreeMap;

use super::schema::Block;
use super::value::{Value, ValueExt};
use crate::environment::Environment;

/// A variable of this name sends one service elsewhere.
pub const VARIABLE_PREFIX: &str = "AWS_ENDPOINT_URL_";

/// URLs, by the provider's name for their service.
pub type Endpoints = BTreeMap<String, String>;

pub fn in_environment(environment: &Environment) -> Endpoints {
    let endpoint = |name: &str| {
        let service = name.strip_prefix(VARIABLE_PREFIX)?.replace('_', "").to_lowercase();
        Some((service, environment.text(name)?.to_owned()))
    };
    environment.names().filter_map(endpoint).collect()
}

pub fn in_configuration(config: &Value) -> Endpoints {
    let members = config["endpoints"].items().iter().flat_map(ValueExt::members);
    let given = members.filter(|(_, url)| url.is_given());
    given.filter_map(|(service, url)| Some((service.to_owned(), url.as_str()?.to_owned()))).collect()
}

/// Names an endpoint for every service in a configuration: its own, or else the usual one.
pub fn set(config: &mut Value, schema: &Block, own: &Endpoints, usual: &str) {
    let blocks = schema.blocks.iter().filter(|block| block.name == "endpoints");
    let services = blocks.flat_map(|block| &block.block.attributes).map(|attribute| attribute.name.as_str());
    let endpoints = services.map(|service| (service.into(), own.get(service).map_or(usual, String::as_str).into()));
    config.set("endpoints", vec![Value::Map(endpoints.collect())]);
}
