//! The settings that only Aurora clusters have.

use mocklord_wire::model::layered;

use crate::database::Settings;
use crate::prelude::*;
use crate::rules::CLUSTER;

const PROVISIONED: &str = "provisioned";
const MOST_CAPACITY: f64 = 256.0;
const LONGEST_BACKTRACK: i64 = 72 * 60 * 60;

type Capacity = api::ServerlessV2ScalingConfigurationInfo;

#[derive(Debug, Clone, Default)]
pub struct Aurora {
    mode: Option<String>,
    pub capacity: Option<Capacity>,
    /// What requests have set of the scaling of Serverless v1.
    scaling: api::ScalingConfigurationInfo,
    pub backtrack_seconds: Option<i64>,
    pub is_limitless: bool,
    pub has_http_endpoint: bool,
    pub forwards_globally: bool,
    pub forwards_locally: bool,
}

impl Aurora {
    pub fn mode(&self) -> &str {
        self.mode.as_deref().unwrap_or(PROVISIONED)
    }

    pub fn takes_instances(&self) -> bool {
        self.mode() != "serverless" && !self.is_limitless
    }

    pub fn shown_scaling(&self) -> Option<api::ScalingConfigurationInfo> {
        let defaults = api::ScalingConfigurationInfo {
            auto_pause: Some(true),
            min_capacity: Some(2),
            max_capacity: Some(16),
            seconds_before_timeout: Some(300),
            seconds_until_auto_pause: Some(300),
            timeout_action: Some("RollbackCapacityChange".into()),
        };
        (self.mode() == "serverless").then(|| layered(&[&defaults, &self.scaling]))
    }

    /// The Data API does not run on the burstable classes.
    pub fn admit_http_endpoint(&self, cx: &Snapshot, class: &str) -> Result<()> {
        admit!(
            cx,
            CLUSTER,
            !self.has_http_endpoint || !class.starts_with("db.t"),
            code::INVALID_PARAMETER_COMBINATION,
            [DBInstanceClass, EnableHttpEndpoint],
            "The instance class that you specified doesn't support the HTTP endpoint for using RDS Data API."
        );
        Ok(())
    }

    pub fn set_mode(&mut self, cx: &Snapshot, mode: Option<String>) -> Result<()> {
        self.mode = given(mode);
        let mode = self.mode();
        admit!(
            cx,
            CLUSTER,
            [PROVISIONED, "serverless", "global", "parallelquery", "multimaster"].contains(&mode),
            code::INVALID_PARAMETER_VALUE,
            [EngineMode],
            "Invalid engine mode: {mode}"
        );
        admit!(
            cx,
            rules::RETIRED_VERSION,
            mode == PROVISIONED,
            code::INVALID_PARAMETER_VALUE,
            [EngineMode],
            "The engine mode {mode} you requested is currently unavailable."
        );
        Ok(())
    }

    pub fn apply(&mut self, cx: &Snapshot, db: &Database, settings: &Settings) -> Result<()> {
        let (engine, name) = (&db.engine, &db.engine.name);
        let foreign = [
            ("DBClusterInstanceClass", engine.is_aurora() && settings.db_instance_class.is_some()),
            ("AllocatedStorage", engine.is_aurora() && settings.allocated_storage.is_some_and(|size| size > 1)),
            ("PubliclyAccessible", engine.is_aurora() && settings.publicly_accessible == Some(true)),
            (
                "ServerlessV2ScalingConfiguration",
                !engine.is_aurora() && settings.serverless_v2_scaling_configuration.is_some(),
            ),
        ];
        for (parameter, is_foreign) in foreign {
            admit!(
                cx,
                CLUSTER,
                !is_foreign,
                code::INVALID_PARAMETER_COMBINATION,
                [About::parameter(parameter), Engine],
                "{parameter} isn't supported for DB engine {name}."
            );
        }
        if let Some(seconds) = settings.backtrack_window.filter(|&seconds| seconds != 0) {
            admit!(
                cx,
                CLUSTER,
                engine.kind() == Some(EngineKind::AuroraMysql),
                code::INVALID_PARAMETER_VALUE,
                [BacktrackWindow, Engine],
                "Backtrack is not enabled for the {name} engine."
            );
            let is_valid = (0..=LONGEST_BACKTRACK).contains(&seconds);
            admit!(
                cx,
                CLUSTER,
                is_valid,
                code::INVALID_PARAMETER_VALUE,
                [BacktrackWindow],
                "The specified value ({seconds}) is not a valid Backtrack Window. Allowed values are within the range of 0 to {LONGEST_BACKTRACK}"
            );
        }
        admit!(
            cx,
            CLUSTER,
            settings.scaling_configuration.is_none() || self.mode() == "serverless",
            code::INVALID_PARAMETER_COMBINATION,
            [ScalingConfiguration, EngineMode],
            "You can only specify scaling configuration for an Aurora Serverless v1 cluster."
        );
        if let Some(wanted) = &settings.serverless_v2_scaling_configuration {
            admit!(
                cx,
                CLUSTER,
                self.capacity.is_some() || wanted.min_capacity.and(wanted.max_capacity).is_some(),
                code::INVALID_PARAMETER_VALUE,
                [ServerlessV2ScalingConfiguration],
                "Both MinCapacity and MaxCapacity must be specified when you initialize Serverless v2 scaling configuration."
            );
            // When it raises the minimum from 0, Terraform's provider still sends the delay that it had read.
            let pauses_in_vain =
                db.is_new() && wanted.seconds_until_auto_pause.is_some() && wanted.min_capacity > Some(0.0);
            admit!(
                cx,
                CLUSTER,
                !pauses_in_vain,
                code::INVALID_PARAMETER_VALUE,
                [SecondsUntilAutoPause, MinCapacity],
                "SecondsUntilAutoPause can only be specified when minimum capacity is 0."
            );
            self.capacity = Some(capacity(cx, self.capacity.clone().unwrap_or_default(), wanted)?);
        }
        self.scaling = layered(&[&self.scaling, &settings.scaling_configuration]);
        set_some(&mut self.backtrack_seconds, settings.backtrack_window);
        set(&mut self.has_http_endpoint, settings.enable_http_endpoint);
        set(&mut self.forwards_globally, settings.enable_global_write_forwarding);
        set(&mut self.forwards_locally, settings.enable_local_write_forwarding);
        Ok(())
    }
}

