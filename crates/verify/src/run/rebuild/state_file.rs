//! The state that Terraform starts from: the user's, with a stand-in's mark on whatever the sandbox does not hold.

use std::collections::HashMap;
use std::sync::Arc;

use data_encoding::BASE64;
use mocklord_terraform::plugin::Provider;
use mocklord_terraform::plugin::schema::{Mode, Type};
use mocklord_terraform::treatment::Treatment;
use serde_json::{Value as Json, json};

use super::Fidelity;
use crate::Deployment;
use crate::stand_in::Mark;
use crate::state::{self, Instance, provider_source, typed};

const BUILT_IN: &str = "terraform.io/builtin/terraform";
/// The attributes of `terraform_data` that take values of any type.
const DYNAMIC: [&str; 3] = ["input", "output", "triggers_replace"];

/// An instance may also have old objects that wait to be destroyed.
pub type Key = (String, Option<String>);

pub fn key(instance: &Instance) -> Key {
    (instance.address.clone(), instance.entry["deposed"].as_str().map(str::to_owned))
}

/// Data sources are left out, since Terraform reads them again.
pub fn for_terraform(
    deployment: &Deployment,
    providers: &[(Arc<Provider>, Treatment)],
    fidelities: &HashMap<Key, Fidelity>,
) -> Json {
    let mut instances = state::instances(&deployment.state);
    let mut resources = Vec::new();
    for resource in state::items(&deployment.state["resources"]) {
        let own = Vec::from_iter(instances.by_ref().take(state::items(&resource["instances"]).count()));
        let Some(first) = own.first().filter(|first| first.is_managed) else { continue };
        let source = provider_source(first.provider);
        let name = source.as_deref().and_then(|source| source.rsplit('/').next());
        let provider = providers.iter().find(|(provider, _)| Some(provider.package.type_name()) == name);
        let entry = |instance: &Instance| {
            let mut entry = entry(instance, provider.map(|(provider, _)| &**provider), deployment.is_shown);
            let not_to_run = provider.and_then(|(it, treatment)| {
                treatment.reason_not_to_run(&it.package, Mode::Managed, instance.type_name)
            });
            let mark = match (fidelities.get(&key(instance)), not_to_run) {
                (Some(Fidelity::Missing(_)), _) => Some(Mark::deployed(None)),
                (Some(Fidelity::NotModelled(reason)), _) => Some(Mark::deployed(Some(reason.clone()))),
                (_, reason) => reason.map(|reason| Mark::deployed(Some(reason))),
            };
            let mark = mark.filter(|_| Mark::in_entry(instance.entry).is_none());
            mark.into_iter().for_each(|mark| entry["private"] = BASE64.encode(&mark.private()).into());
            entry
        };
        let address = provider.map(|(provider, _)| &*provider.package.address).or(source.is_none().then_some(BUILT_IN));
        let mut written = json!({"mode": "managed", "type": resource["type"], "name": resource["name"]});
        written["provider"] =
            address.map_or(first.provider.into(), |address| readdressed(first.provider, address)).into();
        written["instances"] = own.iter().map(entry).collect();
        resource.get("module").into_iter().for_each(|module| written["module"] = module.clone());
        resources.push(written);
    }
    let outputs = deployment.state.get("outputs").filter(|outputs| outputs.is_object()).cloned().unwrap_or(json!({}));
    let mut state =
        json!({"version": 4, "terraform_version": "0.13.0", "serial": 1, "lineage": "deployed", "outputs": outputs});
    state["resources"] = resources.into();
    state
}

/// A provider would hold the sandbox's resource to the identity that the state has.
fn entry(instance: &Instance, provider: Option<&Provider>, is_shown: bool) -> Json {
    let members = instance.entry.as_object().into_iter().flatten().filter(|(name, _)| !name.starts_with("identity"));
    let mut entry = Json::from_iter(members.map(|(name, value)| (name, value.clone())));
    if is_shown {
        let built_in = || Type::Object(DYNAMIC.map(|name| (name.into(), Type::Other)).into());
        let ty = provider.map_or_else(built_in, |it| it.schema(Mode::Managed, instance.type_name).implied_type());
        add_types(&mut entry["attributes"], &ty);
    }
    entry
}

/// A state file has the type beside each value whose type the schema leaves open.
fn add_types(value: &mut Json, ty: &Type) {
    match (value, ty) {
        (Json::Null, _) => {}
        (value, Type::Other) => *value = typed(value),
        (Json::Array(items), Type::List(ty)) => items.iter_mut().for_each(|item| add_types(item, ty)),
        (Json::Object(members), Type::Map(ty)) => members.values_mut().for_each(|member| add_types(member, ty)),
        (Json::Object(members), Type::Object(types)) => {
            for (name, ty) in types {
                members.get_mut(name).into_iter().for_each(|member| add_types(member, ty));
            }
        }
        _ => {}
    }
}

/// With the address that the provider has here. Terraform and OpenTofu each have a registry of their own, and Terraform 0.12
/// wrote `provider.aws.west`.
fn readdressed(provider: &str, address: &str) -> String {
    let modern = provider.split_once("provider[").and_then(|(module, rest)| Some((module, rest.split_once(']')?.1)));
    let legacy = || {
        provider.rsplit_once("provider.").map(|(module, rest)| (module, rest.find('.').map_or("", |at| &rest[at..])))
    };
    let (module, alias) = modern.or_else(legacy).unwrap_or_default();
    format!("{module}provider[{address:?}]{alias}")
}
