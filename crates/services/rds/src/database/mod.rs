//! What instances and clusters have in common.
//!
//! Every action that creates, restores, replicates or modifies one gathers its parameters in [`Settings`], and has
//! [`Database::apply`] check and take them. So a rule is written once, and holds for all of those actions.

mod credentials;
mod engine;
mod features;
mod import;
mod lifecycle;
mod network;
mod observability;
mod reference;
mod request;
mod storage;
mod windows;

use std::collections::BTreeSet;

pub use engine::Engine;
pub use features::{CERTIFICATES, DEFAULT_CERTIFICATE, usable_key};
pub use import::Import;
pub(super) use import::import;
pub use lifecycle::{State, final_snapshot, modified, rename};
pub use network::{Network, security_groups};
pub use observability::supports_insights;
pub use reference::DbReference;
pub(super) use request::settings;
pub use request::{Given, Settings};
pub use storage::MAGNETIC;

use self::credentials::Master;
use self::observability::{Insights, Monitoring};
use self::storage::Storage;
use self::windows::Windows;
use super::activity_stream::ActivityStream;
use super::event::History;
use super::option_group::OptionGroup;
use super::parameter_group::{HasParameters, ParameterGroup};
use super::prelude::*;
use super::roles::RoleAssociation;
use super::snapshot::HasSnapshots;

/// An instance or a cluster.
pub trait Db: Resource + HasParameters + HasSnapshots {
    const IS_CLUSTER: bool;
    /// As messages name the kind: `Instance` or `Cluster`.
    const NOUN: &'static str;
    const EXISTS: Code;
    const INVALID_STATE: Code;
    const BY_RESOURCE_ID: &'static Alias<Self>;

    fn db(&self) -> &Database;
    fn db_mut(&mut self) -> &mut Database;
    fn id_mut(&mut self) -> &mut Id<Self>;
}

#[derive(Debug, Clone, Default)]
pub struct Database {
    /// Absent until the database is first stored.
    pub resource_id: Option<String>,
    pub created: Timestamp,
    pub state: State,
    pub engine: Engine,
    pub license: Option<String>,
    pub class: Option<String>,
    pub storage: Storage,
    pub key: Option<String>,
    pub master: Master,
    pub name: Option<String>,
    pub port: i32,
    pub network: Network,
    /// Absent until a new database has taken its settings.
    pub parameter_group: Option<String>,
    pub option_group: Option<Id<OptionGroup>>,
    pub backup_days: i32,
    pub windows: Windows,
    pub logs: BTreeSet<String>,
    pub monitoring: Option<Monitoring>,
    pub insights: Insights,
    pub certificate: Option<String>,
    pub character_set: Option<String>,
    pub national_character_set: Option<String>,
    pub timezone: Option<String>,
    pub domain: Option<api::DomainMembership>,
    pub processor: Vec<api::ProcessorFeature>,
    pub lifecycle_support: Option<String>,
    pub roles: Vec<RoleAssociation>,
    pub stream: Option<ActivityStream>,
    pub is_multi_az: bool,
    pub is_protected: bool,
    pub has_iam_authentication: bool,
    pub has_log_volume: bool,
    pub copies_tags: bool,
    pub upgrades_itself: bool,
    pub history: History,
    /// What waits for the maintenance window, or for the next call with `ApplyImmediately`.
    pub pending: Settings,
}

impl Database {
    /// An empty database with the engine's defaults.
    pub fn new(cx: &Snapshot, engine: Engine) -> Self {
        Self {
            created: cx.now(),
            port: engine.default_port(),
            license: engine.default_license(cx),
            engine,
            backup_days: 1,
            upgrades_itself: true,
            ..Self::default()
        }
    }

    /// A new database with this one's data, and with the settings that go with the data.
    pub fn copy(&self, cx: &Snapshot) -> Self {
        let source = self.clone();
        Self {
            license: source.license,
            class: source.class,
            storage: Storage { ceiling: None, ..source.storage },
            key: source.key,
            master: Master { secret: None, ..source.master },
            name: source.name,
            port: source.port,
            backup_days: source.backup_days,
            windows: source.windows,
            character_set: source.character_set,
            national_character_set: source.national_character_set,
            timezone: source.timezone,
            ..Self::new(cx, source.engine)
        }
    }

    /// A new database with this one's data and all its settings.
    pub fn duplicate(&self, cx: &Snapshot) -> Self {
        Self {
            resource_id: None,
            created: cx.now(),
            master: Master { secret: None, ..self.master.clone() },
            stream: None,
            pending: Settings::default(),
            history: History::default(),
            ..self.clone()
        }
    }

    /// The resource ID of a database that has been stored.
    pub fn stored_id(&self) -> &str {
        self.resource_id.as_deref().expect("storing a database gives it a resource ID")
    }

    pub fn is_new(&self) -> bool {
        self.resource_id.is_none()
    }

    /// Takes the settings, or refuses them. It changes nothing else, so it can also try out what is to be pending.
    pub fn apply<T: Db>(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        self.set_engine::<T>(cx, settings)?;
        self.set_storage::<T>(cx, settings)?;
        self.set_encryption(cx, settings)?;
        self.set_network::<T>(cx, settings)?;
        self.set_groups::<T>(cx, settings)?;
        self.set_backups::<T>(cx, settings)?;
        self.set_observability(cx, settings)?;
        self.set_features(cx, settings)
    }

    pub fn links<T: Db>(&self, links: &mut Links) {
        self.resource_id.iter().for_each(|id| links.alias(T::BY_RESOURCE_ID, id));
        self.network.subnet_group.iter().for_each(|group| links.holds(group));
        self.parameter_group.iter().for_each(|name| links.holds(&Id::<ParameterGroup<T>>::new(name)));
        self.option_group.iter().for_each(|group| links.holds(group));
        self.network.groups.iter().for_each(|group| links.mentions(group));
        self.master.secret.iter().for_each(|secret| links.mentions(&secret.id));
        self.key.iter().for_each(|key| links.mentions_arn(known::KEY, key));
        let roles = self.roles.iter().map(|role| &role.arn).chain(self.monitoring.iter().flat_map(|it| &it.role));
        roles.for_each(|role| links.mentions_arn(known::ROLE, role));
    }

    pub fn jobs(&self, cx: &Snapshot) -> Vec<Job> {
        let monitoring = self.monitoring.as_ref().and_then(|monitoring| monitoring.job(cx));
        self.roles.iter().filter_map(|role| role.job(cx)).chain(monitoring).collect()
    }

    /// A database that has the default groups moves on to those of a new major version.
    fn set_groups<T: Db>(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        let (may_move, engine) = (self.is_new() || settings.engine.is_some(), &self.engine);
        let kept = self.parameter_group.as_ref().filter(|name| !ParameterGroup::<T>::is_default(name));
        if may_move || settings.db_parameter_group_name.is_some() {
            self.parameter_group =
                Some(ParameterGroup::<T>::for_engine(cx, settings.db_parameter_group_name.as_ref().or(kept), engine)?);
        }
        let kept = self.option_group.as_ref().map(Id::as_str).filter(|name| !OptionGroup::is_default(name));
        if !T::IS_CLUSTER && (may_move || settings.option_group_name.is_some()) {
            self.option_group =
                Some(OptionGroup::for_engine(cx, settings.option_group_name.as_deref().or(kept), engine)?);
        }
        Ok(())
    }
}
