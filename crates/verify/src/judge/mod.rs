//! Answers Terraform in the relay. It asks the real provider where that is safe, and where the provider cannot be asked
//! or fails, it notes an incident and answers with a stand-in, so that the rest of the stack is still judged.

mod aws_config;
mod data;
mod lookup;
mod managed;
mod stand_in;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bytes::Bytes;
use mocklord_core::scope::Scope;
use mocklord_engine::sandbox::Sandbox;
use mocklord_terraform::output::one_line;
use mocklord_terraform::plugin::endpoints::Endpoints;
use mocklord_terraform::plugin::messages::{ConfigRequest, ConfigureRequest, Diagnostic, Diagnostics};
use mocklord_terraform::plugin::schema::Mode;
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Interceptor, Method, Reply, Request, Status};
use mocklord_terraform::treatment::Treatment;

pub use self::aws_config::MAIN_PROFILE;
use self::aws_config::Target;
use self::stand_in::Filler;
use crate::incident::{self, Cause, Incident};
use crate::referee::Referee;
use crate::stack::region::{self, Regions};

/// How often one resource is tried again, each time without the rule that refused it.
const MOST_RETRIES: usize = 12;

/// What the judges of one sandbox share.
pub struct Court {
    pub sandbox: Arc<Sandbox>,
    pub referee: Arc<Referee>,
    pub url: String,
    pub options: Options,
    pub findings: Mutex<Findings>,
}

#[derive(Clone)]
pub struct Options {
    pub regions: Regions,
    /// For a provider whose region nobody has named.
    pub fallback_region: String,
    pub redirects: bool,
    pub keeps_endpoints: bool,
    pub inherited_endpoints: Endpoints,
    pub has_real_waits: bool,
    /// Whether the stack creates a hosted zone. If not, its certificates are validated where Mocklord cannot see.
    pub has_own_zone: bool,
}

#[derive(Clone, Default)]
pub struct Findings {
    pub has_used_fallback_region: bool,
    pub has_dropped_endpoints: bool,
    /// The types and arguments that have failed validation.
    rejected: BTreeSet<(String, Bytes)>,
    /// The answers to look-ups that were assumed or stood in for. They must not change from one command to the next.
    answers: BTreeMap<Vec<u8>, (Value, Vec<Cause>)>,
    /// How many stand-ins have had each type and arguments.
    twins: BTreeMap<Vec<u8>, u32>,
}

impl Findings {
    /// For another run of the same stack from the start.
    #[must_use]
    pub fn for_another_run(&self) -> Self {
        Self { answers: self.answers.clone(), ..Self::default() }
    }
}

impl Court {
    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Answers on one connection, which is one configuration of one provider.
pub struct Judge {
    court: Arc<Court>,
    treatment: Treatment,
    target: OnceLock<Target>,
}

/// The resource that a call is about.
struct Subject<'a> {
    connection: &'a Connection,
    mode: Mode,
    type_name: &'a str,
    /// Its arguments, or its state if the call has none.
    values: Value,
}

impl Interceptor for Judge {
    async fn answer(&self, connection: &Connection, request: Request) -> Result<Reply, Status> {
        let note_activity = || self.court.sandbox.schedule.iter().for_each(|schedule| schedule.note_activity());
        note_activity();
        let reply = match (request.method(), self.treatment) {
            (Method::Schema | Method::IdentitySchemas, _) | (_, Treatment::Allowed) => {
                connection.forward(&request).await
            }
            (Method::InvokeAction, _) => Err(Status::unimplemented()),
            // Most of the AWS provider's settings are replaced, and checking them takes it longer than a small stack does.
            (Method::ValidateProvider, Treatment::Aws) => Ok(Reply::empty()),
            (Method::ValidateProvider | Method::Configure | Method::Validate, Treatment::Outside) => Ok(Reply::empty()),
            (Method::Configure, Treatment::Aws) => self.configure(connection, &request).await,
            (Method::Validate, _) => self.validate(connection, &request).await,
            (Method::UpgradeState, Treatment::Outside) => managed::unchanged_state(&request),
            (Method::Read, _) => self.read(connection, &request).await,
            (Method::Plan, _) => self.plan(connection, &request).await,
            (Method::Apply, _) => self.apply(connection, &request).await,
            (Method::ReadDataSource, _) => self.look_up(connection, &request, Mode::Data).await,
            (Method::OpenEphemeral, _) => self.look_up(connection, &request, Mode::Ephemeral).await,
            (Method::Stop | Method::Other, Treatment::Outside) => Ok(Reply::empty()),
            _ => connection.forward(&request).await,
        };
        note_activity();
        self.court.referee.ledger().note_progress();
        reply
    }
}

