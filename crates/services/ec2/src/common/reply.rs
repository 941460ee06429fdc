//! Builds the members of replies.

use mocklord_core::prelude::*;

use crate::api;

impl From<bool> for api::AttributeBooleanValue {
    fn from(value: bool) -> Self {
        Self { value: Some(value) }
    }
}

/// Any value as a text member of a reply.
pub fn text(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

/// For an action that works on each item by itself: the items that it failed on.
pub fn unsuccessful(ids: &[String], mut work: impl FnMut(&str) -> Result<()>) -> Vec<api::UnsuccessfulItem> {
    let failure = |id: &String| {
        let error = work(id).err()?;
        let error = api::UnsuccessfulItemError { code: text(error.code()), message: text(error.message()) };
        Some(api::UnsuccessfulItem { resource_id: text(id), error: Some(error) })
    };
    ids.iter().filter_map(failure).collect()
}

/// The `Operator` of a resource that no service manages for the user.
pub fn unmanaged() -> Option<api::OperatorResponse> {
    Some(api::OperatorResponse { managed: Some(false), ..Default::default() })
}
