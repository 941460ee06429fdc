//! The settings that a cluster and a replication group have alike. Their rules hold after a create and after every change.

use mocklord_core::prelude::*;
use mocklord_core::rules::{KMS_REFERENCE, LOGS_REFERENCE, SNS_REFERENCE};
use mocklord_core::text::given;
use mocklord_core::window::{DAY, WEEK, Window};
use mocklord_wire::model::reshape;

use super::api::{self, IpDiscovery, LogType, NetworkType, TransitEncryptionMode};
use super::code::{INVALID_PARAMETER_COMBINATION as COMBINATION, INVALID_PARAMETER_VALUE as INVALID};
use super::engine::{self, Engine, Release};
use super::parameter_group::ParameterGroup;
use super::subnet_group::Group;
use super::{network, rules};

/// Every request that creates or changes a cache is read in this shape, which has the most members.
pub type Wanted = api::CreateReplicationGroupInput;

const SHORTEST_WINDOW: u32 = 60;

#[derive(Debug, Clone)]
pub struct Settings {
    pub release: Release,
    pub node_type: String,
    pub parameter_group: Id<ParameterGroup>,
    pub subnet_group: Id<Group>,
    pub security_groups: Vec<String>,
    pub port: i32,
    pub network_type: NetworkType,
    pub ip_discovery: IpDiscovery,
    maintenance: Option<Window<WEEK>>,
    snapshots: Option<Window<DAY>>,
    pub retention: i32,
    pub topic: Option<String>,
    pub upgrades_minor: bool,
    pub logs: Vec<api::LogDeliveryConfiguration>,
    /// Absent without encryption in transit.
    pub transit: Option<TransitEncryptionMode>,
    pub is_encrypted_at_rest: bool,
    pub key: Option<String>,
    pub has_token: bool,
}

impl Settings {
    pub fn new(tx: &mut Tx, engine: Engine, wanted: &Wanted, is_clustered: bool) -> Result<Self> {
        ensure!(
            given(wanted.cache_node_type.clone()).is_some(),
            INVALID,
            [CacheNodeType],
            "The parameter CacheNodeType must be provided and must not be blank."
        );
        let release = Release::choose(tx, engine, wanted.engine_version.clone())?;
        let is_in_transit = wanted.transit_encryption_enabled == Some(true);
        let mut settings = Self {
            parameter_group: ParameterGroup::default_for(&release, is_clustered),
            release,
            node_type: String::new(),
            subnet_group: network::subnet_group(tx, wanted.cache_subnet_group_name.clone())?.name.clone(),
            security_groups: Vec::new(),
            port: wanted.port.unwrap_or(engine.port()),
            network_type: wanted.network_type.clone().unwrap_or(NetworkType::Ipv4),
            ip_discovery: IpDiscovery::Ipv4,
            maintenance: None,
            snapshots: None,
            retention: 0,
            topic: None,
            upgrades_minor: true,
            logs: Vec::new(),
            transit: is_in_transit
                .then(|| wanted.transit_encryption_mode.clone().unwrap_or(TransitEncryptionMode::Required)),
            is_encrypted_at_rest: wanted.at_rest_encryption_enabled.unwrap_or(engine == Engine::Valkey),
            key: given(wanted.kms_key_id.clone()),
            has_token: false,
        };
        admit!(
            tx,
            rules::CACHE,
            is_in_transit || wanted.transit_encryption_mode.is_none(),
            COMBINATION,
            [TransitEncryptionMode, TransitEncryptionEnabled],
            "Transit encryption mode can only be set when transit encryption is enabled."
        );
        settings.key.iter().try_for_each(|key| admit_key(tx, key))?;
        settings.take(tx, wanted)?;
        Ok(settings)
    }

    pub fn change(&mut self, tx: &mut Tx, wanted: &Wanted) -> Result<()> {
        let engine = given(wanted.engine.clone()).map_or(Ok(self.release.engine), |name| name.parse())?;
        if engine != self.release.engine || given(wanted.engine_version.clone()).is_some() {
            let release = Release::choose(tx, engine, wanted.engine_version.clone())?;
            self.release.admit_change(tx, &release)?;
            if ParameterGroup::is_default(self.parameter_group.as_str()) {
                self.parameter_group = ParameterGroup::default_for(&release, self.parameters(tx)?.is_clustered());
            }
            self.release = release;
        }
        self.take(tx, wanted)
    }

