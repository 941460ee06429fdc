//! Has the provider make one resource, and compares the result with the state.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Result, bail};
use mocklord_core::scope::Scope;
use mocklord_core::store::Kind;
use mocklord_core::text::is_made_of;
use mocklord_terraform::plugin::messages::{
    ApplyReply, ChangeRequest, ConfigRequest, ConfigureRequest, Diagnostic, Diagnostics, PlanReply, RawState,
    ReadReply, ReadRequest, StateReply, UpgradeStateRequest,
};
use mocklord_terraform::plugin::schema::{Block, Mode};
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Interceptor, Method, Provider};
use mocklord_terraform::treatment::Treatment;
use serde_json::json;
use tokio::sync::Mutex;

use super::arguments::{self, Omission};
use super::masks::is_same;
use super::pins::{Candidate, Pins};
use super::{Fidelity, Node};
use crate::run::Purpose;
use crate::run::hooks::Ledger;
use crate::run::hooks::supply::Supplier;
use crate::run::relay::{ACCOUNT, Responder, Shared};
use crate::stand_in::Subject;
use crate::state;
use crate::trace::{Cause, Origin};

/// How often a configuration is checked or applied, each time with less in it.
const MOST_TRIES: usize = 20;

/// What the resources so far have shown of each type.
#[derive(Default)]
pub struct Lessons(RefCell<HashMap<String, Lesson>>);

#[derive(Clone, Default)]
struct Lesson {
    blanks: BTreeSet<Omission>,
    turn: Arc<Mutex<()>>,
    /// Whether one was made without taking any generated value, so that the others need not take turns.
    has_no_pins: bool,
    /// Why none can be made.
    lacking: Option<String>,
}

/// What the provider has made, or why it has not.
pub type Created = Result<Made, Fidelity>;

#[derive(Clone)]
pub struct Made {
    state: Value,
    /// The arguments that were left out because another says the same.
    twice_shown: Vec<Omission>,
}

/// The provider, for one account and region.
pub struct Client<'a> {
    connection: Connection,
    responder: Responder,
    shared: &'a Arc<Shared>,
    lessons: &'a Lessons,
}

impl<'a> Client<'a> {
    pub async fn configure(
        provider: &Arc<Provider>,
        shared: &'a Arc<Shared>,
        scope: &Scope,
        lessons: &'a Lessons,
    ) -> Result<Self> {
        let connection = Connection::new(Arc::clone(provider));
        let responder = Responder::new(Arc::clone(shared), Treatment::Aws);
        let settings = json!({"region": &*scope.region, "secret_key": format!("{ACCOUNT}{}", scope.account)});
        let config = value::encode(&provider.schemas.provider().conform(&settings));
        let request = connection.request(Method::Configure, &ConfigureRequest { config })?;
        let Diagnostics { diagnostics } = responder.answer(&connection, request).await?.decode()?;
        if let Some(error) = diagnostics.iter().find(|it| it.is_error()) {
            bail!("{}", error.summary);
        }
        Ok(Self { connection, responder, shared, lessons })
    }

    /// The attributes, in the provider's version of the schema.
    pub async fn upgrade(&self, node: &Node<'_>) -> Result<Value> {
        let state::Instance { type_name, attributes, entry, is_managed, .. } = node.instance;
        let mut deployed = Value::Nil;
        if is_managed {
            let request = UpgradeStateRequest {
                type_name: type_name.into(),
                version: entry["schema_version"].as_i64().unwrap_or_default(),
                raw_state: Some(RawState { json: attributes.to_string().into() }),
            };
            let reply: StateReply = self.connection.call(Method::UpgradeState, &request).await?;
            deployed = value::decode(reply.state.as_ref());
        }
        if deployed.is_nil() {
            deployed = self.schema(node).conform(attributes);
        }
        // Nothing is to be assumed in its place while it waits to be made.
        self.responder.set_origin(&self.subject(node, deployed.clone()), &deployed, Origin::Own);
        Ok(deployed)
    }

