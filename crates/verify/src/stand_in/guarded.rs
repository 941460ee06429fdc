//! Stand-ins under `mocklord run`: for what the guard would refuse, and for what Mocklord lacks.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use mocklord_core::scope::Scope;
use mocklord_core::service::Services;
use mocklord_terraform::guard::providers::Gatekeeper;
use mocklord_terraform::output::request_ids;
use mocklord_terraform::plugin::messages::{
    ApplyReply, ChangeRequest, ConfigRequest, ConfigureRequest, Diagnostic, Diagnostics, PlanReply, ReadReply,
    ReadRequest,
};
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Interceptor, Method, Reply, Request, Status};
use mocklord_terraform::treatment::Treatment;
use serde_json::Value as Json;

use super::{MadeUp, Mark, StandIns, Subject};
use crate::text::mentions;

/// How a relay and the process that runs the server tell each other what has happened.
pub trait Journal: Send + Sync + 'static {
    /// The reason why Mocklord could not serve the request with this ID, if it could not.
    fn shortcoming(&self, request_id: &str) -> Option<String>;

    fn add_stand_in(&self, type_name: &str, reason: &str);
}

/// Answers on one connection, before the guard does.
pub struct Guarded {
    gatekeeper: Gatekeeper,
    shared: Arc<Shared>,
    home: OnceLock<Scope>,
}

struct Shared {
    stand_ins: StandIns,
    journal: Box<dyn Journal>,
    /// The texts that stand-ins have made up, and the arguments that a provider has refused over one.
    made_up: Mutex<(BTreeSet<String>, Vec<Value>)>,
}

impl Guarded {
    /// Makes one for each connection of a relay.
    pub fn factory(services: Services, journal: impl Journal) -> impl Fn(Gatekeeper) -> Self + Clone + Send {
        let stand_ins = StandIns::new(services);
        let shared = Arc::new(Shared { stand_ins, journal: Box::new(journal), made_up: Mutex::default() });
        move |gatekeeper| Self { gatekeeper, shared: Arc::clone(&shared), home: OnceLock::new() }
    }

    async fn validate(&self, connection: &Connection, request: Request) -> Result<Reply, Status> {
        let ConfigRequest { config, .. } = request.decode()?;
        let reply = self.gatekeeper.answer(connection, request).await?;
        let Diagnostics { diagnostics } = reply.decode()?;
        let (texts, refused) = &mut *self.made_up();
        let is_over_stand_in =
            |it: &Diagnostic| texts.iter().any(|text| mentions(&it.summary, text) || mentions(&it.detail, text));
        let mut errors = diagnostics.iter().filter(|it| it.is_error()).peekable();
        if errors.peek().is_none() || !errors.all(is_over_stand_in) {
            return Ok(reply);
        }
        refused.push(value::decode(config.as_ref()));
        Ok(Reply::empty())
    }

    async fn plan(&self, connection: &Connection, request: Request) -> Result<Reply, Status> {
        let change: ChangeRequest = request.decode()?;
        let subject = Subject::of_change(connection, &change, self.home());
        let mark = match self.mark(&subject, &change) {
            Some(mark) => mark,
            None => {
                let reply = self.gatekeeper.answer(connection, request).await?;
                let planned: PlanReply = reply.decode()?;
                let Some(reason) = self.shortcoming(&planned.diagnostics) else {
                    self.shared.stand_ins.remember_plan(&subject, &planned);
                    return Ok(reply);
                };
                Mark::new(Some(reason), false)
            }
        };
        self.note(&subject, mark.reason.as_deref());
        Ok(self.shared.stand_ins.plan(&subject, &change, &mark, Vec::new()))
    }

    async fn apply(&self, connection: &Connection, request: Request) -> Result<Reply, Status> {
        let change: ChangeRequest = request.decode()?;
        let subject = Subject::of_change(connection, &change, self.home());
        let mark = match self.mark(&subject, &change) {
            Some(mark) => mark,
            None => {
                let reply = self.gatekeeper.answer(connection, request).await?;
                let Some(reason) = self.shortcoming(&reply.decode::<ApplyReply>()?.diagnostics) else {
                    return Ok(reply);
                };
                Mark::new(Some(reason), false)
            }
        };
        self.note(&subject, mark.reason.as_deref());
        let state = self.keep(self.shared.stand_ins.create(&subject, value::decode(change.wanted.as_ref())));
        Ok(super::applied(&subject, &state, mark, Vec::new()))
    }

