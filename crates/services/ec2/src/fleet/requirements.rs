//! The instance types that have the attributes which a request asks for.

use mocklord_core::glob;

use crate::prelude::*;

const MIB_PER_GIB: f64 = 1024.0;

/// Whether a range of the model, if there is one, holds the value.
macro_rules! within {
    ($range:expr, $value:expr) => {
        $range.as_ref().is_none_or(|range| {
            let value: f64 = $value;
            range.min.is_none_or(|min| f64::from(min) <= value) && range.max.is_none_or(|max| value <= f64::from(max))
        })
    };
}

/// Whether any of the actual values is among the wanted ones, if some are wanted.
fn among<W: ToString>(wanted: &[W], actual: impl IntoIterator<Item = String>) -> bool {
    let mut actual = actual.into_iter().map(|name| name.to_lowercase().replace(' ', "-"));
    let canonical = |name: String| if name == "aws" { "amazon-web-services".into() } else { name };
    wanted.is_empty() || actual.by_ref().map(canonical).any(|name| wanted.iter().any(|it| it.to_string() == name))
}

/// Judges a trait by a choice of `included`, `excluded` or `required`.
fn allows(choice: Option<&str>, default: &str, has_trait: Option<bool>) -> bool {
    match choice.unwrap_or(default) {
        "excluded" => has_trait != Some(true),
        "required" => has_trait == Some(true),
        _ => true,
    }
}

pub fn vcpus(info: &api::InstanceTypeInfo) -> f64 {
    info.v_cpu_info.as_ref().and_then(|it| it.default_v_cpus).unwrap_or_default().into()
}

pub fn memory_mib(info: &api::InstanceTypeInfo) -> f64 {
    info.memory_info.as_ref().and_then(|it| it.size_in_mi_b).unwrap_or_default() as f64
}

#[derive(Default)]
struct Accelerators {
    count: i32,
    memory_mib: i32,
    kinds: Vec<String>,
    names: Vec<String>,
    makers: Vec<String>,
}

impl Accelerators {
    fn of(info: &api::InstanceTypeInfo) -> Self {
        let mut all = Self::default();
        macro_rules! add {
            ($kind:literal, $group:ident.$devices:ident) => {
                for device in info.$group.iter().flat_map(|group| &group.$devices) {
                    let count = device.count.unwrap_or_default();
                    all.count += count;
                    all.memory_mib +=
                        count * device.memory_info.as_ref().and_then(|it| it.size_in_mi_b).unwrap_or_default();
                    all.kinds.push($kind.into());
                    all.names.extend(device.name.clone());
                    all.makers.extend(device.manufacturer.clone());
                }
            };
        }
        add!("gpu", gpu_info.gpus);
        add!("fpga", fpga_info.fpgas);
        add!("inference", inference_accelerator_info.accelerators);
        all
    }

    fn meet(self, wanted: &api::InstanceRequirements) -> bool {
        within!(wanted.accelerator_count, self.count.into())
            && within!(wanted.accelerator_total_memory_mi_b, self.memory_mib.into())
            && among(&wanted.accelerator_types, self.kinds)
            && among(&wanted.accelerator_names, self.names)
            && among(&wanted.accelerator_manufacturers, self.makers)
    }
}

