//! The rules for a cluster's settings, which hold after a create and after every change.

use ipnet::{IpNet, Ipv4Net};
use mocklord_core::prelude::*;
use mocklord_core::rules::KMS_REFERENCE;
use mocklord_ec2 as ec2;

use super::api::{self, AuthenticationMode, IpFamily, LogType};
use super::cluster::Cluster;
use super::code::INVALID_PARAMETER_EXCEPTION as INVALID;
use super::{admit_role, rules};

const LOG_TYPES: [LogType; 5] =
    [LogType::Api, LogType::Audit, LogType::Authenticator, LogType::ControllerManager, LogType::Scheduler];

pub fn admit(cx: &Snapshot, cluster: &Cluster) -> Result<()> {
    let settings = &cluster.settings;
    cx.admit(rules::CLUSTER, check_endpoint(&cluster.endpoint))?;
    cx.admit(rules::CLUSTER, check_auto_mode(cluster))?;
    cx.admit(rules::CLUSTER, check_address_family(cx, cluster))?;
    if let Some(role) = settings.compute_config.as_ref().and_then(|compute| compute.node_role_arn.as_ref()) {
        admit_role(cx, "nodeRoleArn", role, "ec2.amazonaws.com")?;
    }
    Ok(())
}

fn check_endpoint(endpoint: &api::VpcConfigResponse) -> Result<()> {
    ensure!(
        endpoint.endpoint_public_access == Some(true) || endpoint.endpoint_private_access == Some(true),
        INVALID,
        [endpointPublicAccess, endpointPrivateAccess],
        "Private and public endpoint access cannot be false"
    );
    ensure!(
        endpoint.public_access_cidrs.len() <= 40,
        INVALID,
        [publicAccessCidrs],
        "The number of CIDRs in publicAccessCidrs exceeds the limit of 40."
    );
    for text in &endpoint.public_access_cidrs {
        let is_public = |block: IpNet| !matches!(block, IpNet::V4(block) if is_private(block));
        ensure!(
            text.parse().is_ok_and(is_public),
            INVALID,
            [publicAccessCidrs, About::value(text)],
            "The following CIDRs are not allowed in publicAccessCidrs: [{text}]"
        );
    }
    Ok(())
}

fn is_private(block: Ipv4Net) -> bool {
    block.network().is_private() && block.broadcast().is_private()
}

fn check_auto_mode(cluster: &Cluster) -> Result<()> {
    let settings = &cluster.settings;
    let compute = settings.compute_config.clone().unwrap_or_default();
    let balancing =
        settings.kubernetes_network_config.as_ref().and_then(|it| it.elastic_load_balancing.as_ref()?.enabled);
    let storage = settings.storage_config.as_ref().and_then(|it| it.block_storage.as_ref()?.enabled);
    let is_on = compute.enabled == Some(true);
    ensure!(
        [balancing, storage].iter().all(|other| other.unwrap_or_default() == is_on),
        INVALID,
        [computeConfig, storageConfig, elasticLoadBalancing],
        "For EKS Auto Mode, please ensure that all required configs, including computeConfig, kubernetesNetworkConfig, and blockStorage are all either fully enabled or fully disabled."
    );
    ensure!(
        !is_on || cluster.authentication() != AuthenticationMode::ConfigMap,
        INVALID,
        [computeConfig, authenticationMode],
        "EKS Auto Mode requires the authentication mode API or API_AND_CONFIG_MAP."
    );
    ensure!(
        !is_on || compute.node_pools.is_empty() || compute.node_role_arn.is_some(),
        INVALID,
        [nodePools, nodeRoleArn],
        "When Compute Config nodePools is not empty, nodeRoleArn cannot be empty."
    );
    Ok(())
}

fn check_address_family(cx: &Snapshot, cluster: &Cluster) -> Result<()> {
    let Some(config) = &cluster.settings.kubernetes_network_config else { return Ok(()) };
    if config.ip_family == Some(IpFamily::Ipv6) {
        let has_ipv6 = |id: &ec2::SubnetId| ec2::find_subnet(cx, id.as_str()).is_none_or(|subnet| subnet.has_ipv6);
        ensure!(
            cluster.network.subnets.iter().all(|subnet| has_ipv6(&subnet.id)),
            INVALID,
            [ipFamily, subnetIds, About::parameter("Ipv6CidrBlock")],
            "The subnets of an IPv6 cluster must have an IPv6 CIDR block."
        );
    }
    Ok(())
}

/// The range of a new cluster's services: the one that is asked for, or else a default that its VPC leaves free.
pub fn service_range(cx: &Snapshot, vpc: &ec2::VpcId, wanted: Option<String>) -> Result<String> {
    let Some(text) = wanted else {
        let is_in_ten = ec2::vpc_overlaps(cx, vpc, Ipv4Net::new_assert([10, 0, 0, 0].into(), 8).into());
        return Ok(if is_in_ten { "172.20.0.0/16" } else { "10.100.0.0/16" }.into());
    };
    let block = text.parse::<Ipv4Net>().ok().filter(|block| (12..=24).contains(&block.prefix_len()));
    admit!(
        cx,
        rules::CLUSTER,
        block.is_some(),
        INVALID,
        [serviceIpv4Cidr],
        "The service CIDR {text} must be between /12 and /24."
    );
    admit!(
        cx,
        rules::CLUSTER,
        block.is_none_or(|block| !ec2::vpc_overlaps(cx, vpc, block.into())),
        INVALID,
        [serviceIpv4Cidr, subnetIds, About::parameter("CidrBlock")],
        "The service CIDR {text} overlaps with a CIDR of the VPC {vpc}."
    );
    Ok(text)
}

/// Every type of log, with the changes made in their order.
pub fn logging<'a>(changes: impl IntoIterator<Item = &'a Option<api::Logging>>) -> api::Logging {
    let setups: Vec<_> = changes.into_iter().flatten().flat_map(|logging| &logging.cluster_logging).collect();
    let is_on = |it: &LogType| setups.iter().rfind(|setup| setup.types.contains(it)).and_then(|setup| setup.enabled);
    let (on, off) = LOG_TYPES.into_iter().partition::<Vec<_>, _>(|it| is_on(it) == Some(true));
    let setups = [(true, on), (false, off)].into_iter().filter(|(_, types)| !types.is_empty());
    api::Logging {
        cluster_logging: setups.map(|(is_on, types)| api::LogSetup { enabled: Some(is_on), types }).collect(),
    }
}

pub fn admit_encryption(cx: &Snapshot, configs: &[api::EncryptionConfig]) -> Result<()> {
    for key in configs.iter().filter_map(|config| config.provider.as_ref()?.key_arn.as_ref()) {
        admit!(
            cx,
            KMS_REFERENCE,
            cx.view::<views::KmsKey>(key).is_some_and(|key| key.is_enabled),
            INVALID,
            [keyArn, known::KEY.missing(key)],
            "The KMS key {key} was not found, or is not an enabled symmetric key."
        );
    }
    Ok(())
}