fn capacity(cx: &Snapshot, old: Capacity, wanted: &Capacity) -> Result<Capacity> {
    let (min_capacity, max_capacity) =
        (wanted.min_capacity.or(old.min_capacity), wanted.max_capacity.or(old.max_capacity));
    let (min, max) = (min_capacity.unwrap_or(0.0), max_capacity.unwrap_or(0.0));
    for (bound, units, least) in [("minimum", min, 0.0), ("maximum", max, 1.0)] {
        let is_valid = (least..=MOST_CAPACITY).contains(&units) && (units * 2.0).fract() == 0.0;
        admit!(
            cx,
            CLUSTER,
            is_valid,
            code::INVALID_PARAMETER_VALUE,
            [MinCapacity, MaxCapacity],
            "Serverless v2 {bound} capacity {units} isn't valid. It must be between {least} and {MOST_CAPACITY}, in steps of 0.5."
        );
    }
    admit!(
        cx,
        CLUSTER,
        min <= max,
        code::INVALID_PARAMETER_VALUE,
        [MinCapacity, MaxCapacity],
        "Serverless v2 minimum capacity {min} must be less than or equal to the maximum capacity {max}."
    );
    let pause = (min == 0.0).then(|| wanted.seconds_until_auto_pause.or(old.seconds_until_auto_pause).unwrap_or(300));
    admit!(
        cx,
        CLUSTER,
        pause.is_none_or(|seconds| (300..=86_400).contains(&seconds)),
        code::INVALID_PARAMETER_VALUE,
        [SecondsUntilAutoPause],
        "SecondsUntilAutoPause must be between 300 and 86400."
    );
    Ok(Capacity { min_capacity, max_capacity, seconds_until_auto_pause: pause })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn settings_suit_the_kind_of_cluster() {
        let aws = Aws::start();
        let (value, combination) = ("InvalidParameterValue", "InvalidParameterCombination");
        let range = |range| json!({"ServerlessV2ScalingConfiguration": range});
        for (more, code, words) in [
            (
                range(json!({"MinCapacity": 0.5, "MaxCapacity": 2, "SecondsUntilAutoPause": 300})),
                value,
                "minimum capacity is 0",
            ),
            (range(json!({"MaxCapacity": 2})), value, "Both MinCapacity and MaxCapacity"),
            (json!({"ScalingConfiguration": {"MinCapacity": 2}}), combination, "Serverless v1"),
            (json!({"PubliclyAccessible": true}), combination, "PubliclyAccessible"),
            (json!({"EnableGlobalWriteForwarding": true}), combination, "global cluster identifier"),
        ] {
            let message = aws.refused("CreateDBCluster", cluster(more), code);
            assert!(message.contains(words), "{message}");
        }
    }

    #[test]
    fn raising_the_minimum_drops_the_pause_even_if_it_is_sent_again() {
        let aws = Aws::start();
        aws.ok(
            "CreateDBCluster",
            cluster(json!({"ServerlessV2ScalingConfiguration": {"MinCapacity": 0, "MaxCapacity": 2}})),
        );
        let range = || aws.db_cluster("main")["ServerlessV2ScalingConfiguration"].take();
        assert_eq!(range()["SecondsUntilAutoPause"], 300);
        let raised = json!({"MinCapacity": 1, "SecondsUntilAutoPause": 300});
        aws.ok("ModifyDBCluster", json!({"DBClusterIdentifier": "main", "ServerlessV2ScalingConfiguration": raised}));
        assert_eq!(range(), json!({"MinCapacity": 1.0, "MaxCapacity": 2.0}));
    }
}
