//! What answers Terraform for a resource that no provider has made, so that the rest of the stack can go on.
//!
//! A stand-in lives only in the relay, and is known by a mark in its private state.

mod guarded;
mod values;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use data_encoding::BASE64;
use mocklord_core::ids::Entropy;
use mocklord_core::scope::Scope;
use mocklord_core::service::Services;
use mocklord_terraform::plugin::messages::{
    ApplyReply, ChangeRequest, Diagnostic, DynamicValue, MoveStateRequest, OpenEphemeralReply, PlanReply, ReadReply,
    StateReply, UpgradeStateRequest,
};
use mocklord_terraform::plugin::schema::{Block, Mode, Type};
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Reply, Request, Status};
use mocklord_wire::error::{About, Error};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

pub use self::guarded::{Guarded, Journal};
use self::values::{Filler, completed, may_become, with_unknowns};
pub(crate) use self::values::{kind_of_id, overlaid};

/// The resource that a call is about.
pub(crate) struct Subject<'a> {
    pub connection: &'a Connection,
    pub mode: Mode,
    pub type_name: &'a str,
    /// Its arguments, or its state if the call has none.
    pub values: Value,
    /// Where its provider works.
    pub home: Scope,
}

impl<'a> Subject<'a> {
    pub fn of_change(connection: &'a Connection, change: &'a ChangeRequest, home: Scope) -> Self {
        let config = value::decode(change.config.as_ref());
        let values = if config.is_nil() { value::decode(change.prior.as_ref()) } else { config };
        Self { connection, mode: Mode::Managed, type_name: &change.type_name, values, home }
    }

    pub fn schema(&self) -> Arc<Block> {
        self.connection.provider.schema(self.mode, self.type_name)
    }

    /// Since version 6 of the provider, a resource can name a region of its own.
    pub fn scope(&self) -> Scope {
        self.values.text("region").map_or(self.home.clone(), |region| Scope::new(self.home.account, region))
    }

    /// What tells it from resources of another type, place or arguments.
    pub fn key(&self) -> Vec<u8> {
        let Scope { account, region } = self.scope();
        let arguments = value::encode(&self.storable(self.values.clone())).unwrap_or_default().msgpack;
        [format!("{} {account} {region}", self.type_name).as_bytes(), &arguments].concat()
    }

    /// The state without its write-only values.
    fn storable(&self, mut state: Value) -> Value {
        self.schema().for_each_attribute(&mut state, &mut |attribute, value| {
            if attribute.is_write_only {
                *value = Value::Nil;
            }
        });
        state
    }

    /// One for each argument that is given.
    fn digests(&self) -> BTreeMap<String, String> {
        let arguments = self.storable(self.values.clone());
        let digest = |value: &Value| Entropy::keyed(&[value.to_string().as_bytes()]).hex(8);
        arguments.members().filter(|(_, it)| it.is_given()).map(|(name, it)| (name.into(), digest(it))).collect()
    }
}

/// What a stand-in keeps in the private part of its state.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Mark {
    /// The digests of its arguments when it was made.
    mocklord_arguments: BTreeMap<String, String>,
    /// Why it is not judged, unless that is a fault.
    pub reason: Option<String>,
    /// Whether the provider had created something before it failed.
    pub is_partly_real: bool,
    /// Whether its values are still those of a user's state, which does not tell what its arguments were.
    #[serde(default)]
    is_deployed: bool,
}

impl Mark {
    pub fn new(reason: Option<String>, is_partly_real: bool) -> Self {
        Self { reason, is_partly_real, ..Self::default() }
    }

    pub fn deployed(reason: Option<String>) -> Self {
        Self { reason, is_deployed: true, ..Self::default() }
    }

    pub fn of(private: &[u8]) -> Option<Self> {
        serde_json::from_slice(private).ok()
    }

    /// That of an instance in a state file.
    pub fn in_entry(instance: &Json) -> Option<Self> {
        Self::of(&BASE64.decode(instance["private"].as_str()?.as_bytes()).ok()?)
    }

    /// Whether it stands in for something that has failed in this run, and so was never deployed.
    pub fn has_failed(&self) -> bool {
        self.reason.is_none() && !self.is_deployed
    }

