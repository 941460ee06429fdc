//! Building requests and reading replies.

use crate::Json;

/// One member of every item of a list.
pub fn each(list: &Json, member: &str) -> Vec<Json> {
    list.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}

/// A request with some parameters added or replaced.
pub fn with(mut request: Json, changes: Json) -> Json {
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    request
}
