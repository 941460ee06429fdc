//! Whether an instance's type suits its image, its zone and what is asked of it.

use mocklord_catalog::{BootMode, EbsOptimizedSupport, Hypervisor, InstanceType, Support};

use super::Instance;
use crate::cidr::Family;
use crate::instance_type;
use crate::prelude::*;
use crate::subnet::Subnet;

pub fn admit(cx: &Snapshot, instance: &Instance) -> Result<()> {
    let Some(facts) = instance.type_facts(cx) else { return Ok(()) };
    instance_type::admit_offered(cx, &facts.name, &instance.zone)?;
    cx.admit(rules::IMAGE_FITS_TYPE, check_image(&instance.source_image, &facts))?;
    cx.admit(rules::INSTANCE_FEATURES, check_features(instance, &facts))?;
    Ok(())
}

/// A stopped instance may be given a type that it cannot start with, but not one that its image cannot run on.
pub fn admit_image(cx: &Snapshot, instance: &Instance) -> Result<()> {
    let Some(facts) = instance.type_facts(cx) else { return Ok(()) };
    cx.admit(rules::IMAGE_FITS_TYPE, check_image(&instance.source_image, &facts))?;
    Ok(())
}

pub fn admit_subnet(cx: &Snapshot, instance: &Instance, subnet: &Subnet) -> Result<()> {
    if subnet.cidr(Family::V4).is_none() {
        let is_xen = instance.type_facts(cx).is_some_and(|facts| facts.hypervisor == Some(Hypervisor::Xen));
        admit!(
            cx,
            rules::INSTANCE_FEATURES,
            !is_xen,
            code::INVALID_PARAMETER_COMBINATION,
            [InstanceType, SubnetId, Ipv6Native],
            "The instance type {} cannot be launched into an IPv6-only subnet, which needs the Nitro system.",
            instance.instance_type
        );
    }
    Ok(())
}

fn check_image(image: &api::Image, facts: &InstanceType) -> Result<()> {
    let name = &facts.name;
    if let Some(architecture) = &image.architecture {
        let own: Vec<_> = facts.architectures.iter().map(|it| it.as_str()).collect();
        ensure!(
            own.contains(&architecture.as_str()),
            code::INVALID_PARAMETER_VALUE,
            [InstanceType, ImageId],
            "The architecture '{}' of the specified instance type does not match the architecture '{architecture}' of \
             the specified AMI. Specify an instance type and an AMI that have matching architectures, and try again.",
            own.join(",")
        );
    }
    if let Some(kind) = &image.virtualization_type {
        ensure!(
            facts.virtualization_types.iter().any(|own| own.as_str() == kind.as_str()),
            code::INVALID_PARAMETER_COMBINATION,
            [InstanceType, ImageId],
            "The instance type '{name}' does not support the virtualization type '{kind}' of the specified AMI."
        );
    }
    ensure!(
        facts.ena != Support::Required || image.ena_support == Some(true),
        code::INVALID_PARAMETER_COMBINATION,
        [InstanceType, ImageId],
        "Enhanced networking with the Elastic Network Adapter (ENA) is required for the '{name}' instance type. Ensure \
         that you are using an AMI that is enabled for ENA."
    );
    ensure!(
        image.boot_mode != Some(api::BootModeValues::Uefi) || facts.boot_modes.contains(&BootMode::Uefi),
        code::INVALID_PARAMETER_COMBINATION,
        [InstanceType, ImageId],
        "The instance type '{name}' does not support the boot mode 'uefi' of the specified AMI."
    );
    Ok(())
}

fn check_features(instance: &Instance, facts: &InstanceType) -> Result<()> {
    let name = &facts.name;
    ensure!(
        !instance.is_ebs_optimized || facts.ebs_optimized != EbsOptimizedSupport::Unsupported,
        code::UNSUPPORTED,
        [InstanceType, EbsOptimized],
        "EBS-optimized instances are not supported for your requested configuration ({name}). Please check the \
         documentation for supported configurations."
    );
    ensure!(
        instance.tenancy != api::Tenancy::Dedicated || !name.starts_with("t2."),
        code::UNSUPPORTED,
        [InstanceType, Tenancy],
        "The requested configuration is currently not supported: {name} cannot have dedicated tenancy."
    );
    ensure!(
        !instance.can_hibernate || facts.hibernation,
        code::UNSUPPORTED_HIBERNATION_CONFIGURATION,
        [InstanceType, HibernationOptions],
        "The instance type {name} does not support hibernation."
    );
    ensure!(
        !instance.has_enclave || facts.enclaves,
        code::INVALID_PARAMETER_VALUE,
        [InstanceType, EnclaveOptions],
        "You cannot enable Nitro Enclaves for '{name}' instance types. Specify a supported instance type and try again."
    );
    ensure!(
        !(instance.has_enclave && instance.can_hibernate),
        code::INVALID_PARAMETER_COMBINATION,
        [EnclaveOptions, HibernationOptions],
        "You cannot enable Nitro Enclaves and hibernation on the same instance."
    );
    Ok(())
}