    pub async fn create(&self, node: &Node<'_>) -> Result<Created> {
        if let Some(reason) = self.lesson(node, |lesson| lesson.lacking.clone()) {
            return Ok(Err(Fidelity::NotModelled(reason)));
        }
        let schema = self.schema(node);
        let mut own = node.deployed.clone();
        node.postponed.iter().for_each(|name| Omission::of(name).apply(&mut own, &schema));
        let (mut config, twice_shown) = self.configuration(node, &own).await?;
        let made = |state: Value| Ok(Made { state, twice_shown });
        let mut causes = Vec::new();
        for _ in 0..MOST_TRIES {
            let turn = self.lesson(node, |lesson| Arc::clone(&lesson.turn)).lock_owned().await;
            let turn = self.lesson(node, |lesson| !lesson.has_no_pins).then_some(turn);
            let candidate = Candidate::new(node.instance.type_name, node.scope.clone(), &own, &config, turn);
            let number = self.pins(|pins| pins.add(candidate));
            let outcome = self.change(node, &Value::Nil, &config, &config).await;
            let is_pinned = self.pins(|pins| pins.remove(number));
            let state;
            (state, causes) = outcome?;
            if causes.is_empty() {
                self.lesson(node, |lesson| lesson.has_no_pins |= !is_pinned && node.deployed["id"] == state["id"]);
                self.restore(node);
                return Ok(made(state));
            }
            // Another resource may have made it, as a route table does its routes. Or the provider has failed half way.
            if let Some(found) = self.read(node).await?.ok().filter(|found| !found.is_nil()) {
                return Ok(made(found));
            }
            let omission = arguments::for_failure(&config, &schema, &causes);
            let Some(omission) = omission.filter(|_| state.text("id").is_none()) else { break };
            let objections = self.validate(node, &config).await?.len();
            omission.apply(&mut config, &schema);
            if self.validate(node, &config).await?.len() > objections {
                break;
            }
        }
        Ok(Err(self.failure(node, &causes)))
    }

    /// Once all are made: sets what was postponed, and masks what still differs.
    pub async fn settle(&self, node: &Node<'_>, created: Created) -> Result<Fidelity> {
        let Made { state: first, twice_shown } = match created {
            Ok(made) => made,
            Err(fidelity) => return Ok(self.give_up(node, fidelity)),
        };
        let mut rebuilt = first.clone();
        let mut differing = self.differences(node, &first, &twice_shown);
        let is_as_made = differing.is_empty() && twice_shown.is_empty() && first["id"] == node.deployed["id"];
        if !is_as_made || node.is_outdated() || self.kinds(node).any(|kind| kind.restore.is_some()) {
            rebuilt = match self.complete(node).await? {
                Ok(state) if state.is_nil() => {
                    return Ok(self.give_up(node, Fidelity::Missing("it could not be given its ID".into())));
                }
                Ok(state) => state,
                Err(fidelity) => return Ok(self.give_up(node, fidelity)),
            };
            // A state may be older than what other resources have since done to this one.
            differing = &differing & &self.differences(node, &rebuilt, &twice_shown);
        }
        if node.instance.is_managed {
            let refreshed = if node.is_outdated() { filled(&node.deployed, &rebuilt) } else { node.deployed.clone() };
            self.shared.ledger().deployed.masks.add(node.instance.type_name, &refreshed, &rebuilt);
        } else {
            self.set_origin(node, Origin::Assumed);
        }
        Ok(if differing.is_empty() { Fidelity::Exact } else { Fidelity::Inexact(differing) })
    }

    /// Reads it, and gives it whatever it still lacks of the postponed arguments.
    async fn complete(&self, node: &Node<'_>) -> Result<Result<Value, Fidelity>> {
        let current = match self.read(node).await? {
            Ok(current) if !current.is_nil() => current,
            other => return Ok(other),
        };
        let mut wanted = current.clone();
        for name in node.postponed.iter().filter(|name| !has_all(&current[&***name], &node.deployed[&***name])) {
            let (present, deployed) = (&current[&**name], &node.deployed[&**name]);
            let missing = deployed.items().iter().filter(|item| !present.items().iter().any(|it| is_same(it, item)));
            let all = present.items().iter().chain(missing).cloned().collect();
            wanted.set(name, if deployed.is_array() { all } else { deployed.clone() });
        }
        if wanted == current {
            return Ok(Ok(current));
        }
        let (config, _) = self.configuration(node, &wanted).await?;
        self.change(node, &current, &wanted, &config).await?;
        self.read(node).await
    }

