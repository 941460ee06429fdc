//! Instance types, and where each is on offer.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use super::table::table;
use super::{
    Architecture, BootMode, Catalog, EbsOptimizedSupport, Hypervisor, PlacementStrategy, RootDeviceType, Support,
    UsageClass, VirtualizationType,
};

table!(TYPES = "ec2/instance-types.tsv");
table!(OFFERINGS = "ec2/offerings.tsv");

/// The facts about an instance type that rules depend on. [`Self::description`] has the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct InstanceType {
    pub name: String,
    pub architectures: Vec<Architecture>,
    pub vcpus: u32,
    pub cores: u32,
    pub threads_per_core: u32,
    /// Empty if the type takes no CPU options.
    pub valid_cores: Vec<u32>,
    pub valid_threads_per_core: Vec<u32>,
    pub memory_mib: u64,
    pub burstable: bool,
    pub bare_metal: bool,
    pub current_generation: bool,
    pub free_tier: bool,
    /// `None` on bare metal.
    pub hypervisor: Option<Hypervisor>,
    pub ebs_optimized: EbsOptimizedSupport,
    pub instance_storage: bool,
    pub ena: Support,
    pub efa: bool,
    pub max_interfaces: u32,
    pub ipv4_per_interface: u32,
    pub ipv6_per_interface: u32,
    pub placement_strategies: Vec<PlacementStrategy>,
    pub hibernation: bool,
    pub enclaves: bool,
    pub auto_recovery: bool,
    pub dedicated_hosts: bool,
    pub boot_modes: Vec<BootMode>,
    pub root_device_types: Vec<RootDeviceType>,
    pub virtualization_types: Vec<VirtualizationType>,
    pub usage_classes: Vec<UsageClass>,
    description: Cow<'static, str>,
}

impl InstanceType {
    /// The type's entry in the answer to DescribeInstanceTypes, as JSON with botocore's member names.
    pub fn description(&self) -> &str {
        &self.description
    }

    pub(super) fn read(description: Cow<'static, str>) -> Option<Self> {
        fn at<'a, T: Deserialize<'a>>(json: &'a Value, pointer: &str) -> Option<T> {
            T::deserialize(json.pointer(pointer)?).ok()
        }
        let json = &serde_json::from_str(&description).ok()?;
        let flag = |pointer| at(json, pointer) == Some(true);
        Some(Self {
            name: at(json, "/InstanceType")?,
            architectures: at(json, "/ProcessorInfo/SupportedArchitectures")?,
            vcpus: at(json, "/VCpuInfo/DefaultVCpus")?,
            cores: at(json, "/VCpuInfo/DefaultCores")?,
            threads_per_core: at(json, "/VCpuInfo/DefaultThreadsPerCore")?,
            valid_cores: at(json, "/VCpuInfo/ValidCores").unwrap_or_default(),
            valid_threads_per_core: at(json, "/VCpuInfo/ValidThreadsPerCore").unwrap_or_default(),
            memory_mib: at(json, "/MemoryInfo/SizeInMiB")?,
            burstable: flag("/BurstablePerformanceSupported"),
            bare_metal: flag("/BareMetal"),
            current_generation: flag("/CurrentGeneration"),
            free_tier: flag("/FreeTierEligible"),
            hypervisor: at(json, "/Hypervisor"),
            ebs_optimized: at(json, "/EbsInfo/EbsOptimizedSupport")?,
            instance_storage: flag("/InstanceStorageSupported"),
            ena: at(json, "/NetworkInfo/EnaSupport")?,
            efa: flag("/NetworkInfo/EfaSupported"),
            max_interfaces: at(json, "/NetworkInfo/MaximumNetworkInterfaces")?,
            ipv4_per_interface: at(json, "/NetworkInfo/Ipv4AddressesPerInterface")?,
            ipv6_per_interface: at(json, "/NetworkInfo/Ipv6AddressesPerInterface").unwrap_or_default(),
            placement_strategies: at(json, "/PlacementGroupInfo/SupportedStrategies")?,
            hibernation: flag("/HibernationSupported"),
            enclaves: at(json, "/NitroEnclavesSupport") == Some(Support::Supported),
            auto_recovery: flag("/AutoRecoverySupported"),
            dedicated_hosts: flag("/DedicatedHostsSupported"),
            boot_modes: at(json, "/SupportedBootModes")?,
            root_device_types: at(json, "/SupportedRootDeviceTypes")?,
            virtualization_types: at(json, "/SupportedVirtualizationTypes")?,
            usage_classes: at(json, "/SupportedUsageClasses")?,
            description,
        })
    }
}

