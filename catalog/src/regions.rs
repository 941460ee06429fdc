//! Regions and their availability zones.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::Catalog;
use super::table::{Row, table};

table!(REGIONS = "ec2/regions.tsv");
table!(EDGE_ZONES = "ec2/edge-zones.tsv");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub name: String,
    pub partition: String,
    /// Whether an account has to enable the region before using it.
    pub opt_in: bool,
    /// Such as `Europe (Ireland)`.
    pub long_name: String,
    /// The zones that an account is shown.
    pub zones: Vec<Zone>,
    /// Zones that other accounts have in place of one of those, to be accepted but not listed: us-west-1c.
    pub unlisted_zones: Vec<Zone>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    pub name: String,
    pub id: String,
}

/// A Local or Wavelength Zone, which an account can use once it has opted in to the group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EdgeZone {
    pub zone: Zone,
    pub group: &'static str,
}

impl EdgeZone {
    pub fn is_wavelength(&self) -> bool {
        self.zone.name.contains("-wlz-")
    }

    pub fn border_group(&self) -> &str {
        if self.is_wavelength() { &self.zone.name } else { self.group }
    }
}

impl Region {
    /// The zone of this name, listed or not.
    pub fn zone(&self, name: &str) -> Option<&Zone> {
        self.all_zones().find(|zone| zone.name == name)
    }

    /// The zone with this ID, listed or not.
    pub fn zone_by_id(&self, id: &str) -> Option<&Zone> {
        self.all_zones().find(|zone| zone.id == id)
    }

    fn all_zones(&self) -> impl Iterator<Item = &Zone> {
        self.zones.iter().chain(&self.unlisted_zones)
    }

    fn read(name: &str, mut row: Row) -> Option<Self> {
        let zone = |pair: &str| {
            let (letter, id) = pair.split_once('=')?;
            Some(Zone { name: format!("{name}{letter}"), id: id.into() })
        };
        Some(Self {
            name: name.into(),
            partition: row.text().into(),
            opt_in: row.parse()?,
            long_name: row.text().into(),
            zones: row.list().map(zone).collect::<Option<_>>()?,
            unlisted_zones: row.list().map(zone).collect::<Option<_>>()?,
        })
    }
}

impl Catalog {
    pub fn region(&self, name: &str) -> Option<Region> {
        self.regions.get(name).cloned().or_else(|| Region::read(name, REGIONS.row(&[name])?))
    }

    /// The regions of all partitions, by name.
    pub fn regions(&self) -> Vec<Region> {
        let built_in = REGIONS.all().filter_map(|mut row| Region::read(row.text(), row));
        let all = built_in.chain(self.regions.values().cloned());
        all.map(|region| (region.name.clone(), region)).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    pub fn edge_zones(&self, region: &str) -> Vec<EdgeZone> {
        let read = |mut row: Row| EdgeZone {
            zone: Zone { name: row.text().into(), id: row.text().into() },
            group: row.text(),
        };
        EDGE_ZONES.rows(&[region]).map(read).collect()
    }

    pub fn has_region(&self, name: &str) -> bool {
        // This runs for every call, so it has to be cheap.
        static NAMES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| REGIONS.all().map(|mut row| row.text()).collect());
        NAMES.contains(name) || self.regions.contains_key(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn letters(region: &str) -> String {
        Catalog::default().region(region).unwrap().zones.iter().map(|zone| &zone.name[region.len()..]).collect()
    }

    #[test]
    fn has_the_regions_of_every_public_partition() {
        let catalog = Catalog::default();
        assert_eq!(catalog.regions().len(), 39);
        assert_eq!(catalog.region("cn-north-1").unwrap().partition, "aws-cn");
        assert!(catalog.region("af-south-1").unwrap().opt_in);
        assert!(!catalog.region("eu-west-1").unwrap().opt_in);
        assert_eq!(catalog.region("us-east"), None);
    }

    #[test]
    fn zone_letters_have_their_real_gaps() {
        assert_eq!(letters("us-east-1"), "abcdef");
        assert_eq!(letters("ap-northeast-1"), "acd");
        assert_eq!(letters("ca-central-1"), "abd");
        assert_eq!(letters("us-gov-west-1"), "abc");
    }

    #[test]
    fn us_west_1_lists_two_zones_and_accepts_three() {
        let region = Catalog::default().region("us-west-1").unwrap();
        assert_eq!(letters("us-west-1"), "ab");
        assert_eq!(region.zone_by_id("usw1-az3").unwrap().name, "us-west-1b");
        assert!(region.zone("us-west-1c").is_some());
        assert_eq!(region.zone("us-west-1d").or(region.zone("us-east-1a")), None);
    }
}
