//! What nearly every file of RDS needs.

pub(super) use super::database::{Database, Db};
pub(super) use super::listing::{self, Listing};
pub(super) use super::rules::{self, quota};
pub(super) use super::tags::TAGS;
pub(super) use super::{api, names, tags};
pub use crate::catalog::EngineKind;
pub use crate::services::common::rules::{EC2_REFERENCE, IAM_REFERENCE, KMS_REFERENCE, NAME_FORMAT, PARAMETER_VALUE};
pub use crate::services::common::text::{given, is_made_of};
pub use crate::services::prelude::*;

pub const INVALID: &str = "InvalidParameterValue";
pub const COMBINATION: &str = "InvalidParameterCombination";
