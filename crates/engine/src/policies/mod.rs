//! A user's Rego policies: reading their files, and what they are shown of calls and of the state.

mod admission;
mod files;

pub use admission::{Admission, RULE};
pub use files::load;
pub use mocklord_policy::{Objection, Policies, Severity, Source, Subject};
use serde_json::{Value as Json, json};

use crate::inventory::Item;

/// A resource as a policy sees it.
pub fn resource(item: Item) -> Json {
    let links: Vec<Json> = item.links.iter().map(|(kind, id)| json!({"kind": kind, "id": id})).collect();
    json!({
        "kind": item.kind,
        "id": item.id,
        "name": item.name,
        "account": item.account,
        "region": item.region,
        "standing": item.ownership,
        "tags": item.tags,
        "links": links,
        "details": item.details,
    })
}
