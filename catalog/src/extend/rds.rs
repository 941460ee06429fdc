//! A user's engine versions, classes and parameters.

use serde::Deserialize;

use super::{Cause, require_name};
use crate::rds::{AddedClass, AddedParameter};
use crate::{AllowedValues, ApplyType, Catalog, DataType, DbEngine, DbParameter, DbVersion};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VersionEntry {
    engine: String,
    version: String,
    #[serde(default)]
    retired: bool,
    #[serde(default)]
    default: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassEntry {
    name: String,
    #[serde(default)]
    engines: Vec<String>,
    #[serde(default)]
    regions: Vec<String>,
    #[serde(default)]
    multi_az_cluster: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParameterEntry {
    name: String,
    #[serde(default)]
    applies_to: Vec<String>,
    apply_type: Option<ApplyType>,
    data_type: Option<DataType>,
    allowed_values: Option<AllowedValues>,
    default_value: Option<String>,
}

impl Catalog {
    pub(super) fn add_db_version(&mut self, entry: VersionEntry) -> Result<(), Cause> {
        require_name("version", &entry.version)?;
        let engine = self.require_engine(&entry.engine)?;
        let version = DbVersion { retired: entry.retired, ..DbVersion::new(&engine, &entry.version) };
        if !entry.version.starts_with(|c: char| c.is_ascii_digit()) || version.family.major == entry.version {
            return Err(format!("`{}` is no full version, such as 17.6 or 8.4.7", entry.version));
        }
        if entry.default && entry.retired {
            return Err("a retired version cannot be the default".into());
        }
        self.rds.default_versions.extend(entry.default.then(|| version.clone()));
        self.rds.versions.push(version);
        Ok(())
    }

    pub(super) fn add_db_class(&mut self, entry: ClassEntry) -> Result<(), Cause> {
        let ClassEntry { name, engines, regions, multi_az_cluster } = entry;
        require_name("class", &name)?;
        if !name.starts_with("db.") {
            return Err(format!("`{name}` is no class: those begin with `db.`"));
        }
        for engine in &engines {
            self.require_engine(engine)?;
        }
        self.require_regions(&regions)?;
        self.rds.classes.push(AddedClass { name, engines, regions, multi_az_cluster });
        Ok(())
    }

    pub(super) fn add_db_parameter(&mut self, entry: ParameterEntry) -> Result<(), Cause> {
        let exists = |name| self.db_engine(name).known().is_some() || self.db_family(name).is_some();
        if let Some(name) = entry.applies_to.iter().find(|name| !exists(name)) {
            return Err(format!("`applies_to` names `{name}`, which is no known engine or family"));
        }
        if entry.name.is_empty() {
            return Err("a parameter needs a name".into());
        }
        let parameter = DbParameter {
            name: entry.name,
            apply_type: entry.apply_type.unwrap_or(ApplyType::Dynamic),
            data_type: entry.data_type.unwrap_or(DataType::String),
            allowed_values: entry.allowed_values,
            default_value: entry.default_value,
        };
        if let Some(value) = parameter.default_value.as_ref().filter(|value| !parameter.accepts(value)) {
            return Err(format!("the default `{value}` is no allowed value of `{}`", parameter.name));
        }
        self.rds.parameters.push(AddedParameter { parameter, applies_to: entry.applies_to });
        Ok(())
    }

    fn require_engine(&self, name: &str) -> Result<DbEngine, Cause> {
        self.db_engine(name).known().ok_or_else(|| {
            let names: Vec<_> = self.db_engines().iter().map(|engine| engine.name).collect();
            format!("unknown engine `{name}`, expected one of {}", names.join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::extend::tests::{extended, refusal};
    use crate::{ClassOffer, Lookup, ParameterLevel};

    #[test]
    fn a_new_version_brings_its_family_and_can_be_the_default() {
        let catalog = extended(
            r#"{"db_versions": [{"engine": "postgres", "version": "25.1", "default": true},
                                {"engine": "postgres", "version": "17.5"}],
                "db_classes": [{"name": "db.z9.large", "engines": ["postgres"]}],
                "db_parameters": [{"name": "warp", "applies_to": ["postgres25"], "allowed_values": "1-9"}]}"#,
        );
        let postgres = catalog.db_engine("postgres").known().unwrap();
        let version = catalog.default_db_version(&postgres).unwrap();
        assert_eq!(version.family.name, "postgres25");
        assert!(!catalog.db_version(&postgres, "17.5").unwrap().retired);
        for class in ["db.z9.large", "db.t4g.micro"] {
            assert_eq!(catalog.db_class("eu-west-1", &version, class), ClassOffer::Offered);
        }
        let warp = |family| catalog.db_parameter(&catalog.db_family(family).unwrap(), ParameterLevel::Instance, "warp");
        assert!(!warp("postgres25").known().unwrap().accepts("10"));
        assert_eq!(warp("postgres17"), Lookup::Unknown);
    }

    #[test]
    fn bad_values_are_refused() {
        assert!(refusal(r#"{"db_versions": [{"engine": "pg", "version": "1.1"}]}"#).contains("unknown engine"));
        assert!(refusal(r#"{"db_versions": [{"engine": "mysql", "version": "9.9"}]}"#).contains("no full version"));
        assert!(refusal(r#"{"db_classes": [{"name": "z9.large"}]}"#).contains("no class"));
    }
}
