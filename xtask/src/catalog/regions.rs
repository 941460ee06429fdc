//! Regions, their zones, and the instance types on offer in each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::table::{Table, list};
use crate::files::Output;
use crate::sources::MOTO;

const OFFERINGS: &str = "moto/ec2/resources/instance_type_offerings";

/// The commercial regions that opened before March 2019. An account has to opt in to every later one.
const ENABLED_BY_DEFAULT: [&str; 17] = [
    "ap-northeast-1",
    "ap-northeast-2",
    "ap-northeast-3",
    "ap-south-1",
    "ap-southeast-1",
    "ap-southeast-2",
    "ca-central-1",
    "eu-central-1",
    "eu-north-1",
    "eu-west-1",
    "eu-west-2",
    "eu-west-3",
    "sa-east-1",
    "us-east-1",
    "us-east-2",
    "us-west-1",
    "us-west-2",
];

/// Zones that many accounts have in place of one of moto's. For us-west-1 moto has a and b, and cfn-lint a and c.
const UNLISTED_ZONES: [(&str, &str); 2] = [("cn-north-1", "d=cnn1-az4"), ("us-west-1", "c=usw1-az2")];

#[derive(Deserialize)]
struct Region {
    partition: Parameter,
    #[serde(rename = "longName")]
    long_name: Parameter,
    #[serde(rename = "availability-zones")]
    zone_ids: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Parameter {
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Offering {
    instance_type: String,
    location: String,
}

/// Instance types by location.
type Offerings = BTreeMap<String, BTreeSet<String>>;

pub fn generate(output: Output) -> Result<()> {
    let tree: Value = MOTO.json("moto/ssm/resources/regions.json.gz")?;
    let known = BTreeMap::<String, Region>::deserialize(&tree["aws"]["service"]["global-infrastructure"]["regions"])?;
    let surveyed = surveyed()?;
    let mut regions = Table::new(["region", "partition", "opt-in", "long name", "zones", "unlisted zones"]);
    let mut offers = Table::new(["region", "instance type", "zones that lack it"]);

    for (name, region) in &known {
        let zones = if surveyed.contains(name) {
            let by_zone = offerings("availability-zone", name)?;
            for instance_type in offerings("region", name)?.values().flatten() {
                let lacking = by_zone.iter().filter(|(_, types)| !types.contains(instance_type));
                offers.push([name, instance_type, &list(lacking.map(|(zone, _)| &zone[name.len()..]))])?;
            }
            pair_zones(name, &by_zone, offerings("availability-zone-id", name)?)?
        } else {
            ('a'..).zip(region.zone_ids.keys()).map(|(letter, id)| format!("{letter}={id}")).collect()
        };
        let partition = &region.partition.value;
        let opt_in = partition == "aws" && !ENABLED_BY_DEFAULT.contains(&name.as_str());
        let unlisted = list(UNLISTED_ZONES.iter().filter(|(region, _)| region == name).map(|(_, zone)| zone));
        regions.push([name, partition, &opt_in.to_string(), &region.long_name.value, &list(zones), &unlisted])?;
    }
    regions.put(output, "ec2/regions.tsv", "moto")?;
    offers.put(output, "ec2/offerings.tsv", "moto")
}

/// The regions of which moto has offerings and images.
pub fn surveyed() -> Result<BTreeSet<String>> {
    fs::read_dir(MOTO.folder()?.join(OFFERINGS).join("region"))?
        .map(|entry| Ok(entry?.file_name().to_string_lossy().trim_end_matches(".json.gz").to_owned()))
        .collect()
}

fn offerings(location_type: &str, region: &str) -> Result<Offerings> {
    let mut offerings = Offerings::new();
    for offering in MOTO.json::<Vec<Offering>>(&format!("{OFFERINGS}/{location_type}/{region}.json.gz"))? {
        offerings.entry(offering.location).or_default().insert(offering.instance_type);
    }
    Ok(offerings)
}

/// No source maps names to IDs, but a zone offers the same types under either.
fn pair_zones(region: &str, by_name: &Offerings, mut by_id: Offerings) -> Result<Vec<String>> {
    by_name
        .iter()
        .map(|(zone, types)| {
            let twin = by_id.extract_if(.., |_, offered| offered == types).next();
            let (id, _) = twin.with_context(|| format!("no zone ID has the offerings of {zone}"))?;
            Ok(format!("{}={id}", &zone[region.len()..]))
        })
        .collect()
}
