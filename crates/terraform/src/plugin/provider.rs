//! A real provider behind a relay: its schema, and a process for each of its configurations.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use bytes::Bytes;
use prost::Message;
use tokio::sync::OnceCell;

use super::grpc::{Method, Reply, Request, Status};
use super::instance::{Instance, Launcher};
use super::messages::{ConfigureRequest, Diagnostic, Diagnostics};
use super::schema::{Block, Mode, Schemas};
use super::value::{self, Value};
use crate::cache::Cache;
use crate::clock::Clock;
use crate::packages::Package;

type Slot = Arc<OnceCell<Arc<Instance>>>;

pub struct Provider {
    pub package: Package,
    pub schemas: Schemas,
    /// The schemas that have been asked for.
    decoded: Mutex<HashMap<(Mode, String), Arc<Block>>>,
    launcher: Launcher,
    /// The process that validates. It also takes the first configuration.
    first: Mutex<Slot>,
    /// By the configuration.
    configured: Mutex<HashMap<Bytes, Arc<Configured>>>,
    /// The replies to validating a configuration, by request.
    validated: Mutex<HashMap<Bytes, Reply>>,
}

struct Configured {
    instance: Slot,
    reply: OnceCell<Reply>,
}

impl Provider {
    /// Reads the schema from the cache, or else from a process. Given `words`, Terraform sees only the types among them.
    pub async fn new(
        package: Package,
        launcher: Launcher,
        cache: &Cache,
        words: Option<&BTreeSet<String>>,
    ) -> Result<Self> {
        let first = Slot::default();
        let entry = cache.entry("schemas", format!("{} {}", Schemas::FORMAT, package.identity()?));
        let mut schemas = match entry.read().and_then(|bytes| Schemas::decode(Bytes::from(bytes)).ok()) {
            Some(schemas) => schemas,
            None => {
                let instance =
                    first.get_or_try_init(async || Instance::start(&package.binary, &launcher).await.map(Arc::new));
                let schemas = read_schemas(instance.await?).await;
                let schemas = schemas.with_context(|| format!("cannot read the schema of {}", package.source()))?;
                entry.write(&schemas.encode_to_vec());
                schemas
            }
        };
        if let Some(words) = words {
            schemas.retain(words);
        }
        let (decoded, configured, validated) = Default::default();
        Ok(Self { package, schemas, decoded, launcher, first: first.into(), configured, validated })
    }

    pub fn schema(&self, mode: Mode, type_name: &str) -> Arc<Block> {
        let mut decoded = self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(decoded.entry((mode, type_name.into())).or_insert_with(|| self.schemas.of(mode, type_name).into()))
    }

    pub(super) fn clock(&self) -> Option<&Clock> {
        self.launcher.clock.as_ref()
    }

    /// Starts the first process ahead of the first call. A failure shows again in that call.
    pub async fn warm_up(&self) {
        let _ = self.instance(&self.first()).await;
    }

    /// Ends its processes. A connection that is made from now on gets a new one.
    pub fn restart(&self) {
        self.configured.lock().unwrap_or_else(PoisonError::into_inner).clear();
        *self.first.lock().unwrap_or_else(PoisonError::into_inner) = Slot::default();
    }

    fn first(&self) -> Slot {
        Arc::clone(&self.first.lock().unwrap_or_else(PoisonError::into_inner))
    }

    async fn instance<'a>(&self, slot: &'a Slot) -> Result<&'a Arc<Instance>, Status> {
        let start = async || {
            let instance = Instance::start(&self.package.binary, &self.launcher).await.map_err(Status::internal)?;
            if !self.schemas.types.capabilities.schema_is_optional {
                instance.ask_for_schema().await?;
            }
            Ok(Arc::new(instance))
        };
        slot.get_or_try_init(start).await
    }

    fn configured(&self, configuration: Bytes) -> Arc<Configured> {
        let mut all = self.configured.lock().unwrap_or_else(PoisonError::into_inner);
        let instance = if all.is_empty() { self.first() } else { Slot::default() };
        let new = || Arc::new(Configured { instance, reply: OnceCell::new() });
        Arc::clone(all.entry(configuration).or_insert_with(new))
    }

    async fn validate_configuration(&self, request: &Request) -> Result<Reply, Status> {
        let validated = || self.validated.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(reply) = validated().get(&request.message) {
            return Ok(reply.clone());
        }
        let reply = self.instance(&self.first()).await?.call(request).await?;
        validated().insert(request.message.clone(), reply.clone());
        Ok(reply)
    }
}

