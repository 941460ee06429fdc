//! The options of an instance that have an action of their own.

use super::Instance;
use crate::placement_group::PlacementGroup;
use crate::prelude::*;

pub(super) fn default_cpu(tx: &mut Tx, instance_type: &str) -> Result<api::CpuOptions> {
    let Recorded(cpu) = tx.recorded_choice("cpu", |cx| {
        let (cores, threads) =
            cx.catalog().instance_type(instance_type).map_or((1, 1), |facts| (facts.cores, facts.threads_per_core));
        Ok(Recorded(api::CpuOptions {
            core_count: cores.try_into().ok(),
            threads_per_core: threads.try_into().ok(),
            ..Default::default()
        }))
    })?;
    Ok(cpu)
}

pub(super) fn change_cpu(cx: &Snapshot, instance: &mut Instance, asked: api::CpuOptionsRequest) -> Result<()> {
    if let Some(facts) = instance.type_facts(cx) {
        let name = &facts.name;
        for (what, count, valid) in [
            ("CoreCount", asked.core_count, &facts.valid_cores),
            ("ThreadsPerCore", asked.threads_per_core, &facts.valid_threads_per_core),
        ] {
            let Some(count) = count else { continue };
            admit!(
                cx,
                rules::INSTANCE_FEATURES,
                !valid.is_empty(),
                code::UNSUPPORTED_OPERATION,
                [InstanceType, CpuOptions],
                "The {name} instance type does not support specifying CpuOptions."
            );
            admit!(
                cx,
                rules::INSTANCE_FEATURES,
                count.try_into().is_ok_and(|count| valid.contains(&count)),
                code::INVALID_PARAMETER_VALUE,
                [InstanceType, CpuOptions, CoreCount, ThreadsPerCore],
                "A value of {count} for {what} is not a valid value for the {name} instance type. Valid values are \
                 {valid:?}."
            );
        }
    }
    let cpu = &mut instance.cpu;
    set(&mut cpu.core_count, asked.core_count.map(Some));
    set(&mut cpu.threads_per_core, asked.threads_per_core.map(Some));
    set(&mut cpu.amd_sev_snp, asked.amd_sev_snp.map(Some));
    set(&mut cpu.nested_virtualization, asked.nested_virtualization.map(Some));
    Ok(())
}

pub(super) fn capacity(
    asked: Option<api::CapacityReservationSpecification>,
) -> Result<api::CapacityReservationSpecificationResponse> {
    let asked = asked.unwrap_or_default();
    let target = asked.capacity_reservation_target.map(|target| api::CapacityReservationTargetResponse {
        capacity_reservation_id: target.capacity_reservation_id,
        capacity_reservation_resource_group_arn: target.capacity_reservation_resource_group_arn,
    });
    let preference =
        asked.capacity_reservation_preference.or(target.is_none().then_some(api::CapacityReservationPreference::Open));
    let is_exclusive =
        matches!(preference, Some(api::CapacityReservationPreference::Open | api::CapacityReservationPreference::None));
    ensure!(
        !is_exclusive || target.is_none(),
        code::INVALID_PARAMETER_COMBINATION,
        [CapacityReservationPreference],
        "A capacity reservation preference of open or none cannot be used with a capacity reservation target."
    );
    Ok(api::CapacityReservationSpecificationResponse {
        capacity_reservation_preference: preference,
        capacity_reservation_target: target,
    })
}

fn stopped(cx: &Snapshot, id: &str) -> Result<Instance> {
    let instance = Instance::live(cx, id)?;
    instance.admit_stopped(cx).map(|()| instance)
}

pub fn modify_instance_capacity_reservation_attributes(
    tx: &mut Tx,
    input: api::ModifyInstanceCapacityReservationAttributesInput,
) -> Result<api::ModifyInstanceCapacityReservationAttributesOutput> {
    tx.put(Instance {
        capacity: capacity(Some(input.capacity_reservation_specification))?,
        ..stopped(tx, &input.instance_id)?
    });
    Ok(api::ModifyInstanceCapacityReservationAttributesOutput { r#return: Some(true) })
}

pub fn modify_instance_cpu_options(
    tx: &mut Tx,
    input: api::ModifyInstanceCpuOptionsInput,
) -> Result<api::ModifyInstanceCpuOptionsOutput> {
    let api::ModifyInstanceCpuOptionsInput { instance_id, core_count, threads_per_core, nested_virtualization, .. } =
        input;
    let mut instance = stopped(tx, &instance_id)?;
    change_cpu(
        tx,
        &mut instance,
        api::CpuOptionsRequest { core_count, threads_per_core, nested_virtualization, amd_sev_snp: None },
    )?;
    let api::CpuOptions { core_count, threads_per_core, nested_virtualization, .. } = tx.put(instance).cpu.clone();
    Ok(api::ModifyInstanceCpuOptionsOutput {
        instance_id: Some(instance_id),
        core_count,
        threads_per_core,
        nested_virtualization,
    })
}

pub fn modify_instance_maintenance_options(
    tx: &mut Tx,
    input: api::ModifyInstanceMaintenanceOptionsInput,
) -> Result<api::ModifyInstanceMaintenanceOptionsOutput> {
    let mut instance = Instance::live(tx, &input.instance_id)?;
    set(&mut instance.maintenance.auto_recovery, input.auto_recovery.map(Some));
    set(&mut instance.maintenance.reboot_migration, input.reboot_migration.map(Some));
    let api::InstanceMaintenanceOptions { auto_recovery, reboot_migration } = tx.put(instance).maintenance.clone();
    Ok(api::ModifyInstanceMaintenanceOptionsOutput {
        instance_id: Some(input.instance_id),
        auto_recovery,
        reboot_migration,
    })
}

pub fn modify_instance_placement(
    tx: &mut Tx,
    input: api::ModifyInstancePlacementInput,
) -> Result<api::ModifyInstancePlacementOutput> {
    let api::ModifyInstancePlacementInput { instance_id, group_id, group_name, partition_number, tenancy, .. } = input;
    let mut instance = stopped(tx, &instance_id)?;
    if group_id.is_some() || group_name.is_some() {
        PlacementGroup::assign(
            tx,
            &mut instance,
            &api::Placement { group_id, group_name, partition_number, ..Default::default() },
        )?;
    }
    set(&mut instance.tenancy, tenancy.map(|it| it.as_str().into()));
    tx.put(instance);
    Ok(api::ModifyInstancePlacementOutput { r#return: Some(true) })
}

pub fn modify_private_dns_name_options(
    tx: &mut Tx,
    input: api::ModifyPrivateDnsNameOptionsInput,
) -> Result<api::ModifyPrivateDnsNameOptionsOutput> {
    let mut instance = Instance::live(tx, &input.instance_id)?;
    let names = &mut instance.names;
    set(&mut names.hostname_type, input.private_dns_hostname_type.map(Some));
    set(&mut names.enable_resource_name_dns_a_record, input.enable_resource_name_dns_a_record.map(Some));
    set(&mut names.enable_resource_name_dns_aaaa_record, input.enable_resource_name_dns_aaaa_record.map(Some));
    tx.put(instance);
    Ok(api::ModifyPrivateDnsNameOptionsOutput { r#return: Some(true) })
}
