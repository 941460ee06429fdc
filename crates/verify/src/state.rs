//! Terraform's states, and which of their instances stands for which of the sandbox's resources.

use std::collections::HashMap;

use mocklord_core::arn::Arn;
use mocklord_core::network::Component;
use mocklord_engine::inventory::Item;
use serde_json::{Value as Json, json};

/// The attributes by which one resource adds to another, as a rule does to its group.
const PARENTS: &[&str] = &[
    "instance",
    "instance_id",
    "network_acl_id",
    "network_interface_id",
    "route_table_id",
    "security_group_id",
    "transit_gateway_attachment_id",
    "transit_gateway_route_table_id",
];

/// How many digits follow the prefix of a generated ID.
pub const GENERATED_DIGITS: usize = 17;

/// Of a resource or a data source.
pub struct Instance<'a> {
    /// Such as `module.a.aws_vpc.main[0]`.
    pub address: String,
    pub type_name: &'a str,
    pub is_managed: bool,
    pub attributes: &'a Json,
    /// Such as `provider["registry.terraform.io/hashicorp/aws"].west`.
    pub provider: &'a str,
    /// The whole of its entry in the state.
    pub entry: &'a Json,
    /// The place of its state among those of an [`Index`].
    pub state: usize,
}

pub fn instances(state: &Json) -> impl Iterator<Item = Instance<'_>> {
    state["resources"].as_array().into_iter().flatten().flat_map(|resource| {
        let is_managed = resource["mode"] == "managed";
        let type_name = resource["type"].as_str().unwrap_or_default();
        let provider = resource["provider"].as_str().unwrap_or_default();
        let parts =
            [resource["module"].as_str(), (!is_managed).then_some("data"), Some(type_name), resource["name"].as_str()];
        let address = Vec::from_iter(parts.into_iter().flatten()).join(".");
        resource["instances"].as_array().into_iter().flatten().map(move |instance| {
            let key = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
            let (address, attributes) = (format!("{address}{key}"), &instance["attributes"]);
            Instance { address, type_name, is_managed, attributes, provider, entry: instance, state: 0 }
        })
    })
}

/// The values that Terraform has marked, in outputs and in attributes.
pub fn sensitive_values(state: &Json) -> impl Iterator<Item = &Json> {
    let outputs = state["outputs"].as_object().into_iter().flat_map(|outputs| outputs.values());
    let instances = items(&state["resources"]).flat_map(|resource| items(&resource["instances"]));
    let attributes = instances.flat_map(|instance| {
        items(&instance["sensitive_attributes"])
            .filter_map(|path| items(path).try_fold(&instance["attributes"], step_into))
    });
    outputs.filter(|output| output["sensitive"] == true).map(|output| &output["value"]).chain(attributes)
}

/// A step of a path names an attribute, or has an index or a key with its type.
fn step_into<'a>(value: &'a Json, step: &Json) -> Option<&'a Json> {
    let key = step["value"].get("value").unwrap_or(&step["value"]);
    key.as_str().map_or_else(|| value.get(usize::try_from(key.as_u64()?).ok()?), |name| value.get(name))
}

pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

/// A value beside its type, as a state file has an output.
pub fn typed(value: &Json) -> Json {
    json!({"value": value, "type": type_of(value)})
}

pub fn type_of(value: &Json) -> Json {
    match value {
        Json::Null | Json::String(_) => json!("string"),
        Json::Number(_) => json!("number"),
        Json::Bool(_) => json!("bool"),
        Json::Array(items) => json!(["tuple", items.iter().map(type_of).collect::<Json>()]),
        Json::Object(members) => {
            json!(["object", members.iter().map(|(name, it)| (name, type_of(it))).collect::<Json>()])
        }
    }
}

pub fn top_level_texts(attributes: &Json) -> impl Iterator<Item = &str> {
    attributes.as_object().into_iter().flat_map(|members| members.values()).filter_map(Json::as_str)
}

/// What the sandbox may have as the ID of the resource with these attributes.
pub fn names(attributes: &Json) -> impl Iterator<Item = &str> {
    let text = |name: &str| attributes[name].as_str().filter(|text| !text.is_empty());
    let in_arn = arn_of(attributes).map(|arn| arn.resource.split_once(['/', ':']).map_or(arn.resource, |(_, id)| id));
    ["id", "identifier", "key_pair_id", "name", "security_group_rule_id"].into_iter().filter_map(text).chain(in_arn)
}

/// Older providers give an ECS service, which alone has a scheduling strategy, its ARN only as its ID.
fn arn_of(attributes: &Json) -> Option<Arn<'_>> {
    let as_id = attributes.get("scheduling_strategy").and(attributes["id"].as_str());
    Arn::parse(attributes["arn"].as_str().or(as_id)?)
}

