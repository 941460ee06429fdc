//! Resources that the stack creates.

use bytes::Bytes;
use mocklord_core::store::Kind;
use mocklord_terraform::plugin::messages::{
    ApplyReply, ChangeRequest, Diagnostic, DynamicValue, PlanReply, ReadReply, ReadRequest,
};
use mocklord_terraform::plugin::schema::Mode;
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Reply, Request, Status};

use super::{MOST_RETRIES, Responder, Treatment, unlucky};
use crate::stand_in::{self, Mark, Subject, kind_of_id};
use crate::trace::{Cause, Origin, Outcome};

/// Takes the place of a stand-in's mark in what a provider is sent.
const NO_PRIVATE: Bytes = Bytes::from_static(b"{}");

/// Whether an attribute holds what a resource of this type calls itself, as `key_name` does in `aws_key_pair`.
fn is_own_name(type_name: &str, attribute: &str) -> bool {
    let is_in_type = |word: &str| type_name.split('_').any(|own| own == word);
    let is_name = |word: &str| matches!(word, "name" | "identifier");
    let last = attribute.rsplit('_').next().unwrap_or_default();
    (is_name(last) || type_name.ends_with(attribute)) && attribute.split('_').all(|it| is_name(it) || is_in_type(it))
}

/// The texts by which a resource may name another.
pub fn references<'a>(subject: &'a Subject) -> Vec<&'a str> {
    let is_own = |name: &str| subject.mode == Mode::Managed && is_own_name(subject.type_name, name);
    let others = subject.values.members().filter(|(name, _)| !is_own(name) && !name.starts_with("tags"));
    others.flat_map(|(_, value)| value.texts()).collect()
}

fn without_id(state: &Option<DynamicValue>) -> Option<DynamicValue> {
    let mut state = value::decode(state.as_ref());
    state.set("id", "");
    value::encode(&state)
}

fn mark_for(causes: &[Cause], is_partly_real: bool) -> Mark {
    let reason = causes.iter().find_map(|cause| if let Cause::Unjudged(reason) = cause { Some(reason) } else { None });
    Mark::new(reason.cloned(), is_partly_real)
}

impl Responder {
    pub(super) async fn move_state(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        match stand_in::moved(connection, request)? {
            Some(reply) => Ok(reply),
            None => connection.forward(request).await,
        }
    }

    pub(super) async fn read(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let ReadRequest { type_name, state, private } = request.decode()?;
        let mut diagnostics = Vec::new();
        // A file that the deployed version has written is not in this copy.
        let is_elsewhere = matches!(self.treatment, Treatment::Files { .. }) && self.shared.options.is_change;
        if Mark::of(&private).is_none() && self.treatment != Treatment::Outside && !is_elsewhere {
            let reply = connection.forward(request).await?;
            let values = value::decode(state.as_ref());
            let subject = Subject { connection, mode: Mode::Managed, type_name: &type_name, values, home: self.home() };
            let read: ReadReply = reply.decode()?;
            let causes = self.causes(&subject, &read.diagnostics);
            if causes.is_empty() {
                let masked = self.shared.ledger().deployed.masks.cover(&type_name, read.state.as_ref());
                let state = masked.as_ref().and_then(value::encode);
                return Ok(reply.followed_by(&Reply::of(&ReadReply { state, ..Default::default() })));
            }
            diagnostics = self.note(&subject, causes, Outcome::StandIn);
        }
        Ok(Reply::of(&ReadReply { state, diagnostics, private }))
    }

    pub(super) async fn plan(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let change: ChangeRequest = request.decode()?;
        let subject = Subject::of_change(connection, &change, self.home());
        let exists = !value::decode(change.prior.as_ref()).is_nil();
        let mark = Mark::of(&change.private);
        let unmarked =
            mark.as_ref().map(|_| request.with(&ChangeRequest { private: NO_PRIVATE, ..Default::default() }));
        let request = unmarked.as_ref().unwrap_or(request);
        let existing = mark.filter(|_| exists);
        let causes = match (&existing, self.causes_not_to_run(&subject)) {
            (Some(mark), _) => Vec::from_iter(mark.reason.clone().map(Cause::Unjudged)),
            (None, Some(causes)) => causes,
            (None, None) => {
                self.note_names(&subject, &subject.values);
                let reply = connection.forward(request).await?;
                let planned: PlanReply = reply.decode()?;
                let causes = self.causes(&subject, &planned.diagnostics);
                if causes.is_empty() {
                    self.shared.stand_ins.remember_plan(&subject, &planned);
                    return Ok(reply);
                }
                causes
            }
        };
        let of_provider = match &existing {
            Some(mark) => self.plan_for_stand_in(&subject, request, &change, mark).await,
            None => None,
        };
        let mark = existing.unwrap_or_else(|| mark_for(&causes, exists));
        let diagnostics = self.note(&subject, causes, Outcome::StandIn);
        Ok(match of_provider {
            Some(planned) => {
                Reply::of(&PlanReply { private: mark.private(), diagnostics, legacy_type_system: true, ..planned })
            }
            None => self.shared.stand_ins.plan(&subject, &change, &mark, diagnostics),
        })
    }