    /// The names of the arguments that have changed since it was made, if that is known.
    pub fn changed_arguments(&self, subject: &Subject) -> Option<BTreeSet<String>> {
        let (old, new) = (&self.mocklord_arguments, subject.digests());
        let changed = old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name));
        (!self.is_deployed).then(|| changed.cloned().collect())
    }

    /// The state with the arguments that have changed. The others stay as the provider has planned them.
    fn updated(&self, mut state: Value, proposed: &Value, subject: &Subject) -> Value {
        let changed = self.changed_arguments(subject);
        for (name, value) in state.members_mut() {
            if changed.as_ref().map_or_else(|| !subject.values[name].is_part_of(value), |it| it.contains(name)) {
                *value = proposed[name].clone();
            }
        }
        state
    }

    pub fn private(&self) -> Bytes {
        serde_json::to_vec(self).unwrap_or_default().into()
    }
}

/// A state, with the texts in it that are made up.
pub(crate) struct MadeUp {
    pub state: Value,
    pub texts: Vec<String>,
}

pub(crate) struct StandIns {
    services: Services,
    memory: Mutex<Memory>,
}

/// How many resources have had each key.
pub(crate) type Twins = BTreeMap<Vec<u8>, u32>;

#[derive(Default)]
struct Memory {
    twins: Twins,
    /// The arguments that were not all known, and what the provider has planned for them, by type.
    plans: HashMap<String, Vec<(Value, Value)>>,
}

impl StandIns {
    pub fn new(services: Services) -> Self {
        Self { services, memory: Mutex::default() }
    }

    /// Terraform plans a resource again just before it applies it, and holds that plan to the first one.
    pub fn remember_plan(&self, subject: &Subject, reply: &PlanReply) {
        if subject.values.has_unknown() {
            let plan = (subject.values.clone(), value::decode(reply.planned.as_ref()));
            self.memory().plans.entry(subject.type_name.into()).or_default().push(plan);
        }
    }

    /// `mark` is the resource's own if it has one.
    pub fn plan(&self, subject: &Subject, change: &ChangeRequest, mark: &Mark, diagnostics: Vec<Diagnostic>) -> Reply {
        let [prior, proposed] = [&change.prior, &change.wanted].map(|state| value::decode(state.as_ref()));
        let planned = match self.earlier_plan(subject) {
            _ if proposed.is_nil() => proposed,
            Some(earlier) if mark.mocklord_arguments.is_empty() && !mark.is_deployed => completed(&earlier, &proposed),
            _ if prior.is_nil() => with_unknowns(proposed, &subject.schema()),
            _ => mark.updated(prior, &proposed, subject),
        };
        let planned = value::encode(&subject.storable(planned));
        let private = mark.private();
        Reply::of(&PlanReply { planned, requires_replace: Vec::new(), private, diagnostics, legacy_type_system: true })
    }

    /// The planned state, with made-up values for those that are unknown.
    pub fn create(&self, subject: &Subject, planned: Value) -> MadeUp {
        self.filled(subject, subject.storable(planned), self.unique_key(subject))
    }

    /// The result of a look-up, of which these attributes are known.
    pub fn look_up(&self, subject: &Subject, known: &Json) -> MadeUp {
        let mut state = with_unknowns(subject.values.clone(), &subject.schema());
        value::from_json(known).members().for_each(|(name, value)| state.set(name, value.clone()));
        self.filled(subject, state, subject.key())
    }

    /// What tells a resource from any other, though it has the same arguments.
    pub fn unique_key(&self, subject: &Subject) -> Vec<u8> {
        let key = subject.key();
        let twins = *self.memory().twins.entry(key.clone()).and_modify(|count| *count += 1).or_default();
        [&key[..], &twins.to_le_bytes()].concat()
    }

    pub fn twins(&self) -> Twins {
        self.memory().twins.clone()
    }

    pub fn set_twins(&self, twins: Twins) {
        self.memory().twins = twins;
    }

    fn earlier_plan(&self, subject: &Subject) -> Option<Value> {
        let memory = self.memory();
        let mut plans = memory.plans.get(subject.type_name)?.iter().rev();
        plans.find(|(arguments, _)| may_become(arguments, &subject.values)).map(|(_, planned)| planned.clone())
    }

