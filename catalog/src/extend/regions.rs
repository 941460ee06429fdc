//! A user's regions and zones.

use serde::Deserialize;

use super::{Cause, require_name};
use crate::{Catalog, Region, Zone};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RegionEntry {
    name: String,
    partition: Option<String>,
    opt_in: Option<bool>,
    /// Names, which replace the zones that the region has.
    zones: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ZoneEntry {
    name: String,
    id: Option<String>,
}

impl Catalog {
    pub(super) fn add_region(&mut self, entry: RegionEntry) -> Result<(), Cause> {
        let RegionEntry { name, partition, opt_in, zones } = entry;
        require_name("region name", &name)?;
        let mut region = self.region(&name).unwrap_or_else(|| new_region(&name));
        region.partition = partition.unwrap_or(region.partition);
        require_name("partition", &region.partition)?;
        region.opt_in = opt_in.unwrap_or(region.opt_in);

        if let Some(names) = zones {
            if names.is_empty() {
                return Err(format!("`{name}` needs at least one zone"));
            }
            let before = region.clone();
            region.zones = names.iter().filter_map(|name| before.zone(name)).cloned().collect();
            region.unlisted_zones.clear();
            for name in names {
                put_zone(&mut region, ZoneEntry { name, id: None })?;
            }
        }
        self.regions.insert(name, region);
        Ok(())
    }

    pub(super) fn add_zone(&mut self, entry: ZoneEntry) -> Result<(), Cause> {
        let candidates = self.regions().into_iter().filter(|region| lies_in(&entry.name, &region.name));
        let Some(mut region) = candidates.max_by_key(|region| region.name.len()) else {
            return Err(format!("zone `{}` lies in no known region: add its region under `regions`", entry.name));
        };
        put_zone(&mut region, entry)?;
        self.regions.insert(region.name.clone(), region);
        Ok(())
    }
}

fn new_region(name: &str) -> Region {
    let zone = |(letter, number)| Zone { name: format!("{name}{letter}"), id: format!("{name}-az{number}") };
    Region {
        name: name.into(),
        partition: "aws".into(),
        opt_in: false,
        long_name: name.into(),
        zones: ('a'..='c').zip(1..).map(zone).collect(),
        unlisted_zones: Vec::new(),
    }
}

fn lies_in(zone: &str, region: &str) -> bool {
    zone.strip_prefix(region).is_some_and(|rest| rest.starts_with(|c: char| !c.is_ascii_digit()))
}

/// Lists a zone. If it claims another zone's ID, that one takes the ID which this one had or would have got,
/// so that a user can give zones the IDs of their own account one by one.
fn put_zone(region: &mut Region, ZoneEntry { name, id }: ZoneEntry) -> Result<(), Cause> {
    require_name("zone name", &name)?;
    if !lies_in(&name, &region.name) {
        return Err(format!("zone `{name}` is not named after its region, as `{}a` is", region.name));
    }
    let former_id = region.zone(&name).map_or_else(|| unused_id(region), |zone| zone.id.clone());
    let id = id.unwrap_or_else(|| former_id.clone());
    require_name("zone ID", &id)?;

    for zones in [&mut region.zones, &mut region.unlisted_zones] {
        zones.retain(|zone| zone.name != name);
        if let Some(holder) = zones.iter_mut().find(|zone| zone.id == id) {
            holder.id.clone_from(&former_id);
        }
    }
    region.zones.push(Zone { name, id });
    // Local zones have longer names, and go last.
    region.zones.sort_by_key(|zone| (zone.name.len(), zone.name.clone()));
    Ok(())
}

fn unused_id(region: &Region) -> String {
    let stem = region.zones.first().and_then(|zone| zone.id.rsplit_once("-az"));
    let stem = stem.map_or(region.name.as_str(), |(stem, _)| stem);
    (1..).map(|number| format!("{stem}-az{number}")).find(|id| region.zone_by_id(id).is_none()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::extend::tests::{extended, refusal};

    fn zones(json: &str, region: &str) -> Vec<String> {
        let zones = extended(json).region(region).unwrap().zones;
        zones.iter().map(|zone| format!("{}={}", &zone.name[region.len()..], zone.id)).collect()
    }

    #[test]
    fn a_new_region_has_zones_types_and_images() {
        let catalog = extended(r#"{"regions": [{"name": "xx-lab-1"}]}"#);
        assert_eq!(catalog.region("xx-lab-1").unwrap().zones.len(), 3);
        assert!(catalog.offers("xx-lab-1", Some("xx-lab-1a"), "t3.micro"));
        assert!(catalog.images("xx-lab-1").iter().any(|image| image.name.starts_with("al2023")));
    }

    #[test]
    fn a_list_of_zones_replaces_those_of_a_region() {
        let json = r#"{"regions": [{"name": "us-west-1", "zones": ["us-west-1a", "us-west-1c"]}]}"#;
        assert_eq!(zones(json, "us-west-1"), ["a=usw1-az1", "c=usw1-az2"]);
    }

    #[test]
    fn a_zone_joins_its_region_with_an_id_of_its_own() {
        let json = r#"{"zones": [{"name": "us-west-1d"}, {"name": "us-west-1a", "id": "usw1-az3"}]}"#;
        assert_eq!(zones(json, "us-west-1"), ["a=usw1-az3", "b=usw1-az1", "d=usw1-az4"]);
        assert!(refusal(r#"{"zones": [{"name": "us-west-11a"}]}"#).contains("no known region"));
    }
}
