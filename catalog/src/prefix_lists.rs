//! The prefix lists that AWS manages.

use super::table::{Row, table};
use super::{Catalog, ids};

table!(PREFIX_LISTS = "ec2/prefix-lists.tsv");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrefixList {
    /// Synthetic, and in the short form that AWS's own lists have.
    pub id: String,
    pub name: String,
    /// How many rules or routes a reference to the list counts as.
    pub weight: u32,
    /// Samples.
    pub cidrs: Vec<&'static str>,
}

impl PrefixList {
    pub fn is_ipv6(&self) -> bool {
        self.cidrs.iter().any(|cidr| cidr.contains(':'))
    }

    fn read(region: &str, mut row: Row) -> Option<Self> {
        let name = row.text().replace("{region}", region);
        let id = format!("pl-{:.8}", ids::digits("pl", region, &name));
        Some(Self { id, name, weight: row.parse()?, cidrs: row.list().collect() })
    }
}

impl Catalog {
    /// The list with this ID or name. A gateway endpoint's list has the name of its service.
    pub fn prefix_list(&self, region: &str, id_or_name: &str) -> Option<PrefixList> {
        self.prefix_lists(region).into_iter().find(|list| list.id == id_or_name || list.name == id_or_name)
    }

    pub fn prefix_lists(&self, region: &str) -> Vec<PrefixList> {
        PREFIX_LISTS.all().filter_map(|row| PrefixList::read(region, row)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_gateway_service_has_a_list() {
        let catalog = Catalog::default();
        for service in catalog.endpoint_services("eu-west-1").iter().filter(|service| service.gateway) {
            assert_eq!(catalog.prefix_list("eu-west-1", &service.name).unwrap().id.len(), "pl-12345678".len());
        }
    }

    #[test]
    fn a_global_list_has_an_id_for_each_region() {
        let catalog = Catalog::default();
        let list = catalog.prefix_list("us-east-1", "com.amazonaws.global.cloudfront.origin-facing").unwrap();
        assert_eq!((list.weight, list.is_ipv6()), (55, false));
        assert_eq!(catalog.prefix_list("eu-west-1", &list.id), None);
    }
}
