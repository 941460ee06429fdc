//! Whether processes are waiting, as Linux tells in `/proc`. A thread that wants a processor and has none counts as running,
//! so a loaded machine only delays the answer.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

/// The name of each clock's own thread.
pub const OF_A_CLOCK: &str = "mocklord-clock";
/// The start of a provider's name. Linux keeps fifteen bytes of it.
const OF_A_PROVIDER: &str = "terraform-prov";
/// Enough for a thread's status.
const USUAL_SIZE: usize = 4096;

/// The processes of one run.
pub struct Family {
    pub providers: Vec<u32>,
    pub terraforms: BTreeSet<u32>,
    /// They may be at work for other runs too.
    pub servers: Vec<u32>,
}

impl Family {
    /// A message may pass from a thread that is looked at later to one that was looked at before. So it looks twice, and
    /// none of the run's own threads may have run in between.
    pub fn is_waiting(&self) -> bool {
        self.look().is_some_and(|first| self.look() == Some(first))
    }

    /// How often each of the run's own threads has gone to sleep, if all threads sleep.
    fn look(&self) -> Option<Vec<u64>> {
        let mut naps = Vec::new();
        for &process in &self.providers {
            naps.extend(sleepers(process)?);
        }
        for &process in &self.terraforms {
            naps.extend(sleepers(process)?);
            for child in threads_of(process).iter().flat_map(Thread::children) {
                // Any other child is a provisioner's command, whose time is real.
                Thread::main_of(child).status().filter(|status| status.name.starts_with(OF_A_PROVIDER))?;
                naps.extend(sleepers(child)?);
            }
        }
        self.servers.iter().try_for_each(|&process| sleepers(process).map(drop))?;
        Some(naps)
    }
}

fn sleepers(process: u32) -> Option<Vec<u64>> {
    let threads = threads_of(process);
    let statuses = threads.iter().filter_map(Thread::status).filter(|status| status.name != OF_A_CLOCK);
    statuses.map(|status| matches!(status.state, 'S' | 'Z').then_some(status.naps)).collect()
}

/// None if it has ended.
pub fn threads_of(process: u32) -> Vec<Thread> {
    let entries = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    entries.map(|entry| Thread(entry.path())).collect()
}

pub struct Thread(PathBuf);

pub struct Status {
    name: String,
    pub state: char,
    naps: u64,
}

impl Thread {
    fn main_of(process: u32) -> Self {
        Self(format!("/proc/{process}").into())
    }

    pub fn status(&self) -> Option<Status> {
        let text = self.read("status")?;
        let field = |name: &str| Some(text.lines().find_map(|line| line.strip_prefix(name))?.trim());
        let naps = field("voluntary_ctxt_switches:")?.parse().ok()?;
        Some(Status { name: field("Name:")?.into(), state: field("State:")?.chars().next()?, naps })
    }

    /// The address of its next instruction, while it does not run.
    pub fn position(&self) -> Option<u64> {
        u64::from_str_radix(self.read("syscall")?.split_whitespace().last()?.strip_prefix("0x")?, 16).ok()
    }

    fn children(&self) -> Vec<u32> {
        self.read("children").unwrap_or_default().split_whitespace().flat_map(str::parse).collect()
    }

    /// These files give their size as 0, so `fs::read_to_string` would take them a few bytes at a time.
    fn read(&self, name: &str) -> Option<String> {
        let mut text = String::with_capacity(USUAL_SIZE);
        File::open(self.0.join(name)).ok()?.take(u64::MAX).read_to_string(&mut text).ok()?;
        Some(text)
    }
}
