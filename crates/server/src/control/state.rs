//! The routes that show the state and the latest calls.

use std::collections::BTreeMap;

use mocklord_engine::inventory::Item;
use mocklord_engine::sandbox::Sandbox;
use mocklord_engine::sandbox::activity::{Effect, Event};
use mocklord_wire::protocol::Response;
use serde_json::{Value as Json, json};

use super::reply;

pub fn resources(sandbox: &Sandbox) -> Response {
    reply(&sandbox.inventory())
}

/// Service, then type, then a list.
pub fn in_moto_layout(sandbox: &Sandbox) -> Response {
    let mut services: BTreeMap<String, BTreeMap<String, Vec<Json>>> = BTreeMap::new();
    for Item { account, region, kind, id, mut details, .. } in sandbox.inventory() {
        if let Json::Object(members) = &mut details {
            members.extend(
                [("id", id), ("account_id", account), ("region_name", region)]
                    .map(|(name, text)| (name.into(), text.into())),
            );
        }
        let (service, type_name) = kind.split_once(':').unwrap_or_default();
        services.entry(service.into()).or_default().entry(type_name.into()).or_default().push(details);
    }
    reply(&services)
}

/// The calls after the one with this number, and a revision that differs whenever the state may.
pub fn calls(sandbox: &Sandbox, after: u64) -> Response {
    let revision = sandbox.revision();
    let calls: Vec<Json> = sandbox.activity.after(after).iter().map(|(number, event)| call(*number, event)).collect();
    reply(&json!({"revision": revision, "calls": calls}))
}

fn call(number: u64, event: &Event) -> Json {
    let mut call = json!({
        "number": number,
        "time": event.time.to_string(),
        "account": event.scope.account.to_string(),
        "region": &*event.scope.region,
        "name": event.name,
        "unmodelled": event.unmodelled,
    });
    match &event.effect {
        Effect::None => {}
        Effect::Changed { first, more } => {
            let changes = first
                .iter()
                .map(|change| json!({"verb": change.verb.as_str(), "kind": change.key.space, "id": &*change.key.name}));
            (call["changes"], call["more"]) = (changes.collect(), json!(more));
        }
        Effect::Refused(error) => {
            call["error"] = json!({"code": error.code(), "message": error.message(), "hint": error.hint()});
        }
    }
    call
}
