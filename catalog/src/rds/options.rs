//! The options that an option group can hold.

use serde::{Deserialize, Deserializer, de};

use super::{AllowedValues, DbFamily, compare_versions};
use crate::table::{Row, table};
use crate::{ApplyType, Catalog, EngineKind, Lookup};

table!(OPTIONS = "rds/options.tsv");

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct DbOption {
    pub name: String,
    pub description: String,
    pub minimum_required_minor_engine_version: String,
    pub port_required: bool,
    pub default_port: Option<u16>,
    #[serde(rename = "OptionsDependedOn")]
    pub depends_on: Vec<String>,
    #[serde(rename = "OptionsConflictsWith")]
    pub conflicts_with: Vec<String>,
    /// It cannot be removed while a database uses the group.
    pub persistent: bool,
    /// It can never be removed.
    pub permanent: bool,
    pub requires_auto_minor_engine_version_upgrade: bool,
    pub vpc_only: bool,
    pub copyable_cross_account: bool,
    pub supports_option_version_downgrade: Option<bool>,
    #[serde(rename = "OptionGroupOptionSettings")]
    pub settings: Vec<DbOptionSetting>,
    #[serde(rename = "OptionGroupOptionVersions", default)]
    pub versions: Vec<DbOptionVersion>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct DbOptionSetting {
    #[serde(rename = "SettingName")]
    pub name: String,
    #[serde(rename = "SettingDescription")]
    pub description: String,
    /// AWS shows this in capitals for options.
    #[serde(deserialize_with = "apply_type")]
    pub apply_type: ApplyType,
    pub allowed_values: Option<AllowedValues>,
    pub default_value: Option<String>,
    pub is_modifiable: bool,
    pub is_required: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct DbOptionVersion {
    pub version: String,
    pub is_default: bool,
}

fn apply_type<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ApplyType, D::Error> {
    String::deserialize(deserializer)?.to_lowercase().parse().map_err(de::Error::custom)
}

/// The unparsed options of a family. One that is newer than our data has those of the newest that we have.
fn rows(family: &DbFamily) -> impl Iterator<Item = (&'static str, Row)> {
    let engine = if OPTIONS.row(&[family.engine]).is_some() { family.engine } else { family.base_engine };
    let majors = OPTIONS.rows(&[engine]).flat_map(|mut row| row.skip().list());
    let major =
        majors.filter(|major| compare_versions(major, &family.major).is_le()).max_by(|a, b| compare_versions(a, b));
    OPTIONS.rows(&[engine]).filter_map(move |mut row| {
        let name = row.text();
        row.list().any(|listed| Some(listed) == major).then_some((name, row))
    })
}

impl Catalog {
    pub fn db_options(&self, family: &DbFamily) -> Vec<DbOption> {
        rows(family).filter_map(|(_, mut row)| row.json()).collect()
    }

    /// An option is wrong if we know it from other engines or versions only, or if the engine takes no options.
    pub fn db_option(&self, family: &DbFamily, name: &str) -> Lookup<DbOption> {
        if let Some(option) = rows(family).find(|(listed, _)| *listed == name).and_then(|(_, mut row)| row.json()) {
            return Lookup::Known(option);
        }
        let takes_none = family.kind.dialect() == EngineKind::Postgres;
        if takes_none || OPTIONS.all().any(|mut row| row.skip().text() == name) {
            Lookup::Wrong
        } else {
            Lookup::Unknown
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rds::version;

    fn find(engine: &str, major: &str, name: &str) -> Lookup<DbOption> {
        Catalog::default().db_option(&version(engine, major).family, name)
    }

    #[test]
    fn every_option_can_be_read() {
        assert!(OPTIONS.all().all(|mut row| row.skip().skip().skip().json::<DbOption>().is_some()));
    }

    #[test]
    fn options_belong_to_engines_and_versions() {
        let audit = find("mysql", "8.0", "MARIADB_AUDIT_PLUGIN").known().unwrap();
        assert!(audit.settings.iter().any(|setting| setting.name == "SERVER_AUDIT_EVENTS"));
        assert!(find("sqlserver-ex", "17.00", "SQLSERVER_BACKUP_RESTORE").known().is_some());
        assert_eq!(find("mysql", "8.4", "MEMCACHED"), Lookup::Wrong);
        assert_eq!(find("postgres", "17", "ANYTHING"), Lookup::Wrong);
        assert_eq!(find("oracle-ee", "19", "ANYTHING"), Lookup::Unknown);
    }
}
