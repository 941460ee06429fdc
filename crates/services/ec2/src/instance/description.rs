//! How instances are shown and filtered.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::{Instance, State};
use crate::dhcp_options::internal_domain;
use crate::interface::description::private_name;
use crate::placement_group::PlacementGroup;
use crate::prelude::*;

pub fn of(cx: &Snapshot, instance: &Instance) -> api::Instance {
    let image = &*instance.source_image;
    let is_ended = instance.state != State::Running;
    let reason = "Client.UserInitiatedShutdown";
    let time = || format!("{:.19}", instance.changed.to_string()).replace('T', " ");
    api::Instance {
        instance_id: instance.id.shown(),
        instance_type: text(&instance.instance_type),
        image_id: instance.image.shown(),
        state: instance.shown_state(cx),
        state_reason: is_ended.then(|| api::StateReason {
            code: text(reason),
            message: Some(format!("{reason}: User initiated shutdown")),
        }),
        state_transition_reason: Some(if is_ended {
            format!("User initiated ({} GMT)", time())
        } else {
            String::new()
        }),
        launch_time: Some(instance.launched),
        ami_launch_index: instance.launch_index.try_into().ok(),
        client_token: Some(instance.client_token.clone().unwrap_or_default()),
        architecture: image.architecture.clone(),
        boot_mode: image.boot_mode.clone(),
        current_instance_boot_mode: Some(
            if image.boot_mode.as_ref().is_some_and(|mode| mode.as_str().starts_with("uefi")) {
                api::InstanceBootModeValues::Uefi
            } else {
                api::InstanceBootModeValues::LegacyBios
            },
        ),
        network_performance_options: Some(api::InstanceNetworkPerformanceOptions {
            bandwidth_weighting: Some(api::InstanceBandwidthWeighting::Default),
        }),
        operator: unmanaged(),
        ena_support: image.ena_support,
        tpm_support: image.tpm_support.as_ref().and_then(text),
        hypervisor: Some(api::HypervisorType::Xen),
        kernel_id: image.kernel_id.clone(),
        ramdisk_id: image.ramdisk_id.clone(),
        platform: image.platform.clone(),
        platform_details: image.platform_details.clone(),
        root_device_name: image.root_device_name.clone(),
        root_device_type: image.root_device_type.clone(),
        usage_operation: image.usage_operation.clone(),
        usage_operation_update_time: Some(instance.launched),
        virtualization_type: image.virtualization_type.clone(),
        block_device_mappings: block_devices(cx, instance),
        placement: Some(placement(cx, instance)),
        capacity_reservation_id: instance.capacity_reservation.as_ref().and_then(Id::shown),
        capacity_reservation_specification: Some(instance.capacity.clone()),
        instance_lifecycle: instance.spot_request.as_ref().map(|_| api::InstanceLifecycleType::Spot),
        spot_instance_request_id: instance.spot_request.as_ref().and_then(Id::shown),
        key_name: instance.key_name.clone(),
        iam_instance_profile: instance.profile.as_ref().map(|profile| profile.shown.clone()),
        cpu_options: Some(instance.cpu.clone()),
        ebs_optimized: Some(instance.is_ebs_optimized),
        enclave_options: Some(api::EnclaveOptions { enabled: Some(instance.has_enclave) }),
        hibernation_options: Some(api::HibernationOptions { configured: Some(instance.can_hibernate) }),
        maintenance_options: Some(instance.maintenance.clone()),
        metadata_options: super::metadata::shown(cx, instance),
        monitoring: monitoring(cx, instance),
        private_dns_name_options: Some(instance.names.clone()),
        tags: tags::shown(cx, &instance.id),
        ..network(cx, instance)
    }
}

pub const MONITORING: &str = "monitoring";

pub fn monitoring(cx: &Snapshot, instance: &Instance) -> Option<api::Monitoring> {
    let settled = if instance.is_monitored { api::MonitoringState::Enabled } else { api::MonitoringState::Disabled };
    let state = cx.state_of_part(&instance.id, MONITORING, settled);
    Some(api::Monitoring { state: Some(state), metric_category_ids: Vec::new() })
}

