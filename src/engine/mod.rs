//! The one mutable place: the present state, and the writer that replaces it.

use std::sync::Arc;

use arc_swap::ArcSwap;
use tokio::sync::Mutex;

use crate::clock::Timestamp;
use crate::cloud::{Call, Circumstances, Cloud, State};
use crate::error::Result;
use crate::services::Output;

pub struct Engine {
    pub cloud: Cloud,
    pub state: ArcSwap<State>,
    writer: Mutex<()>,
}

impl Engine {
    pub fn new(cloud: Cloud, seed: u64) -> Self {
        Self { cloud, state: ArcSwap::from_pointee(State::default().seeded(seed)), writer: Mutex::new(()) }
    }

    pub async fn call(&self, call: &Call) -> Result<Output> {
        let _writer = self.writer.lock().await;
        let outcome = self.cloud.execute(&self.state.load(), call, Circumstances::live(Timestamp::now()))?;
        if let Some(commit) = outcome.commit {
            tracing::info!("{} {:?} not modelled: {:?}", call.action.name, commit.changes.first(), call.unmodelled());
            self.state.store(Arc::new(commit.state));
        }
        Ok(outcome.output)
    }
}
