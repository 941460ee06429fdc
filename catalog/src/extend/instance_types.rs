//! A user's instance types.

use std::num::NonZeroU32;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Cause, require_name};
use crate::instance_types::AddedType;
use crate::{Architecture, Catalog, InstanceType};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TypeEntry {
    name: String,
    like: Option<String>,
    architecture: Option<Architecture>,
    vcpus: Option<NonZeroU32>,
    memory_mib: Option<NonZeroU32>,
    burstable: Option<bool>,
    #[serde(default)]
    offered_in: Vec<String>,
}

impl Catalog {
    pub(super) fn add_instance_type(&mut self, entry: TypeEntry) -> Result<(), Cause> {
        require_name("instance type", &entry.name)?;
        let is_place = |place| self.has_region(place) || self.regions().iter().any(|r| r.zone(place).is_some());
        if let Some(place) = entry.offered_in.iter().find(|place| !is_place(place)) {
            return Err(format!("`offered_in` names `{place}`, which is no known region or zone"));
        }
        let like = match (&entry.like, entry.architecture) {
            (Some(like), _) => like,
            _ if self.instance_type(&entry.name).is_some() => &entry.name,
            (None, Some(Architecture::Arm64)) => "m6g.large",
            (None, _) => "m5.large",
        };
        let instance_type = self.instance_type(like).and_then(|model| entry.modelled_on(&model));
        let instance_type = instance_type.ok_or_else(|| format!("`like` names the unknown instance type `{like}`"))?;
        self.instance_types.insert(entry.name, AddedType { instance_type, offered_in: entry.offered_in });
        Ok(())
    }
}

impl TypeEntry {
    fn modelled_on(&self, model: &InstanceType) -> Option<InstanceType> {
        let mut description: Value = model.description().parse().ok()?;
        description["InstanceType"] = json!(self.name);
        if let Some(architecture) = self.architecture {
            description["ProcessorInfo"]["SupportedArchitectures"] = json!([architecture.as_str()]);
        }
        if let Some(vcpus) = self.vcpus.map(NonZeroU32::get) {
            let threads = if vcpus.is_multiple_of(model.threads_per_core) { model.threads_per_core } else { 1 };
            description["VCpuInfo"] = json!({
                "DefaultVCpus": vcpus,
                "DefaultCores": vcpus / threads,
                "DefaultThreadsPerCore": threads,
                "ValidCores": [vcpus / threads],
                "ValidThreadsPerCore": Vec::from_iter(1..=threads),
            });
        }
        if let Some(memory) = self.memory_mib {
            description["MemoryInfo"]["SizeInMiB"] = json!(memory);
        }
        if let Some(burstable) = self.burstable {
            description["BurstablePerformanceSupported"] = json!(burstable);
        }
        InstanceType::read(description.to_string().into())
    }
}

#[cfg(test)]
mod tests {
    use crate::extend::tests::{extended, refusal};

    #[test]
    fn a_type_takes_after_its_model() {
        let catalog = extended(r#"{"instance_types": [{"name": "t9.big", "like": "t3.micro", "vcpus": 8}]}"#);
        let big = catalog.instance_type("t9.big").unwrap();
        assert_eq!((big.vcpus, big.cores, big.memory_mib, big.burstable), (8, 4, 1024, true));
        assert!(big.description().contains(r#""InstanceType":"t9.big""#));
        assert!(catalog.offers("us-east-1", Some("us-east-1e"), "t9.big"));
        assert!(refusal(r#"{"instance_types": [{"name": "a.b", "like": "c.d"}]}"#).contains("`c.d`"));
    }

    #[test]
    fn a_type_can_be_limited_to_places() {
        let catalog = extended(r#"{"instance_types": [{"name": "z9.big", "offered_in": ["eu-west-1b"]}]}"#);
        assert!(catalog.instance_types("eu-west-1").contains(&"z9.big".into()));
        assert!(catalog.offers("eu-west-1", Some("eu-west-1b"), "z9.big"));
        assert!(!catalog.offers("eu-west-1", Some("eu-west-1a"), "z9.big"));
        assert!(!catalog.offers("us-east-1", None, "z9.big"));
    }
}
