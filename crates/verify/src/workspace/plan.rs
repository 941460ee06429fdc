//! A plan's `configuration` describes the copy. A policy has to see the stack as it is written.

use mocklord_terraform::hcl::{Block, Body, Expression};
use serde_json::{Map, Value as Json, json};

use crate::configuration::Configuration;
use crate::configuration::{Address, child_module};

/// Puts back the provisioners, and the secret keys of providers.
pub fn as_written(mut plan: Json, configuration: &Configuration) -> Json {
    if let Some(root) = plan.pointer_mut("/configuration/root_module") {
        restore_provisioners(root, "", configuration);
    }
    let providers = plan.pointer_mut("/configuration/provider_config").and_then(Json::as_object_mut);
    for provider in providers.into_iter().flat_map(|providers| providers.values_mut()) {
        restore_secret_key(provider, configuration);
    }
    plan
}

fn restore_provisioners(module: &mut Json, key: &str, configuration: &Configuration) {
    for resource in module.get_mut("resources").and_then(Json::as_array_mut).into_iter().flatten() {
        let address = Address::new(key, resource["address"].as_str().unwrap_or_default());
        let blocks = configuration.declarations(&address).into_iter().flat_map(|(_, it)| it.body.blocks("provisioner"));
        let describe = |block: &Block| json!({"type": block.label(0), "expressions": expressions(&block.body)});
        let provisioners: Vec<Json> = blocks.map(describe).collect();
        if !provisioners.is_empty() && resource.get("provisioners").is_none() {
            resource["provisioners"] = provisioners.into();
        }
    }
    for (name, call) in module.get_mut("module_calls").and_then(Json::as_object_mut).into_iter().flatten() {
        if let Some(child) = call.get_mut("module") {
            restore_provisioners(child, &child_module(key, name), configuration);
        }
    }
}

fn restore_secret_key(provider: &mut Json, configuration: &Configuration) {
    let module = provider["module_address"].as_str().unwrap_or_default().replace("module.", "");
    let is_this = |block: &&Block| block.body.text("alias") == provider["alias"].as_str();
    let declared = configuration.declarations(&Address::new(&module, "provider.aws"));
    let Some(block) = declared.iter().map(|(_, block)| *block).find(is_this) else { return };
    if provider["name"] != "aws" || block.body.attribute("profile").is_none() {
        return;
    }
    let Some(shown) = provider.get_mut("expressions").and_then(Json::as_object_mut) else { return };
    shown.remove("secret_key");
    shown.extend(expressions(&block.body).remove_entry("secret_key"));
}

/// A body's arguments, in the form that a plan gives them.
fn expressions(body: &Body) -> Map<String, Json> {
    let describe = |value: &Expression| match value.to_json() {
        Some(constant) => json!({"constant_value": constant}),
        None => json!({"references": Vec::from_iter(value.references().map(|path| path.join(".")))}),
    };
    body.attributes.iter().map(|attribute| (attribute.name.clone(), describe(&attribute.value))).collect()
}
