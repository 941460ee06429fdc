//! The rules for a node group's settings, which hold after a create and after every change.

use std::collections::BTreeSet;

use mocklord_autoscaling::Sizes;
use mocklord_catalog::{Architecture, WithCatalog};
use mocklord_core::prelude::*;
use mocklord_core::rules::EC2_REFERENCE;
use mocklord_core::text::{given, is_made_of};
use mocklord_ec2::{self as ec2, TemplateFacts};

use super::api::{self, AMITypes};
use super::cluster::Cluster;
use super::code::{self, INVALID_PARAMETER_EXCEPTION as INVALID};
use super::node_group::NodeGroup;
use super::part::Part;
use super::rules;
use super::version::Version;

/// The last version with images of Amazon Linux 2.
const LAST_ON_AL2: Version = Version(32);
const RESERVED_LABELS: [&str; 3] = ["kubernetes.io/", "k8s.io/", "eks.amazonaws.com/"];

pub fn admit(cx: &Snapshot, group: &NodeGroup) -> Result<()> {
    let settings = &group.settings;
    cx.admit(rules::NODES, check_sizes(group.sizes))?;
    cx.admit(rules::NODES, check_updates(settings))?;
    cx.admit(rules::NODES, check_labels(settings))?;
    if let Some(template) = &group.template {
        cx.admit(rules::NODES, check_template(settings, template))?;
    }
    admit_image(cx, group)
}

fn check_sizes(Sizes { min, max, desired }: Sizes) -> Result<()> {
    ensure!(min <= max, INVALID, [minSize, maxSize], "Minimum capacity {min} can't be greater than maximum size {max}");
    ensure!(
        min <= desired,
        INVALID,
        [minSize, desiredSize],
        "Minimum capacity {min} can't be greater than desired size {desired}"
    );
    ensure!(
        desired <= max,
        INVALID,
        [desiredSize, maxSize],
        "Desired capacity {desired} can't be greater than max size {max}"
    );
    Ok(())
}

fn check_updates(settings: &api::Nodegroup) -> Result<()> {
    let updates = settings.update_config.clone().unwrap_or_default();
    ensure!(
        updates.max_unavailable.is_none() || updates.max_unavailable_percentage.is_none(),
        INVALID,
        [maxUnavailable, maxUnavailablePercentage],
        "Only one of maxUnavailable and maxUnavailablePercentage can be specified."
    );
    let repair = settings.node_repair_config.clone().unwrap_or_default();
    let limits = [
        (repair.max_unhealthy_node_threshold_count, repair.max_unhealthy_node_threshold_percentage),
        (repair.max_parallel_nodes_repaired_count, repair.max_parallel_nodes_repaired_percentage),
    ];
    ensure!(
        limits.iter().all(|(count, percentage)| count.is_none() || percentage.is_none()),
        INVALID,
        [nodeRepairConfig],
        "A limit on node repair is either a count or a percentage."
    );
    Ok(())
}

/// Whether Kubernetes takes the text as a label's value, or as its key's name.
fn is_label_text(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63 && is_made_of(text, "-_.") && text.starts_with(is_edge) && text.ends_with(is_edge)
}

fn check_labels(settings: &api::Nodegroup) -> Result<()> {
    for (key, value) in &settings.labels {
        ensure!(
            !RESERVED_LABELS.iter().any(|prefix| key.starts_with(prefix)),
            INVALID,
            [labels, About::value(key)],
            "Label cannot start with reserved prefixes [kubernetes.io/, k8s.io/, eks.amazonaws.com/]"
        );
        let name = key.split_once('/').map_or(key.as_str(), |(_, name)| name);
        ensure!(
            is_label_text(name) && (value.is_empty() || is_label_text(value)),
            INVALID,
            [labels, About::value(key), About::value(value)],
            "The label {key}={value} is invalid: it must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an alphanumeric character."
        );
    }
    ensure!(settings.taints.len() <= 50, INVALID, [taints], "A node group has at most 50 taints.");
    Ok(())
}

fn check_template(settings: &api::Nodegroup, template: &TemplateFacts) -> Result<()> {
    ensure!(
        template.instance_type.is_none() || settings.instance_types.is_empty(),
        code::INVALID_REQUEST_EXCEPTION,
        [instanceTypes, launchTemplate, About::parameter("InstanceType")],
        "Cannot specify instance types in launch template and API request"
    );
    ensure!(
        settings.disk_size.is_none(),
        INVALID,
        [diskSize, launchTemplate],
        "Disk size must be specified within the launch template."
    );
    ensure!(
        settings.remote_access.is_none(),
        INVALID,
        [remoteAccess, launchTemplate],
        "Remote access configuration cannot be specified with a launch template."
    );
    ensure!(
        !template.has_profile,
        INVALID,
        [launchTemplate, About::parameter("IamInstanceProfile")],
        "Launch template {} should not specify an instance profile. The noderole in your request will be used to construct an instance profile.",
        template.name
    );
    ensure!(
        !template.names_subnet,
        INVALID,
        [launchTemplate, About::parameter("SubnetId")],
        "Launch template {} should not specify a subnet. The subnets in your request will be used.",
        template.name
    );
    ensure!(
        template.image.is_none() || settings.ami_type == Some(AMITypes::Custom),
        INVALID,
        [amiType, launchTemplate, About::parameter("ImageId")],
        "You cannot specify an AMI Type other than CUSTOM, when specifying an image id in your launch template."
    );
    Ok(())
}