async fn read_schemas(instance: &Instance) -> Result<Schemas, Status> {
    let types = instance.ask_for_schema().await?.decode()?;
    // Older providers lack the method.
    let identities = instance.ask("GetResourceIdentitySchemas").await.unwrap_or_default().decode()?;
    Ok(Schemas { protocol: instance.protocol, types, identities })
}

/// A client's connection. Terraform opens one for each configuration of a provider.
pub struct Connection {
    pub provider: Arc<Provider>,
    configured: OnceLock<Arc<Configured>>,
}

impl Connection {
    pub fn new(provider: Arc<Provider>) -> Self {
        Self { provider, configured: OnceLock::new() }
    }

    /// A request about a managed resource, or to configure the provider, as Terraform would make it.
    pub fn request(&self, method: Method, message: &impl Message) -> Result<Request, Status> {
        let protocol = self.provider.schemas.protocol;
        let name = match (method, protocol) {
            (Method::Configure, 5) => "Configure",
            (Method::Configure, _) => "ConfigureProvider",
            (Method::Validate, 5) => "ValidateResourceTypeConfig",
            (Method::Validate, _) => "ValidateResourceConfig",
            (Method::UpgradeState, _) => "UpgradeResourceState",
            (Method::Read, _) => "ReadResource",
            (Method::Plan, _) => "PlanResourceChange",
            (Method::Apply, _) => "ApplyResourceChange",
            _ => return Err(Status::unimplemented()),
        };
        Ok(Request { path: format!("/tfplugin{protocol}.Provider/{name}"), message: message.encode_to_vec().into() })
    }

    /// Makes such a request, and decodes the reply.
    pub async fn call<R: Message + Default>(&self, method: Method, message: &impl Message) -> Result<R, Status> {
        self.forward(&self.request(method, message)?).await?.decode()
    }

    /// Configures the real provider with other settings. Its warnings would be about the changes, and are left out.
    pub async fn configure_with(&self, request: &Request, config: &Value) -> Result<Reply, Status> {
        let changed = request.with(&ConfigureRequest { config: value::encode(config) });
        let mut reply: Diagnostics = self.forward(&changed).await?.decode()?;
        reply.diagnostics.retain(Diagnostic::is_error);
        Ok(Reply::of(&reply))
    }

    /// The real provider's reply. One that cannot have changed is not asked for again.
    pub async fn forward(&self, request: &Request) -> Result<Reply, Status> {
        let provider = &self.provider;
        match request.method() {
            Method::Schema => {
                let mut types = provider.schemas.types.clone();
                types.capabilities.schema_is_optional = true;
                Ok(Reply::of(&types))
            }
            Method::IdentitySchemas => Ok(Reply::of(&provider.schemas.identities)),
            Method::ValidateProvider => provider.validate_configuration(request).await,
            Method::Configure => {
                let configuration = request.decode::<ConfigureRequest>()?.config.unwrap_or_default().msgpack;
                let configured = self.configured.get_or_init(|| provider.configured(configuration));
                let configure = async || provider.instance(&configured.instance).await?.call(request).await;
                configured.reply.get_or_try_init(configure).await.cloned()
            }
            _ => {
                let slot = self.configured.get().map_or_else(|| provider.first(), |it| Arc::clone(&it.instance));
                provider.instance(&slot).await?.call(request).await
            }
        }
    }
}