fn meets(info: &api::InstanceTypeInfo, wanted: &api::InstanceRequirements) -> bool {
    let network = info.network_info.clone().unwrap_or_default();
    let storage = info.instance_storage_info.clone().unwrap_or_default();
    let ebs = info.ebs_info.as_ref().and_then(|it| it.ebs_optimized_info.as_ref()?.baseline_bandwidth_in_mbps);
    let generation = if info.current_generation == Some(true) { "current" } else { "previous" };
    within!(wanted.v_cpu_count, vcpus(info))
        && within!(wanted.memory_mi_b, memory_mib(info))
        && within!(wanted.memory_gi_b_per_v_cpu, memory_mib(info) / MIB_PER_GIB / vcpus(info))
        && within!(wanted.baseline_ebs_bandwidth_mbps, ebs.unwrap_or_default().into())
        && within!(wanted.network_interface_count, network.maximum_network_interfaces.unwrap_or_default().into())
        && within!(
            wanted.network_bandwidth_gbps,
            network.network_cards.iter().filter_map(|it| it.baseline_bandwidth_in_gbps).sum()
        )
        && within!(wanted.total_local_storage_gb, storage.total_size_in_gb.unwrap_or_default() as f64)
        && allows(wanted.bare_metal.as_ref().map(|it| it.as_str()), "excluded", info.bare_metal)
        && allows(
            wanted.burstable_performance.as_ref().map(|it| it.as_str()),
            "excluded",
            info.burstable_performance_supported,
        )
        && allows(wanted.local_storage.as_ref().map(|it| it.as_str()), "included", info.instance_storage_supported)
        && (storage.disks.is_empty()
            || among(&wanted.local_storage_types, storage.disks.iter().filter_map(|it| text(it.r#type.as_ref()?))))
        && among(&wanted.instance_generations, text(generation))
        && among(&wanted.cpu_manufacturers, info.processor_info.as_ref().and_then(|it| it.manufacturer.clone()))
        && (wanted.require_hibernate_support != Some(true) || info.hibernation_supported == Some(true))
        && (wanted.require_encryption_in_transit != Some(true) || network.encryption_in_transit_supported == Some(true))
        && Accelerators::of(info).meet(wanted)
}

pub fn details(cx: &Snapshot, name: &str) -> Option<api::InstanceTypeInfo> {
    cx.catalog().instance_type(name)?.description().parse().ok().map(|Recorded(info)| info)
}

pub fn has_architecture(info: &api::InstanceTypeInfo, architecture: &str) -> bool {
    info.processor_info.iter().flat_map(|it| &it.supported_architectures).any(|it| it.as_str() == architecture)
}

/// The region's types that meet the requirements, by name.
pub fn matching(cx: &Snapshot, wanted: &api::InstanceRequirements) -> impl Iterator<Item = api::InstanceTypeInfo> {
    let is_named =
        |patterns: &[String], name: &str| patterns.iter().any(|pattern| glob::matches_escaped(pattern, name));
    let names = cx.catalog().instance_types(cx.region()).into_iter();
    names
        .filter(move |name| wanted.allowed_instance_types.is_empty() || is_named(&wanted.allowed_instance_types, name))
        .filter(move |name| !is_named(&wanted.excluded_instance_types, name))
        .filter_map(|name| details(cx, &name))
        .filter(|info| meets(info, wanted))
}

pub fn admit(cx: &Snapshot, wanted: &api::InstanceRequirements) -> Result<()> {
    admit!(
        cx,
        rules::COMBINATION,
        wanted.allowed_instance_types.is_empty() || wanted.excluded_instance_types.is_empty(),
        code::INVALID_PARAMETER_COMBINATION,
        [AllowedInstanceTypes, ExcludedInstanceTypes],
        "AllowedInstanceTypes and ExcludedInstanceTypes cannot be specified together."
    );
    Ok(())
}

pub fn get_instance_types_from_instance_requirements(
    cx: &Snapshot,
    input: api::GetInstanceTypesFromInstanceRequirementsInput,
) -> Result<api::GetInstanceTypesFromInstanceRequirementsOutput> {
    let wanted = reshape(&input.instance_requirements);
    admit(cx, &wanted)?;
    let found = matching(cx, &wanted)
        .filter(|info| input.architecture_types.iter().any(|it| has_architecture(info, it.as_str())))
        .filter(|info| input.virtualization_types.iter().any(|it| info.supported_virtualization_types.contains(it)))
        .map(|info| api::InstanceTypeInfoFromInstanceRequirements { instance_type: info.instance_type });
    let (instance_types, next_token) = Paging::new(input.max_results, input.next_token).by_position(found)?;
    Ok(api::GetInstanceTypesFromInstanceRequirementsOutput { instance_types, next_token })
}
