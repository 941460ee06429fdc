//! The kernel's layer of safety: Landlock lets a process and its children write in one folder and connect to one port.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{io, thread};

use tokio::process::{Child, Command};

/// What this kernel can enforce.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    Nothing,
    /// Since Linux 6.2.
    Files,
    /// Since Linux 6.7.
    FilesAndNetwork,
}

impl Support {
    pub fn of_this_kernel() -> Self {
        static SUPPORT: LazyLock<Support> = LazyLock::new(|| {
            let works = |support: &Support| {
                let trial = Confinement { support: *support, folder: "/".into(), network: Network::Closed };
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
    Open,
}

#[derive(Debug, Clone)]
pub struct Confinement {
    /// How much of it is enforced.
    pub support: Support,
    /// Where files may be written.
    pub folder: PathBuf,
    pub network: Network,
}

impl Confinement {
    pub fn none() -> Self {
        Self { support: Support::Nothing, folder: "/".into(), network: Network::Open }
    }

    pub(crate) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let runtime = tokio::runtime::Handle::current();
        self.on_confined_thread(|| {
            let _entered = runtime.enter();
            command.spawn()
        })
    }

    /// Landlock binds one thread and what it starts, so the rest of this process stays free.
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
    fn restrict_this_thread(&self) -> Result<(), landlock::RulesetError> {
        use landlock::{
            ABI, AccessFs, AccessNet, CompatLevel, Compatible, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr,
            path_beneath_rules,
        };

        let writing = AccessFs::from_write(ABI::V3);
        let limits_network = self.support == Support::FilesAndNetwork && self.network != Network::Open;
        let mut ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(writing)?;
        if limits_network {
            ruleset = ruleset.handle_access(AccessNet::ConnectTcp)?;
        }
        let mut ruleset =
            ruleset.create()?.add_rules(path_beneath_rules([&*self.folder, "/dev/null".as_ref()], writing))?;
        if let (true, Network::Port(port)) = (limits_network, self.network) {
            ruleset = ruleset.add_rule(NetPort::new(port, AccessNet::ConnectTcp))?;
        }
        ruleset.restrict_self()?;
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    fn restrict_this_thread(&self) -> Result<(), &'static str> {
        Err("only Linux has Landlock")
    }
}