fn placement(cx: &Snapshot, instance: &Instance) -> api::Placement {
    let group = instance.placement_group.as_ref().and_then(|id| cx.find::<PlacementGroup>(id));
    api::Placement {
        availability_zone: text(&instance.zone.name),
        availability_zone_id: text(&instance.zone.id),
        tenancy: Some(instance.tenancy.clone()),
        group_id: group.as_ref().and_then(|group| group.id.shown()),
        group_name: Some(group.map(|group| group.name.clone()).unwrap_or_default()),
        partition_number: instance.partition,
        host_id: instance.host.as_ref().and_then(Id::shown),
        ..Default::default()
    }
}

fn block_devices(cx: &Snapshot, instance: &Instance) -> Vec<api::InstanceBlockDeviceMapping> {
    let mappings = instance.volumes(cx).into_iter().map(|(volume, attachment)| api::InstanceBlockDeviceMapping {
        ebs: Some(api::EbsInstanceBlockDevice {
            volume_id: volume.id.shown(),
            status: attachment.state(cx, &volume.id),
            attach_time: Some(attachment.time),
            delete_on_termination: Some(attachment.goes_with_instance),
            ..Default::default()
        }),
        device_name: Some(attachment.device),
    });
    mappings.collect()
}

/// The members that come from the interfaces.
fn network(cx: &Snapshot, instance: &Instance) -> api::Instance {
    let interfaces = instance.interfaces(cx);
    let shown: Vec<_> = interfaces.iter().map(|interface| interface.describe(cx)).collect();
    let primary = shown.first().cloned().unwrap_or_default();
    let public = primary.association.unwrap_or_default();
    let name = interfaces.first().map(|interface| match interface.primary_address() {
        Some(address) if instance.names.hostname_type != Some(api::HostnameType::ResourceName) => {
            private_name(cx, address)
        }
        _ => format!("{}.{}", instance.id, internal_domain(cx)),
    });
    api::Instance {
        network_interfaces: shown.iter().map(|interface| reshape(interface)).collect(),
        subnet_id: primary.subnet_id,
        vpc_id: primary.vpc_id,
        security_groups: primary.groups,
        source_dest_check: primary.source_dest_check,
        private_ip_address: primary.private_ip_address,
        private_dns_name: Some(name.unwrap_or_default()),
        ipv6_address: primary.ipv6_addresses.into_iter().find_map(|it| it.ipv6_address),
        public_ip_address: public.public_ip,
        public_dns_name: Some(public.public_dns_name.unwrap_or_default()),
        ..Default::default()
    }
}

