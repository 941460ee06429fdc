//! The names of AWS's VPC endpoint services.

use anyhow::{Context, Result};

use super::table::Table;
use crate::files::Output;
use crate::sources::MOTO;

const GATEWAYS: [&str; 3] = ["dynamodb", "s3", "s3express"];

pub fn generate(output: Output) -> Result<()> {
    let module = MOTO.text("moto/ec2/models/vpcs.py")?;
    let list = module.split_once("\nAWS_ENDPOINT_SERVICES = [").and_then(|(_, rest)| rest.split_once(']'));
    let (list, _) = list.context("moto has moved its endpoint services")?;
    let mut table = Table::new(["service", "gateway"]);
    for name in list.split('"').skip(1).step_by(2) {
        table.push([name, &GATEWAYS.contains(&name).to_string()])?;
    }
    table.put(output, "ec2/endpoint-services.tsv", "moto")
}
