//! A database's storage: its type, size, IOPS and throughput.

use std::ops::RangeInclusive;

use mocklord_catalog::StorageLimits;

use super::{Engine, Settings};
use crate::prelude::*;
use crate::rules::STORAGE;

const TYPES: &[&str] = &["aurora", "aurora-iopt1", "gp2", "gp3", "io1", "io2", MAGNETIC];
/// The storage type that AWS has retired.
pub const MAGNETIC: &str = "standard";
const SMALLEST_GP3: i32 = 20;
/// In MiB/s for each I/O operation a second.
const MOST_THROUGHPUT_PER_IOPS: f64 = 0.25;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Storage {
    pub kind: String,
    /// In GiB.
    pub size: i32,
    pub iops: Option<i32>,
    pub throughput: Option<i32>,
    /// The size up to which it grows by itself.
    pub ceiling: Option<i32>,
}

impl Database {
    pub(super) fn set_storage<T: Db>(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        let old = &self.storage;
        // Terraform's provider sends a zero for what a type of storage does not have.
        let (iops, throughput) =
            (settings.iops.filter(|&it| it != 0), settings.storage_throughput.filter(|&it| it != 0));
        let size = if self.engine.is_aurora() { 1 } else { settings.allocated_storage.unwrap_or(old.size) };
        let kind = settings.storage_type.clone().or(given(Some(old.kind.clone())));
        let kind = kind.unwrap_or_else(|| default_type::<T>(&self.engine, size, iops).into());
        admit!(
            cx,
            STORAGE,
            TYPES.contains(&kind.as_str()),
            code::INVALID_PARAMETER_VALUE,
            [StorageType],
            "Invalid storage type: {kind}"
        );
        let starts_magnetic = !T::IS_CLUSTER && old.kind.is_empty() && kind == MAGNETIC;
        admit!(
            cx,
            rules::RETIRED_VERSION,
            !starts_magnetic,
            code::INVALID_PARAMETER_COMBINATION,
            [StorageType],
            "RDS can't create the DB instance because magnetic storage is deprecated. Set StorageType to gp2, gp3, or io2."
        );

        let mut new = Storage { kind, size, iops, throughput, ceiling: old.ceiling };
        if new.kind == old.kind && new.size == old.size && iops.is_none() && throughput.is_none() {
            new = old.clone();
        } else if let Some(engine) = self.engine.kind() {
            admit!(
                cx,
                STORAGE,
                size >= old.size,
                code::INVALID_PARAMETER_COMBINATION,
                [AllocatedStorage],
                "{}",
                new.invalid(&self.engine, "storage size", size)
            );
            let limits = cx
                .catalog()
                .db_storage(engine, &new.kind)
                .filter(|_| !T::IS_CLUSTER || !matches!(&*new.kind, "gp2" | MAGNETIC));
            let unsupported = || {
                error!(
                    code::STORAGE_TYPE_NOT_SUPPORTED,
                    [StorageType, Engine],
                    "Invalid storage type for engine {}: {}",
                    self.engine.name,
                    new.kind
                )
            };
            if let Some(limits) = cx.admit(STORAGE, limits.ok_or_else(unsupported))? {
                new.admit(cx, &self.engine, &limits)?;
                new.complete(cx, &self.engine, old, &limits)?;
            }
        }
        admit!(
            cx,
            STORAGE,
            !old.kind.is_empty() || settings.max_allocated_storage != Some(size),
            code::INVALID_PARAMETER_COMBINATION,
            [MaxAllocatedStorage, AllocatedStorage],
            "Max storage size must be greater than storage size"
        );
        new.set_ceiling(cx, &self.engine, settings.max_allocated_storage)?;
        self.storage = new;
        Ok(())
    }
}

fn default_type<T: Db>(engine: &Engine, size: i32, iops: Option<i32>) -> &'static str {
    match iops {
        _ if engine.is_aurora() => "aurora",
        None if !T::IS_CLUSTER && size < SMALLEST_GP3 => "gp2",
        None if !T::IS_CLUSTER => "gp3",
        _ => "io1",
    }
}

fn is_within(range: &RangeInclusive<u32>, value: i32) -> bool {
    u32::try_from(value).is_ok_and(|value| range.contains(&value))
}