    /// The AWS provider plans most changes without a call, and so can tell which of them replace a stand-in.
    async fn plan_for_stand_in(
        &self,
        subject: &Subject<'_>,
        request: &Request,
        change: &ChangeRequest,
        mark: &Mark,
    ) -> Option<PlanReply> {
        let changed = mark.changed_arguments(subject);
        let stays = !value::decode(change.wanted.as_ref()).is_nil();
        (self.treatment == Treatment::Aws && stays && changed.as_ref().is_none_or(|it| !it.is_empty())).then_some(())?;
        let ask = async |request: &Request| {
            let planned: PlanReply = subject.connection.forward(request).await.ok()?.decode().ok()?;
            (!planned.diagnostics.iter().any(Diagnostic::is_error)).then_some(planned)
        };
        let mut planned = match ask(request).await {
            Some(planned) => planned,
            // It reads nothing of a resource without an ID.
            None => {
                let [prior, wanted] = [&change.prior, &change.wanted].map(without_id);
                let anonymous = ask(&request.with(&ChangeRequest { prior, wanted, ..Default::default() })).await?;
                let own: PlanReply = self.shared.stand_ins.plan(subject, change, mark, Vec::new()).decode().ok()?;
                PlanReply { requires_replace: anonymous.requires_replace, ..own }
            }
        };
        // A made-up value may look to it like a change, and so may an attribute that an older provider did not have.
        let prior = value::decode(change.prior.as_ref());
        let is_new_default = |name: &str| prior[name].is_nil() && subject.values[name].is_nil();
        let mut state = value::decode(planned.planned.as_ref());
        state.members_mut().filter(|(name, _)| is_new_default(name)).for_each(|(_, value)| *value = Value::Nil);
        planned.planned = value::encode(&state);
        let has_changed =
            |name: &String| !is_new_default(name) && changed.as_ref().is_none_or(|all| all.contains(name));
        planned.requires_replace.retain(|path| path.names().next().is_some_and(has_changed));
        Some(planned)
    }

    pub(super) async fn apply(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let change: ChangeRequest = request.decode()?;
        let subject = Subject::of_change(connection, &change, self.home());
        let [prior, planned] = [&change.prior, &change.wanted].map(|state| value::decode(state.as_ref()));
        if let Some(mark) = Mark::of(&change.private) {
            if planned.is_nil() && mark.is_partly_real {
                // What this leaves behind is known to be a stand-in's.
                let _ = connection.forward(request).await;
            }
            return Ok(self.stand_in(&subject, planned, mark, Vec::new(), Outcome::StandIn));
        }
        if let Some(causes) = self.causes_not_to_run(&subject) {
            return Ok(self.stand_in(&subject, planned, mark_for(&causes, false), causes, Outcome::StandIn));
        }
        self.note_names(&subject, &planned);
        let mut causes = Vec::new();
        let mut reached = Value::Nil;
        for _ in 0..MOST_RETRIES {
            let since = self.calls();
            let reply = connection.forward(request).await?;
            let applied: ApplyReply = reply.decode()?;
            let explanations = self.explain(&subject, &applied.diagnostics);
            reached = value::decode(applied.state.as_ref());
            if explanations.is_empty() {
                let is_unseen = self.calls() == since && self.target.get().is_some_and(|it| it.has_other_endpoints);
                causes.extend(is_unseen.then_some(Cause::SentElsewhere));
                let drawn = if prior.is_nil() {
                    self.draw(&subject, &reached)
                } else {
                    let masks = &mut self.shared.ledger().deployed.masks;
                    masks.lift(subject.type_name, &prior, &planned);
                    masks.cover(subject.type_name, applied.state.as_ref())
                };
                self.shared.hide_sensitive(&subject.schema(), drawn.as_ref().unwrap_or(&reached));
                let diagnostics = self.note(&subject, causes, Outcome::Real);
                let additions =
                    ApplyReply { state: drawn.as_ref().and_then(value::encode), diagnostics, ..Default::default() };
                return Ok(reply.followed_by(&Reply::of(&additions)));
            }
            let can_get_further = explanations.iter().any(|explanation| explanation.is_waived);
            causes.extend(explanations.into_iter().map(|explanation| explanation.cause));
            // Trying again would create a second one.
            let is_half_made = reached.text("id").is_some() && prior.is_nil();
            if is_half_made || !can_get_further {
                break;
            }
        }
        Ok(self.give_up(&subject, [prior, planned, reached], causes))
    }

