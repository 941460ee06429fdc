//! Engines, their versions and their node types.

use std::fmt;
use std::str::FromStr;

use mocklord_catalog::{Lookup, WithCatalog, compare_versions, is_within};
use mocklord_core::prelude::*;
use mocklord_core::rules::RETIRED_VERSION;
use mocklord_core::text::given;

use super::{api, code, page, rules};

/// What AWS reports for a version that is asked for by its series. Any other such version ends in 0.
const PATCHES: [&str; 5] = ["6.0.5", "6.2.6", "7.0.7", "7.2.6", "8.0.1"];
/// The families of versions that no new cache can have. A parameter group still can.
const RETIRED_FAMILIES: [&str; 3] = ["redis2.6", "redis2.8", "redis3.2"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Memcached,
    Redis,
    Valkey,
}

impl Engine {
    const ALL: [Self; 3] = [Self::Memcached, Self::Redis, Self::Valkey];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Memcached => "memcached",
            Self::Redis => "redis",
            Self::Valkey => "valkey",
        }
    }

    pub fn shown(self) -> Option<String> {
        Some(self.as_str().into())
    }

    pub fn port(self) -> i32 {
        if self == Self::Memcached { 11_211 } else { 6379 }
    }

    /// Those that a new cache can have, oldest first.
    pub fn releases(self, cx: &Snapshot) -> Vec<Release> {
        let versions = cx.catalog().cache_versions(self.as_str());
        versions.into_iter().map(|version| Release::new(self, version)).collect()
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let engine = Self::ALL.into_iter().find(|engine| engine.as_str().eq_ignore_ascii_case(name));
        engine.ok_or_else(|| error!(code::INVALID_PARAMETER_VALUE, [Engine], "Invalid cache engine: {name}"))
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// An engine, and its version with all three numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Release {
    pub engine: Engine,
    pub version: String,
}

impl Release {
    fn new(engine: Engine, version: &str) -> Self {
        let patch = || PATCHES.into_iter().find(|patch| is_within(patch, version));
        let version = match version.matches('.').count() {
            1 => patch().map_or_else(|| format!("{version}.0"), String::from),
            _ => version.into(),
        };
        Self { engine, version }
    }

    /// The release that a request names, or else the engine's newest. `6.x` stands for the newest of its series.
    pub fn choose(tx: &mut Tx, engine: Engine, wanted: Option<String>) -> Result<Self> {
        let wanted = given(wanted);
        let version =
            tx.recorded_choice("engine-version", |cx| Ok(Self::look_up(cx, engine, wanted.as_deref())?.version))?;
        Ok(Self { engine, version })
    }

    fn look_up(cx: &Snapshot, engine: Engine, wanted: Option<&str>) -> Result<Self> {
        let mut offered = engine.releases(cx);
        let fits = |release: &Self, wanted: &str| match wanted.strip_suffix(".x") {
            Some(series) => series == "6" && is_within(&release.version, series),
            None => *release == Self::new(engine, wanted),
        };
        if let Some(found) = offered.iter().rposition(|release| wanted.is_none_or(|wanted| fits(release, wanted))) {
            return Ok(offered.swap_remove(found));
        }
        let wanted = wanted.unwrap_or_default();
        let release = Self::new(engine, wanted);
        let is_numeric = release.version.split('.').filter(|part| part.parse::<u16>().is_ok()).count() == 3;
        let is_newest = offered.last().is_none_or(|newest| release.is_at_least(&newest.version));
        let unknown = error!(
            code::INVALID_PARAMETER_COMBINATION,
            [Engine, EngineVersion],
            "Cannot find version {wanted} for {engine}"
        );
        // Redis ends at 7.1, after which there is Valkey.
        if is_numeric && is_newest && engine != Engine::Redis {
            cx.note_unchecked(format_args!("whether ElastiCache has {engine} {wanted}"));
        } else {
            let is_retired = is_numeric && engine == Engine::Redis && !release.is_at_least("6");
            cx.admit(if is_retired { RETIRED_VERSION } else { rules::OFFER }, Err::<(), _>(unknown))?;
        }
        Ok(release)
    }

    pub fn is_at_least(&self, version: &str) -> bool {
        compare_versions(&self.version, version).is_ge()
    }

    /// The first `count` numbers of its version.
    pub fn series(&self, count: usize) -> String {
        Vec::from_iter(self.version.split('.').take(count)).join(".")
    }

    /// That of its parameter groups.
    pub fn family(&self) -> String {
        match self.engine {
            Engine::Redis if is_within(&self.version, "6") => "redis6.x".into(),
            Engine::Redis | Engine::Valkey if self.is_at_least("7") => format!("{}{}", self.engine, self.series(1)),
            engine => format!("{engine}{}", self.series(2)),
        }
    }

