//! ElastiCache's node types and engine versions.

use super::table::table;
use super::{Catalog, Lookup, compare_versions};

table!(NODE_TYPES = "elasticache/node-types.tsv");
table!(VERSIONS = "elasticache/versions.tsv");

fn family(node_type: &str) -> &str {
    node_type.split_once('.').map_or(node_type, |(family, _)| family)
}

/// The letter and the generation of a family such as `r6gd`.
fn series(node_type: &str) -> Option<(char, u32)> {
    let mut characters = node_type.chars();
    Some((characters.next()?, characters.next()?.to_digit(10)?))
}

impl Catalog {
    /// A type is wrong if no region has it, unless its family is at least as new as any of its letter that is listed.
    pub fn cache_node_type(&self, region: &str, name: &str) -> Lookup<()> {
        let Some(name) = name.strip_prefix("cache.") else { return Lookup::Wrong };
        if NODE_TYPES.row(&[region]).is_some_and(|mut row| row.list().any(|it| it == name)) {
            return Lookup::Known(());
        }
        let listed = || NODE_TYPES.all().flat_map(|mut row| row.skip().list());
        let is_new = series(name).is_some_and(|(letter, generation)| {
            let newest = listed().filter_map(series).filter(|it| it.0 == letter).map(|it| it.1).max();
            // Burstable nodes have had no new family for years, and those of EC2 are often asked for in vain.
            newest.is_some_and(|newest| generation > newest || (generation == newest && letter != 't'))
                && !listed().any(|it| family(it) == family(name))
        });
        if is_new || listed().any(|it| it == name) { Lookup::Unknown } else { Lookup::Wrong }
    }

    /// Those that a new cache can have, oldest first. An engine that ElastiCache lacks has none.
    pub fn cache_versions(&self, engine: &str) -> Vec<&'static str> {
        let mut versions = VERSIONS.row(&[engine]).map_or_else(Vec::new, |mut row| row.list().collect());
        versions.retain(|version| !version.ends_with(".x"));
        versions.sort_by(|one, other| compare_versions(one, other));
        versions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_wrong_node_type_from_an_unknown_one() {
        let find = |name| Catalog::default().cache_node_type("eu-west-1", name);
        assert_eq!(find("cache.t4g.micro"), Lookup::Known(()));
        assert_eq!(find("cache.r9g.large"), Lookup::Unknown);
        for name in ["t4g.micro", "cache.t4g.large", "cache.t3a.small", "cache.m6i.large", "cache."] {
            assert_eq!(find(name), Lookup::Wrong, "{name}");
        }
    }
}