impl Judge {
    pub fn new(court: Arc<Court>, treatment: Treatment) -> Self {
        Self { court, treatment, target: OnceLock::new() }
    }

    async fn configure(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        if !self.court.options.redirects {
            return connection.forward(request).await;
        }
        let mut config = value::decode(request.decode::<ConfigureRequest>()?.config.as_ref());
        let target = aws_config::redirect(&mut config, &connection.provider.schemas.provider(), &self.court);
        self.target.get_or_init(|| target);
        connection.configure_with(request, &config).await
    }

    async fn validate(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let reply = connection.forward(request).await?;
        let causes = self.causes(&reply.decode::<Diagnostics>()?.diagnostics, self.calls()).0;
        if causes.is_empty() {
            return Ok(reply);
        }
        let ConfigRequest { type_name, config } = request.decode()?;
        let subject =
            Subject { connection, mode: Mode::Managed, type_name: &type_name, values: value::decode(config.as_ref()) };
        let diagnostics = self.note(&subject, causes);
        self.court.findings().rejected.insert((type_name, config.unwrap_or_default().msgpack));
        Ok(Reply::of(&Diagnostics { diagnostics }))
    }

    /// Why the real provider is not asked, if it is not. A resource that failed validation has its incident already.
    fn causes_not_to_run(&self, subject: &Subject) -> Option<Vec<Cause>> {
        let reason =
            self.treatment.reason_not_to_run(&subject.connection.provider.package, subject.mode, subject.type_name);
        let is_only_a_pause = subject.type_name == "time_sleep" && !self.court.options.has_real_waits;
        let findings = self.court.findings();
        let is_rejected = !findings.rejected.is_empty()
            && findings
                .rejected
                .contains(&(subject.type_name.into(), value::encode(&subject.values).unwrap_or_default().msgpack));
        reason.map(|reason| vec![Cause::Unjudged(reason)]).or((is_only_a_pause || is_rejected).then(Vec::new))
    }

    /// The number of the sandbox's latest call.
    fn calls(&self) -> u64 {
        self.court.referee.ledger().calls
    }

    /// The causes of the errors among a reply's diagnostics, and whether trying again would get further.
    fn causes(&self, diagnostics: &[Diagnostic], since: u64) -> (Vec<Cause>, bool) {
        let mut can_get_further = false;
        let mut cause = |error: &Diagnostic| {
            let text = one_line(&error.summary, &error.detail);
            let explained = self.court.referee.ledger().explain(&text, since);
            can_get_further |= explained.as_ref().is_some_and(|(_, is_waived)| *is_waived);
            match (explained, self.reason_to_doubt(error, &text)) {
                (Some((Cause::Refused { error, .. }, _)), _) if error.is_own_trouble() => {
                    Cause::Unjudged(error.message().into())
                }
                (Some((cause, _)), _) => cause,
                (None, Some(reason)) => Cause::Unjudged(reason),
                (None, None) => Cause::Rejected {
                    text,
                    argument: error.argument().map(str::to_owned),
                    has_called: self.calls() > since,
                },
            }
        };
        (diagnostics.iter().filter(|it| it.is_error()).map(&mut cause).collect(), can_get_further)
    }

