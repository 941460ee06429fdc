//! The sizes and speeds that each type of volume allows.

use std::ops::RangeInclusive;

use api::VolumeType;

use crate::prelude::*;

const GP3_IOPS: i32 = 3000;
const GP3_THROUGHPUT: i32 = 125;

/// A volume's type, size and speed.
#[derive(Debug, Clone, PartialEq)]
pub struct Disk {
    pub kind: VolumeType,
    /// In GiB.
    pub size: i32,
    pub iops: Option<i32>,
    /// In MiB/s.
    pub throughput: Option<i32>,
    pub is_multi_attach: bool,
}

struct Limits {
    size: RangeInclusive<i32>,
    /// The IOPS that can be asked for, and the most for each GiB.
    iops: Option<(RangeInclusive<i32>, i32)>,
}

fn limits(kind: &VolumeType) -> Option<Limits> {
    let (size, iops) = match kind {
        VolumeType::Standard => (1..=1024, None),
        VolumeType::Gp2 => (1..=16_384, None),
        VolumeType::Gp3 => (1..=65_536, Some((GP3_IOPS..=80_000, 500))),
        VolumeType::Gp3a => (1..=65_536, Some((1000..=80_000, i32::MAX))),
        VolumeType::Io2a => (4..=65_536, Some((100..=256_000, i32::MAX))),
        VolumeType::Io1 => (4..=16_384, Some((100..=64_000, 50))),
        VolumeType::Io2 => (4..=65_536, Some((100..=256_000, 1000))),
        VolumeType::St1 | VolumeType::Sc1 => (125..=16_384, None),
        VolumeType::Unlisted(_) => return None,
    };
    Some(Limits { size, iops })
}

impl Disk {
    /// Checks what a request asks for, and fills in the speeds that follow from the type.
    pub fn admitted(self, cx: &Snapshot) -> Result<Self> {
        ensure!(
            self.size > 0,
            code::INVALID_PARAMETER_VALUE,
            [Size, VolumeSize],
            "Volume of {}GiB is too small; minimum is 1GiB.",
            self.size
        );
        if let Some(limits) = limits(&self.kind) {
            cx.admit(rules::VOLUME_LIMITS, self.check_parameters(&limits).and_then(|()| self.check_values(&limits)))?;
        }
        Ok(match self.kind {
            VolumeType::Gp2 => Self { iops: Some(self.size.saturating_mul(3).clamp(100, 16_000)), ..self },
            VolumeType::Gp3 | VolumeType::Gp3a => Self {
                iops: self.iops.or(Some(GP3_IOPS)),
                throughput: self.throughput.or(Some(GP3_THROUGHPUT)),
                ..self
            },
            _ => self,
        })
    }

    /// The IOPS, if they were asked for and do not merely follow from the size.
    pub fn provisioned_iops(&self) -> Option<i32> {
        self.iops.filter(|_| takes_iops(&self.kind))
    }

    fn check_parameters(&self, limits: &Limits) -> Result<()> {
        let kind = &self.kind;
        let is_io = matches!(kind, VolumeType::Io1 | VolumeType::Io2 | VolumeType::Io2a);
        ensure!(
            self.iops.is_none() || limits.iops.is_some(),
            code::INVALID_PARAMETER_COMBINATION,
            [Iops, VolumeType],
            "The parameter iops is not supported for {kind} volumes."
        );
        ensure!(
            self.throughput.is_none() || matches!(kind, VolumeType::Gp3 | VolumeType::Gp3a),
            code::INVALID_PARAMETER_COMBINATION,
            [Throughput, VolumeType],
            "The throughput parameter is not supported for {kind} volumes."
        );
        ensure!(
            self.iops.is_some() || !is_io,
            code::INVALID_PARAMETER_COMBINATION,
            [Iops, VolumeType],
            "The parameter iops must be specified for {kind} volumes."
        );
        ensure!(
            !self.is_multi_attach || is_io,
            code::INVALID_PARAMETER_COMBINATION,
            [MultiAttachEnabled, VolumeType],
            "The parameter multi-attach-enabled is not supported for {kind} volumes."
        );
        Ok(())
    }

    fn check_values(&self, limits: &Limits) -> Result<()> {
        within(&format!("Volume of {}GiB", self.size), self.size, &limits.size, ["small", "large"])?;
        if let (Some(iops), Some((range, per_gib))) = (self.iops, &limits.iops) {
            within(&format!("Volume iops of {iops}"), iops, range, ["low", "high"])?;
            let is_baseline = self.kind == VolumeType::Gp3 && iops == GP3_IOPS;
            let ratio = f64::from(iops) / f64::from(self.size);
            ensure!(
                is_baseline || ratio <= f64::from(*per_gib),
                code::INVALID_PARAMETER_VALUE,
                [Iops, Size, VolumeSize, VolumeType],
                "Iops to volume size ratio of {ratio:.6} is too high; maximum is {per_gib}"
            );
        }
        if let Some(throughput) = self.throughput {
            within(
                &format!("Volume throughput of {throughput}"),
                throughput,
                &(GP3_THROUGHPUT..=2000),
                ["low", "high"],
            )?;
            let ratio = f64::from(throughput) / f64::from(self.iops.unwrap_or(GP3_IOPS));
            ensure!(
                ratio <= 0.25,
                code::INVALID_PARAMETER_VALUE,
                [Throughput, Iops],
                "Throughput (MiBps) to iops ratio of {ratio:.6} is too high; maximum is 0.250000 MiBps per iops."
            );
        }
        Ok(())
    }
}

pub fn takes_iops(kind: &VolumeType) -> bool {
    limits(kind).is_none_or(|limits| limits.iops.is_some())
}

fn within(what: &str, value: i32, range: &RangeInclusive<i32>, [below, above]: [&str; 2]) -> Result<()> {
    ensure!(
        value >= *range.start(),
        code::INVALID_PARAMETER_VALUE,
        [Size, VolumeSize, Iops, Throughput, VolumeType],
        "{what} is too {below}; minimum is {}.",
        range.start()
    );
    ensure!(
        value <= *range.end(),
        code::INVALID_PARAMETER_VALUE,
        [Size, VolumeSize, Iops, Throughput, VolumeType],
        "{what} is too {above}; maximum is {}.",
        range.end()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn speeds_suit_the_type_and_the_size() {
        let aws = Aws::start();
        for (changes, code) in [
            (json!({"VolumeType": "gp2", "Iops": 100}), "InvalidParameterCombination"),
            (json!({"VolumeType": "io2"}), "InvalidParameterCombination"),
            (json!({"VolumeType": "gp3", "MultiAttachEnabled": true}), "InvalidParameterCombination"),
            (json!({"VolumeType": "io1", "Iops": 501}), "InvalidParameterValue"),
            (json!({"VolumeType": "gp3", "Iops": 5001}), "InvalidParameterValue"),
            (json!({"VolumeType": "gp3", "Throughput": 751}), "InvalidParameterValue"),
            (json!({"Size": null}), "MissingParameter"),
        ] {
            aws.refused("CreateVolume", with(json!({"AvailabilityZone": "us-east-1a", "Size": 10}), changes), code);
        }
    }
}
