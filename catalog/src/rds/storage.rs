//! The limits of database storage.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::table::table;
use crate::{Catalog, EngineKind};

table!(STORAGE = "rds/storage.tsv");

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StorageLimits {
    pub size_gib: RangeInclusive<u32>,
    /// `None` if IOPS cannot be set.
    pub iops: Option<RangeInclusive<u32>>,
    /// For io1 and io2, which require IOPS.
    pub iops_per_gib: Option<RangeInclusive<f64>>,
    /// In MiB/s. `None` if it cannot be set.
    pub throughput: Option<RangeInclusive<u32>>,
    /// For gp3: the size below which IOPS and throughput are fixed at the baseline, and cannot be set.
    pub striped_from_gib: Option<u32>,
}

/// What gp3 storage delivers unless more is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gp3Baseline {
    pub iops: u32,
    pub throughput: u32,
}

impl StorageLimits {
    /// `None` for every type but gp3.
    pub fn baseline(&self, size_gib: u32) -> Option<Gp3Baseline> {
        let (iops, throughput) = (*self.iops.as_ref()?.start(), *self.throughput.as_ref()?.start());
        if self.striped_from_gib.is_some_and(|threshold| size_gib < threshold) {
            return Some(Gp3Baseline { iops: 3000, throughput: 125 });
        }
        Some(Gp3Baseline { iops, throughput })
    }
}

impl Catalog {
    /// `None` if the engine has no such storage type.
    pub fn db_storage(&self, kind: EngineKind, storage_type: &str) -> Option<StorageLimits> {
        STORAGE.row(&[kind.as_str(), storage_type])?.json()
    }

    pub fn db_storage_types(&self, kind: EngineKind) -> Vec<&'static str> {
        STORAGE.rows(&[kind.as_str()]).map(|mut row| row.text()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_can_be_read() {
        assert!(STORAGE.all().all(|mut row| row.skip().skip().json::<StorageLimits>().is_some()));
    }

    #[test]
    fn the_baseline_of_gp3_rises_with_striping() {
        let baseline = |kind, name, size| Catalog::default().db_storage(kind, name).unwrap().baseline(size);
        assert_eq!(baseline(EngineKind::Postgres, "gp3", 399), Some(Gp3Baseline { iops: 3000, throughput: 125 }));
        assert_eq!(baseline(EngineKind::Postgres, "gp3", 400), Some(Gp3Baseline { iops: 12000, throughput: 500 }));
        assert_eq!(baseline(EngineKind::SqlServer, "gp3", 400), Some(Gp3Baseline { iops: 3000, throughput: 125 }));
        assert_eq!(baseline(EngineKind::Postgres, "io1", 400), None);
    }
}
