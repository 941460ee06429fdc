//! Answers Terraform in the relay. It asks the real provider where that is safe, and where the provider cannot be asked
//! or fails, it notes an incident and answers with a stand-in, so that the rest of the stack is still judged.
//!
//! The relay sees a resource's type and values, and not its address. So it answers with a warning that holds the
//! incident's number, and Terraform prints that warning with the address, the file and the line.

mod aws_config;
mod data;
mod errors;
mod last_read;
mod lookup;
mod managed;
mod spans;
mod unlucky;
mod validation;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use mocklord_core::scope::Scope;
use mocklord_engine::sandbox::Sandbox;
use mocklord_terraform::clock::Clock;
use mocklord_terraform::plugin::endpoints::{self, Endpoints};
use mocklord_terraform::plugin::messages::{ConfigureRequest, Diagnostic};
use mocklord_terraform::plugin::schema::Block;
use mocklord_terraform::plugin::value::{self, Value};
use mocklord_terraform::plugin::{Connection, Interceptor, Method, Reply, Request, Status};
use mocklord_terraform::treatment::Treatment;

use self::aws_config::Target;
pub use self::aws_config::{ACCOUNT, MAIN_PROFILE};
use self::last_read::LastRead;
use super::audit::Audit;
use super::hooks::{Hooks, Ledger};
use crate::report::Place;
use crate::stand_in::{self, MadeUp, StandIns, Subject, Twins};
use crate::text::{is_distinctive, mentions};
use crate::trace::{Cause, Incident, Origin, Outcome};
use crate::workspace::Stack;
use crate::workspace::region::{self, Regions};
use crate::{Secrets, Settings};

const MARKER: &str = "Mocklord incident ";
/// How often one resource is tried again, each time without the rule that refused it.
const MOST_RETRIES: usize = 12;

/// What the responders of one sandbox share.
pub struct Shared {
    pub sandbox: Arc<Sandbox>,
    pub hooks: Arc<Hooks>,
    pub url: String,
    pub options: Options,
    /// Present once what the calls need is written down.
    pub audit: OnceLock<Arc<Audit>>,
    stand_ins: StandIns,
    secrets: Secrets,
    memory: Mutex<Memory>,
}

pub struct Options {
    pub regions: Regions,
    /// For a provider whose region nobody has named.
    pub fallback_region: String,
    pub redirects: bool,
    pub keeps_endpoints: bool,
    pub inherited_endpoints: Endpoints,
    pub has_real_waits: bool,
    /// The one that skips waits, if there is one.
    pub clock: Option<Clock>,
    /// Whether the state that Terraform starts from was written in another folder.
    pub is_change: bool,
    pub last_read: LastRead,
}

#[derive(Default)]
pub struct Memory {
    pub has_used_fallback_region: bool,
    pub has_dropped_endpoints: bool,
    /// Those of the present command, by their numbers. They have no places yet.
    pub incidents: BTreeMap<usize, Incident>,
    /// The values of the variables that are guessed.
    pub guessed: BTreeSet<String>,
    /// The answers to look-ups that were assumed or stood in for. They must not change from one command to the next.
    pub answers: BTreeMap<Vec<u8>, (Value, Vec<Cause>)>,
    /// The types of the look-ups that were answered with what a state has last read.
    pub read_from_state: BTreeSet<String>,
    next_number: usize,
    /// The keys of the resources that have failed validation.
    rejected: BTreeSet<Vec<u8>>,
    /// The errors that have ended a command, so that a guess could be made better.
    passed_on: BTreeSet<String>,
}

/// What a newer version of the stack goes on from, so that a look-up finds the same, and a new resource gets new values.
pub struct MadeUpSoFar {
    answers: BTreeMap<Vec<u8>, (Value, Vec<Cause>)>,
    twins: Twins,
}

impl Options {
    pub fn of(settings: &Settings, stack: &Stack) -> Self {
        Self {
            regions: stack.regions.clone(),
            fallback_region: stack.fallback_region().into(),
            redirects: settings.safety.relay,
            keeps_endpoints: settings.allowances.endpoints,
            inherited_endpoints: endpoints::in_environment(&settings.environment),
            has_real_waits: settings.has_real_waits,
            clock: None,
            is_change: settings.is_change,
            last_read: LastRead::of(settings),
        }
    }

