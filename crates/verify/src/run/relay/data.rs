//! Data sources and ephemeral resources.

use mocklord_catalog::samples;
use mocklord_core::assume::{Answer, Json};
use mocklord_terraform::plugin::messages::{ConfigRequest, Diagnostic};
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Reply, Request, Status};

use super::{MOST_RETRIES, Responder, Treatment, lookup};
use crate::run::hooks::Explanation;
use crate::run::hooks::supply::Supplier;
use crate::stand_in::{self, Subject, decode_found, found, kind_of_id};
use crate::trace::{Cause, Origin, Outcome};

/// What the provider says of a look-up with several results.
const OF_SEVERAL: &[&str] = &["more than one", "more than 1", "multiple", "too many results"];

impl Responder {
    pub(super) async fn look_up(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let (mode, ConfigRequest { type_name, config }) = (request.mode(), request.decode()?);
        let values = value::decode(config.as_ref());
        let subject = Subject { connection, mode, type_name: &type_name, values, home: self.home() };
        let key = subject.key();
        let remembered = self.shared.memory().answers.get(&key).cloned();
        let not_to_run = self.causes_not_to_run(&subject);
        let asks_the_world = self.treatment == Treatment::Aws || not_to_run.is_some();
        if let Some(state) = asks_the_world.then(|| self.shared.options.last_read.answer(&subject)).flatten() {
            self.shared.memory().read_from_state.insert(type_name.clone());
            return Ok(found(value::encode(&state), Vec::new(), mode));
        }
        let (state, causes) = match (remembered, not_to_run) {
            (Some(answer), _) => answer,
            (None, Some(causes)) => (self.made_up(&subject, &Json::Null), causes),
            (None, None) => match self.ask(&subject, request).await? {
                (Some((reply, state)), causes) if !self.has_found_nothing(&subject, &state) => {
                    let drawn = self.draw(&subject, &state);
                    self.shared.hide_sensitive(&subject.schema(), drawn.as_ref().unwrap_or(&state));
                    let diagnostics = self.note(&subject, causes, Outcome::Real);
                    return Ok(reply.followed_by(&found(drawn.as_ref().and_then(value::encode), diagnostics, mode)));
                }
                (_, causes) => self.answer_otherwise(&subject, request, causes).await?,
            },
        };
        self.shared.memory().answers.insert(key, (state.clone(), causes.clone()));
        Ok(found(value::encode(&state), self.note(&subject, causes, Outcome::StandIn), mode))
    }

    /// The provider's reply with its result, unless it keeps failing, and the causes of its failures.
    async fn ask(
        &self,
        subject: &Subject<'_>,
        request: &Request,
    ) -> Result<(Option<(Reply, Value)>, Vec<Cause>), Status> {
        let mut causes = Vec::new();
        for _ in 0..MOST_RETRIES {
            let since = self.calls();
            let reply = subject.connection.forward(request).await?;
            let (state, diagnostics) = decode_found(&reply, subject.mode)?;
            let explanations = self.explain(subject, &diagnostics);
            if explanations.is_empty() {
                return Ok((Some((reply, state)), causes));
            }
            let can_get_further = explanations.iter().any(|explanation| explanation.is_waived);
            // Without a call, nothing was looked for: the provider has refused the arguments.
            let may_assume = self.calls() > since && self.may_be_outside(subject);
            let is_assumed = |it: &Explanation| may_assume && self.has_missed(subject, it);
            causes.extend(explanations.into_iter().filter(|it| !is_assumed(it)).map(|it| it.cause));
            if !can_get_further {
                break;
            }
        }
        Ok((None, causes))
    }

    /// Whether an error says that the account lacks what is looked for. Where something of that kind has been assumed, it
    /// may be the one result too many.
    fn has_missed(&self, subject: &Subject, explanation: &Explanation) -> bool {
        let Cause::Rejected { text, .. } = &explanation.cause else { return explanation.is_absence };
        let has_found_several = OF_SEVERAL.iter().any(|sign| text.to_lowercase().contains(sign));
        !has_found_several || self.shared.ledger().supplies.has_any_for(subject.type_name)
    }

    /// Whether it looks for something that the stack does not make, in a place that the stack does not make.
    fn may_be_outside(&self, subject: &Subject) -> bool {
        let provenance = &self.shared.ledger().provenance;
        let is_own_id = |id: &&str| {
            let kind = kind_of_id(self.shared.sandbox.cloud.services, id);
            kind.is_some_and(|kind| provenance.of(kind.name, id) == Some(Origin::Own))
        };
        self.treatment == Treatment::Aws && !subject.values.texts().iter().any(is_own_id)
    }

    /// Look-ups for a list succeed with an empty one.
    fn has_found_nothing(&self, subject: &Subject, found: &Value) -> bool {
        let lists = ["ids", "names", "arns"].map(|name| &found[name]);
        let is_empty = lists.iter().any(|list| list.is_array()) && !lists.iter().any(|list| list.is_given());
        is_empty && subject.type_name.ends_with('s') && self.may_be_outside(subject)
    }

    /// Without a cause, it has found nothing.
    async fn answer_otherwise(
        &self,
        subject: &Subject<'_>,
        request: &Request,
        causes: Vec<Cause>,
    ) -> Result<(Value, Vec<Cause>), Status> {
        if !causes.is_empty() {
            return Ok((self.made_up(subject, &Json::Null), causes));
        }
        if samples::is_about_offers(subject.type_name) {
            let reason = "nothing in Mocklord's catalog matches, which may be the catalog's fault";
            return Ok((self.made_up(subject, &Json::Null), vec![Cause::Unjudged(reason.into())]));
        }
        let (what, answer) = {
            let mut ledger = self.shared.ledger();
            let mut supplier = Supplier::new(&self.shared.sandbox, subject.scope(), &mut ledger);
            lookup::assume(&mut supplier, subject.type_name, &subject.values, &subject.key())
        };
        let state = match answer {
            Answer::Known(attributes) => self.made_up(subject, &attributes),
            Answer::ReadBy(arguments) => {
                let config = value::encode(&lookup::narrowed(&subject.values, &subject.schema(), &arguments));
                let reply =
                    subject.connection.forward(&request.with(&ConfigRequest { config, ..Default::default() })).await?;
                match decode_found(&reply, subject.mode)? {
                    (state, diagnostics) if !diagnostics.iter().any(Diagnostic::is_error) => as_asked(state, subject),
                    _ => self.made_up(subject, &Json::Null),
                }
            }
        };
        Ok((state, vec![Cause::Assumed(what.into())]))
    }

    fn made_up(&self, subject: &Subject, known: &Json) -> Value {
        self.keep(self.shared.stand_ins.look_up(subject, known))
    }
}

/// The state that was read by other arguments, with the look-up's own in their place.
fn as_asked(found: Value, subject: &Subject) -> Value {
    let mut state = stand_in::overlaid(found, &subject.values);
    subject.schema().blocks.iter().for_each(|block| state.set(&block.name, subject.values[&*block.name].clone()));
    state
}
