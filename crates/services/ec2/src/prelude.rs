//! What nearly every EC2 resource's file needs.

pub(super) use mocklord_catalog::WithCatalog;
pub(super) use mocklord_core::prelude::*;
pub(super) use mocklord_core::rules as general_rules;
pub(super) use mocklord_wire::model::{layered, reshape};

pub(super) use super::common::*;
pub(super) use super::lending::{Lendable, describe_usable};
pub(super) use super::rules::{self, quota};
pub(super) use super::{api, code, tags};