    /// Whether providers sleep, in real time or in the clock's.
    pub fn keeps_sleeps(&self) -> bool {
        self.has_real_waits || self.clock.is_some()
    }
}

impl Shared {
    pub fn new(sandbox: Arc<Sandbox>, hooks: Arc<Hooks>, url: String, options: Options, secrets: &Secrets) -> Self {
        let stand_ins = StandIns::new(sandbox.cloud.services);
        let (audit, memory) = Default::default();
        Self { sandbox, hooks, url, options, audit, stand_ins, secrets: secrets.clone(), memory }
    }

    /// From now on, what each call needs of its caller is written down.
    pub fn start_audit(&self) {
        let audit = self.audit.get_or_init(Arc::default);
        self.sandbox.warden.get_or_init(|| audit.clone());
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn made_up_so_far(&self) -> MadeUpSoFar {
        MadeUpSoFar { answers: self.memory().answers.clone(), twins: self.stand_ins.twins() }
    }

    pub fn go_on_from(&self, older: &MadeUpSoFar) {
        self.memory().answers.clone_from(&older.answers);
        self.stand_ins.set_twins(older.twins.clone());
    }

    /// Adds what a schema marks to the secrets.
    pub fn hide_sensitive(&self, schema: &Block, values: &Value) {
        schema.for_each_attribute(&mut values.clone(), &mut |attribute, value| {
            if attribute.is_sensitive || attribute.is_write_only {
                self.hide(&value::to_json(value));
            }
        });
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.hooks.ledger()
    }

    /// Whether a value is Mocklord's own, and so no secret of the user's, whatever marks it.
    pub fn is_public(&self, value: &str) -> bool {
        let provenance = &self.ledger().provenance;
        let is_generated = stand_in::kind_of_id(self.sandbox.cloud.services, value).is_some();
        (is_generated && provenance.has(value, Origin::Own)) || provenance.is_made_up(value)
    }

    /// Adds a value that is marked as sensitive to the secrets.
    pub fn hide(&self, value: &serde_json::Value) {
        let texts = crate::text::scalars(value).into_iter().filter(|text| !self.is_public(text));
        texts.for_each(|text| self.secrets.add_value(&text.into()));
    }

    /// Writes the sandbox's log so far.
    pub fn release_log(&self, secrets: &Secrets) {
        let redactor = OnceLock::new();
        self.sandbox.activity.release_log(|line| redactor.get_or_init(|| secrets.redactor()).redact(line));
    }
}

/// The number of the incident that a diagnostic of Terraform's stands for.
pub fn incident_number(summary: &str) -> Option<usize> {
    summary.strip_prefix(MARKER)?.parse().ok()
}

/// Answers on one connection, which is one configuration of one provider.
pub struct Responder {
    shared: Arc<Shared>,
    treatment: Treatment,
    target: OnceLock<Target>,
}

impl Interceptor for Responder {
    async fn answer(&self, connection: &Connection, request: Request) -> Result<Reply, Status> {
        let note_activity = || self.shared.sandbox.schedule.iter().for_each(|schedule| schedule.note_activity());
        note_activity();
        // What acts on the world takes its real time, and a resource of AWS's may be waiting for it.
        let _hold =
            self.shared.options.clock.as_ref().filter(|_| self.treatment == Treatment::Allowed).map(Clock::hold);
        let audit = self.shared.audit.get().filter(|_| self.treatment == Treatment::Aws);
        let since = audit.map(|audit| audit.log().calls.len());
        let reply = match (request.method(), self.treatment) {
            (Method::Schema | Method::IdentitySchemas, _) | (_, Treatment::Allowed) => {
                connection.forward(&request).await
            }
            (Method::InvokeAction, _) => Err(Status::unimplemented()),
            (Method::ValidateProvider, Treatment::Aws) => self.validate_provider(connection, &request).await,
            (Method::ValidateProvider | Method::Configure | Method::Validate, Treatment::Outside) => Ok(Reply::empty()),
            (Method::Configure, Treatment::Aws) => self.configure(connection, &request).await,
            (Method::Validate, _) => self.validate(connection, &request).await,
            (Method::UpgradeState, Treatment::Outside) => stand_in::upgraded(connection, &request),
            (Method::MoveState, _) => self.move_state(connection, &request).await,
            (Method::Read, _) => self.read(connection, &request).await,
            (Method::Plan, _) => self.plan(connection, &request).await,
            (Method::Apply, _) => self.apply(connection, &request).await,
            (Method::ReadDataSource | Method::OpenEphemeral, _) => self.look_up(connection, &request).await,
            (Method::Stop | Method::CloseEphemeral | Method::Other, Treatment::Outside) => Ok(Reply::empty()),
            _ => connection.forward(&request).await,
        };
        if let (Some(audit), Some(since), Ok(reply)) = (audit, since, &reply) {
            spans::note(audit, since, &request, reply);
        }
        note_activity();
        self.shared.ledger().note_progress();
        reply
    }
}

impl Responder {
    pub fn new(shared: Arc<Shared>, treatment: Treatment) -> Self {
        Self { shared, treatment, target: OnceLock::new() }
    }

