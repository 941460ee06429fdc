//! Asks a user's policies about the applied state.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::{iter, thread};

use anyhow::{Result, anyhow};
use mocklord_core::known;
use mocklord_core::store::Ownership;
use mocklord_engine::inventory::Item;
use mocklord_engine::policies::{self, Objection, Policies, Subject};
use mocklord_engine::sandbox::Sandbox;
use mocklord_reachability::report::Exposure;
use mocklord_reachability::{Analysis, Question};
use serde_json::{Value as Json, json};
use tokio::sync::oneshot;

use crate::state::Index;

/// The policies that are about the state, and what was there before the work that they judge.
pub struct Review {
    policies: Arc<Policies>,
    before: BTreeSet<[String; 4]>,
}

#[derive(Default)]
pub struct Outcome {
    /// How many resources were judged.
    pub count: usize,
    /// Each with the Terraform address of what it is about, if that is known.
    pub objections: Vec<(Objection, Option<String>)>,
}

impl Review {
    /// None if no policy is about the state.
    pub fn new(policies: Option<&Arc<Policies>>, before: impl FnOnce() -> Vec<Item>) -> Option<Self> {
        let policies = policies.filter(|policies| policies.cover(Subject::State))?;
        Some(Self { policies: Arc::clone(policies), before: before().iter().map(Item::identity).collect() })
    }

    /// Whether a policy may look at Terraform's plan.
    pub fn reads_plan(&self) -> bool {
        self.policies.reads_plan()
    }

    /// Whether a policy has this word anywhere in it.
    pub fn mentions(&self, word: &str) -> bool {
        self.policies.mention(word)
    }

    /// `states` and `plan` are Terraform's. `is_assumed` tells the IDs of what stands in for things that the account would
    /// hold.
    pub async fn judge(
        &self,
        sandbox: &Sandbox,
        states: &[Json],
        plan: Option<Json>,
        is_assumed: impl Fn(&str) -> bool,
    ) -> Result<Outcome> {
        let index = Index::new(states);
        let mut exposed = exposures(sandbox);
        let mut items = sandbox.inventory();
        items.retain(|item| item.ownership != Ownership::Gone);
        let subjects = Subjects::new(&items, &index);
        let (mut resources, mut existing) = (Vec::new(), Vec::new());
        for item in items {
            let address = index.of_item(&item).map(|instance| instance.address.clone());
            let was_there = item.is_default || is_assumed(&item.id) || self.before.contains(&item.identity());
            let list = if address.is_some() || !was_there { &mut resources } else { &mut existing };
            let exposed = exposed.remove(&item.identity());
            let mut resource = policies::resource(item);
            resource["address"] = json!(address);
            resource["exposed"] = json!(exposed.unwrap_or_default());
            list.push(resource);
        }
        let count = resources.len();
        let mut input = plan.filter(Json::is_object).unwrap_or_default();
        input["resources"] = resources.into();
        input["existing"] = existing.into();
        let objections = self.evaluate(input).await?;
        let addressed = |objection: Objection| {
            let address = subjects.of(&objection);
            (objection, address)
        };
        Ok(Outcome { count, objections: objections.into_iter().map(addressed).collect() })
    }

    /// On a thread that nobody waits for, so that an interrupt ends the run at once.
    async fn evaluate(&self, input: Json) -> Result<BTreeSet<Objection>> {
        let policies = Arc::clone(&self.policies);
        let (sender, answer) = oneshot::channel();
        thread::Builder::new().spawn(move || sender.send(policies.evaluate(Subject::State, input)))?;
        answer.await?.map_err(|error| anyhow!("the policy has failed: {error}"))
    }
}

/// By account, region, kind and ID.
fn exposures(sandbox: &Sandbox) -> BTreeMap<[String; 4], Vec<Exposure>> {
    let network = sandbox.network();
    let mut exposed: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for exposure in Analysis::new(&network).exposures(&Question::new(None)).iter().map(Exposure::from) {
        let resource = exposure.resource.clone();
        exposed.entry([resource.account, resource.region, resource.kind, resource.id]).or_default().push(exposure);
    }
    exposed
}

/// The Terraform address for each ID and address. An ID that several resources have leads to none.
struct Subjects(HashMap<String, Option<String>>);

impl Subjects {
    /// What came with an instance, or was launched by an Auto Scaling group, is put down to that.
    fn new(items: &[Item], index: &Index) -> Self {
        let by_id: HashMap<_, _> = items.iter().map(|item| ((&*item.kind, &*item.id), item)).collect();
        let parent = |item: &&Item| {
            let group = item.tags.get(known::LAUNCHER_TAG).map(|name| (known::LAUNCHER, &**name));
            let machine =
                item.links.iter().map(|(kind, id)| (&**kind, &**id)).find(|(kind, _)| *kind == known::MACHINE);
            by_id.get(&machine.or(group)?).copied()
        };
        let addresses = index.instances.iter().map(|instance| &instance.address);
        let mut subjects: HashMap<_, _> = addresses.map(|address| (address.clone(), Some(address.clone()))).collect();
        for item in items {
            let maker = iter::successors(Some(item), parent).take(3).find_map(|item| index.of_item(item));
            let address = maker.map(|instance| instance.address.clone());
            subjects.entry(item.id.clone()).and_modify(|known| *known = None).or_insert(address);
        }
        Self(subjects)
    }

    /// That of the resource that a rule names, or else of the first address or generated ID in its message.
    fn of(&self, objection: &Objection) -> Option<String> {
        let words = objection
            .message
            .split_whitespace()
            .map(|word| word.trim_matches([':', ',', '.', '(', ')', '\'', '"', '`']));
        let mut names = objection.resource.as_deref().into_iter().chain(words.filter(|word| word.contains(['.', '-'])));
        names.find_map(|name| self.0.get(name)?.clone())
    }
}
