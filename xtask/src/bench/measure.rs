//! Timing, and the summing up of samples.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::contender::{Contender, Name};

/// How many seconds `work` takes.
pub fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let began = Instant::now();
    work()?;
    Ok(began.elapsed().as_secs_f64())
}

/// The seconds that a command takes: in all, of a processor itself, and of a processor in its children.
pub fn costs(command: &mut Command) -> Result<[f64; 3]> {
    const TICKS_A_SECOND: f64 = 100.0;
    /// Where `utime`, `stime`, `cutime` and `cstime` start among the fields behind the name.
    const FIRST_TIME: usize = 11;
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    // Linux tells a process's times until it is reaped.
    let ended = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let whole = seconds(|| Ok(waitid(WaitId::Pid(Pid::from_child(&child)), ended)?))?;
    let status = fs::read_to_string(format!("/proc/{}/stat", child.id()))?;
    ensure!(child.wait()?.success(), "{command:?} has failed");
    let fields = status.rsplit_once(')').context("the process has no name")?.1.split_whitespace();
    let ticks = fields.skip(FIRST_TIME).take(4).map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    Ok([whole, (ticks[0] + ticks[1]) / TICKS_A_SECOND, (ticks[2] + ticks[3]) / TICKS_A_SECOND])
}

/// Takes `count` samples, each of several figures, and returns the median of each figure.
pub fn medians<const N: usize>(count: usize, sample: impl FnMut(usize) -> Result<[f64; N]>) -> Result<[f64; N]> {
    (0..count).map(sample).collect::<Result<_>>().map(medians_of)
}

/// Each contender's medians. They take turns, so that a slow spell of the machine falls on all of them. A slow one
/// takes part in only every tenth round.
pub fn in_turns<const N: usize>(
    contenders: &[Contender],
    rounds: usize,
    sample: fn(&Contender) -> Result<[f64; N]>,
) -> Result<BTreeMap<Name, [f64; N]>> {
    let mut samples: BTreeMap<Name, Vec<_>> = BTreeMap::new();
    for round in 0..rounds {
        for contender in contenders.iter().filter(|contender| contender.name.is_quick() || round % 10 == 0) {
            samples.entry(contender.name).or_default().push(sample(contender)?);
        }
    }
    Ok(samples.into_iter().map(|(name, samples)| (name, medians_of(samples))).collect())
}

pub fn medians_of<const N: usize>(mut samples: Vec<[f64; N]>) -> [f64; N] {
    std::array::from_fn(|figure| {
        samples.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        samples[samples.len() / 2][figure]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_has_its_own_median() {
        let samples = [[1.0, 20.0], [9.0, 10.0], [2.0, 90.0]];
        assert_eq!(medians(3, |index| Ok(samples[index])).unwrap(), [2.0, 20.0]);
    }
}