/// The `namespace/type` in a state's name for a provider, unless that is built into Terraform.
pub fn provider_source(provider: &str) -> Option<String> {
    // Terraform 0.12 wrote `provider.aws.west`.
    let legacy = || provider.rsplit_once("provider.")?.1.split('.').next();
    let address = provider.split_once("provider[\"").and_then(|(_, rest)| rest.split('"').next()).or_else(legacy)?;
    let mut parts = address.rsplit('/');
    let name = parts.next().filter(|name| *name != "terraform")?;
    Some(format!("{}/{name}", parts.next().filter(|namespace| *namespace != "-").unwrap_or("hashicorp")))
}

impl<'a> Instance<'a> {
    pub fn provider_source(&self) -> Option<String> {
        provider_source(self.provider)
    }

    pub fn is_of_aws(&self) -> bool {
        self.type_name.starts_with("aws_")
    }

    pub fn top_level_texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        top_level_texts(self.attributes)
    }

    pub fn text(&self, attribute: &str) -> Option<&'a str> {
        self.attributes[attribute].as_str().filter(|text| !text.is_empty())
    }

    fn arn(&self) -> Option<Arn<'a>> {
        arn_of(self.attributes)
    }

    /// The IDs of what it adds to.
    pub fn parents(&self) -> impl Iterator<Item = &'a str> {
        let subnet = self.text("subnet_id").filter(|_| self.type_name.ends_with("_association"));
        PARENTS.iter().filter_map(|name| self.text(name)).chain(subnet)
    }

    /// For one that has the resource's ID among its names. A name that a user chose may be that of other things too.
    fn stands_for(&self, resource: Identity) -> bool {
        let digits = resource.id.rsplit('-').next().unwrap_or_default();
        if digits.len() == GENERATED_DIGITS && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return true;
        }
        if self.text("arn") == Some(resource.id) {
            return true;
        }
        let (service, kind) = resource.kind.split_once(':').unwrap_or_default();
        let Some(arn) = self.arn() else { return false };
        let is_either = |part: &str, wanted: &str| part.is_empty() || part == wanted;
        arn.service == service
            && is_either(arn.resource.split_once(['/', ':']).map_or("", |(kind, _)| kind), kind)
            && is_either(arn.account, resource.account)
            && is_either(arn.region, resource.region)
    }
}

/// Of one of the sandbox's resources.
#[derive(Clone, Copy)]
struct Identity<'a> {
    kind: &'a str,
    id: &'a str,
    account: &'a str,
    region: &'a str,
}

pub struct Index<'a> {
    pub instances: Vec<Instance<'a>>,
    /// By each of their names, in lower case.
    named: HashMap<String, Vec<usize>>,
    /// By the ID of what they add to.
    parts: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Index<'a> {
    pub fn new(states: impl IntoIterator<Item = &'a Json>) -> Self {
        let numbered = |(state, json)| instances(json).map(move |instance| Instance { state, ..instance });
        let instances: Vec<Instance> = states.into_iter().enumerate().flat_map(numbered).collect();
        let mut named: HashMap<_, Vec<_>> = HashMap::new();
        let mut parts: HashMap<_, Vec<_>> = HashMap::new();
        for (number, instance) in instances.iter().enumerate() {
            names(instance.attributes).for_each(|name| named.entry(name.to_lowercase()).or_default().push(number));
            if instance.is_managed {
                instance.parents().for_each(|id| parts.entry(id).or_default().push(number));
            }
        }
        Self { instances, named, parts }
    }

    /// Data sources too.
    pub fn all_of_component(&self, component: &Component) -> Vec<&Instance<'a>> {
        let account = component.scope.account.to_string();
        self.all_of(Identity {
            kind: component.kind.name,
            id: &component.id,
            account: &account,
            region: &component.scope.region,
        })
    }

    pub fn of_component(&self, component: &Component) -> Option<&Instance<'a>> {
        maker(self.all_of_component(component))
    }

    pub fn of_item(&self, item: &Item) -> Option<&Instance<'a>> {
        maker(self.all_of(Identity { kind: &item.kind, id: &item.id, account: &item.account, region: &item.region }))
    }

    /// Those that add to the resource with this ID.
    pub fn parts_of(&self, id: &str) -> impl Iterator<Item = &Instance<'a>> {
        self.parts.get(id).into_iter().flatten().map(|&number| &self.instances[number])
    }

    fn all_of(&self, resource: Identity) -> Vec<&Instance<'a>> {
        let named = self.named.get(&resource.id.to_lowercase()).into_iter().flatten();
        named.map(|&number| &self.instances[number]).filter(|instance| instance.stands_for(resource)).collect()
    }
}

/// One that only changes a resource may have its ID too, but has no ARN.
fn maker<'a, 'b>(instances: Vec<&'b Instance<'a>>) -> Option<&'b Instance<'a>> {
    instances.into_iter().filter(|instance| instance.is_managed).min_by_key(|instance| instance.arn().is_none())
}
