//! Child processes that cannot outlive this one, however it ends.

use std::io;

use tokio::process::{Child, Command};

use crate::confinement::Confinement;

/// A child and its descendants. Dropping it kills them all.
pub struct Process {
    pub child: Child,
    #[cfg(unix)]
    _watchdog: Watchdog,
}

impl Process {
    pub fn spawn(command: &mut Command, confinement: &Confinement) -> io::Result<Self> {
        #[cfg(unix)]
        let watchdog = Watchdog::start()?;
        #[cfg(unix)]
        command.process_group(watchdog.group().as_raw_pid());
        Ok(Self {
            child: confinement.spawn(command.kill_on_drop(true))?,
            #[cfg(unix)]
            _watchdog: watchdog,
        })
    }
}

/// Waits for the child's end, so that its processor time counts as ours, and it writes nothing afterwards.
#[cfg(unix)]
impl Drop for Process {
    fn drop(&mut self) {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

        let child = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        if let Some(child) = child.filter(|_| self.child.start_kill().is_ok()) {
            // It is left for tokio to reap, and this fails only if that has happened.
            let _ = waitid(WaitId::Pid(child), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
        }
    }
}

/// A shell that leads a process group, and kills that group when its input ends. The kernel ends that input with this
/// process, even after `kill -9`.
#[cfg(unix)]
struct Watchdog(std::process::Child);

#[cfg(unix)]
impl Watchdog {
    fn start() -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::{Command, Stdio};

        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]).env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn group(&self) -> rustix::process::Pid {
        rustix::process::Pid::from_child(&self.0)
    }
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        // Both fail only if the group has ended already.
        let _ = rustix::process::kill_process_group(self.group(), rustix::process::Signal::KILL);
        let _ = self.0.wait();
    }
}