    /// The names of the arguments that are otherwise in the sandbox, and `arn` if that is.
    fn differences(&self, node: &Node, rebuilt: &Value, twice_shown: &[Omission]) -> BTreeSet<String> {
        let schema = self.schema(node);
        let [mut deployed, mut made] = [&node.deployed, rebuilt].map(|state| arguments::of(state, &schema));
        twice_shown.iter().for_each(|omission| omission.apply(&mut deployed, &schema));
        deployed.set("arn", node.deployed["arn"].clone());
        made.set("arn", rebuilt["arn"].clone());
        let is_there = |name: &str, value: &Value| match node.postponed.contains(name) {
            true => has_all(&made[name], value),
            false => value.is_part_of(&made[name]) || !value.is_given() || is_digest(value) && is_digest(&made[name]),
        };
        deployed.members().filter(|(name, value)| !is_there(name, value)).map(|(name, _)| name.to_owned()).collect()
    }

    /// The arguments of a state, without those that the provider's own checks refuse. Those that were not blank come with it.
    async fn configuration(&self, node: &Node<'_>, state: &Value) -> Result<(Value, Vec<Omission>)> {
        let schema = self.schema(node);
        let mut config = arguments::of(state, &schema);
        arguments::lengthen(node.instance.type_name, &mut config);
        arguments::replace_code(node.instance.type_name, &mut config);
        let mut twice_shown = Vec::new();
        let mut omissions = self.lesson(node, |lesson| lesson.blanks.clone());
        for _ in 0..MOST_TRIES {
            omissions.iter().for_each(|omission| omission.apply(&mut config, &schema));
            omissions = arguments::for_validation(node, &config, &schema, &self.validate(node, &config).await?);
            if omissions.is_empty() {
                break;
            }
            let (blanks, others): (Vec<_>, Vec<_>) =
                omissions.iter().cloned().partition(|it| matches!(it, Omission::Blank(_)));
            self.lesson(node, |lesson| lesson.blanks.extend(blanks));
            twice_shown.extend(others);
        }
        Ok((config, twice_shown))
    }

    async fn validate(&self, node: &Node<'_>, config: &Value) -> Result<Vec<Cause>> {
        let request = ConfigRequest { type_name: node.instance.type_name.into(), config: value::encode(config) };
        let Diagnostics { diagnostics } = self.connection.call(Method::Validate, &request).await?;
        Ok(self.causes(node, config, &diagnostics))
    }

    /// Plans and applies. Returns the state that is reached, and why that is not the one that was wanted.
    async fn change(
        &self,
        node: &Node<'_>,
        prior: &Value,
        wanted: &Value,
        config: &Value,
    ) -> Result<(Value, Vec<Cause>)> {
        let mut request = ChangeRequest {
            type_name: node.instance.type_name.into(),
            prior: value::encode(prior),
            wanted: value::encode(wanted),
            config: value::encode(config),
            ..Default::default()
        };
        let planned: PlanReply = self.connection.call(Method::Plan, &request).await?;
        let causes = self.causes(node, config, &planned.diagnostics);
        if !causes.is_empty() || !prior.is_nil() && !planned.requires_replace.is_empty() {
            return Ok((prior.clone(), causes));
        }
        (request.wanted, request.private) = (planned.planned, planned.private);
        let applied: ApplyReply = self.connection.call(Method::Apply, &request).await?;
        self.shared.ledger().note_progress();
        Ok((value::decode(applied.state.as_ref()), self.causes(node, config, &applied.diagnostics)))
    }

    /// As Terraform would, by the state. It is null if the sandbox has no such resource.
    async fn read(&self, node: &Node<'_>) -> Result<Result<Value, Fidelity>> {
        let type_name = node.instance.type_name.into();
        let request = ReadRequest { type_name, state: value::encode(&node.deployed), ..Default::default() };
        let reply: ReadReply = self.connection.call(Method::Read, &request).await?;
        let causes = self.causes(node, &node.deployed, &reply.diagnostics);
        Ok(if causes.is_empty() { Ok(value::decode(reply.state.as_ref())) } else { Err(self.failure(node, &causes)) })
    }

