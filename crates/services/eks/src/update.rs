//! Changes to a cluster, and the record that EKS keeps of each change to a cluster or a part of it.

use mocklord_core::prelude::*;
use mocklord_wire::model::{layered, reshape};

use super::api::{self, AuthenticationMode, UpdateStatus, UpdateType};
use super::cluster::Cluster;
use super::code::{self, INVALID_PARAMETER_EXCEPTION as INVALID};
use super::node_group::NodeGroup;
use super::part::Part;
use super::version::Version;
use super::{rules, settings};

#[derive(Debug, Clone)]
pub struct Update {
    id: Id<Self>,
    cluster: Id<Cluster>,
    kind: UpdateType,
    created: Timestamp,
}

impl Resource for Update {
    const KIND: &Kind = &Kind::new("eks:update", code::RESOURCE_NOT_FOUND_EXCEPTION, "No update found for ID: {}")
        .without_arn()
        .terraform(&[])
        .holds_no_data()
        .takes_seconds(300);

    type Description = api::Update;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::Update {
        api::Update {
            id: self.id.shown(),
            r#type: Some(self.kind.clone()),
            status: cx.state_of(&self.id, UpdateStatus::Successful),
            created_at: Some(self.created),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.cluster);
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

/// Records a change, and gives it as a member of a reply.
pub fn begin(tx: &mut Tx, cluster: &Id<Cluster>, kind: UpdateType) -> Result<Option<api::Update>> {
    let id = Id::new(tx.generate("update", |entropy| entropy.uuid())?.to_string());
    let created = tx.now();
    let update = tx.put(Update { id, cluster: cluster.clone(), kind, created });
    Ok(Some(tx.shown_as(&*update, UpdateStatus::InProgress)))
}

pub fn describe_update(cx: &Snapshot, input: api::DescribeUpdateInput) -> Result<api::DescribeUpdateOutput> {
    let cluster = cx.get::<Cluster>(&input.name)?;
    let update = cx.find::<Update>(&input.update_id).filter(|update| update.cluster == cluster.name);
    let update = update.ok_or_else(|| Update::KIND.not_found(&input.update_id))?;
    Ok(api::DescribeUpdateOutput { update: Some(update.describe(cx)) })
}

/// The first type of change that a request asks for.
fn kind_of(input: &api::UpdateClusterConfigInput) -> Result<UpdateType> {
    let vpc = input.resources_vpc_config.as_ref();
    let moves = vpc.is_some_and(|vpc| !vpc.subnet_ids.is_empty() || vpc.security_group_ids.is_some());
    let kinds = [
        (input.logging.is_some(), UpdateType::LoggingUpdate),
        (input.access_config.is_some(), UpdateType::AccessConfigUpdate),
        (moves, UpdateType::VpcConfigUpdate),
        (vpc.is_some(), UpdateType::EndpointAccessUpdate),
        (input.upgrade_policy.is_some(), UpdateType::UpgradePolicyUpdate),
        (input.zonal_shift_config.is_some(), UpdateType::ZonalShiftConfigUpdate),
        (input.compute_config.is_some(), UpdateType::AutoModeUpdate),
        (input.remote_network_config.is_some(), UpdateType::RemoteNetworkConfigUpdate),
        (input.deletion_protection.is_some(), UpdateType::DeletionProtectionUpdate),
        (input.control_plane_scaling_config.is_some(), UpdateType::ControlPlaneScalingConfigUpdate),
        (input.kube_api_server_config.is_some(), UpdateType::ControlPlaneComponentConfigUpdate),
        (input.kube_controller_manager_config.is_some(), UpdateType::ControlPlaneComponentConfigUpdate),
        (input.kube_scheduler_config.is_some(), UpdateType::ControlPlaneComponentConfigUpdate),
    ];
    let kind = kinds.into_iter().find_map(|(is_asked, kind)| is_asked.then_some(kind));
    kind.ok_or_else(|| error!(INVALID, [name], "The type for cluster update was not provided."))
}

/// Authentication goes from the ConfigMap to the API, by way of both.
fn admit_authentication(cx: &Snapshot, from: &AuthenticationMode, to: &AuthenticationMode) -> Result<()> {
    use AuthenticationMode::{Api, ApiAndConfigMap, ConfigMap};
    admit!(
        cx,
        rules::FIT,
        from == to || matches!((from, to), (ConfigMap, ApiAndConfigMap) | (ApiAndConfigMap, Api)),
        INVALID,
        [authenticationMode],
        "Unsupported authentication mode update from {from} to {to}"
    );
    Ok(())
}

pub fn update_cluster_config(
    tx: &mut Tx,
    input: api::UpdateClusterConfigInput,
) -> Result<api::UpdateClusterConfigOutput> {
    let before = Cluster::ready(tx, input.name.as_deref().unwrap_or_default())?;
    let kind = kind_of(&input)?;
    let (old, wanted) = (&before.settings, reshape::<api::Cluster>(&input));
    let mut cluster = Cluster::clone(&before);
    cluster.settings = api::Cluster {
        access_config: Some(layered(&[&old.access_config, &wanted.access_config])),
        kubernetes_network_config: Some(layered(&[&old.kubernetes_network_config, &wanted.kubernetes_network_config])),
        logging: Some(settings::logging([&old.logging, &wanted.logging])),
        client_request_token: None,
        ..layered(&[old, &wanted])
    };
    admit_authentication(tx, &before.authentication(), &cluster.authentication())?;
    let node_role = |settings: &api::Cluster| settings.compute_config.as_ref()?.node_role_arn.clone();
    admit!(
        tx,
        rules::FIT,
        node_role(old).zip(node_role(&cluster.settings)).is_none_or(|(old, new)| old == new),
        INVALID,
        [nodeRoleArn],
        "The nodeRoleArn of EKS Auto Mode cannot be changed."
    );
    if let Some(vpc) = input.resources_vpc_config {
        cluster.endpoint = layered(&[&before.endpoint, &vpc]);
        if kind == UpdateType::VpcConfigUpdate {
            cluster.network.change(tx, before.name.as_str(), &vpc.subnet_ids, vpc.security_group_ids)?;
        }
    }
    settings::admit(tx, &cluster)?;
    tx.put(cluster);
    Ok(api::UpdateClusterConfigOutput { update: begin(tx, &before.name, kind)? })
}

pub fn update_cluster_version(
    tx: &mut Tx,
    input: api::UpdateClusterVersionInput,
) -> Result<api::UpdateClusterVersionOutput> {
    let cluster = Cluster::ready(tx, &input.name)?;
    let (from, to) = (cluster.version, input.version.parse::<Version>()?);
    to.note_if_unknown(tx);
    // For a week after an upgrade, EKS can go back one version. When that was is not known of a rebuilt cluster.
    admit!(
        tx,
        rules::FIT,
        from.0.abs_diff(to.0) == 1,
        INVALID,
        [version],
        "Unsupported Kubernetes minor version update from {from} to {to}"
    );
    if to < from {
        tx.note_gap(format_args!("whether the cluster {} can still be rolled back to {to}", cluster.name));
    }
    for group in tx.linked::<NodeGroup, _>(&cluster.name) {
        admit!(
            tx,
            rules::FIT,
            to.0.saturating_sub(group.version.0) <= NodeGroup::MOST_VERSIONS_BEHIND,
            INVALID,
            [version, group.id().conflict()],
            "Nodegroup {} must be updated to match cluster version {from} before updating cluster version",
            group.name()
        );
    }
    tx.update::<Cluster>(&cluster.name, |cluster| cluster.version = to)?;
    let kind = if to < from { UpdateType::VersionRollback } else { UpdateType::VersionUpdate };
    Ok(api::UpdateClusterVersionOutput { update: begin(tx, &cluster.name, kind)? })
}

pub fn associate_encryption_config(
    tx: &mut Tx,
    input: api::AssociateEncryptionConfigInput,
) -> Result<api::AssociateEncryptionConfigOutput> {
    let cluster = Cluster::ready(tx, &input.cluster_name)?;
    admit!(
        tx,
        rules::FIT,
        cluster.settings.encryption_config.is_empty(),
        INVALID,
        [encryptionConfig],
        "Encryption is already enabled for cluster {}",
        cluster.name
    );
    settings::admit_encryption(tx, &input.encryption_config)?;
    tx.update::<Cluster>(&cluster.name, |cluster| cluster.settings.encryption_config = input.encryption_config)?;
    Ok(api::AssociateEncryptionConfigOutput {
        update: begin(tx, &cluster.name, UpdateType::AssociateEncryptionConfig)?,
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_cluster_upgrades_one_version_at_a_time() {
        let aws = Site::with_cluster().aws;
        aws.refused("UpdateClusterVersion", json!({"name": "main", "version": "1.36"}), INVALID);
        let update = aws.ok("UpdateClusterVersion", json!({"name": "main", "version": "1.35"}))["update"]["id"].clone();
        assert_eq!(
            aws.ok("DescribeUpdate", json!({"name": "main", "updateId": update}))["update"]["status"],
            "Successful"
        );
        let default = aws.ok("DescribeClusterVersions", json!({"defaultOnly": true}));
        assert_eq!(each(&default["clusterVersions"], "clusterVersion"), ["1.36"]);
    }

    #[test]
    fn a_change_keeps_the_other_settings_and_the_rules_of_a_create() {
        let aws = Site::with_cluster().aws;
        let change = |change: Json| with(json!({"name": "main"}), change);
        let logging = |types: Json, is_on: bool| {
            change(json!({"logging": {"clusterLogging": [{"types": types, "enabled": is_on}]}}))
        };
        aws.ok("UpdateClusterConfig", logging(json!(["api", "audit"]), true));
        aws.ok("UpdateClusterConfig", logging(json!(["api"]), false));
        aws.ok("UpdateClusterConfig", change(json!({"deletionProtection": true})));
        aws.refused(
            "UpdateClusterConfig",
            change(json!({"resourcesVpcConfig": {"endpointPublicAccess": false}})),
            INVALID,
        );
        aws.refused(
            "UpdateClusterConfig",
            change(json!({"accessConfig": {"authenticationMode": "CONFIG_MAP"}})),
            INVALID,
        );
        let encryption = json!({"clusterName": "main", "encryptionConfig": [{"resources": ["secrets"], "provider": {"keyArn": aws.kms_key()}}]});
        aws.ok("AssociateEncryptionConfig", encryption.clone());
        aws.refused("AssociateEncryptionConfig", encryption, INVALID);
        let cluster = &aws.ok("eks:DescribeCluster", change(json!({})))["cluster"];
        assert_eq!(cluster["logging"]["clusterLogging"][0], json!({"types": ["audit"], "enabled": true}));
        assert_eq!(cluster["accessConfig"]["authenticationMode"], "API");
        aws.refused("eks:DeleteCluster", change(json!({})), "InvalidRequestException");
    }
}
