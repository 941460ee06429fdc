//! What nearly every EC2 resource's file needs.

pub(super) use super::request::*;
pub(super) use super::rules::{self, quota};
pub(super) use super::{api, tags};
pub(super) use crate::services::general_rules;
pub(super) use crate::services::prelude::*;
