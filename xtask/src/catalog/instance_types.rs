//! Instance types, as DescribeInstanceTypes shows them.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::table::Table;
use crate::files::Output;
use crate::sources::MOTO;

pub fn generate(output: Output) -> Result<()> {
    let types: BTreeMap<String, Value> = MOTO.json("moto/ec2/resources/instance_types.json.gz")?;
    let mut table = Table::new(["instance type", "description"]);
    for (name, mut description) in types {
        description.sort_all_objects();
        table.push([&name, &description.to_string()])?;
    }
    table.put(output, "ec2/instance-types.tsv", "moto")
}
