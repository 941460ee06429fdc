//! Log exports, Enhanced Monitoring and Performance Insights.

use super::{Settings, usable_key};
use crate::prelude::*;
use crate::rules::SETTINGS;

const INTERVALS: [i32; 7] = [0, 1, 5, 10, 15, 30, 60];
const ADVANCED_INSIGHTS_DAYS: i32 = 465;

#[derive(Debug, Clone)]
pub struct Monitoring {
    pub seconds: i32,
    /// AWS keeps showing it after monitoring is turned off.
    pub role: Option<String>,
}

impl Monitoring {
    pub fn is_on(&self) -> bool {
        self.seconds != 0
    }

    pub fn job(&self, cx: &Snapshot) -> Option<Job> {
        let role = self.role.as_ref().filter(|_| self.is_on())?;
        let group = cx.scope().arn("logs", "log-group:RDSOSMetrics");
        Some(Job::new(role, access::MONITORING, "publish Enhanced Monitoring's metrics", Need::to_log_to(&group)))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Insights {
    pub is_on: bool,
    is_advanced: bool,
    key: Option<String>,
    days: Option<i32>,
}

impl Insights {
    pub fn mode(&self) -> Option<api::DatabaseInsightsMode> {
        Some(if self.is_advanced { api::DatabaseInsightsMode::Advanced } else { api::DatabaseInsightsMode::Standard })
    }

    /// AWS keeps showing it while Performance Insights is off.
    pub fn key(&self) -> Option<String> {
        self.key.clone()
    }

    pub fn days(&self) -> Option<i32> {
        self.days.filter(|_| self.is_on)
    }
}

/// The smallest classes lack the memory that Performance Insights needs on MySQL.
pub fn supports_insights(engine: Option<EngineKind>, class: &str) -> bool {
    match engine {
        Some(EngineKind::Mysql | EngineKind::Mariadb) => !class.ends_with(".micro") && !class.ends_with(".small"),
        Some(EngineKind::AuroraMysql) => !class.starts_with("db.t2.") && !class.starts_with("db.t3."),
        _ => true,
    }
}

impl Database {
    pub(super) fn set_observability(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        let changes = settings.cloudwatch_logs_export_configuration.clone().unwrap_or_default();
        let enabled = settings.enable_cloudwatch_logs_exports.clone().unwrap_or(changes.enable);
        if let Some(known) = cx.catalog().db_engine(&self.engine.name).known() {
            let wrong: Vec<_> =
                enabled.iter().map(String::as_str).filter(|log| !known.log_types.contains(log)).collect();
            let (logs, engine, version) = (wrong.join(", "), known.name, &self.engine.version);
            admit!(
                cx,
                SETTINGS,
                wrong.is_empty(),
                code::INVALID_PARAMETER_COMBINATION,
                [EnableCloudwatchLogsExports, CloudwatchLogsExportConfiguration, Engine, EngineVersion],
                "You cannot use the log types '{logs}' with engine version {engine} {version}. For supported log types, see the documentation."
            );
        }
        self.logs.retain(|log| !changes.disable.contains(log));
        self.logs.extend(enabled);
        self.set_monitoring(cx, settings)?;
        self.set_insights(cx, settings)
    }

    fn set_monitoring(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        let old = self.monitoring.take();
        let seconds = settings.monitoring_interval.or(old.as_ref().map(|old| old.seconds)).unwrap_or(0);
        admit!(
            cx,
            SETTINGS,
            INTERVALS.contains(&seconds),
            code::INVALID_PARAMETER_VALUE,
            [MonitoringInterval],
            "Invalid monitoring interval {seconds}, please enter a value in {INTERVALS:?}"
        );
        if let Some(role) = &settings.monitoring_role_arn {
            admit!(
                cx,
                SETTINGS,
                seconds != 0,
                code::INVALID_PARAMETER_COMBINATION,
                [MonitoringInterval, MonitoringRoleArn],
                "You must specify a MonitoringInterval value other than 0 when you specify a MonitoringRoleARN value."
            );
            permit!(
                cx,
                IAM_REFERENCE,
                views::Role::trusts(cx, role, access::MONITORING),
                code::INVALID_PARAMETER_VALUE,
                [MonitoringRoleArn, known::ROLE.missing(role)],
                "IAM role ARN value is invalid or does not include the required permissions for: ENHANCED_MONITORING"
            );
        }
        let role = settings.monitoring_role_arn.clone().or(old.and_then(|old| old.role));
        admit!(
            cx,
            SETTINGS,
            seconds == 0 || role.is_some(),
            code::INVALID_PARAMETER_COMBINATION,
            [MonitoringInterval, MonitoringRoleArn],
            "A MonitoringRoleARN value is required if you specify a MonitoringInterval value other than 0."
        );
        self.monitoring = (seconds != 0 || role.is_some()).then_some(Monitoring { seconds, role });
        Ok(())
    }

    fn set_insights(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        let (key, days) = (&settings.performance_insights_kms_key_id, settings.performance_insights_retention_period);
        let (is_new, insights) = (self.is_new(), &mut self.insights);
        set(&mut insights.is_on, settings.enable_performance_insights);
        set(
            &mut insights.is_advanced,
            settings.database_insights_mode.as_ref().map(|mode| *mode == api::DatabaseInsightsMode::Advanced),
        );
        if insights.is_on {
            let is_supported = self.class.as_ref().is_none_or(|class| supports_insights(self.engine.kind(), class));
            admit!(
                cx,
                SETTINGS,
                is_supported,
                code::INVALID_PARAMETER_COMBINATION,
                [EnablePerformanceInsights, DBInstanceClass, Engine],
                "Performance Insights not supported for this configuration, please disable this feature."
            );
            let days = *insights.days.insert(days.or(insights.days).unwrap_or(7));
            let is_valid = days == 7 || days == 731 || (days % 31 == 0 && (1..=23).contains(&(days / 31)));
            admit!(
                cx,
                SETTINGS,
                is_valid,
                code::INVALID_PARAMETER_VALUE,
                [PerformanceInsightsRetentionPeriod],
                "Invalid Performance Insights retention period {days}. Valid values are 7, a multiple of 31 up to 713, and 731."
            );
            let key = key.as_ref().map(|key| usable_key(cx, key)).transpose()?;
            let keeps_key = is_new || key.is_none() || insights.key.is_none() || key == insights.key;
            admit!(
                cx,
                SETTINGS,
                keeps_key,
                code::INVALID_PARAMETER_COMBINATION,
                [PerformanceInsightsKMSKeyId],
                "You can't change your Performance Insights KMS key."
            );
            insights.key = key.or(insights.key.take()).or_else(|| Some(views::KmsKey::managed_arn(cx, "rds")));
        } else {
            // When it turns the feature off, Terraform's provider still sends the key and the period that it had.
            let has_options = is_new && (key.is_some() || days.is_some());
            admit!(
                cx,
                SETTINGS,
                !has_options,
                code::INVALID_PARAMETER_COMBINATION,
                [EnablePerformanceInsights],
                "To enable Performance Insights, EnablePerformanceInsights must be set to 'true'"
            );
        }
        let suffices = !insights.is_advanced || insights.days() >= Some(ADVANCED_INSIGHTS_DAYS);
        admit!(
            cx,
            SETTINGS,
            suffices,
            code::INVALID_PARAMETER_COMBINATION,
            [DatabaseInsightsMode, EnablePerformanceInsights, PerformanceInsightsRetentionPeriod],
            "The Advanced mode of Database Insights requires Performance Insights with a retention period of at least {ADVANCED_INSIGHTS_DAYS} days."
        );
        Ok(())
    }
}