    fn take(&mut self, cx: &Snapshot, wanted: &Wanted) -> Result<()> {
        if let Some(name) = given(wanted.cache_node_type.clone()) {
            engine::admit_node_type(cx, &name)?;
            self.node_type = name;
        }
        if let Some(name) = given(wanted.cache_parameter_group_name.clone()) {
            self.parameter_group = ParameterGroup::named(cx, &name)?.name.clone();
        }
        if !wanted.security_group_ids.is_empty() {
            self.security_groups.clone_from(&wanted.security_group_ids);
        }
        set_some(
            &mut self.maintenance,
            window(cx, "PreferredMaintenanceWindow", &wanted.preferred_maintenance_window)?,
        );
        set_some(&mut self.snapshots, window(cx, "SnapshotWindow", &wanted.snapshot_window)?);
        set(&mut self.retention, wanted.snapshot_retention_limit);
        set(&mut self.upgrades_minor, wanted.auto_minor_version_upgrade);
        set(&mut self.ip_discovery, wanted.ip_discovery.clone());
        if let Some(topic) = &wanted.notification_topic_arn {
            self.topic = given(Some(topic.clone()));
            self.topic.iter().try_for_each(|topic| admit_topic(cx, topic))?;
        }
        if let Some(token) = given(wanted.auth_token.clone()) {
            admit_token(cx, &token)?;
            self.has_token = true;
        }
        wanted.log_delivery_configurations.iter().try_for_each(|log| self.take_log(cx, log))
    }

    fn take_log(&mut self, cx: &Snapshot, wanted: &api::LogDeliveryConfigurationRequest) -> Result<()> {
        self.logs.retain(|log| log.log_type != wanted.log_type);
        if wanted.enabled == Some(false) {
            return Ok(());
        }
        let details = wanted.destination_details.as_ref().and_then(|it| it.cloud_watch_logs_details.as_ref());
        if let Some(group) = details.and_then(|details| details.log_group.as_ref()) {
            admit!(
                cx,
                LOGS_REFERENCE,
                cx.has(known::LOG_GROUP, group),
                INVALID,
                [LogGroup, known::LOG_GROUP.missing(group)],
                "Failed to enable log delivery. Error: Destination log group {group} does not exist."
            );
        }
        let status = Some(api::LogDeliveryConfigurationStatus::Active);
        self.logs.push(api::LogDeliveryConfiguration { status, ..reshape(wanted) });
        Ok(())
    }

    pub fn parameters(&self, cx: &Snapshot) -> Result<Arc<ParameterGroup>> {
        ParameterGroup::named(cx, self.parameter_group.as_str())
    }

    pub fn placement(&self) -> (&Id<Group>, &[String]) {
        (&self.subnet_group, &self.security_groups)
    }

    pub fn maintenance_window(&self) -> Option<String> {
        let usual = Window { start: 6 * DAY + 5 * 60, length: SHORTEST_WINDOW };
        self.maintenance.unwrap_or_else(|| usual.avoiding(self.snapshots)).shown()
    }

    pub fn snapshot_window(&self) -> Option<String> {
        let usual = Window { start: 3 * 60, length: SHORTEST_WINDOW };
        self.snapshots.unwrap_or_else(|| usual.avoiding(self.maintenance)).shown()
    }

    pub fn links(&self, links: &mut Links) {
        links.holds(&self.subnet_group);
        if !ParameterGroup::is_default(self.parameter_group.as_str()) {
            links.holds(&self.parameter_group);
        }
        self.key.iter().for_each(|key| links.mentions_arn(known::KEY, key));
        self.topic.iter().for_each(|topic| links.mentions_arn(known::TOPIC, topic));
    }

    pub fn admit(&self, cx: &Snapshot) -> Result<()> {
        cx.admit(rules::CACHE, self.check_backups())?;
        cx.admit(rules::CACHE, self.check_security())?;
        cx.admit(rules::CACHE, self.check_logs())?;
        cx.admit(rules::FIT, self.check_groups(cx))?;
        Ok(())
    }

    fn check_backups(&self) -> Result<()> {
        ensure!(
            !self
                .maintenance
                .zip(self.snapshots)
                .is_some_and(|(maintenance, snapshots)| snapshots.overlaps(maintenance)),
            COMBINATION,
            [SnapshotWindow, PreferredMaintenanceWindow],
            "The snapshot window and maintenance window must not overlap."
        );
        check_retention(self.retention)?;
        ensure!(
            self.release.engine != Engine::Memcached || (self.retention == 0 && self.snapshots.is_none()),
            COMBINATION,
            [Engine, SnapshotRetentionLimit, SnapshotWindow],
            "Engine does not support snapshotting. Snapshot parameters should not be specified."
        );
        Ok(())
    }

    fn check_security(&self) -> Result<()> {
        ensure!((1024..=65_535).contains(&self.port), INVALID, [Port], "Invalid endpoint port: {}", self.port);
        ensure!(
            !self.has_token || self.transit.is_some(),
            INVALID,
            [AuthToken, TransitEncryptionEnabled],
            "The AUTH token is only supported when encryption-in-transit is enabled"
        );
        ensure!(
            self.key.is_none() || self.is_encrypted_at_rest,
            COMBINATION,
            [KmsKeyId, AtRestEncryptionEnabled],
            "Please enable encryption at rest to use Customer Managed CMK"
        );
        ensure!(
            self.transit != Some(TransitEncryptionMode::Preferred) || self.release.is_at_least("7"),
            COMBINATION,
            [TransitEncryptionMode, EngineVersion],
            "Transit encryption mode is not supported for engine version {}. Please use engine version 7.0.5 or higher.",
            self.release.version
        );
        ensure!(
            self.transit.is_none() || self.release.is_at_least("1.6.12"),
            COMBINATION,
            [TransitEncryptionEnabled, EngineVersion],
            "Encryption features are not supported for engine version {}. Please use engine version 1.6.12",
            self.release.version
        );
        Ok(())
    }