    async fn configure(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        if !self.shared.options.redirects {
            return connection.forward(request).await;
        }
        let mut config = value::decode(request.decode::<ConfigureRequest>()?.config.as_ref());
        let target = aws_config::redirect(&mut config, &connection.provider.schemas.provider(), &self.shared);
        self.target.get_or_init(|| target);
        connection.configure_with(request, &config).await
    }

    /// Why the real provider is not asked, if it is not. A resource that failed validation has its incident already.
    fn causes_not_to_run(&self, subject: &Subject) -> Option<Vec<Cause>> {
        let reason =
            self.treatment.reason_not_to_run(&subject.connection.provider.package, subject.mode, subject.type_name);
        let is_only_a_pause = subject.type_name == "time_sleep" && !self.shared.options.keeps_sleeps();
        let rejected = &self.shared.memory().rejected;
        let is_rejected = !rejected.is_empty() && rejected.contains(&validation::key(subject));
        reason.map(|reason| vec![Cause::Unjudged(reason)]).or((is_only_a_pause || is_rejected).then(Vec::new))
    }

    /// The number of the sandbox's latest call.
    fn calls(&self) -> u64 {
        self.shared.ledger().calls
    }

    /// Records incidents, and one for each thing from outside that the resource names. Returns their markers.
    fn note(&self, subject: &Subject, causes: Vec<Cause>, outcome: Outcome) -> Vec<Diagnostic> {
        self.shared.hide_sensitive(&subject.schema(), &subject.values);
        let uses: Vec<Cause> = {
            let named = &self.shared.ledger().named;
            let texts = if named.is_empty() { Vec::new() } else { managed::references(subject) };
            let is_named = |name: &str| texts.iter().any(|it| *it == name || name.contains(':') && mentions(it, name));
            named.iter().filter(|supplied| is_named(&supplied.name)).cloned().map(Cause::Uses).collect()
        };
        let record = |cause| self.record(cause, subject.type_name, &subject.values, outcome);
        uses.into_iter().chain(causes).map(record).collect()
    }

    fn record(&self, cause: Cause, type_name: &str, values: &Value, outcome: Outcome) -> Diagnostic {
        let (type_name, values) = (type_name.to_owned(), value::to_json(values));
        let mut memory = self.shared.memory();
        let number = memory.next_number;
        memory.next_number += 1;
        memory.incidents.insert(number, Incident { cause, type_name, values, outcome, place: Place::default() });
        Diagnostic::warning(format!("{MARKER}{number}"))
    }

    fn home(&self) -> Scope {
        self.target.get().map(|target| target.scope.clone()).unwrap_or_default()
    }

    /// Notes the texts that a stand-in has made up, and returns its state.
    fn keep(&self, MadeUp { state, texts }: MadeUp) -> Value {
        let provenance = &mut self.shared.ledger().provenance;
        let own = texts.iter().filter(|text| is_distinctive(text) && region::of_zone(text).is_none());
        own.for_each(|text| provenance.note_made_up(text));
        state
    }
}
