//! The hosted zones of the endpoints of databases.

use crate::Catalog;
use crate::table::table;

table!(HOSTED_ZONES = "rds/hosted-zones.tsv");

impl Catalog {
    pub fn db_hosted_zone(&self, region: &str) -> Option<&'static str> {
        HOSTED_ZONES.row(&[region]).map(|mut row| row.text())
    }
}
