//! Mount targets, each with an interface in its subnet.

use mocklord_core::prelude::*;
use mocklord_ec2::{self as ec2, InterfaceId, ManagedInterface, PublicAddress, SecurityGroupId, SubnetFacts, VpcId};

use super::access_point::AccessPoint;
use super::file_system::FileSystem;
use super::{api, code, named, paging, rules};

const NFS_PORT: u16 = 2049;

#[derive(Debug, Clone)]
pub struct MountTarget {
    id: Id<Self>,
    system: Id<FileSystem>,
    pub subnet: SubnetFacts,
    interface: InterfaceId,
    address: Option<String>,
    groups: Vec<SecurityGroupId>,
}

impl Resource for MountTarget {
    const KIND: &Kind =
        &Kind::new("elasticfilesystem:mount-target", code::MOUNT_TARGET_NOT_FOUND, "Mount target '{}' does not exist.")
            .without_arn()
            .terraform(&["aws_efs_mount_target"])
            .holds_no_data()
            .takes_seconds(80)
            .prefix("fsmt");

    type Description = api::MountTargetDescription;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::MountTargetDescription {
        api::MountTargetDescription {
            owner_id: cx.owner(),
            mount_target_id: self.id.shown(),
            file_system_id: self.system.shown(),
            subnet_id: self.subnet.id.shown(),
            life_cycle_state: cx.state_of(&self.id, api::LifeCycleState::Available),
            ip_address: self.address.clone(),
            network_interface_id: self.interface.shown(),
            availability_zone_id: ec2::zone_id(cx, &self.subnet.zone),
            availability_zone_name: Some(self.subnet.zone.clone()),
            vpc_id: self.subnet.vpc.shown(),
            ..Default::default()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.list("SecurityGroups", &self.groups);
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.system);
        links.holds(&self.subnet.id);
        links.holds(&self.interface);
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        network.hosts.push(view::Host {
            accepts: vec![view::Traffic::tcp(NFS_PORT)],
            is_internal: true,
            ..view::Host::new(view::Component::new(cx, &self.id), view::Role::FileSystem, [&self.interface])
        });
    }
}

fn groups(cx: &Snapshot, vpc: &VpcId, ids: &[String]) -> Result<Vec<SecurityGroupId>> {
    ensure!(
        ids.len() <= 5,
        code::SECURITY_GROUP_LIMIT_EXCEEDED,
        [SecurityGroups],
        "A mount target has at most 5 security groups."
    );
    for id in ids {
        let is_usable = ec2::find_security_group(cx, id).is_some_and(|group| group.vpc == *vpc);
        ensure!(
            is_usable,
            code::SECURITY_GROUP_NOT_FOUND,
            [SecurityGroups, SubnetId, About::parameter("VpcId"), known::SECURITY_GROUP.missing(id)],
            "The security group '{id}' does not exist in the VPC {vpc}."
        );
    }
    if ids.is_empty() { Ok(vec![ec2::default_security_group(cx, vpc)?]) } else { Ok(ids.iter().map(Id::new).collect()) }
}

pub fn create_mount_target(tx: &mut Tx, input: api::CreateMountTargetInput) -> Result<api::CreateMountTargetOutput> {
    let system = named::<FileSystem>(tx, &input.file_system_id)?;
    tx.admit_settled(&system.id, code::INCORRECT_FILE_SYSTEM_LIFE_CYCLE_STATE)?;
    let subnet = ec2::find_subnet(tx, &input.subnet_id).ok_or_else(|| {
        error!(
            code::SUBNET_NOT_FOUND,
            [SubnetId, known::SUBNET.missing(&input.subnet_id)],
            "The subnet ID '{}' does not exist",
            input.subnet_id
        )
    })?;
    for other in tx.linked::<MountTarget, _>(&system.id) {
        admit!(
            tx,
            rules::FILE_SYSTEM,
            other.subnet.vpc == subnet.vpc,
            code::MOUNT_TARGET_CONFLICT,
            [SubnetId, About::parameter("VpcId")],
            "requested subnet for new mount target is not in the same VPC as existing mount targets"
        );
        admit!(
            tx,
            rules::FILE_SYSTEM,
            other.subnet.zone != subnet.zone,
            code::MOUNT_TARGET_CONFLICT,
            [SubnetId, About::parameter("AvailabilityZone")],
            "mount target already exists in this AZ"
        );
    }
    admit!(
        tx,
        rules::FILE_SYSTEM,
        system.settings.availability_zone_name.iter().all(|zone| *zone == subnet.zone),
        code::AVAILABILITY_ZONES_MISMATCH,
        [SubnetId, AvailabilityZoneName, About::parameter("AvailabilityZone")],
        "The subnet {} is not in the Availability Zone of the One Zone file system.",
        subnet.id
    );
    ensure!(
        subnet.free_addresses > 0 || !subnet.has_ipv4,
        code::NO_FREE_ADDRESSES_IN_SUBNET,
        [SubnetId, About::parameter("CidrBlock")],
        "The subnet {} has no free addresses.",
        subnet.id
    );
    let groups = groups(tx, &subnet.vpc, &input.security_groups)?;
    let id = tx.new_id()?;
    let description = format!("EFS mount target for {} ({id})", system.id);
    let wanted =
        ManagedInterface { subnet: &subnet.id, requester: "amazon-efs", description: &description, groups: &groups };
    let interface =
        ec2::create_addressed_interface(tx, &wanted, &input.ip_address, PublicAddress::None).map_err(|error| {
            let code =
                if error.code().as_str().ends_with("InUse") { code::IP_ADDRESS_IN_USE } else { code::BAD_REQUEST };
            error.with_code(code)
        })?;
    let target = tx.put(MountTarget {
        id,
        system: system.id.clone(),
        subnet,
        interface: interface.id,
        address: interface.private_address,
        groups,
    });
    Ok(tx.shown_as(&*target, api::LifeCycleState::Creating))
}

