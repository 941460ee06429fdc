//! How long backups are kept, the daily backup window, and the weekly maintenance window.

use std::time::Duration;

use super::Settings;
use crate::prelude::*;
use crate::rules::BACKUPS;

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const DAY: u32 = 24 * 60;
const WEEK: u32 = 7 * DAY;
const SHORTEST: u32 = 30;
const LONGEST_RETENTION: i32 = 35;

/// A span of minutes that comes round every `PERIOD`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Window<const PERIOD: u32> {
    start: u32,
    length: u32,
}

impl<const PERIOD: u32> Window<PERIOD> {
    fn parse(text: &str) -> Option<Self> {
        let (start, end) = text.split_once('-')?;
        let (start, end) = (Self::minute(start)?, Self::minute(end)?);
        Some(Self { start, length: (end + PERIOD - start) % PERIOD })
    }

    fn minute(text: &str) -> Option<u32> {
        let (day, time) = if PERIOD == WEEK { text.split_once(':')? } else { (DAYS[0], text) };
        let day = (0..).zip(DAYS).find(|(_, name)| name.eq_ignore_ascii_case(day))?.0;
        let number =
            |digits: &str, limit| digits.parse::<u32>().ok().filter(|&number| digits.len() == 2 && number < limit);
        let (hours, minutes) = time.split_once(':')?;
        Some(day * DAY + number(hours, 24)? * 60 + number(minutes, 60)?)
    }

    fn shown(self) -> Option<String> {
        let time = |minute: u32| {
            let day = if PERIOD == WEEK { format!("{}:", DAYS[(minute / DAY % 7) as usize]) } else { String::new() };
            format!("{day}{:02}:{:02}", minute % DAY / 60, minute % 60)
        };
        Some(format!("{}-{}", time(self.start), time(self.start + self.length)))
    }

    /// Whether the two ever share a minute, given that one of them is daily.
    fn overlaps<const OTHER: u32>(self, other: Window<OTHER>) -> bool {
        let distance = |from: u32, to: u32| (to % DAY + DAY - from % DAY) % DAY;
        distance(self.start, other.start) < self.length || distance(other.start, self.start) < other.length
    }

    /// Half an hour at the usual time, or else right after the other window.
    fn default_avoiding<const OTHER: u32>(usual: u32, other: Option<Window<OTHER>>) -> Self {
        let window = Self { start: usual, length: SHORTEST };
        other
            .filter(|&other| window.overlaps(other))
            .map_or(window, |other| Self { start: (other.start + other.length) % DAY, ..window })
    }
}

/// The windows that were asked for. A missing one gets a default that does not overlap the other.
#[derive(Debug, Clone, Copy, Default)]
pub struct Windows {
    backup: Option<Window<DAY>>,
    maintenance: Option<Window<WEEK>>,
}

impl Windows {
    pub fn backup(self) -> Option<String> {
        self.backup.unwrap_or_else(|| Window::default_avoiding(3 * 60, self.maintenance)).shown()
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
        self.maintenance.unwrap_or_else(|| Window::default_avoiding(6 * DAY + 5 * 60, self.backup))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_overlap_across_midnight_and_the_end_of_the_week() {
        let overlap = |backup, maintenance| {
            Window::<DAY>::parse(backup).unwrap().overlaps(Window::<WEEK>::parse(maintenance).unwrap())
        };
        assert!(overlap("23:45-00:15", "wed:00:00-wed:00:30"));
        assert!(overlap("00:00-00:30", "sun:23:50-mon:00:20"));
        assert!(!overlap("03:00-06:00", "Mon:00:00-Mon:03:00"));
    }
}
