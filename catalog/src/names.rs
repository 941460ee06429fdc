//! Closed sets of values, each with AWS's spelling.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// The text is none of a set's values.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a known value")]
pub struct UnknownName;

macro_rules! names {
    ($($(#[$doc:meta])* $set:ident { $($variant:ident = $name:literal),+ $(,)? })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
        pub enum $set {
            $(#[serde(rename = $name)] $variant),+
        }

        impl $set {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }
        }

        impl FromStr for $set {
            type Err = UnknownName;

            fn from_str(name: &str) -> Result<Self, UnknownName> {
                match name {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(UnknownName),
                }
            }
        }

        impl fmt::Display for $set {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(self.as_str())
            }
        }
    )+};
}

names! {
    Architecture { I386 = "i386", X86_64 = "x86_64", Arm64 = "arm64", X86_64Mac = "x86_64_mac", Arm64Mac = "arm64_mac" }
    /// Whether a change takes effect at once (`Dynamic`) or needs a reboot.
    ApplyType { Static = "static", Dynamic = "dynamic" }
    /// Only an image can be `UefiPreferred`.
    BootMode { LegacyBios = "legacy-bios", Uefi = "uefi", UefiPreferred = "uefi-preferred" }
    DataType { Boolean = "boolean", Integer = "integer", Float = "float", String = "string", List = "list" }
    EbsOptimizedSupport { Unsupported = "unsupported", Supported = "supported", Default = "default" }
    /// A database engine without its edition.
    EngineKind {
        AuroraMysql = "aurora-mysql", AuroraPostgresql = "aurora-postgresql", Db2 = "db2", Mariadb = "mariadb",
        Mysql = "mysql", Oracle = "oracle", Postgres = "postgres", SqlServer = "sqlserver",
    }
    Hypervisor { Nitro = "nitro", Xen = "xen" }
    PlacementStrategy { Cluster = "cluster", Partition = "partition", Spread = "spread" }
    RootDeviceType { Ebs = "ebs", InstanceStore = "instance-store" }
    Support { Unsupported = "unsupported", Supported = "supported", Required = "required" }
    UsageClass { OnDemand = "on-demand", Spot = "spot", CapacityBlock = "capacity-block" }
    VirtualizationType { Hvm = "hvm", Paravirtual = "paravirtual" }
    VolumeType { Standard = "standard", Gp2 = "gp2", Gp3 = "gp3", Io1 = "io1", Io2 = "io2" }
}
