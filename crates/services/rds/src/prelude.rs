//! What nearly every file of RDS needs.

pub use mocklord_catalog::{EngineKind, WithCatalog};
pub use mocklord_core::access::{Job, Need};
pub use mocklord_core::policy::UNKNOWN;
pub use mocklord_core::prelude::*;
pub use mocklord_core::rules::{EC2_REFERENCE, IAM_REFERENCE, KMS_REFERENCE, NAME_FORMAT, PARAMETER_VALUE};
pub use mocklord_core::text::{given, is_made_of};

pub(super) use super::database::{Database, Db};
pub(super) use super::listing::{self, Listing};
pub(super) use super::rules::{self, quota};
pub(super) use super::tags::TAGS;
pub(super) use super::{access, api, code, names, tags};
