//! Advancing the clock, and doing what AWS would have done in that time.
//!
//! Nothing else makes a resource come due. So the state never changes unless the recording says that it did.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use mocklord_core::scope::Scope;
use mocklord_core::store::{AnyResource, GeneratedValues, Tx, Values};
use mocklord_wire::ensure;
use mocklord_wire::error::{About, Result};
use mocklord_wire::time::Timestamp;

use super::{Cloud, Commit, State};
use crate::code;

/// How far a clock can be ahead, so that every time can still be written down.
const LONGEST_LEAD_YEARS: u64 = 100;

impl Cloud {
    /// `given` takes the place of generated values. Each has its resource before its name, as in `ACCOUNT/REGION/ID/name`.
    pub fn advance(&self, state: &State, from: Timestamp, by: Duration, given: &Values) -> Result<Commit> {
        let clock_lead = state.clock_lead + by;
        ensure!(
            clock_lead <= Duration::from_hours(LONGEST_LEAD_YEARS * 366 * 24),
            code::INVALID_DURATION,
            [About::OwnLimit],
            "The clock can be at most {LONGEST_LEAD_YEARS} years ahead"
        );
        let mut commit = Commit {
            state: State { clock_lead, ..state.clone() },
            changes: Vec::new(),
            values: Values::new(),
            unused: Values::new(),
            delays: BTreeMap::new(),
        };
        for (time, scope, record) in self.due(state, from, from + by) {
            let prefix = format!("{}/{}/{}/", scope.account, scope.region, record.key().name);
            let own = given
                .range(prefix.clone()..)
                .map_while(|(name, value)| Some((name.strip_prefix(&prefix)?.into(), value.clone())));
            let key = [prefix.as_bytes(), &time.millis().to_le_bytes()].concat();
            let cx = self.snapshot(&commit.state, scope, time).admitted(true);
            let mut tx = Tx::new(cx, GeneratedValues::new(key, own.collect()));
            // What cannot be done, such as the maintenance of a stopped database, stays due.
            if record.do_what_is_due(&mut tx).is_ok() {
                let draft = tx.finish();
                let (values, _) = draft.generated.into_values();
                commit.values.extend(values.into_iter().map(|(name, value)| (format!("{prefix}{name}"), value)));
                commit.changes.extend(draft.changes);
                commit.state.store = draft.store;
            }
        }
        Ok(commit)
    }

    /// The resources that are due by the end of a stretch of time, the earliest first.
    fn due(&self, state: &State, from: Timestamp, to: Timestamp) -> Vec<(Timestamp, Scope, Arc<dyn AnyResource>)> {
        let mut due = Vec::new();
        let mut consider = |scope: &Scope, record: &Arc<dyn AnyResource>| {
            let time = record.due_time(from).filter(|time| *time <= to);
            due.extend(time.map(|time| (time.max(from), scope.clone(), Arc::clone(record))));
        };
        for scope in state.scopes() {
            self.snapshot(state, scope.clone(), from).entries().for_each(|entry| consider(scope, &entry.record));
        }
        state.global_entries().for_each(|(origin, entry)| consider(origin, &entry.record));
        due.sort_by_key(|(time, ..)| *time);
        due
    }
}