    /// The state of a resource of the provider `random`, with its unlucky values.
    pub(super) fn draw(&self, subject: &Subject, state: &Value) -> Option<Value> {
        let is_random = subject.connection.provider.package.official_name() == Some("random");
        is_random.then(|| unlucky::draw(subject.type_name, state, &self.shared.stand_ins.unique_key(subject)))?
    }

    /// Answers for a change that the provider has not got through. `reached` is how far it has come.
    fn give_up(&self, subject: &Subject, [prior, mut planned, reached]: [Value; 3], causes: Vec<Cause>) -> Reply {
        let is_partly_real = reached.text("id").is_some();
        let outcome = match (planned.is_nil(), is_partly_real) {
            (true, _) => Outcome::NotDeleted,
            (false, true) => Outcome::HalfMade,
            (false, false) => Outcome::StandIn,
        };
        for (name, value) in planned.members_mut().filter(|(name, it)| it.is_unknown() && reached[*name].is_given()) {
            *value = reached[name].clone();
        }
        let kinds = Vec::from_iter(self.kinds_managed_by(subject.type_name).map(|kind| kind.name));
        for state in [reached, prior].iter().filter(|state| state.text("id").is_some()) {
            let texts = state.members().filter_map(|(_, value)| value.as_str()).flat_map(crate::text::names_in);
            texts.for_each(|name| self.shared.ledger().provenance.note_remains(&kinds, &name));
        }
        self.stand_in(subject, planned, mark_for(&causes, is_partly_real), causes, outcome)
    }

    fn stand_in(&self, subject: &Subject, planned: Value, mark: Mark, causes: Vec<Cause>, outcome: Outcome) -> Reply {
        if !mark.is_partly_real {
            self.set_origin(subject, &planned, Origin::StandIn);
        }
        let state = self.keep(self.shared.stand_ins.create(subject, planned));
        stand_in::applied(subject, &state, mark, self.note(subject, causes, outcome))
    }

    /// Notes what the stack is about to create, and which resources from outside it names.
    fn note_names(&self, subject: &Subject, state: &Value) {
        self.set_origin(subject, state, Origin::Own);
        let mut ledger = self.shared.ledger();
        for id in subject.values.members().filter_map(|(_, value)| value.as_str()) {
            let kind = kind_of_id(self.shared.sandbox.cloud.services, id);
            if let Some(kind) = kind.filter(|kind| ledger.provenance.of(kind.name, id) != Some(Origin::Own)) {
                ledger.supplies.first_named.entry(kind.name).or_insert_with(|| id.to_owned());
            }
        }
    }

    /// Of the name that a resource gives to what it creates. One that another resource has got stays that one's.
    pub fn set_origin(&self, subject: &Subject, state: &Value, origin: Origin) {
        let mut kinds = self.kinds_managed_by(subject.type_name);
        let Some(kind) = kinds.find(|kind| kind.terraform_types.first() == Some(&subject.type_name)) else { return };
        let names = state.members().filter(|(attribute, _)| is_own_name(subject.type_name, attribute));
        let sandbox = &self.shared.sandbox;
        let snapshot = || sandbox.cloud.snapshot(&sandbox.state(), subject.scope(), sandbox.clock.now());
        for name in names.filter_map(|(_, value)| value.as_str()).filter(|it| snapshot().location(kind, it).is_none()) {
            self.shared.ledger().provenance.set(kind.name, name, origin);
        }
    }

    fn kinds_managed_by<'a>(&self, type_name: &'a str) -> impl Iterator<Item = &'static Kind> + use<'a> {
        self.shared.sandbox.cloud.services.kinds().filter(move |kind| kind.terraform_types.contains(&type_name))
    }
}
