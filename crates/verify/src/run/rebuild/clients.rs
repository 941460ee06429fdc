//! The provider, for each account and region of the states. It is given values that no user would write, and may crash on them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::{StreamExt, stream};
use mocklord_core::scope::Scope;
use mocklord_terraform::plugin::Provider;

use super::Node;
use super::resource::{Client, Lessons};
use crate::run::relay::Shared;

/// How many resources are with the provider at once.
const AT_ONCE: usize = 16;

pub struct Clients<'a> {
    provider: &'a Arc<Provider>,
    shared: &'a Arc<Shared>,
    lessons: &'a Lessons,
    by_scope: BTreeMap<Scope, Client<'a>>,
}

impl<'a> Clients<'a> {
    pub async fn start(
        provider: &'a Arc<Provider>,
        shared: &'a Arc<Shared>,
        scopes: BTreeSet<Scope>,
        lessons: &'a Lessons,
    ) -> Result<Self> {
        let mut by_scope = BTreeMap::new();
        for scope in scopes {
            let client = Client::configure(provider, shared, &scope, lessons).await;
            by_scope.insert(scope, client.context("the AWS provider cannot be set up for a state")?);
        }
        Ok(Self { provider, shared, lessons, by_scope })
    }

    /// Does some work for the nodes at these indexes, side by side. A crash fails all that are under way, so those are then
    /// tried one by one. One that fails by itself gets no result.
    pub async fn each<R>(
        &mut self,
        nodes: &[Node<'_>],
        indexes: &[usize],
        work: impl AsyncFn(&Client, usize) -> Result<R>,
    ) -> Result<BTreeMap<usize, Option<R>>> {
        let one = async |clients: &Self, index: usize| work(&clients.by_scope[&nodes[index].scope], index).await.ok();
        let all = stream::iter(indexes).map(async |&index| (index, one(self, index).await));
        let mut results: BTreeMap<_, _> = all.buffer_unordered(AT_ONCE).collect().await;
        let mut has_crashed = results.values().any(Option::is_none);
        for (&index, result) in results.iter_mut().filter(|(_, result)| result.is_none()) {
            if has_crashed {
                self.restart().await?;
            }
            *result = one(self, index).await;
            has_crashed = result.is_none();
        }
        if has_crashed {
            self.restart().await?;
        }
        Ok(results)
    }

    async fn restart(&mut self) -> Result<()> {
        self.provider.restart();
        *self = Self::start(self.provider, self.shared, self.by_scope.keys().cloned().collect(), self.lessons).await?;
        Ok(())
    }
}