fn admit_image(cx: &Snapshot, group: &NodeGroup) -> Result<()> {
    let Some(image) = &group.settings.ami_type else { return Ok(()) };
    let is_custom = *image == AMITypes::Custom;
    admit!(
        cx,
        rules::NODES,
        !is_custom || group.template.as_ref().is_some_and(|template| template.image.is_some()),
        INVALID,
        [amiType, launchTemplate, About::parameter("ImageId")],
        "A launch template with an image id is required for the CUSTOM amiType."
    );
    admit!(
        cx,
        rules::FIT,
        !image.as_str().starts_with("AL2_") || group.version <= LAST_ON_AL2,
        INVALID,
        [amiType, version, Cluster::KIND.missing(group.cluster())],
        "AMI Type {image} is only supported for kubernetes versions {LAST_ON_AL2} or earlier"
    );
    let architecture = if image.as_str().contains("ARM_64") { Architecture::Arm64 } else { Architecture::X86_64 };
    let of_template = group.template.iter().filter_map(|template| template.instance_type.as_ref());
    for name in BTreeSet::from_iter(group.settings.instance_types.iter().chain(of_template)) {
        let instance_type = cx.catalog().instance_type(name);
        let fits = instance_type.is_some_and(|it| is_custom || it.architectures.contains(&architecture));
        admit!(
            cx,
            rules::NODE_TYPE,
            fits,
            INVALID,
            [instanceTypes, amiType, About::parameter("InstanceType"), About::value(name), About::value(image)],
            "[{name}] is not a valid instance type for requested amiType {image}"
        );
    }
    Ok(())
}

/// The version of a launch template that a request names.
pub fn template(cx: &Snapshot, wanted: api::LaunchTemplateSpecification) -> Result<TemplateFacts> {
    let (id, name) = (given(wanted.id), given(wanted.name));
    ensure!(
        id.is_some() != name.is_some(),
        INVALID,
        [launchTemplate],
        "Either provide launch template ID or launch template name in the request."
    );
    let version = given(wanted.version).unwrap_or_else(|| "$Default".into());
    ec2::find_template(cx, id, name, &version).map_err(|error| error.with_code(INVALID))
}

/// AWS takes such a group, and fails it some minutes later.
pub fn admit_way_out(cx: &Snapshot, group: &NodeGroup) -> Result<()> {
    let is_chosen = group.template.as_ref().is_some_and(|template| template.is_public.is_some());
    for subnet in group.subnets.iter().filter(|subnet| !is_chosen && !subnet.maps_public_address) {
        admit!(
            cx,
            rules::SUBNETS,
            !ec2::is_public_subnet(cx, subnet),
            code::EC2_SUBNET_INVALID_CONFIGURATION,
            [subnets, About::parameter("MapPublicIpOnLaunch"), About::value(&subnet.id)],
            "One or more Amazon EC2 Subnets of [{}] for node group {} does not automatically assign public IP addresses to instances launched into it.",
            subnet.id,
            group.name()
        );
    }
    Ok(())
}

pub fn admit_remote_access(cx: &Snapshot, access: &api::RemoteAccessConfig) -> Result<()> {
    let key = given(access.ec2_ssh_key.clone());
    admit!(cx, rules::NODES, key.is_some(), INVALID, [ec2SshKey], "ec2SshKey in remote-access can't be empty");
    ec2::admit_key_pair(cx, key.as_deref()).map_err(|error| error.with_code(INVALID))?;
    for id in &access.source_security_groups {
        admit!(
            cx,
            EC2_REFERENCE,
            ec2::find_security_group(cx, id).is_some(),
            INVALID,
            [sourceSecurityGroups, known::SECURITY_GROUP.missing(id)],
            "The security group '{id}' does not exist"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn sizes_labels_and_image_suit_each_other() {
        let site = Site::with_cluster();
        let group = site.node_group();
        for (change, reason) in [
            (json!({"scalingConfig": {"minSize": 3, "maxSize": 5}}), "greater than desired size"),
            (json!({"labels": {"kubernetes.io/role": "web"}}), "reserved prefixes"),
            (json!({"labels": {"team": "web shop"}}), "is invalid"),
            (json!({"amiType": "AL2_x86_64"}), "1.32 or earlier"),
            (json!({"amiType": "CUSTOM"}), "launch template"),
            (json!({"instanceTypes": ["m6i.large", "m6g.large"]}), "[m6g.large]"),
            (json!({"releaseVersion": "1.33.0-20261110"}), "release version"),
        ] {
            let message = site.aws.refused("CreateNodegroup", with(group.clone(), change), INVALID);
            assert!(message.contains(reason), "{message}");
        }
    }

    #[test]
    fn nodes_in_a_public_subnet_need_a_public_address() {
        let site = Site::with_cluster();
        let group = with(site.node_group(), json!({"subnets": [site.subnets[0]]}));
        site.make_public();
        site.aws.refused("CreateNodegroup", group.clone(), "Ec2SubnetInvalidConfiguration");
        site.aws
            .ok("ModifySubnetAttribute", json!({"SubnetId": site.subnets[0], "MapPublicIpOnLaunch": {"Value": true}}));
        site.aws.ok("CreateNodegroup", group);
    }
}
