//! What is the same for every call: the catalog, the user's policy, and what a region starts with.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::tables::Tables;
use super::{Draft, Draws, Policy, Snapshot, Store, Tx, Values};
use crate::catalog::Catalog;
use crate::clock::Timestamp;
use crate::error::Result;
use crate::scope::Scope;

/// How many untouched scopes are kept ready.
const FURNISHED_KEPT: usize = 256;

pub struct World {
    pub(super) catalog: Catalog,
    pub(super) policy: Policy,
    furnish: fn(&mut Tx) -> Result<()>,
    furnished: Mutex<HashMap<Scope, Tables>>,
}

impl World {
    /// `furnish` creates what a new account has in a region. It runs with a fixed seed and time, so its result is a
    /// function of the scope and the catalog alone.
    pub fn new(catalog: Catalog, policy: Policy, furnish: fn(&mut Tx) -> Result<()>) -> Arc<Self> {
        Arc::new(Self { catalog, policy, furnish, furnished: Mutex::default() })
    }

    pub(super) fn tables(self: &Arc<Self>, store: &Store, scope: &Scope) -> Tables {
        if let Some(tables) = store.0.get(scope) {
            return tables.clone();
        }
        if scope.is_global() {
            return Tables::default();
        }
        let furnished = || self.furnished.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tables) = furnished().get(scope) {
            return tables.clone();
        }
        let draft = self.furnish(store, scope, Values::new());
        let draft = draft.inspect_err(|error| tracing::warn!("{} starts without its defaults: {error}", scope.region));
        let tables = draft.ok().and_then(|draft| draft.store.0.get(scope).cloned()).unwrap_or_default();
        let mut furnished = furnished();
        if furnished.len() >= FURNISHED_KEPT {
            furnished.clear();
        }
        furnished.insert(scope.clone(), tables.clone());
        tables
    }

    /// The store with the scope as a new account has it, but for the values that are given.
    pub fn furnish(self: &Arc<Self>, store: &Store, scope: &Scope, given: Values) -> Result<Draft> {
        let bare = Store(store.0.insert(scope.clone(), Tables::default()));
        let snapshot = Snapshot::new(self, &bare, scope.clone(), Timestamp::GENESIS).admitted(true);
        let mut tx = Tx::new(snapshot, Draws::new(Vec::new(), given));
        tx.as_default("default", self.furnish)?;
        Ok(tx.finish())
    }
}
