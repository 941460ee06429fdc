//! From what `terraform show -json` prints to the form of a state file.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::{Map, Value as Json, json};

use crate::state::{items, typed};

/// The members that one of a state's or a plan's documents has at least.
const OF_A_PLAN: &[&str] = &["planned_values", "prior_state", "resource_changes"];
/// All that is printed for an empty state.
const OF_AN_EMPTY_STATE: &[&str] = &["format_version", "terraform_version"];

/// The state, the variables of a plan, and the values that are marked as sensitive.
pub fn read(mut document: Json) -> Result<(Json, Map<String, Json>, Vec<Json>)> {
    let major = document["format_version"].as_str().and_then(|version| version.split('.').next());
    ensure!(matches!(major, Some("0" | "1")), "its `format_version` is not one that Mocklord knows, which are 0 and 1");
    let is_plan = OF_A_PLAN.iter().any(|member| document.get(member).is_some());
    let is_empty = members(&document).all(|(name, _)| OF_AN_EMPTY_STATE.contains(&&**name));
    ensure!(is_plan || is_empty || document["values"].is_object(), "it is neither a state nor a plan");

    let mut secrets = Vec::new();
    let variables = variables(&document, &mut secrets);
    let values = document.pointer_mut(if is_plan { "/prior_state/values" } else { "/values" });
    let mut values = values.map(Json::take).unwrap_or_default();
    let mut resources = BTreeMap::new();
    let mut modules = Vec::from_iter(values.get_mut("root_module").map(Json::take));
    while let Some(mut module) = modules.pop() {
        modules.extend(take_items(&mut module, "child_modules"));
        for shown in take_items(&mut module, "resources") {
            marked(&shown["values"], &shown["sensitive_values"], &mut secrets);
            add_instance(&mut resources, &module["address"], shown);
        }
    }
    let output = |shown: &Json| {
        let mut output = typed(&shown["value"]);
        output["sensitive"] = json!(shown["sensitive"] == true);
        output
    };
    let outputs = Json::from_iter(members(&values["outputs"]).map(|(name, shown)| (name, output(shown))));
    let mut state = json!({"version": 4, "serial": 1, "lineage": "shown", "outputs": outputs});
    state["resources"] = resources.into_values().collect();
    Ok((state, variables, secrets))
}

fn variables(plan: &Json, secrets: &mut Vec<Json>) -> Map<String, Json> {
    let declared = &plan["configuration"]["root_module"]["variables"];
    let all = Vec::from_iter(members(&plan["variables"]).map(|(name, variable)| (name, &variable["value"])));
    secrets.extend(all.iter().filter(|(name, _)| declared[name]["sensitive"] == true).map(|&(_, value)| value.clone()));
    let given = all.into_iter().filter(|(name, value)| declared[name]["default"] != **value);
    given.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn add_instance(resources: &mut BTreeMap<String, Json>, module: &Json, mut shown: Json) {
    let provider = format!("provider[{}]", shown["provider_name"]);
    let mut resource =
        json!({"mode": shown["mode"], "type": shown["type"], "name": shown["name"], "provider": provider});
    if module.is_string() {
        resource["module"] = module.clone();
    }
    let mut instance = json!({});
    let names = [
        ("index", "index_key"),
        ("schema_version", "schema_version"),
        ("values", "attributes"),
        ("depends_on", "dependencies"),
        ("deposed_key", "deposed"),
    ];
    for (old, new) in names {
        shown.get_mut(old).into_iter().for_each(|value| instance[new] = value.take());
    }
    if shown["tainted"] == true {
        instance["status"] = "tainted".into();
    }
    let resource = resources.entry(resource.to_string()).or_insert(resource);
    match resource["instances"].as_array_mut() {
        Some(instances) => instances.push(instance),
        None => resource["instances"] = json!([instance]),
    }
}

/// `marks` has the shape of the value, with `true` at what is sensitive.
fn marked(value: &Json, marks: &Json, secrets: &mut Vec<Json>) {
    if *marks == true {
        secrets.push(value.clone());
    }
    items(marks).zip(items(value)).for_each(|(marks, item)| marked(item, marks, secrets));
    members(marks).for_each(|(name, marks)| marked(&value[name], marks, secrets));
}

fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

fn take_items(object: &mut Json, name: &str) -> Vec<Json> {
    object.get_mut(name).and_then(Json::as_array_mut).map(std::mem::take).unwrap_or_default()
}