const FILTERS: Filters<api::Instance> = filters! {
    tags: tags;
    "affinity" => placement.affinity,
    "architecture" => architecture,
    "availability-zone" => placement.availability_zone,
    "availability-zone-id" => placement.availability_zone_id,
    "block-device-mapping.attach-time" => block_device_mappings.ebs.attach_time,
    "block-device-mapping.delete-on-termination" => block_device_mappings.ebs.delete_on_termination,
    "block-device-mapping.device-name" => block_device_mappings.device_name,
    "block-device-mapping.status" => block_device_mappings.ebs.status,
    "block-device-mapping.volume-id" => block_device_mappings.ebs.volume_id,
    "boot-mode" => boot_mode,
    "capacity-reservation-id" => capacity_reservation_id,
    "capacity-reservation-specification.capacity-reservation-preference" =>
        capacity_reservation_specification.capacity_reservation_preference,
    "capacity-reservation-specification.capacity-reservation-target.capacity-reservation-id" =>
        capacity_reservation_specification.capacity_reservation_target.capacity_reservation_id,
    "client-token" => client_token,
    "current-instance-boot-mode" => current_instance_boot_mode,
    "dns-name" => public_dns_name,
    "ebs-optimized" => ebs_optimized,
    "ena-support" => ena_support,
    "enclave-options.enabled" => enclave_options.enabled,
    "group-id" | "instance.group-id" => security_groups.group_id,
    "group-name" | "instance.group-name" => security_groups.group_name,
    "hibernation-options.configured" => hibernation_options.configured,
    "host-id" => placement.host_id,
    "hypervisor" => hypervisor,
    "iam-instance-profile.arn" => iam_instance_profile.arn,
    "iam-instance-profile.id" => iam_instance_profile.id,
    "iam-instance-profile.name" => (|it| text(it.iam_instance_profile.as_ref()?.arn.as_ref()?.rsplit('/').next()?)),
    "image-id" => image_id,
    "instance-id" => instance_id,
    "instance-lifecycle" => instance_lifecycle,
    "instance-state-code" => state.code,
    "instance-state-name" => state.name,
    "instance-type" => instance_type,
    "ip-address" => public_ip_address,
    "ipv6-address" => ipv6_address,
    "kernel-id" => kernel_id,
    "key-name" => key_name,
    "launch-index" => ami_launch_index,
    "launch-time" => launch_time,
    "maintenance-options.auto-recovery" => maintenance_options.auto_recovery,
    "metadata-options.http-endpoint" => metadata_options.http_endpoint,
    "metadata-options.http-protocol-ipv6" => metadata_options.http_protocol_ipv6,
    "metadata-options.http-put-response-hop-limit" => metadata_options.http_put_response_hop_limit,
    "metadata-options.http-tokens" => metadata_options.http_tokens,
    "metadata-options.instance-metadata-tags" => metadata_options.instance_metadata_tags,
    "metadata-options.state" => metadata_options.state,
    "monitoring-state" => monitoring.state,
    "network-interface.addresses.association.public-ip" =>
        network_interfaces.private_ip_addresses.association.public_ip,
    "network-interface.addresses.association.ip-owner-id" =>
        network_interfaces.private_ip_addresses.association.ip_owner_id,
    "network-interface.addresses.private-dns-name" => network_interfaces.private_ip_addresses.private_dns_name,
    "network-interface.addresses.primary" => network_interfaces.private_ip_addresses.primary,
    "network-interface.addresses.private-ip-address" => network_interfaces.private_ip_addresses.private_ip_address,
    "network-interface.association.ip-owner-id" => network_interfaces.association.ip_owner_id,
    "network-interface.association.public-dns-name" => network_interfaces.association.public_dns_name,
    "network-interface.association.public-ip" => network_interfaces.association.public_ip,
    "network-interface.attachment.attach-time" => network_interfaces.attachment.attach_time,
    "network-interface.attachment.attachment-id" => network_interfaces.attachment.attachment_id,
    "network-interface.attachment.delete-on-termination" => network_interfaces.attachment.delete_on_termination,
    "network-interface.attachment.device-index" => network_interfaces.attachment.device_index,
    "network-interface.attachment.instance-id" => instance_id,
    "network-interface.attachment.instance-owner-id" => network_interfaces.owner_id,
    "network-interface.attachment.network-card-index" => network_interfaces.attachment.network_card_index,
    "network-interface.attachment.status" => network_interfaces.attachment.status,
    "network-interface.availability-zone" => placement.availability_zone,
    "network-interface.description" => network_interfaces.description,
    "network-interface.group-id" => network_interfaces.groups.group_id,
    "network-interface.group-name" => network_interfaces.groups.group_name,
    "network-interface.ipv6-addresses.ipv6-address" => network_interfaces.ipv6_addresses.ipv6_address,
    "network-interface.ipv4-prefixes.ipv4-prefix" => network_interfaces.ipv4_prefixes.ipv4_prefix,
    "network-interface.ipv6-addresses.is-primary-ipv6" => network_interfaces.ipv6_addresses.is_primary_ipv6,
    "network-interface.ipv6-prefixes.ipv6-prefix" => network_interfaces.ipv6_prefixes.ipv6_prefix,
    "network-interface.mac-address" => network_interfaces.mac_address,
    "network-interface.network-interface-id" => network_interfaces.network_interface_id,
    "network-interface.owner-id" | "owner-id" => network_interfaces.owner_id,
    "network-interface.private-dns-name" => network_interfaces.private_dns_name,
    "network-interface.private-ip-address" => network_interfaces.private_ip_address,
    "network-interface.public-dns-name" => network_interfaces.association.public_dns_name,
    "network-interface.source-dest-check" => network_interfaces.source_dest_check,
    "network-interface.status" => network_interfaces.status,
    "network-interface.subnet-id" => network_interfaces.subnet_id,
    "network-interface.vpc-id" => network_interfaces.vpc_id,
    "association.ip-owner-id" => network_interfaces.association.ip_owner_id,
    "association.public-ip" => network_interfaces.association.public_ip,
    "network-interface.addresses.association.public-dns-name" =>
        network_interfaces.private_ip_addresses.association.public_dns_name,
    "network-interface.addresses.association.carrier-ip" | "network-interface.association.carrier-ip"
        | "network-interface.addresses.association.customer-owned-ip" | "network-interface.association.customer-owned-ip"
        | "network-interface.deny-all-igw-traffic" | "network-interface.operator.principal"
        | "network-interface.outpost-arn" | "network-interface.requester-id" | "network-interface.requester-managed" => _,
    "network-interface.ipv6-address" => network_interfaces.ipv6_addresses.ipv6_address,
    "network-interface.operator.managed" => network_interfaces.operator.managed,
    "network-performance-options.bandwidth-weighting" => network_performance_options.bandwidth_weighting,
    "capacity-reservation-specification.capacity-reservation-target.capacity-reservation-resource-group-arn" =>
        capacity_reservation_specification.capacity_reservation_target.capacity_reservation_resource_group_arn,
    "metadata-options.http-protocol-ipv4" => metadata_options.http_endpoint,
    "operator.principal" => operator.principal,
    "tpm-support" => tpm_support,
    "product-code.type" => product_codes.product_code_type,
    "operator.managed" => operator.managed,
    "outpost-arn" => outpost_arn,
    "placement-group-name" => placement.group_name,
    "placement-partition-number" => placement.partition_number,
    "platform" => platform,
    "platform-details" => platform_details,
    "private-dns-name" => private_dns_name,
    "private-dns-name-options.enable-resource-name-dns-a-record" =>
        private_dns_name_options.enable_resource_name_dns_a_record,
    "private-dns-name-options.enable-resource-name-dns-aaaa-record" =>
        private_dns_name_options.enable_resource_name_dns_aaaa_record,
    "private-dns-name-options.hostname-type" => private_dns_name_options.hostname_type,
    "private-ip-address" => private_ip_address,
    "product-code" => product_codes.product_code_id,
    "ramdisk-id" => ramdisk_id,
    "reason" => state_transition_reason,
    "requester-id" => _,
    "root-device-name" => root_device_name,
    "root-device-type" => root_device_type,
    "source-dest-check" => source_dest_check,
    "spot-instance-request-id" => spot_instance_request_id,
    "state-reason-code" => state_reason.code,
    "state-reason-message" => state_reason.message,
    "subnet-id" => subnet_id,
    "tenancy" => placement.tenancy,
    "usage-operation" => usage_operation,
    "usage-operation-update-time" => usage_operation_update_time,
    "virtualization-type" => virtualization_type,
    "vpc-id" => vpc_id,
};

