//! Data sources and ephemeral resources.

use mocklord_core::assume::{Answer, Json};
use mocklord_terraform::plugin::messages::{ConfigRequest, Diagnostic, DynamicValue, OpenEphemeralReply, StateReply};
use mocklord_terraform::plugin::schema::Mode;
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Reply, Request, Status};

use super::lookup;
use super::{Judge, MOST_RETRIES, Subject, Treatment, stand_in};
use crate::incident::Cause;
use crate::referee::supply::{self, Supplier};

/// Look-ups of what AWS offers. The catalog is partial, so finding nothing there is neither a fault nor an assumption.
const OF_THE_CATALOG: &[&str] = &[
    "aws_availability_zone",
    "aws_ec2_instance_type",
    "aws_rds_engine_version",
    "aws_rds_orderable",
    "aws_vpc_endpoint_service",
];

impl Judge {
    pub(super) async fn look_up(
        &self,
        connection: &Connection,
        request: &Request,
        mode: Mode,
    ) -> Result<Reply, Status> {
        let ConfigRequest { type_name, config } = request.decode()?;
        let subject = Subject { connection, mode, type_name: &type_name, values: value::decode(config.as_ref()) };
        let key = subject.key(&self.scope(&subject));
        let remembered = self.court.findings().answers.get(&key).cloned();
        let (state, causes) = match (remembered, self.causes_not_to_run(&subject)) {
            (Some(answer), _) => answer,
            (None, Some(causes)) => (self.made_up(&subject, &Json::Null, &key), causes),
            (None, None) => {
                let (reply, causes) = self.ask(&subject, request).await?;
                let found = reply.as_ref().map(|reply| decode(reply, mode)).transpose()?.map(|(state, _)| state);
                match (reply, found) {
                    (Some(reply), Some(found)) if !self.has_found_nothing(&subject, &found) => {
                        return Ok(reply.followed_by(&encode(None, self.note(&subject, causes), mode)));
                    }
                    _ => self.answer_otherwise(&subject, request, causes, &key).await?,
                }
            }
        };
        self.court.findings().answers.insert(key, (state.clone(), causes.clone()));
        Ok(encode(value::encode(&state), self.note(&subject, causes), mode))
    }

    /// The provider's reply, unless it keeps failing, and the causes of its failures.
    async fn ask(&self, subject: &Subject<'_>, request: &Request) -> Result<(Option<Reply>, Vec<Cause>), Status> {
        let mut all_causes = Vec::new();
        for _ in 0..MOST_RETRIES {
            let since = self.calls();
            let reply = subject.connection.forward(request).await?;
            let (causes, can_get_further) = self.causes(&decode(&reply, subject.mode)?.1, since);
            if causes.is_empty() {
                return Ok((Some(reply), all_causes));
            }
            // Without a call, nothing was looked for: the provider has refused the arguments.
            let has_looked = self.calls() > since;
            all_causes.extend(causes.into_iter().map(|cause| match cause {
                cause if has_looked && cause.is_empty_result() && self.may_be_outside(subject) => {
                    Cause::Assumed(lookup::SOMETHING)
                }
                cause => cause,
            }));
            if !can_get_further {
                break;
            }
        }
        Ok((None, all_causes))
    }

    /// Whether it looks for something that the stack does not make, in a place that the stack does not make.
    fn may_be_outside(&self, subject: &Subject) -> bool {
        let ledger = self.court.referee.ledger();
        let is_own_id =
            |text: &&str| supply::kind_of_id(self.court.sandbox.cloud.services, text).is_some() && ledger.is_own(text);
        self.treatment == Treatment::Aws && !subject.values.texts().iter().any(is_own_id)
    }

    /// Look-ups for a list succeed with an empty one.
    fn has_found_nothing(&self, subject: &Subject, found: &Value) -> bool {
        let lists = ["ids", "names", "arns"].map(|name| &found[name]);
        let is_empty = lists.iter().any(|list| list.is_array()) && !lists.iter().any(|list| list.is_given());
        is_empty && subject.type_name.ends_with('s') && self.may_be_outside(subject)
    }

    async fn answer_otherwise(
        &self,
        subject: &Subject<'_>,
        request: &Request,
        mut causes: Vec<Cause>,
        key: &[u8],
    ) -> Result<(Value, Vec<Cause>), Status> {
        if !causes.iter().all(|cause| matches!(cause, Cause::Assumed(_))) {
            causes.retain(|cause| !matches!(cause, Cause::Assumed(_)));
            return Ok((self.made_up(subject, &Json::Null, key), causes));
        }
        if OF_THE_CATALOG.iter().any(|start| subject.type_name.starts_with(start)) {
            let reason = "nothing in Mocklord's catalog matches, which may be the catalog's fault";
            return Ok((self.made_up(subject, &Json::Null, key), vec![Cause::Unjudged(reason.into())]));
        }
        let (what, answer) = {
            let scope = self.scope(subject);
            let mut ledger = self.court.referee.ledger();
            lookup::assume(
                &mut Supplier::new(&self.court.sandbox, scope, &mut ledger),
                subject.type_name,
                &subject.values,
                key,
            )
        };
        let state = match answer {
            Answer::Known(attributes) => self.made_up(subject, &attributes, key),
            Answer::ReadBy(arguments) => {
                let config = value::encode(&lookup::narrowed(&subject.values, &subject.schema(), &arguments));
                let reply =
                    subject.connection.forward(&request.with(&ConfigRequest { config, ..Default::default() })).await?;
                match decode(&reply, subject.mode)? {
                    (state, diagnostics) if !diagnostics.iter().any(Diagnostic::is_error) => as_asked(state, subject),
                    _ => self.made_up(subject, &Json::Null, key),
                }
            }
        };
        Ok((state, vec![Cause::Assumed(what)]))
    }

    fn made_up(&self, subject: &Subject, known: &Json, key: &[u8]) -> Value {
        let mut state = stand_in::with_unknowns(subject.values.clone(), &subject.schema());
        value::from_json(known).members().for_each(|(name, value)| state.set(name, value.clone()));
        self.filled(subject, state, key.to_vec())
    }
}

/// The state that was read by other arguments, with the look-up's own in their place.
fn as_asked(found: Value, subject: &Subject) -> Value {
    let mut state = stand_in::overlaid(found, &subject.values);
    subject.schema().blocks.iter().for_each(|block| state.set(&block.name, subject.values[&*block.name].clone()));
    state
}

fn encode(state: Option<DynamicValue>, diagnostics: Vec<Diagnostic>, mode: Mode) -> Reply {
    match mode {
        Mode::Ephemeral => Reply::of(&OpenEphemeralReply { diagnostics, result: state }),
        Mode::Data | Mode::Managed => Reply::of(&StateReply { state, diagnostics }),
    }
}

fn decode(reply: &Reply, mode: Mode) -> Result<(Value, Vec<Diagnostic>), Status> {
    let (state, diagnostics) = match mode {
        Mode::Ephemeral => reply.decode().map(|it: OpenEphemeralReply| (it.result, it.diagnostics))?,
        Mode::Data | Mode::Managed => reply.decode().map(|it: StateReply| (it.state, it.diagnostics))?,
    };
    Ok((value::decode(state.as_ref()), diagnostics))
}
