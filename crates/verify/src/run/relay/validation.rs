//! What a provider checks before it makes any call.

use mocklord_terraform::plugin::messages::{
    ConfigRequest, Diagnostic, Diagnostics, StateReply, ValidateProviderRequest,
};
use mocklord_terraform::plugin::value::{self, Value, ValueExt};
use mocklord_terraform::plugin::{Connection, Reply, Request, Status};

use super::Responder;
use crate::guess::advice;
use crate::stand_in::Subject;
use crate::text::{mentions, scalars};
use crate::trace::{Cause, Incident, Outcome};

/// Settings of the AWS provider that it has no check for. Asking it takes longer than a small stack does.
const UNCHECKED: &[&str] = &["access_key", "default_tags", "profile", "region", "secret_key"];

/// What tells a resource from others while its provider is not configured yet.
pub fn key(subject: &Subject) -> Vec<u8> {
    [subject.type_name.as_bytes(), &value::encode(&subject.values).unwrap_or_default().msgpack].concat()
}

impl Responder {
    pub(super) async fn validate_provider(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let config = value::decode(request.decode::<ValidateProviderRequest>()?.config.as_ref());
        self.shared.hide_sensitive(&connection.provider.schemas.provider(), &config);
        if config.members().all(|(name, value)| UNCHECKED.contains(&name) || !value.is_given()) {
            return Ok(Reply::empty());
        }
        let reply: StateReply = connection.forward(request).await?.decode()?;
        let causes = reply.diagnostics.iter().filter(|it| it.is_error()).map(|error| self.own_cause(error));
        let diagnostics = causes.map(|cause| self.record(cause, Incident::PROVIDER, &config, Outcome::Real)).collect();
        Ok(Reply::of(&StateReply { state: None, diagnostics }))
    }

    pub(super) async fn validate(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let reply = connection.forward(request).await?;
        let ConfigRequest { type_name, config } = request.decode()?;
        let Diagnostics { diagnostics } = reply.decode()?;
        let causes = Vec::from_iter(diagnostics.iter().filter(|it| it.is_error()).map(|error| self.own_cause(error)));
        if causes.is_empty() {
            return Ok(reply);
        }
        let values = value::decode(config.as_ref());
        let subject = Subject { connection, mode: request.mode(), type_name: &type_name, values, home: self.home() };
        let unsuitable: Vec<Cause> =
            causes.iter().filter_map(|cause| self.unsuitable(cause, &subject.values)).collect();
        let diagnostics = if unsuitable.is_empty() {
            self.shared.memory().rejected.insert(key(&subject));
            self.note(&subject, causes, Outcome::StandIn)
        } else {
            let marker = |cause| self.record(cause, &type_name, &subject.values, Outcome::Real);
            unsuitable.into_iter().map(marker).map(Diagnostic::into_error).collect()
        };
        Ok(Reply::of(&Diagnostics { diagnostics }))
    }

    /// If the provider refuses what may be a guess and says what it would take, the command is worth ending, once.
    fn unsuitable(&self, cause: &Cause, values: &Value) -> Option<Cause> {
        let Cause::Rejected { text, path } = cause else { return None };
        let better = advice::value_in(text)?;
        let mut memory = self.shared.memory();
        let given = scalars(&value::to_json(&values[&**path.first()?]));
        let mut guessed = given.into_iter().filter(|value| memory.guessed.contains(value) && *value != better);
        let refused = guessed.find(|value| mentions(text, value))?;
        memory.passed_on.insert(text.clone()).then(|| Cause::Unsuitable { path: path.clone(), refused, better })
    }
}
