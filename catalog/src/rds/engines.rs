//! The engines of RDS.

use crate::table::{Row, table};
use crate::{Catalog, EngineKind, Lookup};

table!(ENGINES = "rds/engines.tsv");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DbEngine {
    pub name: &'static str,
    pub kind: EngineKind,
    /// The first is the default.
    pub license_models: Vec<&'static str>,
    /// The logs that can be exported to CloudWatch.
    pub log_types: Vec<&'static str>,
    /// The engine whose classes this one has: itself, unless it is a variant.
    pub(super) base: &'static str,
    pub(super) default_major: &'static str,
}

impl DbEngine {
    fn read(mut row: Row) -> Option<Self> {
        Some(Self {
            name: row.text(),
            kind: row.parse()?,
            base: row.text(),
            default_major: row.text(),
            license_models: row.list().collect(),
            log_types: row.list().collect(),
        })
    }
}

impl EngineKind {
    pub fn is_aurora(self) -> bool {
        matches!(self, Self::AuroraMysql | Self::AuroraPostgresql)
    }

    /// The engine that this one is compatible with: `Mysql` for MariaDB and Aurora MySQL.
    pub fn dialect(self) -> Self {
        match self {
            Self::AuroraMysql | Self::Mariadb => Self::Mysql,
            Self::AuroraPostgresql => Self::Postgres,
            other => other,
        }
    }

    pub fn default_port(self) -> u16 {
        match self {
            Self::AuroraMysql | Self::Mariadb | Self::Mysql => 3306,
            Self::AuroraPostgresql | Self::Postgres => 5432,
            Self::Db2 => 50000,
            Self::Oracle => 1521,
            Self::SqlServer => 1433,
        }
    }
}

impl Catalog {
    /// RDS Custom, DocumentDB and Neptune share the API of RDS, and are unknown.
    pub fn db_engine(&self, name: &str) -> Lookup<DbEngine> {
        match ENGINES.rows_starting(&[], name).next().and_then(DbEngine::read) {
            Some(engine) if engine.name == name => Lookup::Known(engine),
            _ if name.starts_with("custom-") || matches!(name, "docdb" | "neptune") => Lookup::Unknown,
            _ => Lookup::Wrong,
        }
    }

    pub fn db_engines(&self) -> Vec<DbEngine> {
        ENGINES.all().filter_map(DbEngine::read).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rds::engine;

    #[test]
    fn knows_the_engines_by_their_names_in_rds() {
        let catalog = Catalog::default();
        assert_eq!(catalog.db_engines().len(), ENGINES.all().count());
        assert_eq!(engine("postgres").kind.default_port(), 5432);
        assert_eq!(engine("oracle-ee").license_models, ["bring-your-own-license"]);
        assert_eq!(catalog.db_engine("postgresql"), Lookup::Wrong);
        assert_eq!(catalog.db_engine("oracle"), Lookup::Wrong);
        assert_eq!(catalog.db_engine("neptune"), Lookup::Unknown);
    }
}
