//! DB instance classes, by engine, version and region.

use std::collections::BTreeSet;

use super::DbVersion;
use super::order::is_within;
use crate::Catalog;
use crate::table::table;

table!(CLASSES = "rds/classes.tsv");
table!(CLUSTER_CLASSES = "rds/cluster-classes.tsv");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassOffer {
    Offered,
    NotInRegion,
    NotForVersion,
    /// It belongs to other engines, or is withdrawn.
    NotForEngine,
    NoSuchClass,
}

/// A user's class. An empty list means all.
#[derive(Clone, Debug)]
pub struct AddedClass {
    pub name: String,
    pub engines: Vec<String>,
    pub regions: Vec<String>,
    pub multi_az_cluster: bool,
}

impl AddedClass {
    fn is_offered(&self, region: &str, engine: &str) -> bool {
        let covers = |names: &[String], name| names.is_empty() || names.iter().any(|listed| listed == name);
        covers(&self.regions, region) && covers(&self.engines, engine)
    }
}

impl Catalog {
    /// A region or version of which we have no data has every class of the engine.
    pub fn db_class(&self, region: &str, version: &DbVersion, class: &str) -> ClassOffer {
        if self.added_classes(region, version.family.engine).any(|added| added.name == class) {
            return ClassOffer::Offered;
        }
        let Some(mut row) = CLASSES.row(&[class, version.family.base_engine]) else {
            let exists = CLASSES.row(&[class]).is_some() || self.rds.classes.iter().any(|added| added.name == class);
            return if exists { ClassOffer::NotForEngine } else { ClassOffer::NoSuchClass };
        };
        if row.list().any(|series| is_within(&version.version, series)) {
            ClassOffer::NotForVersion
        } else if row.list().any(|lacking| lacking == region) {
            ClassOffer::NotInRegion
        } else {
            ClassOffer::Offered
        }
    }

    /// The classes on offer for a version in a region, sorted.
    pub fn db_classes(&self, region: &str, version: &DbVersion) -> Vec<String> {
        let mut names: BTreeSet<&str> = CLASSES.all().map(|mut row| row.text()).collect();
        names.extend(self.rds.classes.iter().map(|added| added.name.as_str()));
        names.retain(|class| self.db_class(region, version, class) == ClassOffer::Offered);
        names.into_iter().map(String::from).collect()
    }

    /// The classes of a Multi-AZ DB cluster, sorted: none for an engine that has no such clusters.
    /// A region of which we have no data has those of all others.
    pub fn db_cluster_classes(&self, region: &str, engine: &str) -> Vec<String> {
        let mut names: BTreeSet<&str> = match CLUSTER_CLASSES.row(&[engine, region]) {
            Some(mut row) => row.list().collect(),
            None => CLUSTER_CLASSES.rows(&[engine]).flat_map(|mut row| row.skip().list()).collect(),
        };
        let added = self.added_classes(region, engine).filter(|added| added.multi_az_cluster);
        names.extend(added.map(|added| added.name.as_str()));
        names.into_iter().map(String::from).collect()
    }

    fn added_classes(&self, region: &str, engine: &str) -> impl Iterator<Item = &AddedClass> {
        self.rds.classes.iter().filter(move |added| added.is_offered(region, engine))
    }
}

#[cfg(test)]
mod tests {
    use super::ClassOffer::*;
    use super::*;
    use crate::rds::version;

    #[test]
    fn says_why_a_class_is_not_on_offer() {
        for (region, engine, name, class, offer) in [
            ("eu-west-1", "postgres", "17.5", "db.t4g.large", Offered),
            ("eu-west-1", "oracle-ee-cdb", "19", "db.t3.large", Offered),
            ("eu-west-1", "sqlserver-ex", "15.00", "db.t3.large", Offered),
            ("eu-west-1", "aurora-postgresql", "17.5", "db.r8g.large", Offered),
            ("eu-west-1", "aurora-mysql", "8.0", "db.serverless", Offered),
            ("eusc-de-east-1", "mysql", "8.4", "db.t3.micro", Offered),
            ("mx-central-1", "postgres", "17", "db.m5.large", NotInRegion),
            ("us-east-1", "postgres", "11", "db.r8g.large", NotForVersion),
            ("us-east-1", "postgres", "17", "db.serverless", NotForEngine),
            ("us-east-1", "aurora-postgresql", "17", "db.t3.micro", NotForEngine),
            ("us-east-1", "mysql", "8.4", "db.t2.micro", NotForEngine),
            ("us-east-1", "mysql", "8.4", "t3.micro", NoSuchClass),
        ] {
            assert_eq!(Catalog::default().db_class(region, &version(engine, name), class), offer, "{engine} {class}");
        }
    }

    #[test]
    fn every_engine_has_classes() {
        let catalog = Catalog::default();
        for engine in catalog.db_engines() {
            let version = catalog.default_db_version(&engine).unwrap();
            assert!(!catalog.db_classes("us-east-1", &version).is_empty(), "{}", engine.name);
        }
    }

    #[test]
    fn multi_az_clusters_have_classes_of_their_own() {
        let catalog = Catalog::default();
        for region in ["eu-west-1", "eusc-de-east-1"] {
            let classes = catalog.db_cluster_classes(region, "postgres");
            assert!(classes.contains(&"db.c6gd.large".into()) && !classes.contains(&"db.t3.micro".into()));
        }
        assert!(catalog.db_cluster_classes("eu-west-1", "mariadb").is_empty());
    }
}