const STATUS_FILTERS: Filters<api::InstanceStatus> = filters! {
    "attached-ebs-status.status" => attached_ebs_status.status,
    "availability-zone" => availability_zone,
    "availability-zone-id" => availability_zone_id,
    "event.code" | "event.description" | "event.instance-event-id" | "event.not-after" | "event.not-before"
        | "event.not-before-deadline" | "operator.principal" => _,
    "operator.managed" => operator.managed,
    "instance-state-code" => instance_state.code,
    "instance-state-name" => instance_state.name,
    "instance-status.reachability" => instance_status.details.status,
    "instance-status.status" => instance_status.status,
    "system-status.reachability" => system_status.details.status,
    "system-status.status" => system_status.status,
};

/// A page of the instances with these IDs, or else of all, each as `show` has it or left out.
pub(super) fn page<T>(
    cx: &Snapshot,
    ids: &[String],
    paging: &Paging,
    show: impl Fn(&Instance) -> Option<T>,
) -> Result<(Vec<T>, Option<String>)> {
    let keyed = |instance: Arc<Instance>| Some((SmolStr::from(instance.id.as_str()), show(&instance)?));
    if ids.is_empty() {
        return paging.by_key(paging.records(cx).filter_map(keyed));
    }
    Instance::ensure_known(cx, ids)?;
    let named: BTreeMap<_, _> = ids.iter().map(|id| Ok((id, cx.get(id)?))).collect::<Result<_>>()?;
    paging.by_key(named.into_values().filter_map(keyed))
}

