//! RDS versions and classes, which cfn-lint holds as `if`/`then` rules of JSON Schema.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::table::{Table, list};
use crate::files::Output;
use crate::sources::CFN_LINT;

/// The rules by region come from price lists, which keep these families although they can no longer be ordered.
const WITHDRAWN_FAMILIES: [&str; 8] = ["m1", "m2", "m3", "m4", "r3", "r4", "t1", "t2"];

/// Sets of versions or classes, by engine and then by version or region.
type Sets = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

#[derive(Deserialize)]
struct Schema {
    #[serde(rename = "allOf", default)]
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    #[serde(rename = "if")]
    condition: Value,
    then: Value,
}

impl Schema {
    /// The rules about an engine that the catalog covers, each with its engine.
    fn by_engine(&self) -> impl Iterator<Item = (&str, &Rule)> {
        let covered = |engine: &str| !engine.starts_with("custom-") && !["aurora", "neptune"].contains(&engine);
        self.rules
            .iter()
            .filter_map(|rule| Some((rule.condition["properties"]["Engine"]["const"].as_str()?, rule)))
            .filter(move |(engine, _)| covered(engine))
    }
}

fn read<T: DeserializeOwned>(name: &str) -> Result<T> {
    CFN_LINT.json(&format!("cfnlint/data/schemas/extensions/aws_rds_{name}.json"))
}

/// The values that half of a rule lists for a property.
fn values(half: &Value, property: &str) -> BTreeSet<String> {
    BTreeSet::deserialize(&half["properties"][property]["enum"]).unwrap_or_default()
}

/// Whether `version` is `series` or lies within it, as 8.0.46 does in 8.0.
fn is_within(version: &str, series: &str) -> bool {
    version.strip_prefix(series).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub fn generate(output: Output) -> Result<()> {
    let by_series = classes_by_series()?;
    versions(&by_series)?.put(output, "rds/versions.tsv", "cfn-lint")?;
    classes(&by_series)?.put(output, "rds/classes.tsv", "cfn-lint")?;

    let mut table = Table::new(["engine", "region", "classes"]);
    for (engine, regions) in classes_by_region("dbcluster/dbclusterinstanceclass_enum", "DBClusterInstanceClass")? {
        for (region, classes) in regions {
            table.push([&engine, &region, &list(classes)])?;
        }
    }
    table.put(output, "rds/cluster-classes.tsv", "cfn-lint")
}

fn versions(by_series: &Sets) -> Result<Table<3>> {
    let deprecated: Schema = read("dbinstance/engine_version_deprecated")?;
    let deprecated: BTreeMap<_, _> =
        deprecated.by_engine().map(|(engine, rule)| (engine, values(&rule.condition, "EngineVersion"))).collect();

    let mut table = Table::new(["engine", "version", "retired"]);
    for (engine, rule) in read::<Schema>("dbinstance/engine_version")?.by_engine() {
        let versions = values(&rule.then, "EngineVersion");
        let is_major = |series: &String| versions.iter().any(|other| other != series && is_within(other, series));
        for version in versions.iter().filter(|version| version.split('.').count() > 2 || !is_major(version)) {
            // Where retired versions are not listed, they are those for which no class can be ordered.
            let retired = match (deprecated.get(engine), by_series.get(engine)) {
                (Some(deprecated), _) => deprecated.contains(version),
                (None, Some(orderable)) => !orderable.keys().any(|series| is_within(version, series)),
                (None, None) => false,
            };
            table.push([engine, version, &retired.to_string()])?;
        }
    }
    Ok(table)
}

fn classes(by_series: &Sets) -> Result<Table<4>> {
    let by_region = classes_by_region("dbinstance/dbinstanceclass_enum", "DBInstanceClass")?;
    let mut table =
        Table::new(["class", "engine (none if withdrawn)", "versions that lack it", "regions that lack it"]);
    for engine in by_series.keys().chain(by_region.keys()).collect::<BTreeSet<_>>() {
        let [series, regions] = [by_series, &by_region].map(|sets| sets.get(engine).cloned().unwrap_or_default());
        for class in series.values().chain(regions.values()).flatten().collect::<BTreeSet<_>>() {
            let is_old = class.split('.').nth(1).is_some_and(|family| WITHDRAWN_FAMILIES.contains(&family));
            if is_old && !series.values().any(|classes| classes.contains(class)) {
                table.push([class, "", "", ""])?;
            } else {
                table.push([class, engine, &lacking(&series, class), &lacking(&regions, class)])?;
            }
        }
    }
    Ok(table)
}

/// The keys whose set lacks `class`. If all do, this source does not know the class, which is no evidence against it.
fn lacking(sets: &BTreeMap<String, BTreeSet<String>>, class: &str) -> String {
    let keys: Vec<_> = sets.iter().filter(|(_, classes)| !classes.contains(class)).map(|(key, _)| key).collect();
    if keys.len() == sets.len() { String::new() } else { list(keys) }
}

fn classes_by_series() -> Result<Sets> {
    let mut sets = Sets::new();
    for (engine, rule) in read::<Schema>("dbinstance/db_instance_class")?.by_engine() {
        // A pattern reads `^(8\.0\..+|8\.0)$`.
        let pattern = rule.condition["properties"]["EngineVersion"]["pattern"].as_str();
        if let Some((_, series)) = pattern.and_then(|pattern| pattern.split_once('|')) {
            let series = series.replace(['\\', ')', '$'], "");
            sets.entry(engine.into()).or_default().insert(series, values(&rule.then, "DBInstanceClass"));
        }
    }
    Ok(sets)
}

fn classes_by_region(file: &str, property: &str) -> Result<Sets> {
    let mut sets = Sets::new();
    for (region, schema) in read::<BTreeMap<String, Schema>>(file)? {
        for (engine, rule) in schema.by_engine() {
            let classes = sets.entry(engine.into()).or_default().entry(region.clone()).or_default();
            classes.extend(values(&rule.then, property));
        }
    }
    Ok(sets)
}
