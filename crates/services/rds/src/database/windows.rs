//! How long backups are kept, the daily backup window, and the weekly maintenance window.

use std::time::Duration;

use mocklord_core::window::{DAY, WEEK, Window};

use super::Settings;
use crate::prelude::*;
use crate::rules::BACKUPS;

const SHORTEST: u32 = 30;
const LONGEST_RETENTION: i32 = 35;

/// The windows that were asked for. A missing one gets a default that does not overlap the other.
#[derive(Debug, Clone, Copy, Default)]
pub struct Windows {
    backup: Option<Window<DAY>>,
    maintenance: Option<Window<WEEK>>,
}

impl Windows {
    pub fn backup(self) -> Option<String> {
        self.backup.unwrap_or_else(|| Window { start: 3 * 60, length: SHORTEST }.avoiding(self.maintenance)).shown()
    }

    pub fn maintenance(self) -> Option<String> {
        self.maintenance_window().shown()
    }

    /// When the maintenance window next opens.
    pub fn next_maintenance(self, now: Timestamp) -> Timestamp {
        const MINUTE: i64 = 60_000;
        // The epoch was on a Thursday, and a window counts from Monday.
        let opening = (i64::from(self.maintenance_window().start) - i64::from(3 * DAY)) * MINUTE;
        now + Duration::from_millis((opening - now.millis()).rem_euclid(i64::from(WEEK) * MINUTE).unsigned_abs())
    }

    fn maintenance_window(self) -> Window<WEEK> {
        self.maintenance.unwrap_or_else(|| Window { start: 6 * DAY + 5 * 60, length: SHORTEST }.avoiding(self.backup))
    }

    /// For an instance of a cluster, which has a maintenance window of its own.
    pub fn with_backup_of(self, cluster: Self) -> Self {
        Self { backup: cluster.backup, ..self }
    }

    fn set(&mut self, cx: &Snapshot, backup: Option<&str>, maintenance: Option<&str>) -> Result<()> {
        if let Some(text) = backup {
            let malformed = || {
                error!(
                    code::INVALID_PARAMETER_VALUE,
                    [PreferredBackupWindow],
                    "Invalid backup window time '{text}' specified. Should be specified as a time hh24:mi-hh24:mi (24H Clock UTC). Example: 03:15-03:45"
                )
            };
            let window = self.backup.insert(Window::parse(text).ok_or_else(malformed)?);
            admit!(
                cx,
                BACKUPS,
                window.length >= SHORTEST,
                code::INVALID_PARAMETER_VALUE,
                [PreferredBackupWindow],
                "Backup window must be at least 30 minutes."
            );
        }
        if let Some(text) = maintenance {
            let malformed = || {
                error!(
                    code::INVALID_PARAMETER_VALUE,
                    [PreferredMaintenanceWindow],
                    "Invalid day:hour:minute value in maintenance window: {text}. Should be specified as a range ddd:hh24:mi-ddd:hh24:mi (24H Clock UTC). Example: Sun:23:45-Mon:00:15"
                )
            };
            let window = self.maintenance.insert(Window::parse(text).ok_or_else(malformed)?);
            admit!(
                cx,
                BACKUPS,
                window.length >= SHORTEST,
                code::INVALID_PARAMETER_VALUE,
                [PreferredMaintenanceWindow],
                "The maintenance window must be at least 30 minutes."
            );
            admit!(
                cx,
                BACKUPS,
                window.length < DAY,
                code::INVALID_PARAMETER_VALUE,
                [PreferredMaintenanceWindow],
                "Maintenance window must be less than 24 hours."
            );
        }
        let overlap =
            self.backup.zip(self.maintenance).is_some_and(|(backup, maintenance)| backup.overlaps(maintenance));
        admit!(
            cx,
            BACKUPS,
            !overlap,
            code::INVALID_PARAMETER_VALUE,
            [PreferredBackupWindow, PreferredMaintenanceWindow],
            "The backup window and maintenance window must not overlap."
        );
        Ok(())
    }
}

impl Database {
    pub(super) fn set_backups<T: Db>(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        let shortest = i32::from(T::IS_CLUSTER);
        if let Some(days) = settings.backup_retention_period {
            let is_valid = (shortest..=LONGEST_RETENTION).contains(&days);
            admit!(
                cx,
                BACKUPS,
                is_valid,
                code::INVALID_PARAMETER_VALUE,
                [BackupRetentionPeriod],
                "Invalid backup retention period: {days}. Retention period must be between {shortest} and {LONGEST_RETENTION}."
            );
        }
        set(&mut self.backup_days, settings.backup_retention_period);
        self.windows.set(
            cx,
            settings.preferred_backup_window.as_deref(),
            settings.preferred_maintenance_window.as_deref(),
        )
    }
}