pub(super) fn reservation(cx: &Snapshot, id: &str, mut instances: Vec<api::Instance>) -> api::Reservation {
    instances.sort_by_key(|instance| instance.ami_launch_index);
    api::Reservation { reservation_id: text(id), owner_id: cx.owner(), instances, ..Default::default() }
}

pub fn describe_instances(cx: &Snapshot, input: api::DescribeInstancesInput) -> Result<api::DescribeInstancesOutput> {
    let paging = paging_without_ids(cx, "instancesSet", &input.instance_ids, input.max_results, input.next_token)?;
    // An instance's shape lacks its reservation.
    let (by_reservation, filters): (Vec<_>, Vec<_>) =
        input.filters.into_iter().partition(|filter| filter.name.as_deref() == Some("reservation-id"));
    let selection = FILTERS.select(cx, &filters)?;
    let (found, next_token) = page(cx, &input.instance_ids, &paging, |instance| {
        let is_wanted = by_reservation.iter().all(|filter| filter.values.iter().any(|id| instance.reservation == id));
        Some((instance.reservation.clone(), of(cx, instance)))
            .filter(|(_, shown)| is_wanted && selection.matches(shown))
    })?;
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for (id, instance) in found {
        grouped.entry(id).or_default().push(instance);
    }
    let mut reservations: Vec<_> = grouped.into_iter().map(|(id, instances)| reservation(cx, &id, instances)).collect();
    reservations.sort_by_key(|reservation| reservation.instances.first().map(|instance| instance.launch_time));
    Ok(api::DescribeInstancesOutput { reservations, next_token })
}

pub fn describe_instance_status(
    cx: &Snapshot,
    input: api::DescribeInstanceStatusInput,
) -> Result<api::DescribeInstanceStatusOutput> {
    let selection = STATUS_FILTERS.select(cx, &input.filters)?;
    let paging = Paging::new(input.max_results, input.next_token);
    let (instance_statuses, next_token) = page(cx, &input.instance_ids, &paging, |instance| {
        let is_running = instance.state == State::Running && cx.transition(&instance.id).is_none();
        let passed = api::InstanceStatusDetails {
            name: Some(api::StatusName::Reachability),
            status: Some(api::StatusType::Passed),
            impaired_since: None,
        };
        let summary = api::InstanceStatusSummary {
            status: Some(if is_running { api::SummaryStatus::Ok } else { api::SummaryStatus::NotApplicable }),
            details: Vec::from_iter(is_running.then_some(passed)),
        };
        let status = api::InstanceStatus {
            instance_id: instance.id.shown(),
            availability_zone: text(&instance.zone.name),
            availability_zone_id: text(&instance.zone.id),
            instance_state: instance.shown_state(cx),
            instance_status: Some(summary.clone()),
            system_status: Some(summary),
            operator: unmanaged(),
            ..Default::default()
        };
        ((is_running || input.include_all_instances == Some(true)) && selection.matches(&status)).then_some(status)
    })?;
    Ok(api::DescribeInstanceStatusOutput { instance_statuses, next_token })
}