    fn filled(&self, subject: &Subject, mut state: Value, key: Vec<u8>) -> MadeUp {
        let scope = subject.scope();
        let mut filler = Filler::new(self.services, subject.type_name, &scope, &state, key);
        filler.fill("", &mut state, &subject.schema().implied_type());
        // A made-up text may happen to be one that the stack has written itself.
        let given = subject.values.texts();
        filler.made_up.retain(|text| !given.contains(&&**text));
        MadeUp { state, texts: filler.made_up }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The type and the provider's address of each resource in a state that has a stand-in.
pub fn in_state(state: &Json) -> impl Iterator<Item = (&str, &str)> {
    let is_marked = |instance: &Json| Mark::in_entry(instance).is_some();
    let resources = state["resources"].as_array().into_iter().flatten();
    let marked =
        resources.filter(move |resource| resource["instances"].as_array().into_iter().flatten().any(is_marked));
    marked.filter_map(|resource| Some((resource["type"].as_str()?, resource["provider"].as_str()?.rsplit('"').nth(1)?)))
}

/// Why an error says nothing of what AWS would do, if Mocklord lacks something or has a limit of its own.
pub fn shortcoming(error: &Error) -> Option<String> {
    error.about().iter().find_map(|fact| match fact {
        About::LackingAction(action) => Some(format!("Mocklord lacks {action}")),
        About::LackingFeature => Some(error.message().into()),
        About::OwnLimit => Some(format!("it is over a limit of Mocklord's own: {}", error.message())),
        _ => None,
    })
}

/// The reply to applying a change.
pub(crate) fn applied(subject: &Subject, state: &Value, mark: Mark, diagnostics: Vec<Diagnostic>) -> Reply {
    let private = Mark { mocklord_arguments: subject.digests(), is_deployed: false, ..mark }.private();
    Reply::of(&ApplyReply { state: value::encode(state), private, diagnostics, legacy_type_system: true })
}

/// The reply to reading a data source, or to opening an ephemeral resource.
pub(crate) fn found(state: Option<DynamicValue>, diagnostics: Vec<Diagnostic>, mode: Mode) -> Reply {
    match mode {
        Mode::Ephemeral => Reply::of(&OpenEphemeralReply { diagnostics, result: state }),
        Mode::Data | Mode::Managed => Reply::of(&StateReply { state, diagnostics }),
    }
}

/// What such a reply holds.
pub(crate) fn decode_found(reply: &Reply, mode: Mode) -> Result<(Value, Vec<Diagnostic>), Status> {
    let (state, diagnostics) = match mode {
        Mode::Ephemeral => reply.decode().map(|it: OpenEphemeralReply| (it.result, it.diagnostics))?,
        Mode::Data | Mode::Managed => reply.decode().map(|it: StateReply| (it.state, it.diagnostics))?,
    };
    Ok((value::decode(state.as_ref()), diagnostics))
}

/// Answers the request to upgrade a state with as much of that state as the schema still has.
pub(crate) fn upgraded(connection: &Connection, request: &Request) -> Result<Reply, Status> {
    let UpgradeStateRequest { type_name, raw_state, .. } = request.decode()?;
    let mut state = serde_json::from_slice(&raw_state.unwrap_or_default().json).unwrap_or_default();
    connection.provider.schema(Mode::Managed, &type_name).implied_type().prune(&mut state);
    let json = state.to_string().into();
    Ok(Reply::of(&StateReply { state: Some(DynamicValue { json, ..Default::default() }), diagnostics: Vec::new() }))
}

/// Answers the request to move a stand-in to another type. It keeps the texts that both types have, and the next plan
/// gives it the rest. None for a real resource.
pub(crate) fn moved(connection: &Connection, request: &Request) -> Result<Option<Reply>, Status> {
    let MoveStateRequest { raw_state, type_name, private } = request.decode()?;
    let Some(mark) = Mark::of(&private) else { return Ok(None) };
    let mut state: Map<String, Json> = serde_json::from_slice(&raw_state.unwrap_or_default().json).unwrap_or_default();
    let schema = connection.provider.schema(Mode::Managed, &type_name);
    let is_text = |name: &str| schema.attributes.iter().any(|it| it.name == name && it.ty == Type::Text);
    state.retain(|name, value| value.is_string() && is_text(name));
    let state = DynamicValue { json: Json::from(state).to_string().into(), ..Default::default() };
    Ok(Some(Reply::of(&ReadReply {
        state: Some(state),
        diagnostics: Vec::new(),
        private: Mark::new(mark.reason, false).private(),
    })))
}