    /// Refuses a change to an older version, or to an engine that this one does not lead to.
    pub fn admit_change(&self, cx: &Snapshot, to: &Self) -> Result<()> {
        let is_possible = match (self.engine, to.engine) {
            (Engine::Redis, Engine::Valkey) => true,
            (Engine::Valkey, Engine::Redis) => is_within(&self.version, "7.2") && is_within(&to.version, "7.1"),
            (old, new) => old == new && to.is_at_least(&self.version),
        };
        admit!(
            cx,
            rules::CHANGE,
            is_possible,
            code::INVALID_PARAMETER_COMBINATION,
            [Engine, EngineVersion],
            "Cannot upgrade {} from {} to {} {}",
            self.engine,
            self.version,
            to.engine,
            to.version
        );
        Ok(())
    }
}

fn all_releases(cx: &Snapshot) -> impl Iterator<Item = Release> {
    Engine::ALL.into_iter().flat_map(|engine| engine.releases(cx))
}

/// Every family of parameter groups that the catalog knows, sorted.
pub fn families(cx: &Snapshot) -> Vec<String> {
    let current = all_releases(cx).map(|release| release.family());
    let mut families: Vec<_> = current.chain(RETIRED_FAMILIES.map(String::from)).collect();
    families.sort();
    families.dedup();
    families
}

/// Whether AWS has the family, or may have gained it with a version of Valkey.
pub fn may_have_family(cx: &Snapshot, family: &str) -> bool {
    let is_newer = |major: &str| major.parse::<u8>().is_ok_and(|major| major > 9);
    families(cx).iter().any(|known| known == family) || family.strip_prefix("valkey").is_some_and(is_newer)
}

pub fn admit_node_type(cx: &Snapshot, name: &str) -> Result<()> {
    let found = cx.catalog().cache_node_type(cx.region(), name);
    if found == Lookup::Unknown {
        cx.note_unchecked(format_args!("whether {} offers the cache node type {name}", cx.region()));
    }
    admit!(
        cx,
        rules::OFFER,
        found != Lookup::Wrong,
        code::INVALID_PARAMETER_VALUE,
        [CacheNodeType],
        "Invalid Cache Node Type: {name}"
    );
    Ok(())
}

pub fn describe_cache_engine_versions(
    cx: &Snapshot,
    input: api::DescribeCacheEngineVersionsInput,
) -> Result<api::DescribeCacheEngineVersionsOutput> {
    let is_wanted = |release: &Release| {
        input.engine.iter().all(|engine| release.engine.as_str().eq_ignore_ascii_case(engine))
            && input.engine_version.iter().all(|version| is_within(&release.version, version))
            && input.cache_parameter_group_family.iter().all(|family| *family == release.family())
            && (input.default_only != Some(true) || release.engine.releases(cx).last() == Some(release))
    };
    let shown = |release: Release| {
        let is_by_series = release.engine != Engine::Memcached && release.is_at_least("6");
        api::CacheEngineVersion {
            engine: release.engine.shown(),
            engine_version: Some(release.series(if is_by_series { 2 } else { 3 })),
            cache_parameter_group_family: Some(release.family()),
            cache_engine_description: release.engine.shown(),
            cache_engine_version_description: Some(format!("{} version {}", release.engine, release.version)),
        }
    };
    let versions: Vec<_> = all_releases(cx).filter(is_wanted).map(shown).collect();
    let (cache_engine_versions, marker) = page(input.max_records, input.marker).by_position(versions)?;
    Ok(api::DescribeCacheEngineVersionsOutput { cache_engine_versions, marker })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_version_and_a_node_type_are_on_offer() {
        let aws = Aws::start();
        for version in ["3.2.10", "7.2", "7.x", "seven"] {
            aws.refused("CreateReplicationGroup", new_group(json!({"EngineVersion": version})), COMBINATION);
        }
        aws.refused("CreateReplicationGroup", new_group(json!({"CacheNodeType": "cache.t4g.large"})), INVALID);
        aws.ok("CreateReplicationGroup", new_group(json!({"EngineVersion": "6.x"})));
        assert_eq!(aws.ok("DescribeCacheClusters", json!({}))["CacheClusters"][0]["EngineVersion"], "6.2.6");
        let default = aws.ok("DescribeCacheEngineVersions", json!({"Engine": "redis", "DefaultOnly": true}));
        assert_eq!(each(&default["CacheEngineVersions"], "CacheParameterGroupFamily"), ["redis7"]);
    }
}
