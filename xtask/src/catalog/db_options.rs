//! The options of RDS option groups.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::table::{Table, list};
use crate::files::Output;
use crate::sources::MOTO;

const FOLDER: &str = "moto/rds/resources/option_group_options";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct DbOption {
    engine_name: String,
    major_engine_version: String,
    #[serde(flatten)]
    description: Value,
}

pub fn generate(output: Output) -> Result<()> {
    // Most options are the same in several major versions, and share a line.
    let mut majors = BTreeMap::<[String; 3], BTreeSet<String>>::new();
    for file in fs::read_dir(MOTO.folder()?.join(FOLDER))? {
        for mut option in MOTO.json::<Vec<DbOption>>(&format!("{FOLDER}/{}", file?.file_name().display()))? {
            option.description.sort_all_objects();
            let name = option.description["Name"].as_str().context("an option has no name")?;
            let key = [option.engine_name, name.into(), option.description.to_string()];
            majors.entry(key).or_default().insert(option.major_engine_version);
        }
    }
    let mut table = Table::new(["engine", "option", "major versions", "description"]);
    for ([engine, name, description], majors) in majors {
        table.push([&engine, &name, &list(majors), &description])?;
    }
    table.put(output, "rds/options.tsv", "moto")
}
