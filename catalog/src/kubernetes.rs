//! The versions of Kubernetes and the add-ons that EKS has.

use mocklord_wire::time::Timestamp;

use super::table::table;

table!(VERSIONS = "eks/versions.tsv");
table!(ADDONS = "eks/synthetic-addons.tsv");

/// A version that a new cluster can have.
#[derive(Debug, Clone, Copy)]
pub struct KubernetesRelease {
    pub version: &'static str,
    pub has_standard_support: bool,
    pub released: Option<Timestamp>,
    pub standard_support_ends: Option<Timestamp>,
    pub extended_support_ends: Option<Timestamp>,
}

impl KubernetesRelease {
    /// Oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        VERSIONS.all().map(|mut row| Self {
            version: row.text(),
            has_standard_support: row.text() == "standard",
            released: row.day(),
            standard_support_ends: row.day(),
            extended_support_ends: row.day(),
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct KubernetesAddon {
    pub name: &'static str,
    pub version: &'static str,
    pub namespace: &'static str,
}

impl KubernetesAddon {
    pub fn all() -> impl Iterator<Item = Self> {
        ADDONS.all().map(|mut row| Self { name: row.text(), version: row.text(), namespace: row.text() })
    }
}