/// A user's instance type.
#[derive(Clone, Debug)]
pub(super) struct AddedType {
    pub instance_type: InstanceType,
    /// The regions and zones that offer it. Empty means all.
    pub offered_in: Vec<String>,
}

impl AddedType {
    fn is_offered(&self, region: &str, zone: Option<&str>) -> bool {
        let covers = |place: &String| match zone {
            Some(zone) => place == region || place == zone,
            None => place.starts_with(region),
        };
        self.offered_in.is_empty() || self.offered_in.iter().any(covers)
    }
}

impl Catalog {
    pub fn instance_type(&self, name: &str) -> Option<InstanceType> {
        match self.instance_types.get(name) {
            Some(added) => Some(added.instance_type.clone()),
            None => InstanceType::read(TYPES.row(&[name])?.text().into()),
        }
    }

    /// The names of the types that a region offers, sorted.
    pub fn instance_types(&self, region: &str) -> Vec<String> {
        if !self.has_region(region) {
            return Vec::new();
        }
        let mut names: BTreeSet<&str> = OFFERINGS.rows(&[region]).map(|mut row| row.text()).collect();
        if names.is_empty() {
            names.extend(TYPES.all().map(|mut row| row.text()));
        }
        for (name, added) in &self.instance_types {
            if added.is_offered(region, None) {
                names.insert(name);
            } else {
                names.remove(name.as_str());
            }
        }
        names.into_iter().map(String::from).collect()
    }

    /// Whether [`offers`](Self::offers) answers from data.
    pub fn knows_offering(&self, region: &str, instance_type: &str) -> bool {
        self.instance_types.contains_key(instance_type) || OFFERINGS.row(&[region]).is_some()
    }

    /// Whether a type is on offer in a region, or in the zone of that name within it.
    /// A region of which we have no offerings has every type, and such a zone every type of its region.
    pub fn offers(&self, region: &str, zone: Option<&str>, instance_type: &str) -> bool {
        if let Some(added) = self.instance_types.get(instance_type) {
            return self.has_region(region) && added.is_offered(region, zone);
        }
        if let Some(mut row) = OFFERINGS.row(&[region, instance_type]) {
            let letter = zone.and_then(|zone| zone.strip_prefix(region));
            return !row.list().any(|lacking| Some(lacking) == letter);
        }
        OFFERINGS.row(&[region]).is_none() && self.has_region(region) && TYPES.row(&[instance_type]).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_can_be_read() {
        for name in TYPES.all().map(|mut row| row.text()) {
            assert_eq!(Catalog::default().instance_type(name).map(|found| found.name).as_deref(), Some(name));
        }
    }

    #[test]
    fn knows_the_hardware() {
        let catalog = Catalog::default();
        let micro = catalog.instance_type("t3.micro").unwrap();
        assert_eq!((micro.vcpus, micro.memory_mib, micro.max_interfaces, micro.burstable), (2, 1024, 2, true));
        assert!(!micro.placement_strategies.contains(&PlacementStrategy::Cluster));
        assert_eq!(catalog.instance_type("t4g.nano").unwrap().architectures, [Architecture::Arm64]);
        assert_eq!(catalog.instance_type("t2.micro").unwrap().ebs_optimized, EbsOptimizedSupport::Unsupported);
        assert_eq!(catalog.instance_type("t3.mikro"), None);
    }

    #[test]
    fn offerings_differ_by_region_and_zone() {
        let catalog = Catalog::default();
        assert!(catalog.offers("us-east-1", Some("us-east-1a"), "t3.micro"));
        assert!(!catalog.offers("us-east-1", Some("us-east-1e"), "t3.micro"));
        assert!(catalog.offers("us-east-1", Some("us-east-1e"), "t2.micro"));
        assert!(!catalog.offers("eu-north-1", None, "t2.micro"));
        assert!(!catalog.instance_types("eu-north-1").contains(&"t2.micro".into()));
    }

    #[test]
    fn a_place_without_data_offers_what_exists() {
        let catalog = Catalog::default();
        assert!(catalog.offers("us-west-1", Some("us-west-1c"), "t3.micro"));
        assert!(catalog.offers("cn-north-1", Some("cn-north-1a"), "t3.micro"));
        assert!(!catalog.offers("cn-north-1", None, "t3.mikro"));
        assert!(!catalog.offers("nowhere-1", None, "t3.micro"));
        assert_eq!(catalog.instance_types("cn-north-1").len(), TYPES.all().count());
    }
}
