//! Lambda's runtimes, and the days on which AWS stops taking each.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;

use super::table::Table;
use crate::files::Output;
use crate::sources::CFN_LINT;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct LifeCycle {
    create_block: Option<String>,
    update_block: Option<String>,
    successor: Option<String>,
}

pub fn generate(output: Output) -> Result<()> {
    let runtimes: BTreeMap<String, LifeCycle> =
        CFN_LINT.json("cfnlint/data/AdditionalSpecs/LmbdRuntimeLifecycle.json")?;
    let mut table = Table::new(["runtime", "no-creates-from", "no-updates-from", "successor"]);
    for (name, runtime) in runtimes {
        let [create, update, successor] =
            [runtime.create_block, runtime.update_block, runtime.successor].map(Option::unwrap_or_default);
        table.push([&name, &create, &update, &successor])?;
    }
    table.put(output, "lambda/runtimes.tsv", "cfn-lint")
}
