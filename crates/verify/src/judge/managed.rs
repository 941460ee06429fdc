//! Resources that the stack creates.

use bytes::Bytes;
use mocklord_core::ids::Entropy;
use mocklord_terraform::plugin::messages::{
    ApplyReply, ChangeRequest, DynamicValue, PlanReply, ReadReply, ReadRequest, StateReply, UpgradeStateRequest,
};
use mocklord_terraform::plugin::schema::Mode;
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Reply, Request, Status};
use serde::{Deserialize, Serialize};

use super::{Judge, MOST_RETRIES, Subject, Treatment, stand_in};
use crate::incident::Cause;
use crate::referee::supply;

/// What a stand-in keeps in the private part of its state, which is how later commands know it.
#[derive(Default, Serialize, Deserialize)]
struct StandIn {
    /// A digest of its arguments when it was made.
    mocklord_arguments: String,
    /// Why it is not judged, unless that is a fault.
    reason: Option<String>,
    /// Whether the provider had created something before it failed.
    is_partly_real: bool,
}

impl StandIn {
    fn new(subject: &Subject, causes: &[Cause]) -> Self {
        let reason = causes
            .iter()
            .find_map(|cause| if let Cause::Unjudged(reason) = cause { Some(reason.clone()) } else { None });
        Self { mocklord_arguments: digest(&subject.values), reason, is_partly_real: false }
    }

    fn of(private: &[u8]) -> Option<Self> {
        serde_json::from_slice(private).ok()
    }

    fn private(&self) -> Bytes {
        serde_json::to_vec(self).unwrap_or_default().into()
    }
}

fn digest(values: &Value) -> String {
    Entropy::keyed(&[&value::encode(values).unwrap_or_default().msgpack]).hex(16)
}

/// Answers the request to upgrade a state with that state.
pub fn unchanged_state(request: &Request) -> Result<Reply, Status> {
    let json = request.decode::<UpgradeStateRequest>()?.raw_state.unwrap_or_default().json;
    Ok(Reply::of(&StateReply { state: Some(DynamicValue { json, ..Default::default() }), diagnostics: Vec::new() }))
}

fn subject_of<'a>(connection: &'a Connection, change: &'a ChangeRequest) -> Subject<'a> {
    let config = value::decode(change.config.as_ref());
    let values = if config.is_nil() { value::decode(change.prior.as_ref()) } else { config };
    Subject { connection, mode: Mode::Managed, type_name: &change.type_name, values }
}

/// The name that a resource gives to what it creates. Other resources use some of these attributes to refer to one.
fn own_name<'a>(type_name: &str, state: &'a Value) -> Option<&'a str> {
    match type_name {
        "aws_key_pair" => state.text("key_name"),
        "aws_s3_bucket" => state.text("bucket"),
        _ => state.text("name").or(state.text("identifier")),
    }
}

impl Judge {
    pub(super) async fn read(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let ReadRequest { type_name, state, private } = request.decode()?;
        let mut diagnostics = Vec::new();
        if StandIn::of(&private).is_none() && self.treatment != Treatment::Outside {
            let since = self.calls();
            let reply = connection.forward(request).await?;
            let (causes, _) = self.causes(&reply.decode::<ReadReply>()?.diagnostics, since);
            if causes.is_empty() {
                return Ok(reply);
            }
            let subject = Subject {
                connection,
                mode: Mode::Managed,
                type_name: &type_name,
                values: value::decode(state.as_ref()),
            };
            diagnostics = self.note(&subject, causes);
        }
        Ok(Reply::of(&ReadReply { state, diagnostics, private }))
    }

    pub(super) async fn plan(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let change: ChangeRequest = request.decode()?;
        let subject = subject_of(connection, &change);
        let prior = value::decode(change.prior.as_ref());
        let proposed = value::decode(change.wanted.as_ref());
        let existing = StandIn::of(&change.private).filter(|_| !prior.is_nil());
        let causes = match (&existing, self.causes_not_to_run(&subject)) {
            (Some(stand_in), _) => stand_in.reason.clone().map(Cause::Unjudged).into_iter().collect(),
            (None, Some(causes)) => causes,
            (None, None) => {
                self.note_names(&subject, &proposed);
                let since = self.calls();
                let reply = connection.forward(request).await?;
                let (causes, _) = self.causes(&reply.decode::<PlanReply>()?.diagnostics, since);
                if causes.is_empty() {
                    return Ok(reply);
                }
                causes
            }
        };
        let planned = match &existing {
            _ if proposed.is_nil() => proposed,
            _ if prior.is_nil() => stand_in::with_unknowns(proposed, &subject.schema()),
            Some(stand_in) if stand_in.mocklord_arguments == digest(&subject.values) => prior.clone(),
            _ => stand_in::overlaid(prior.clone(), &proposed),
        };
        let stand_in =
            existing.unwrap_or_else(|| StandIn { is_partly_real: !prior.is_nil(), ..StandIn::new(&subject, &causes) });
        let diagnostics = self.note(&subject, causes);
        Ok(Reply::of(&PlanReply {
            planned: value::encode(&planned),
            private: stand_in.private(),
            diagnostics,
            legacy_type_system: true,
        }))
    }

