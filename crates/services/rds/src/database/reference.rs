//! A reference to a database that may be in another region, and may be renamed.

use mocklord_core::scope::Scope;

use crate::prelude::*;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DbReference {
    pub scope: Scope,
    resource_id: String,
}

impl DbReference {
    pub fn of(cx: &Snapshot, record: &impl Db) -> Self {
        Self { scope: cx.scope().clone(), resource_id: record.db().stored_id().to_owned() }
    }

    pub fn find<T: Db>(&self, cx: &Snapshot) -> Option<Arc<T>> {
        cx.at(self.scope.clone()).find_by(T::BY_RESOURCE_ID, &self.resource_id)
    }

    pub fn arn<T: Db>(&self, cx: &Snapshot) -> Option<String> {
        T::KIND.arn?.fill(&self.scope, self.find::<T>(cx)?.id().as_str())
    }

    /// Its name if it is in this region, and else its ARN.
    pub fn shown<T: Db>(&self, cx: &Snapshot) -> Option<String> {
        if self.scope == *cx.scope() { self.find::<T>(cx)?.id().shown() } else { self.arn::<T>(cx) }
    }

    /// Changes the database, if it is still there.
    pub fn update<T: Db>(&self, tx: &mut Tx, change: impl FnOnce(&mut T)) {
        if let Some(mut record) = self.find::<T>(tx).map(Arc::unwrap_or_clone) {
            change(&mut record);
            tx.within(self.scope.clone(), |tx| tx.put(record));
        }
    }
}