    async fn look_up(&self, connection: &Connection, request: Request) -> Result<Reply, Status> {
        let (mode, ConfigRequest { type_name, config }) = (request.mode(), request.decode()?);
        let values = value::decode(config.as_ref());
        let subject = Subject { connection, mode, type_name: &type_name, values, home: self.home() };
        let reason = match self.reason_not_to_run(&subject) {
            Some(reason) => reason,
            None => {
                let reply = self.gatekeeper.answer(connection, request).await?;
                let Some(reason) = self.shortcoming(&super::decode_found(&reply, mode)?.1) else { return Ok(reply) };
                reason
            }
        };
        self.note(&subject, Some(&reason));
        let state = self.keep(self.shared.stand_ins.look_up(&subject, &Json::Null));
        Ok(super::found(value::encode(&state), Vec::new(), mode))
    }

    /// That of a resource which is a stand-in already, or has to become one.
    fn mark(&self, subject: &Subject, change: &ChangeRequest) -> Option<Mark> {
        // One that its provider has really made is left to the guard, so that the state never loses it.
        let is_new = value::decode(change.prior.as_ref()).is_nil();
        let reason = || self.reason_not_to_run(subject).filter(|_| is_new);
        Mark::of(&change.private).or_else(|| Some(Mark::new(Some(reason()?), false)))
    }

    fn reason_not_to_run(&self, subject: &Subject) -> Option<String> {
        let package = &subject.connection.provider.package;
        let is_refused = self.made_up().1.contains(&subject.values);
        let reason = self.gatekeeper.treatment.reason_not_to_run(package, subject.mode, subject.type_name);
        reason.or_else(|| is_refused.then(|| "its provider refuses a value of another stand-in".into()))
    }

    /// The reason, if every error is Mocklord's doing.
    fn shortcoming(&self, diagnostics: &[Diagnostic]) -> Option<String> {
        let reason = |error: &Diagnostic| {
            let mut ids = request_ids(&error.summary).chain(request_ids(&error.detail));
            ids.find_map(|id| self.shared.journal.shortcoming(id))
        };
        diagnostics.iter().filter(|it| it.is_error()).map(reason).collect::<Option<Vec<_>>>()?.pop()
    }

    fn note(&self, subject: &Subject, reason: Option<&str>) {
        self.shared.journal.add_stand_in(subject.type_name, reason.unwrap_or_default());
    }

    fn keep(&self, MadeUp { state, texts }: MadeUp) -> Value {
        self.made_up().0.extend(texts.into_iter().chain(state.text("id").map(str::to_owned)));
        state
    }

    fn home(&self) -> Scope {
        self.home.get().cloned().unwrap_or_default()
    }

    fn made_up(&self) -> MutexGuard<'_, (BTreeSet<String>, Vec<Value>)> {
        self.shared.made_up.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Interceptor for Guarded {
    async fn answer(&self, connection: &Connection, request: Request) -> Result<Reply, Status> {
        let own = match request.method() {
            Method::Validate => return self.validate(connection, request).await,
            Method::Plan => return self.plan(connection, request).await,
            Method::Apply => return self.apply(connection, request).await,
            Method::ReadDataSource | Method::OpenEphemeral => return self.look_up(connection, request).await,
            Method::MoveState => super::moved(connection, &request)?,
            Method::Read => {
                let ReadRequest { state, private, .. } = request.decode()?;
                Mark::of(&private).map(|_| Reply::of(&ReadReply { state, diagnostics: Vec::new(), private }))
            }
            Method::CloseEphemeral if self.gatekeeper.treatment == Treatment::Outside => Some(Reply::empty()),
            Method::Configure => {
                let config = value::decode(request.decode::<ConfigureRequest>()?.config.as_ref());
                let region = config.text("region").unwrap_or(Scope::DEFAULT_REGION);
                self.home.get_or_init(|| Scope::new(Default::default(), region));
                None
            }
            _ => None,
        };
        match own {
            Some(reply) => Ok(reply),
            None => self.gatekeeper.answer(connection, request).await,
        }
    }
}
