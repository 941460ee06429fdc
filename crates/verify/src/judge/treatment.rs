//! Which providers really run.

use mocklord_terraform::confinement::Support;
use mocklord_terraform::packages::Package;
use mocklord_terraform::plugin::schema::Mode;

use crate::Allowances;

/// HashiCorp's providers that change nothing outside the state.
const HARMLESS: &[&str] = &["cloudinit", "null", "random", "time", "tls"];
/// Those that write files and do nothing else.
const OF_FILES: &[&str] = &["archive", "local", "template"];
/// The data sources of those that only read.
const READERS: &[&str] = &["local_file", "local_sensitive_file", "template_cloudinit_config", "template_file"];
/// The types of either group that do more: they run a command, or connect to a host.
const EXCEPTIONS: &[&str] = &["local_command", "tls_certificate"];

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
        let names = [package.type_name(), package.source(), &package.address];
        match package.official_name() {
            Some("aws") => Self::Aws,
            _ if allowances
                .providers
                .iter()
                .any(|allowed| names.iter().any(|name| name.eq_ignore_ascii_case(allowed))) =>
            {
                Self::Allowed
            }
            Some(name) if HARMLESS.contains(&name) => Self::Harmless,
            Some(name) if OF_FILES.contains(&name) => Self::Files { is_confined: kernel >= Support::Files },
            _ => Self::Outside,
        }
    }

    /// Why a type gets a stand-in without being tried, if it does.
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
