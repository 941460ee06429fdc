//! A deployment as plain data: what the API shows of it, and what is kept of it between starts.

use std::hash::{BuildHasher, RandomState};

use mocklord_core::limits;
use mocklord_engine::sandbox::Clock;
use mocklord_wire::time::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::spec::Spec;

const LONGEST_NAME: usize = 63;
const NAME_PATTERN: &str = "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$";
/// How many characters of a message are kept, since one may quote the spec.
const LONGEST_MESSAGE: usize = 2_000;

/// Lower-case letters, digits and dashes, as for a Kubernetes object.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(!try_from)]
pub struct Name(#[schemars(pattern(NAME_PATTERN), length(min = 1, max = LONGEST_NAME))] String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        let has_form = text.bytes().all(is_allowed) && !text.starts_with('-') && !text.ends_with('-');
        if has_form && (1..=LONGEST_NAME).contains(&text.len()) {
            return Ok(Self(text));
        }
        Err(format!("a name is 1 to {LONGEST_NAME} lower-case letters, digits and dashes, with no dash at either end"))
    }
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub name: Name,
    pub uuid: Uuid,
    pub created: Timestamp,
    pub spec: Spec,
    /// How often it has been built, and when last.
    pub generation: u64,
    pub deployed: Timestamp,
    pub progress: Progress,
    /// The latest, oldest first.
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    Ready,
    Failed,
}

/// Something that happened to a deployment.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub time: Timestamp,
    pub reason: Reason,
    pub message: String,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Created,
    Ready,
    Failed,
    Redeployed,
    RedeployFailed,
    Resumed,
}

/// The machine's time, which no sandbox's clock affects.
pub fn now() -> Timestamp {
    Clock::default().now()
}

impl Record {
    /// One that has yet to be built.
    pub fn new(name: Name, spec: Spec) -> Self {
        let random = RandomState::new();
        let bits = u128::from(random.hash_one(0)) << 64 | u128::from(random.hash_one(1));
        let uuid = uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid();
        let created = now();
        Self {
            name,
            uuid,
            created,
            spec,
            generation: 1,
            deployed: created,
            progress: Progress::Failed,
            events: Vec::new(),
        }
    }

    pub fn last_updated(&self) -> Timestamp {
        self.events.last().map_or(self.created, |event| event.time)
    }

    pub fn expires(&self) -> Option<Timestamp> {
        self.spec.ttl.map(|ttl| self.deployed + ttl.0)
    }

    pub fn is_expired(&self) -> bool {
        self.expires().is_some_and(|time| time <= now())
    }

    /// Adds an event, and logs it.
    pub fn note(&mut self, reason: Reason, message: &str) {
        let message: String = message.chars().take(LONGEST_MESSAGE).collect();
        tracing::info!("{}: {}", self.name.as_str(), mocklord_engine::text::OneLine(&message));
        if self.events.len() >= limits::EVENTS_KEPT {
            self.events.remove(0);
        }
        self.events.push(Event { time: now(), reason, message });
    }
}
