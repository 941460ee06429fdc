//! The IAM policies that AWS manages.

use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;

use super::table::{Row, table};
use super::{Catalog, ids};

table!(POLICIES = "iam/managed-policies.tsv");

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ManagedPolicy {
    pub name: &'static str,
    /// Such as `/service-role/`.
    pub path: &'static str,
    /// Such as `v3`. No other version is in the catalog.
    pub default_version: &'static str,
    pub created: DateTime,
    pub updated: DateTime,
    /// Compact JSON, as in the commercial partition.
    pub document: &'static str,
}

impl ManagedPolicy {
    pub fn arn(&self, partition: &str) -> String {
        format!("arn:{partition}:iam::aws:policy{}{}", self.path, self.name)
    }

    /// Synthetic.
    pub fn id(&self) -> String {
        format!("ANPAI{}", ids::digits("policy", "", self.name).to_uppercase())
    }

    fn read(mut row: Row) -> Option<Self> {
        let time = |text| DateTime::from_str(text, Format::DateTime).ok();
        Some(Self {
            name: row.text(),
            path: row.text(),
            default_version: row.text(),
            created: time(row.text())?,
            updated: time(row.text())?,
            document: row.text(),
        })
    }
}

impl Catalog {
    pub fn managed_policy(&self, name: &str) -> Option<ManagedPolicy> {
        ManagedPolicy::read(POLICIES.rows_starting(&[], name).next()?).filter(|policy| policy.name == name)
    }

    /// The policy with this ARN, in whichever partition. The path has to be right.
    pub fn managed_policy_by_arn(&self, arn: &str) -> Option<ManagedPolicy> {
        let (partition, name) = (arn.split(':').nth(1)?, arn.rsplit('/').next()?);
        self.managed_policy(name).filter(|policy| policy.arn(partition) == arn)
    }

    /// All of them, by name.
    pub fn managed_policies(&self) -> impl Iterator<Item = ManagedPolicy> + use<> {
        POLICIES.all().filter_map(ManagedPolicy::read)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_policy_can_be_read() {
        assert_eq!(Catalog::default().managed_policies().count(), POLICIES.all().count());
    }

    #[test]
    fn an_arn_needs_the_right_path() {
        let find = |arn| Catalog::default().managed_policy_by_arn(arn);
        let policy = find("arn:aws:iam::aws:policy/service-role/AmazonRDSEnhancedMonitoringRole").unwrap();
        assert!(policy.document.contains("logs:PutLogEvents"));
        assert_eq!(find("arn:aws:iam::aws:policy/AmazonRDSEnhancedMonitoringRole"), None);
        assert_eq!(find("arn:aws:iam::aws:policy/AdministratorAcc"), None);
        assert_eq!(find("arn:aws:iam::123456789012:policy/AdministratorAccess"), None);
        assert!(find("arn:aws-cn:iam::aws:policy/AdministratorAccess").is_some());
    }
}
