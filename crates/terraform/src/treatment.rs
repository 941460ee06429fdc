//! Which providers really run.

use serde::{Deserialize, Serialize};

use crate::confinement::Support;
use crate::packages::Package;
use crate::plugin::schema::Mode;

/// HashiCorp's providers that change nothing outside the state.
const HARMLESS: &[&str] = &["cloudinit", "null", "random", "time", "tls"];
/// Those that write files and do nothing else.
const OF_FILES: &[&str] = &["archive", "local", "template"];
/// The data sources of those that only read.
const READERS: &[&str] = &["local_file", "local_sensitive_file", "template_cloudinit_config", "template_file"];
/// The types of either group that do more: they run a command, or connect to a host.
const EXCEPTIONS: &[&str] = &["local_command", "tls_certificate"];

/// What may really act on the world.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Allowances {
    /// By type, `namespace/type` or address.
    pub providers: Vec<String>,
    pub provisioners: bool,
    pub endpoints: bool,
}

impl Allowances {
    /// `address` is `host/namespace/type`.
    pub fn has_provider(&self, address: &str) -> bool {
        let endings = address.match_indices('/').map(|(at, _)| &address[at + 1..]);
        let mut names = endings.chain([address]);
        names.any(|name| self.providers.iter().any(|allowed| name.eq_ignore_ascii_case(allowed)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// It runs against the sandbox.
    Aws,
    Harmless,
    /// It runs if the kernel confines it to the copy.
    Files {
        is_confined: bool,
    },
    /// It runs unconfined, as the user asked.
    Allowed,
    /// It gives its schema, and is never configured.
    Outside,
}

impl Treatment {
    pub fn of(package: &Package, allowances: &Allowances, kernel: Support) -> Self {
        match package.official_name() {
            Some("aws") => Self::Aws,
            _ if allowances.has_provider(&package.address) => Self::Allowed,
            Some(name) if HARMLESS.contains(&name) => Self::Harmless,
            Some(name) if OF_FILES.contains(&name) => Self::Files { is_confined: kernel >= Support::Files },
            _ => Self::Outside,
        }
    }

    /// Why the provider must not be asked about a type, if it must not.
    pub fn reason_not_to_run(self, package: &Package, mode: Mode, type_name: &str) -> Option<String> {
        let acts_outside = match self {
            Self::Aws | Self::Allowed => false,
            _ if EXCEPTIONS.contains(&type_name) => true,
            Self::Harmless => false,
            Self::Files { is_confined } => !(is_confined || mode == Mode::Data && READERS.contains(&type_name)),
            Self::Outside => true,
        };
        acts_outside.then(|| {
            format!(
                "the provider {} acts on the outside world; --allow-provider {} runs it",
                package.source(),
                package.type_name()
            )
        })
    }
}
