//! What nearly every file here needs.

pub use std::collections::BTreeMap;

pub use mocklord_core::arn::Arn;
pub use mocklord_core::prelude::*;
pub use mocklord_core::text::is_made_of;
pub use mocklord_wire::model::{layered, reshape};

pub(crate) use crate::code;
pub use crate::record::{Record, Settings, TagMap};
pub use crate::rules::{DOMAIN, LOGGING, MAPPING, PARTS, SETTINGS, quotas};

/// An admission rule whose refusal is a `BadRequestException`, as nearly all of API Gateway's are.
macro_rules! require {
    ($cx:expr, $rule:expr, $holds:expr, $($error:tt)+) => {
        admit!($cx, $rule, $holds, code::BAD_REQUEST, $($error)+)
    };
}

pub(crate) use require;

/// API Gateway takes an empty text for an absent one.
pub trait OptionalText {
    fn or_empty(&self) -> &str;

    fn given(&self) -> Option<&str> {
        Some(self.or_empty()).filter(|text| !text.is_empty())
    }
}

impl OptionalText for Option<String> {
    fn or_empty(&self) -> &str {
        self.as_deref().unwrap_or_default()
    }
}

impl OptionalText for String {
    fn or_empty(&self) -> &str {
        self
    }
}
