//! EC2 and VPC.

mod actions;
mod internet_gateway;
mod rules;
mod tags;
mod vpc;

use super::common::filters::Filter;
use super::common::registry::{Codes, Service};
use crate::api::ec2 as api;
use crate::error::Result;
use crate::store::Tx;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: "MissingParameter", invalid: "InvalidParameterValue" },
    rules: rules::ALL,
    quotas: rules::quota::ALL,
    furnish: Some(furnish),
};

fn furnish(tx: &mut Tx) -> Result<()> {
    let vpc = tx.as_default("default-vpc", vpc::create_default)?;
    tx.as_default("default-gateway", |tx| internet_gateway::create_default(tx, &vpc))?;
    Ok(())
}

impl Filter for api::Filter {
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    fn values(&self) -> &[String] {
        &self.values
    }
}