    fn check_logs(&self) -> Result<()> {
        for log_type in self.logs.iter().filter_map(|log| log.log_type.as_ref()) {
            let first = if *log_type == LogType::EngineLog { "6.2" } else { "6.0" };
            ensure!(
                self.release.is_at_least(first),
                COMBINATION,
                [LogType, Engine, EngineVersion],
                "Log delivery of {log_type} needs Valkey, or Redis {first} or later."
            );
        }
        Ok(())
    }

    fn check_groups(&self, cx: &Snapshot) -> Result<()> {
        let (expected, found) = (self.release.family(), &self.parameters(cx)?.family);
        ensure!(
            expected == *found,
            COMBINATION,
            [CacheParameterGroupName, CacheParameterGroupFamily, Engine, EngineVersion],
            "Expected a parameter group of family {expected} but found one of family {found}"
        );
        let group = cx.get::<Group>(&self.subnet_group)?;
        let has_ipv6 = |subnet: &mocklord_ec2::SubnetFacts| subnet.has_ipv6;
        ensure!(
            self.network_type == NetworkType::Ipv4 || group.subnets.iter().any(has_ipv6),
            COMBINATION,
            [NetworkType, CacheSubnetGroupName, Group::KIND.missing(&group.name)],
            "The subnet group {} does not support the network type {}.",
            group.name,
            self.network_type
        );
        ensure!(
            self.network_type != NetworkType::Ipv4 || self.ip_discovery == IpDiscovery::Ipv4,
            COMBINATION,
            [NetworkType, IpDiscovery],
            "The IP discovery ipv6 needs the network type ipv6 or dual_stack."
        );
        Ok(())
    }
}

fn window<const PERIOD: u32>(
    cx: &Snapshot,
    parameter: &'static str,
    text: &Option<String>,
) -> Result<Option<Window<PERIOD>>> {
    let Some(text) = given(text.clone()) else { return Ok(None) };
    let window = Window::parse(&text)
        .ok_or_else(|| error!(INVALID, [About::parameter(parameter)], "Invalid {parameter}: {text}"))?;
    admit!(
        cx,
        rules::CACHE,
        window.length >= SHORTEST_WINDOW,
        INVALID,
        [About::parameter(parameter)],
        "The {parameter} must be at least 60 minutes."
    );
    Ok(Some(window))
}

pub fn check_retention(days: i32) -> Result<()> {
    ensure!(
        (0..=35).contains(&days),
        INVALID,
        [SnapshotRetentionLimit],
        "Invalid snapshot retention limit: {days}. Retention limit must be between 0 and 35."
    );
    Ok(())
}

pub fn admit_key(cx: &Snapshot, reference: &str) -> Result<()> {
    admit!(
        cx,
        KMS_REFERENCE,
        cx.view::<views::KmsKey>(reference).is_some_and(|key| key.is_enabled),
        INVALID,
        [KmsKeyId, known::KEY.missing(reference)],
        "KMS key does not exist or is not enabled: {reference}"
    );
    Ok(())
}

fn admit_topic(cx: &Snapshot, arn: &str) -> Result<()> {
    admit!(
        cx,
        SNS_REFERENCE,
        cx.view::<views::Topic>(arn).is_some(),
        INVALID,
        [NotificationTopicArn, known::TOPIC.missing(arn)],
        "The SNS topic {arn} does not exist."
    );
    Ok(())
}

/// AWS's pages differ on the characters of a token. These are the ones that all of them forbid.
fn admit_token(cx: &Snapshot, token: &str) -> Result<()> {
    admit!(
        cx,
        rules::CACHE,
        (16..=128).contains(&token.len()) && token.chars().all(|c| c.is_ascii_graphic() && !"/\"@%".contains(c)),
        INVALID,
        [AuthToken],
        "Invalid AuthToken provided. It has 16 to 128 printable characters, and none of / \" @ %."
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn settings_suit_each_other_after_a_create_and_after_a_change() {
        let aws = Aws::start();
        aws.ok("CreateReplicationGroup", new_group(json!({})));
        let overlapping = json!({"SnapshotWindow": "03:00-05:00", "PreferredMaintenanceWindow": "mon:04:00-mon:05:00"});
        for (change, code) in [
            (overlapping, COMBINATION),
            (json!({"SnapshotRetentionLimit": 36}), INVALID),
            (json!({"AuthToken": "a-long-enough-token-1234"}), INVALID),
            (json!({"CacheParameterGroupName": "default.valkey8"}), COMBINATION),
            (json!({"IpDiscovery": "ipv6"}), COMBINATION),
            (json!({"MultiAZEnabled": true, "AutomaticFailoverEnabled": false}), COMBINATION),
        ] {
            aws.refused(
                "CreateReplicationGroup",
                with(new_group(change.clone()), json!({"ReplicationGroupId": "other"})),
                code,
            );
            aws.refused("ModifyReplicationGroup", about_group(change), code);
        }
    }
}
