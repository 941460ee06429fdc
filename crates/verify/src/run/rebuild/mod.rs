//! Makes the resources of states in the sandbox, through the real provider and with their real IDs.
//!
//! Each resource's `arguments` are taken from its attributes. It is created in the `order` of its dependencies, while `pins`
//! stand in for the values that the sandbox would generate. `masks` then hide from Terraform whatever still differs, so
//! that no difference is taken for a part of the change.

mod arguments;
mod clients;
mod masks;
mod order;
mod outside;
mod pins;
mod resource;
mod state_file;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Result, ensure};
use mocklord_core::scope::Scope;
use mocklord_engine::conditions::Conditions;
use mocklord_terraform::plugin::schema::Mode;
use mocklord_terraform::plugin::value::{Value, ValueExt};
use mocklord_terraform::treatment::Treatment;
use serde_json::Value as Json;

use self::clients::Clients;
pub use self::masks::Masks;
pub use self::pins::Pins;
use self::resource::{Client, Lessons};
use super::{Purpose, Runner};
use crate::stand_in::Mark;
use crate::state::{self, Instance};
use crate::text::scalars;
use crate::trace::Start;
use crate::{Deployment, Progress};

/// How a resource in the sandbox compares with the one in the state.
#[derive(Clone)]
pub enum Fidelity {
    Exact,
    /// These of its arguments are otherwise.
    Inexact(BTreeSet<String>),
    /// It could not be made, for this reason.
    Missing(String),
    /// Mocklord lacks what it takes, as this reason says.
    NotModelled(String),
}

/// The stack's own resources of AWS's, by their addresses.
pub type Rebuilt = Vec<(String, Fidelity)>;

/// One resource of AWS's.
struct Node<'a> {
    instance: Instance<'a>,
    deployment: &'a Deployment,
    /// Whether it is the stack's, and not of one beside it.
    is_own: bool,
    scope: Scope,
    /// Its attributes, in the schema of the provider at hand.
    deployed: Value,
    /// The arguments that it is made without, since they only show what another resource has added to it.
    postponed: BTreeSet<String>,
    /// For each argument that names other resources, the wave in which the last of those is made.
    named_waves: HashMap<String, usize>,
}

impl Node<'_> {
    /// Whether an older provider has written it, which did not know all of its attributes.
    fn is_outdated(&self) -> bool {
        fn lacks(written: &Json, value: &Value) -> bool {
            let lacks_member = |(name, member): (&str, &Value)| written.get(name).is_none_or(|it| lacks(it, member));
            let lacks_in_item =
                |(item, value): (&Json, &Value)| value.members().any(|(name, _)| item.get(name).is_none());
            value.members().any(lacks_member) || state::items(written).zip(value.items()).any(lacks_in_item)
        }
        lacks(self.instance.attributes, &self.deployed)
    }

    fn label(&self) -> String {
        if self.is_own {
            self.instance.address.clone()
        } else {
            format!("{} of {}", self.instance.address, self.deployment.name)
        }
    }
}