pub fn describe_mount_targets(
    cx: &Snapshot,
    input: api::DescribeMountTargetsInput,
) -> Result<api::DescribeMountTargetsOutput> {
    let paging = paging(input.max_items, input.marker.clone());
    let targets = match (input.file_system_id, input.mount_target_id, input.access_point_id) {
        (Some(id), None, None) => paging.linked::<MountTarget, _>(cx, &named::<FileSystem>(cx, &id)?.id),
        (_, Some(id), None) => mocklord_core::paging::in_order([cx.get(&id)?]),
        (None, None, Some(id)) => paging.linked(cx, &named::<AccessPoint>(cx, &id)?.system),
        _ => refuse!(
            code::BAD_REQUEST,
            [FileSystemId, MountTargetId, AccessPointId],
            "Exactly one of a file system ID, a mount target ID and an access point ID must be specified."
        ),
    };
    let (mount_targets, next_marker) = paging.described(cx, targets)?;
    Ok(api::DescribeMountTargetsOutput { marker: input.marker, mount_targets, next_marker })
}

pub fn describe_mount_target_security_groups(
    cx: &Snapshot,
    input: api::DescribeMountTargetSecurityGroupsInput,
) -> Result<api::DescribeMountTargetSecurityGroupsOutput> {
    Ok(api::DescribeMountTargetSecurityGroupsOutput {
        security_groups: cx.get::<MountTarget>(&input.mount_target_id)?.groups.iter().map(Id::to_string).collect(),
    })
}

pub fn modify_mount_target_security_groups(
    tx: &mut Tx,
    input: api::ModifyMountTargetSecurityGroupsInput,
) -> Result<()> {
    let mut target = tx.edit::<MountTarget>(&input.mount_target_id)?;
    target.groups = groups(tx, &target.subnet.vpc, &input.security_groups)?;
    ec2::regroup_managed_interface(tx, &target.interface, &target.groups)?;
    tx.put(target);
    Ok(())
}

pub fn delete_mount_target(tx: &mut Tx, input: api::DeleteMountTargetInput) -> Result<()> {
    let target = tx.delete::<MountTarget>(&input.mount_target_id)?;
    tx.begin(&target.id, api::LifeCycleState::Deleting);
    ec2::delete_managed_interface(tx, &target.interface)
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Network, json};

    #[test]
    fn a_mount_target_holds_its_file_system_and_its_subnet() {
        let Network { aws, subnets, .. } = Network::start();
        let system =
            json!({"FileSystemId": aws.ok("CreateFileSystem", json!({"CreationToken": "one"}))["FileSystemId"]});
        let request = json!({"FileSystemId": system["FileSystemId"], "SubnetId": subnets[0], "IpAddress": "10.0.1.9"});
        let target = aws.ok("CreateMountTarget", request.clone());
        assert_eq!(target["IpAddress"], "10.0.1.9");
        aws.refused("CreateMountTarget", request, "MountTargetConflict");
        aws.refused("DeleteFileSystem", system.clone(), "FileSystemInUse");
        aws.refused("DeleteSubnet", json!({"SubnetId": subnets[0]}), "DependencyViolation");
        aws.ok("DeleteMountTarget", json!({"MountTargetId": target["MountTargetId"]}));
        aws.ok("DeleteFileSystem", system);
    }
}
