//! The kernel's layer of safety: a process and its children can change only one folder, and connect only to one port.
//!
//! Landlock knows paths and ports. A seccomp filter closes what Landlock leaves open, on this kernel or an older one.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod seccomp;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{io, thread};

use tokio::process::{Child, Command};

/// What this kernel can enforce.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    Nothing,
    /// Since Linux 6.2. A process that may connect to one port can connect to any.
    Files,
    /// Since Linux 6.7.
    FilesAndNetwork,
}

impl Support {
    pub fn of_this_kernel() -> Self {
        static SUPPORT: LazyLock<Support> = LazyLock::new(|| {
            let works = |&support: &Support| {
                let trial = Confinement { support, network: Network::Closed, ..Confinement::none() };
                trial.on_confined_thread(|| Ok(())).is_ok()
            };
            [Support::FilesAndNetwork, Support::Files].into_iter().find(works).unwrap_or(Support::Nothing)
        });
        *SUPPORT
    }
}

/// The TCP connections that are allowed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Network {
    Closed,
    Port(u16),
    /// Any, and whatever it takes to resolve a name.
    Open,
}

/// What a process needs of the others on this machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It connects to the relay's sockets, and sends Mocklord the null signal to learn whether it still runs.
    Terraform,
    /// It listens on a socket.
    Provider,
    /// Nothing.
    Command,
}

#[derive(Debug, Clone)]
pub struct Confinement {
    /// How much of it is enforced.
    pub support: Support,
    /// Where files may be written.
    pub folder: PathBuf,
    pub network: Network,
    pub role: Role,
}

impl Confinement {
    pub fn none() -> Self {
        Self { support: Support::Nothing, folder: "/".into(), network: Network::Open, role: Role::Command }
    }

    pub(crate) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let runtime = tokio::runtime::Handle::current();
        self.on_confined_thread(|| {
            let _entered = runtime.enter();
            command.spawn()
        })
    }

    /// Each restriction binds one thread and what it starts, so the rest of this process stays free.
    fn on_confined_thread<T: Send>(&self, work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        let confined = || {
            if self.support != Support::Nothing {
                self.restrict_this_thread().map_err(io::Error::other)?;
            }
            work()
        };
        thread::scope(|scope| scope.spawn(confined).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    #[cfg(target_os = "linux")]
    fn restrict_this_thread(&self) -> anyhow::Result<()> {
        landlock::restrict(self)?;
        drop_privileges()?;
        seccomp::restrict(self)
    }

    #[cfg(not(target_os = "linux"))]
    fn restrict_this_thread(&self) -> anyhow::Result<()> {
        anyhow::bail!("only Linux has Landlock")
    }
}

/// Root, as in most CI containers, keeps only its access to files. Under Landlock no program gets the rest back.
#[cfg(target_os = "linux")]
fn drop_privileges() -> io::Result<()> {
    use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

    let kept = capabilities(None)?.effective & (CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH);
    let sets = CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    Ok(set_capabilities(None, sets)?)
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