impl Runner<'_> {
    /// Terraform then has `own` for its state. The states beside the stack are rebuilt too.
    pub async fn rebuild(&self, own: Option<&Deployment>, start: &mut Start) -> Result<Rebuilt> {
        let settings = self.settings;
        let beside = settings.beside.iter().map(|state| &**state);
        let is_new = |it: &&Deployment| self.shared.ledger().deployed.states.insert(it.name.clone());
        let has_provider = self.providers.iter().any(|(_, treatment)| *treatment == Treatment::Aws);
        self.shared.ledger().deployed.states.extend(own.map(|own| own.name.clone()));
        let deployments = Vec::from_iter(own.into_iter().chain(beside.filter(|_| has_provider).filter(is_new)));
        if deployments.is_empty() {
            return Ok(Rebuilt::new());
        }
        let allowances = &settings.allowances;
        ensure!(
            !allowances.provisioners && !allowances.endpoints && allowances.providers.is_empty(),
            "no --allow flag can go with a state or a plan, since what it lets run would act on the real resources"
        );
        (settings.on_progress)(Progress::Step("rebuilding what is deployed"));
        deployments.iter().for_each(|deployment| self.take_in(deployment));

        let sandbox = &self.shared.sandbox;
        let conditions = sandbox.conditions();
        sandbox.set_conditions(Conditions::default())?;
        let made = self.make_all(&deployments, own.is_some()).await;
        self.end_rebuild();
        sandbox.set_conditions(conditions)?;

        let mut rebuilt = Rebuilt::new();
        let mut by_entry = HashMap::new();
        let mut is_fresh = true;
        for (node, fidelity) in made?.into_iter().filter(|(node, _)| node.instance.is_managed) {
            if let Fidelity::Inexact(arguments) = &fidelity {
                start.inexact.insert(node.label(), arguments.clone());
            }
            if node.is_own {
                is_fresh &= !node.is_outdated();
                by_entry.insert(state_file::key(&node.instance), fidelity.clone());
                rebuilt.push((node.instance.address, fidelity));
            } else {
                start.neighbours.insert(node.label(), node.instance.attributes.clone());
            }
        }
        if let Some(own) = own {
            self.set_state(&state_file::for_terraform(own, &self.providers, &by_entry))?;
            self.is_fresh.set(is_fresh);
            start.has_state = true;
        }
        Ok(rebuilt)
    }

    /// Notes what a state names, and the secrets that only the schemas mark.
    fn take_in(&self, deployment: &Deployment) {
        let mut texts = Vec::new();
        for instance in state::instances(&deployment.state) {
            let mode = if instance.is_managed { Mode::Managed } else { Mode::Data };
            for (provider, _) in &self.providers {
                let schema = provider.schema(mode, instance.type_name);
                self.shared.hide_sensitive(&schema, &schema.conform(instance.attributes));
            }
            texts.extend(scalars(instance.attributes).iter().flat_map(|text| crate::text::names_in(text)));
        }
        Arc::make_mut(&mut self.shared.ledger().deployed.named).extend(texts);
    }

    async fn make_all<'a>(&self, deployments: &[&'a Deployment], has_own: bool) -> Result<Vec<(Node<'a>, Fidelity)>> {
        let Some((provider, _)) = self.providers.iter().find(|(_, treatment)| *treatment == Treatment::Aws) else {
            return Ok(Vec::new());
        };
        let usual = Scope::new(self.shared.sandbox.cloud.default_account, &self.shared.options.fallback_region);
        let mut nodes = Vec::new();
        for (index, &deployment) in deployments.iter().enumerate() {
            // A stand-in that `run` has made stays one.
            let is_real =
                |it: &Instance| provider.schemas.has_resource(it.type_name) && Mark::in_entry(it.entry).is_none();
            let of_aws = deployment.instances().filter(|(instance, _)| is_real(instance));
            nodes.extend(of_aws.map(|(instance, whereabouts)| Node {
                instance,
                deployment,
                is_own: has_own && index == 0,
                scope: whereabouts.within(&usual),
                deployed: Value::Nil,
                postponed: BTreeSet::new(),
                named_waves: HashMap::new(),
            }));
        }
        let (mut nodes, from_outside) = outside::supply(&self.shared, nodes);
        self.shared.ledger().purpose = Purpose::Rebuilding(Pins::new(nodes.iter().map(|node| &node.instance)));

        let lessons = Lessons::default();
        let scopes = nodes.iter().map(|node| node.scope.clone()).collect();
        let mut clients = Clients::start(provider, &self.shared, scopes, &lessons).await?;
        let all = Vec::from_iter(0..nodes.len());
        let upgraded = clients.each(&nodes, &all, async |client, index| client.upgrade(&nodes[index]).await).await?;
        upgraded.into_iter().for_each(|(index, state)| nodes[index].deployed = state.unwrap_or(Value::Nil));

        let crashed = || Fidelity::Missing("the provider crashes on it".into());
        let mut created = vec![Err(crashed()); nodes.len()];
        for mut wave in order::waves(&mut nodes, provider, &from_outside) {
            wave.retain(|&index| !nodes[index].deployed.is_nil());
            let results = clients.each(&nodes, &wave, async |client, index| client.create(&nodes[index]).await).await?;
            results.into_iter().for_each(|(index, result)| created[index] = result.unwrap_or(Err(crashed())));
        }
        let settle = async |client: &Client, index: usize| client.settle(&nodes[index], created[index].clone()).await;
        let settled = clients.each(&nodes, &all, settle).await?;
        let fidelities = Vec::from_iter(settled.into_values().map(|fidelity| fidelity.unwrap_or_else(crashed)));
        Ok(nodes.into_iter().zip(fidelities).collect())
    }

    /// Nothing that was supplied or left unchecked on the way has a bearing on the stack.
    fn end_rebuild(&self) {
        let mut ledger = self.shared.ledger();
        ledger.purpose = Purpose::Judging;
        ledger.supplies = ledger.supplies.without_calls();
        ledger.created.clear();
        drop(ledger);
        self.shared.hooks.unchecked.lock().into_iter().for_each(|mut unchecked| unchecked.clear());
    }
}