impl Storage {
    /// Checks what was asked for against the limits.
    fn admit(&self, cx: &Snapshot, engine: &Engine, limits: &StorageLimits) -> Result<()> {
        let (kind, size) = (&self.kind, self.size);
        admit!(
            cx,
            STORAGE,
            is_within(&limits.size_gib, size),
            code::INVALID_PARAMETER_COMBINATION,
            [AllocatedStorage, StorageType, Engine],
            "{}",
            self.invalid(engine, "storage size", size)
        );
        for (what, value, range) in
            [("iops value", self.iops, &limits.iops), ("storage throughput value", self.throughput, &limits.throughput)]
        {
            let Some(value) = value else { continue };
            admit!(
                cx,
                STORAGE,
                range.is_some(),
                code::INVALID_PARAMETER_COMBINATION,
                [Iops, StorageThroughput, StorageType],
                "You can't specify IOPS or storage throughput for storage type {kind}."
            );
            let threshold = limits.striped_from_gib.unwrap_or(0);
            let is_striped = size.unsigned_abs() >= threshold;
            admit!(
                cx,
                STORAGE,
                is_striped,
                code::INVALID_PARAMETER_COMBINATION,
                [Iops, StorageThroughput, AllocatedStorage, StorageType, Engine],
                "You can't specify IOPS or storage throughput for engine {} and a storage size less than {threshold}.",
                engine.name
            );
            admit!(
                cx,
                STORAGE,
                range.iter().all(|range| is_within(range, value)),
                code::INVALID_PARAMETER_COMBINATION,
                [Iops, StorageThroughput, StorageType, Engine],
                "{}",
                self.invalid(engine, what, value)
            );
        }
        Ok(())
    }

    /// Fills in what was not asked for, and checks the ratios that result.
    fn complete(&mut self, cx: &Snapshot, engine: &Engine, old: &Self, limits: &StorageLimits) -> Result<()> {
        let kept = |value: Option<i32>| value.filter(|_| old.kind == self.kind);
        if let Some(baseline) = limits.baseline(self.size.unsigned_abs()) {
            self.iops = self.iops.or(kept(old.iops).max(baseline.iops.try_into().ok()));
            self.throughput = self.throughput.or(kept(old.throughput).max(baseline.throughput.try_into().ok()));
            let ratio = f64::from(self.throughput.unwrap_or(0)) / f64::from(self.iops.unwrap_or(1));
            admit!(
                cx,
                STORAGE,
                ratio <= MOST_THROUGHPUT_PER_IOPS,
                code::INVALID_PARAMETER_COMBINATION,
                [Iops, StorageThroughput],
                "{}",
                self.invalid(engine, "storage throughput to iops ratio", ratio)
            );
        } else if let Some(ratios) = &limits.iops_per_gib {
            self.iops = self.iops.or(kept(old.iops));
            admit!(
                cx,
                STORAGE,
                self.iops.is_some(),
                code::INVALID_PARAMETER_COMBINATION,
                [Iops, StorageType],
                "The storage type {} requires iops to be specified.",
                self.kind
            );
            let ratio = f64::from(self.iops.unwrap_or(0)) / f64::from(self.size);
            admit!(
                cx,
                STORAGE,
                ratios.contains(&ratio),
                code::INVALID_PARAMETER_COMBINATION,
                [Iops, AllocatedStorage, StorageType, Engine],
                "{}",
                self.invalid(engine, "iops to storage (GB) ratio", format!("{ratio:.4}"))
            );
        }
        Ok(())
    }

    /// A ceiling at the present size turns growth off.
    fn set_ceiling(&mut self, cx: &Snapshot, engine: &Engine, wanted: Option<i32>) -> Result<()> {
        if let Some(ceiling) = wanted.filter(|&ceiling| ceiling != 0 && ceiling != self.size) {
            admit!(
                cx,
                STORAGE,
                ceiling > self.size,
                code::INVALID_PARAMETER_COMBINATION,
                [MaxAllocatedStorage, AllocatedStorage],
                "Max storage size must be greater than storage size"
            );
            let limits = engine.kind().and_then(|kind| cx.catalog().db_storage(kind, &self.kind));
            let is_a_tenth_more = i64::from(ceiling) * 10 >= i64::from(self.size) * 11;
            let is_valid = is_a_tenth_more && limits.is_none_or(|limits| is_within(&limits.size_gib, ceiling));
            admit!(
                cx,
                STORAGE,
                is_valid,
                code::INVALID_PARAMETER_COMBINATION,
                [MaxAllocatedStorage, AllocatedStorage, Engine],
                "{}",
                self.invalid(engine, "max storage size", ceiling)
            );
        }
        self.ceiling = wanted.or(self.ceiling).filter(|&ceiling| ceiling > self.size);
        Ok(())
    }

    fn invalid(&self, engine: &Engine, what: &str, value: impl std::fmt::Display) -> String {
        format!("Invalid {what} for engine name {} and storage type {}: {value}", engine.name, self.kind)
    }
}