    /// Why an error that is no refusal of the sandbox says nothing about the stack, if it does not.
    fn reason_to_doubt(&self, error: &Diagnostic, text: &str) -> Option<String> {
        /// An exchange with a server, a wait for one, or a file that is not part of the stack.
        const SIGNS: &[&str] = &[
            "StatusCode:",
            "status code:",
            "request send failed",
            "send request failed",
            "timeout while waiting",
            "no such file",
            "permission denied",
        ];
        if let Some(lacking) = lacking_action(text) {
            return Some(format!("Mocklord lacks {lacking}"));
        }
        let has_sign = SIGNS.iter().any(|sign| error.summary.contains(sign) || error.detail.contains(sign));
        let is_about_files = matches!(self.treatment, Treatment::Files { .. }) && text.contains("could not archive");
        (has_sign || is_about_files)
            .then(|| format!("it failed for a reason that may not hold on your machine or on AWS: {text}"))
    }

    /// Records incidents, and one for each thing from outside that the resource names. Returns their markers.
    fn note(&self, subject: &Subject, causes: Vec<Cause>) -> Vec<Diagnostic> {
        let mut ledger = self.court.referee.ledger();
        let texts = if ledger.named.is_empty() { Vec::new() } else { subject.values.texts() };
        let used = ledger.named.iter().filter(|supplied| texts.contains(&&*supplied.name));
        let causes: Vec<Cause> = used.cloned().map(Cause::Uses).chain(causes).collect();
        let record = |cause| {
            let number = ledger.incidents.len();
            ledger.incidents.push(Incident {
                number,
                cause,
                type_name: subject.type_name.into(),
                values: subject.values.clone(),
            });
            incident::marker(number)
        };
        causes.into_iter().map(record).collect()
    }

    /// Where a resource lies. Since version 6 of the provider it can name a region of its own.
    fn scope(&self, subject: &Subject) -> Scope {
        let usual = self.target.get().map(|target| target.scope.clone()).unwrap_or_default();
        subject.values.text("region").map_or(usual.clone(), |region| Scope::new(usual.account, region))
    }

    /// The state, with made-up values for those that are unknown.
    fn filled(&self, subject: &Subject, mut state: Value, key: Vec<u8>) -> Value {
        let scope = self.scope(subject);
        let mut filler = Filler::new(self.court.sandbox.cloud.services, subject.type_name, &scope, &state, key);
        filler.fill("", &mut state, &subject.schema().implied_type());
        // A made-up text may happen to be one that the stack has written itself, as a zone's name often is.
        let given = subject.values.texts();
        filler.made_up.retain(|text| !given.contains(&&**text) && region::of_zone(text).is_none());
        self.court.referee.ledger().made_up.extend(filler.made_up);
        state
    }
}

impl Subject<'_> {
    fn schema(&self) -> mocklord_terraform::plugin::schema::Block {
        self.connection.provider.schemas.of(self.mode, self.type_name)
    }

    /// What tells it from resources of another type, place or arguments.
    fn key(&self, scope: &Scope) -> Vec<u8> {
        let arguments = value::encode(&self.values).unwrap_or_default().msgpack;
        [format!("{} {} {}", self.type_name, scope.account, scope.region).as_bytes(), &arguments].concat()
    }
}

impl Cause {
    /// Whether it is a look-up's way of saying that nothing matches.
    fn is_empty_result(&self) -> bool {
        match self {
            Self::Refused { error, .. } => error.missing().next().is_some() && error.rule().is_none(),
            Self::Rejected { .. } => true,
            _ => false,
        }
    }
}

/// `service:Action`, if the sandbox's message says that it lacks one.
fn lacking_action(text: &str) -> Option<String> {
    let (service, rest) = text.split_once("Mocklord does not implement the ")?.1.split_once(" action ")?;
    let action = rest.split([' ', ',', ')']).next().unwrap_or_default();
    Some(format!("{service}:{action}"))
}
