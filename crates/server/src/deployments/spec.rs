//! What a user asks of a deployment. `type` and `ttl` are the same for every type, and the rest is its backend's.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use mocklord_core::limits;
use mocklord_engine::conditions::Span;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::backend::{BACKENDS, Backend};
use crate::body::{Members, typed};

/// A spec whose form has been checked. It is shown as it was given.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Members")]
pub struct Spec {
    pub backend: &'static dyn Backend,
    pub ttl: Option<Span>,
    /// As text, which takes a fraction of the memory.
    given: Arc<serde_json::value::RawValue>,
}

#[derive(Deserialize)]
struct Common {
    r#type: Option<String>,
    ttl: Option<Span>,
}

impl TryFrom<Members> for Spec {
    type Error = String;

    fn try_from(members: Members) -> Result<Self, String> {
        let Common { r#type, ttl } = typed(&members)?;
        let backend = BACKENDS.iter().find(|backend| Some(backend.name()) == r#type.as_deref()).ok_or_else(|| {
            let names = Vec::from_iter(BACKENDS.iter().map(|backend| backend.name())).join(", ");
            let cause = r#type.map_or("the type is missing".into(), |name| format!("there is no type '{name}'"));
            format!("{cause}; the types are {names}")
        })?;
        let given = serde_json::value::to_raw_value(&members).map_err(|error| error.to_string())?;
        if given.get().len() > limits::SPEC {
            return Err(format!("it is over the limit of {} bytes", limits::SPEC));
        }
        let spec = Self { backend: *backend, ttl, given: given.into() };
        backend.check(&spec.own_members())?;
        Ok(spec)
    }
}

impl Spec {
    /// The members that are for the backend.
    pub fn own_members(&self) -> Members {
        let mut members = self.members();
        members.retain(|name, _| !["type", "ttl"].contains(&name.as_str()));
        members
    }

    pub fn patched(&self, patch: Members) -> Result<Self, String> {
        let mut members = self.members();
        merge(&mut members, patch);
        members.try_into()
    }

    fn members(&self) -> Members {
        serde_json::from_str(self.given.get()).expect("a spec is the text of an object")
    }
}

/// A JSON merge patch, as in RFC 7386: objects are merged, a null removes a member, and anything else replaces it.
fn merge(members: &mut Members, patch: Members) {
    for (name, value) in patch {
        let earlier = members.remove(&name);
        match value {
            Json::Null => {}
            Json::Object(patch) => {
                let mut inner = if let Some(Json::Object(inner)) = earlier { inner } else { Members::new() };
                merge(&mut inner, patch);
                members.insert(name, inner.into());
            }
            other => {
                members.insert(name, other);
            }
        }
    }
}

impl Serialize for Spec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.given.serialize(serializer)
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spec").field("type", &self.backend.name()).finish_non_exhaustive()
    }
}

impl JsonSchema for Spec {
    fn schema_name() -> Cow<'static, str> {
        "Spec".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let of_type = |backend: &&dyn Backend| {
            let mut schema = backend.schema(generator).to_value();
            schema["title"] = backend.name().into();
            schema["properties"]["type"] = json!({"type": "string", "const": backend.name()});
            schema["properties"]["ttl"] = generator.subschema_for::<Option<Span>>().to_value();
            schema["properties"]["ttl"]["description"] = "For how long it lives after it was last built.".into();
            schema["required"] = json!(["type"]);
            schema
        };
        json_schema!({"oneOf": Vec::from_iter(BACKENDS.iter().map(of_type))})
    }
}