    pub(super) async fn apply(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let change: ChangeRequest = request.decode()?;
        let subject = subject_of(connection, &change);
        let planned = value::decode(change.wanted.as_ref());
        if let Some(stand_in) = StandIn::of(&change.private) {
            if planned.is_nil() && stand_in.is_partly_real {
                // What this leaves behind is known to be a stand-in's.
                let _ = connection.forward(request).await;
            }
            return Ok(self.stand_in(&subject, planned, stand_in, Vec::new()));
        }
        if let Some(causes) = self.causes_not_to_run(&subject) {
            return Ok(self.stand_in(&subject, planned, StandIn::new(&subject, &causes), causes));
        }
        self.note_names(&subject, &planned);
        let mut all_causes = Vec::new();
        let mut reached = Value::Nil;
        for _ in 0..MOST_RETRIES {
            let since = self.calls();
            let reply = connection.forward(request).await?;
            let applied: ApplyReply = reply.decode()?;
            let (causes, can_get_further) = self.causes(&applied.diagnostics, since);
            if causes.is_empty() {
                let is_unseen =
                    self.calls() == since && self.target.get().is_some_and(|target| target.has_other_endpoints);
                all_causes.extend(is_unseen.then_some(Cause::SentElsewhere));
                let markers = ApplyReply { diagnostics: self.note(&subject, all_causes), ..Default::default() };
                return Ok(reply.followed_by(&Reply::of(&markers)));
            }
            all_causes.extend(causes);
            reached = value::decode(applied.state.as_ref());
            // Trying again would create a second one.
            let is_half_made = reached.text("id").is_some() && value::decode(change.prior.as_ref()).is_nil();
            if is_half_made || !can_get_further {
                break;
            }
        }
        let stand_in = StandIn { is_partly_real: reached.text("id").is_some(), ..StandIn::new(&subject, &all_causes) };
        let mut state = planned;
        for (name, value) in state.members_mut().filter(|(name, value)| value.is_unknown() && reached[*name].is_given())
        {
            *value = reached[name].clone();
        }
        let reply = self.stand_in(&subject, state, stand_in, all_causes);
        self.note_remains(&reached);
        self.note_remains(&value::decode(change.prior.as_ref()));
        Ok(reply)
    }

    /// Notes that the sandbox holds a resource which Terraform no longer manages.
    fn note_remains(&self, state: &Value) {
        let mut ledger = self.court.referee.ledger();
        let next = ledger.incidents.len();
        let names = ["id", "identifier", "name"].into_iter().filter_map(|name| state.text(name));
        for name in names.filter(|_| state.text("id").is_some()) {
            ledger.remains.extend([(name.to_owned(), next), (name.to_lowercase(), next)]);
        }
    }

    fn stand_in(&self, subject: &Subject, planned: Value, stand_in: StandIn, causes: Vec<Cause>) -> Reply {
        if let Some(name) = own_name(subject.type_name, &planned).filter(|_| !stand_in.is_partly_real) {
            self.court.referee.ledger().forget_own(name);
        }
        let mut key = subject.key(&self.scope(subject));
        let twins = *self.court.findings().twins.entry(key.clone()).and_modify(|count| *count += 1).or_default();
        key.extend(twins.to_le_bytes());
        let state = self.filled(subject, planned, key);
        let private = StandIn { mocklord_arguments: digest(&subject.values), ..stand_in }.private();
        let diagnostics = self.note(subject, causes);
        Reply::of(&ApplyReply { state: value::encode(&state), private, diagnostics, legacy_type_system: true })
    }

    /// Tells the referee what the stack is about to create, and which VPC from outside it names.
    fn note_names(&self, subject: &Subject, state: &Value) {
        if self.treatment != Treatment::Aws {
            return;
        }
        let mut ledger = self.court.referee.ledger();
        own_name(subject.type_name, state).into_iter().for_each(|name| ledger.note_own(name));
        for id in subject.values.members().filter_map(|(_, value)| value.as_str()) {
            if let Some(kind) = supply::kind_of_id(self.court.sandbox.cloud.services, id).filter(|_| !ledger.is_own(id))
            {
                ledger.supplies.first_named.entry(kind.name).or_insert_with(|| id.to_owned());
            }
        }
    }
}