    fn failure(&self, node: &Node, causes: &[Cause]) -> Fidelity {
        let mut kinds = self.shared.sandbox.cloud.services.kinds();
        let is_modelled = kinds.any(|kind| kind.terraform_types.contains(&node.instance.type_name));
        match causes.first() {
            Some(Cause::Unjudged(reason)) if !is_modelled => {
                self.lesson(node, |lesson| lesson.lacking.get_or_insert(reason.clone()).clone());
                Fidelity::NotModelled(reason.clone())
            }
            Some(Cause::Rejected { text, .. }) if !is_modelled => {
                Fidelity::NotModelled(format!("it cannot be rebuilt: {text}"))
            }
            cause => Fidelity::Missing(cause.and_then(Cause::message).unwrap_or_default().into()),
        }
    }

    fn give_up(&self, node: &Node, fidelity: Fidelity) -> Fidelity {
        self.set_origin(node, Origin::StandIn);
        fidelity
    }

    /// Those of which its type makes one.
    fn kinds(&self, node: &Node) -> impl Iterator<Item = &'static Kind> {
        let kinds = self.shared.sandbox.cloud.services.kinds();
        kinds.filter(|kind| kind.terraform_types.first() == Some(&node.instance.type_name))
    }

    /// If this fails, the resource turns out to differ.
    fn restore(&self, node: &Node) {
        for restore in self.kinds(node).filter_map(|kind| kind.restore) {
            let mut ledger = Ledger::default();
            let _ = restore(
                &mut Supplier::new(&self.shared.sandbox, node.scope.clone(), &mut ledger),
                node.instance.attributes,
            );
        }
    }

    fn set_origin(&self, node: &Node, origin: Origin) {
        for kind in self.kinds(node) {
            let provenance = &mut self.shared.ledger().provenance;
            state::names(node.instance.attributes).for_each(|name| provenance.set(kind.name, name, origin));
        }
    }

    fn causes(&self, node: &Node, values: &Value, diagnostics: &[Diagnostic]) -> Vec<Cause> {
        let has_error = diagnostics.iter().any(Diagnostic::is_error);
        if has_error { self.responder.causes(&self.subject(node, values.clone()), diagnostics) } else { Vec::new() }
    }

    fn subject<'b>(&'b self, node: &'b Node, values: Value) -> Subject<'b> {
        let (type_name, home) = (node.instance.type_name, node.scope.clone());
        Subject { connection: &self.connection, mode: Mode::Managed, type_name, values, home }
    }

    fn schema(&self, node: &Node) -> Arc<Block> {
        self.connection.provider.schema(Mode::Managed, node.instance.type_name)
    }

    fn lesson<R>(&self, node: &Node, work: impl FnOnce(&mut Lesson) -> R) -> R {
        work(self.lessons.0.borrow_mut().entry(node.instance.type_name.into()).or_default())
    }

    fn pins<R: Default>(&self, work: impl FnOnce(&mut Pins) -> R) -> R {
        match &mut self.shared.ledger().purpose {
            Purpose::Rebuilding(pins) => work(pins),
            Purpose::Judging | Purpose::Deploying => R::default(),
        }
    }
}

/// Whether a value is the wanted one, or a list with all of its items.
fn has_all(value: &Value, wanted: &Value) -> bool {
    let has = |item: &Value| value.items().iter().any(|own| item.is_part_of(own));
    if wanted.is_array() { wanted.items().iter().all(has) } else { wanted.is_part_of(value) }
}

/// A state has only a digest of user data or of a file, which no call is judged by.
fn is_digest(value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    let is_hex = matches!(text.len(), 32 | 40 | 64) && text.bytes().all(|it| it.is_ascii_hexdigit());
    let is_base64 = text.strip_suffix('=').is_some_and(|digits| digits.len() == 43 && is_made_of(digits, "+/"));
    is_hex || is_base64
}

/// A state of an older provider, with what a refresh would add to it.
fn filled(deployed: &Value, read: &Value) -> Value {
    match deployed {
        Value::Nil => read.clone(),
        Value::Array(items) if items.len() == read.items().len() => {
            let counterpart =
                |index: usize| read.items().iter().find(|it| items[index].is_part_of(it)).unwrap_or(&read[index]);
            (0..items.len()).map(|index| filled(&items[index], counterpart(index))).collect()
        }
        Value::Map(_) => {
            Value::Map(deployed.members().map(|(name, it)| (name.into(), filled(it, &read[name]))).collect())
        }
        _ => deployed.clone(),
    }
}
