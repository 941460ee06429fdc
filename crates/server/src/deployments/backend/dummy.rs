//! A type that provisions nothing, to test a client of the deployments API.

use std::sync::Arc;

use anyhow::anyhow;
use mocklord_engine::sandbox::Sandbox;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use super::{Backend, Site};
use crate::body::{Members, typed};

pub struct Dummy;

/// Provisions nothing. Other members are kept, and have no effect.
#[derive(Deserialize, JsonSchema)]
struct Wanted {
    /// Makes the deployment fail, with this message.
    fail: Option<String>,
}

impl Backend for Dummy {
    fn name(&self) -> &'static str {
        "dummy"
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        Wanted::json_schema(generator)
    }

    fn check(&self, members: &Members) -> Result<(), String> {
        typed::<Wanted>(members)?;
        Ok(())
    }

    fn provision(&self, members: &Members, _: Site) -> anyhow::Result<Option<Arc<Sandbox>>> {
        let Wanted { fail } = typed(members).map_err(anyhow::Error::msg)?;
        fail.map_or(Ok(None), |message| Err(anyhow!(message)))
    }
}
