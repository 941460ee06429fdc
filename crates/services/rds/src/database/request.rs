//! The parameters that the actions on instances and clusters share.

use mocklord_core::hidden::Hidden;
use mocklord_wire::model::reshape;

use super::Engine;
use crate::prelude::*;

/// What a request asks for, under the names that CreateDBInstance has for it. Gather it with [`settings!`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// The version to move to.
    pub engine: Option<Engine>,
    pub new_identifier: Option<String>,

    pub allocated_storage: Option<i32>,
    pub auto_minor_version_upgrade: Option<bool>,
    pub availability_zone: Option<String>,
    pub backtrack_window: Option<i64>,
    pub backup_retention_period: Option<i32>,
    pub ca_certificate_identifier: Option<String>,
    pub character_set_name: Option<String>,
    pub cloudwatch_logs_export_configuration: Option<LogChanges>,
    pub copy_tags_to_snapshot: Option<bool>,
    pub database_insights_mode: Option<api::DatabaseInsightsMode>,
    pub db_instance_class: Option<String>,
    pub db_name: Option<String>,
    pub db_parameter_group_name: Option<String>,
    pub db_security_groups: Option<Vec<String>>,
    pub db_subnet_group_name: Option<String>,
    pub dedicated_log_volume: Option<bool>,
    pub deletion_protection: Option<bool>,
    pub disable_domain: Option<bool>,
    pub domain: Option<String>,
    pub domain_auth_secret_arn: Option<String>,
    pub domain_dns_ips: Option<Vec<String>>,
    pub domain_fqdn: Option<String>,
    pub domain_iam_role_name: Option<String>,
    pub domain_ou: Option<String>,
    pub enable_cloudwatch_logs_exports: Option<Vec<String>>,
    pub enable_global_write_forwarding: Option<bool>,
    pub enable_http_endpoint: Option<bool>,
    pub enable_iam_database_authentication: Option<bool>,
    pub enable_local_write_forwarding: Option<bool>,
    pub enable_performance_insights: Option<bool>,
    pub engine_lifecycle_support: Option<String>,
    pub iops: Option<i32>,
    pub kms_key_id: Option<String>,
    pub license_model: Option<String>,
    pub manage_master_user_password: Option<bool>,
    pub master_user_password: Option<Hidden<String>>,
    pub master_user_secret_kms_key_id: Option<String>,
    pub master_username: Option<String>,
    pub max_allocated_storage: Option<i32>,
    pub monitoring_interval: Option<i32>,
    pub monitoring_role_arn: Option<String>,
    pub multi_az: Option<bool>,
    pub nchar_character_set_name: Option<String>,
    pub network_type: Option<String>,
    pub option_group_name: Option<String>,
    pub performance_insights_kms_key_id: Option<String>,
    pub performance_insights_retention_period: Option<i32>,
    pub port: Option<i32>,
    pub preferred_backup_window: Option<String>,
    pub preferred_maintenance_window: Option<String>,
    pub processor_features: Option<Vec<api::ProcessorFeature>>,
    pub promotion_tier: Option<i32>,
    pub publicly_accessible: Option<bool>,
    pub replica_mode: Option<api::ReplicaMode>,
    pub rotate_master_user_password: Option<bool>,
    /// That of Aurora Serverless v1.
    pub scaling_configuration: Option<api::ScalingConfigurationInfo>,
    pub serverless_v2_scaling_configuration: Option<api::ServerlessV2ScalingConfigurationInfo>,
    pub storage_encrypted: Option<bool>,
    pub storage_throughput: Option<i32>,
    pub storage_type: Option<String>,
    pub timezone: Option<String>,
    pub vpc_security_group_ids: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct LogChanges {
    pub enable: Vec<String>,
    pub disable: Vec<String>,
}

/// Gathers the named members of an input. `field = member` is for one that the action calls something else.
macro_rules! settings {
    ($input:ident: $($field:ident $(= $member:ident)?),* $(,)?) => {
        Settings { $($field: Given::given(&settings!(@member $input $($member)? $field)),)* ..Settings::default() }
    };
    (@member $input:ident $member:ident $($field:ident)?) => { $input.$member };
}

pub(crate) use settings;

/// A member of an input as a setting, which is absent if the member is empty.
pub trait Given<T> {
    fn given(&self) -> Option<T>;
}

macro_rules! conversions {
    ($($member:ty => $setting:ty: |$value:ident| $convert:expr;)*) => {
        $(impl Given<$setting> for $member {
            fn given(&self) -> Option<$setting> {
                let $value = self;
                $convert
            }
        })*
    };
}

conversions! {
    Option<bool> => bool: |flag| *flag;
    Option<i32> => i32: |number| *number;
    Option<i64> => i64: |number| *number;
    String => String: |text| given(Some(text.clone()));
    Option<String> => String: |text| given(text.clone());
    Option<String> => Hidden<String>: |text| given(text.clone()).map(Hidden);
    Option<api::DatabaseInsightsMode> => api::DatabaseInsightsMode: |mode| mode.clone();
    Option<api::ReplicaMode> => api::ReplicaMode: |mode| mode.clone();
    Option<api::CloudwatchLogsExportConfiguration> => LogChanges: |changes| changes.as_ref().map(|changes| {
        LogChanges { enable: changes.enable_log_types.clone(), disable: changes.disable_log_types.clone() }
    });
    Option<api::ScalingConfiguration> => api::ScalingConfigurationInfo: |scaling| scaling.as_ref().map(|it| reshape(it));
    Option<api::ServerlessV2ScalingConfiguration> => api::ServerlessV2ScalingConfigurationInfo: |range| {
        let api::ServerlessV2ScalingConfiguration { min_capacity, max_capacity, seconds_until_auto_pause } = *range.as_ref()?;
        Some(api::ServerlessV2ScalingConfigurationInfo { min_capacity, max_capacity, seconds_until_auto_pause })
    };
}

impl<T: Clone> Given<Vec<T>> for Vec<T> {
    fn given(&self) -> Option<Self> {
        (!self.is_empty()).then(|| self.clone())
    }
}

impl Settings {
    /// Moves the settings that would interrupt this database into `later`, replacing those that are there.
    pub fn defer(&mut self, db: &Database, later: &mut Self) {
        macro_rules! defer {
            ($($field:ident),*) => {{ $(later.$field = self.$field.take().or(later.$field.take());)* }};
        }
        defer!(
            engine,
            new_identifier,
            db_instance_class,
            multi_az,
            license_model,
            db_subnet_group_name,
            processor_features
        );
        defer!(allocated_storage, storage_type, iops, storage_throughput, dedicated_log_volume);
        // The groups of the next major version would not fit the present one.
        if later.engine.as_ref().is_some_and(|engine| engine.family() != db.engine.family()) {
            defer!(db_parameter_group_name, option_group_name);
        }
        match self.backup_retention_period {
            Some(days) if (days == 0) != (db.backup_days == 0) => defer!(backup_retention_period),
            Some(_) => later.backup_retention_period = None,
            None => {}
        }
    }
}
