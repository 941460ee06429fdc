//! Tells the calls of earlier releases from today's, and hands them to their services' migrations.
//!
//! Only an action that has a migration needs to be dated, so only its lines can have a `revision`.

use std::ptr;

use mocklord_core::store::Values;
use serde::{Deserialize, Serialize};

use crate::cloud::Call;

/// Which behaviour of its action a line was recorded under.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Revision {
    #[serde(rename = "1")]
    First,
    #[serde(rename = "2")]
    Current,
}

/// Has a call that was just read run as it did when it was recorded. A line that a person wrote means today's action.
pub fn migrate(call: &mut Call, values: &mut Values, revision: Option<Revision>, is_recorded: bool) {
    let Some(migration) = call.service.migration(call.action.name) else { return };
    let looks_older = (migration.is_older)(values);
    if is_recorded && revision.map_or(looks_older, |revision| revision == Revision::First) {
        call.action = &migration.action;
    }
}

/// What a call's line has to say, so that it is read as it ran.
pub fn revision(call: &Call, values: &Values) -> Option<Revision> {
    let migration = call.service.migration(call.action.name)?;
    if ptr::eq(call.action, &migration.action) {
        return Some(Revision::First);
    }
    (migration.is_older)(&mut values.clone()).then_some(Revision::Current)
}
