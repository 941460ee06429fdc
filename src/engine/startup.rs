//! Builds an engine from its settings: the catalog, the policy, and the recordings to load.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use arc_swap::ArcSwap;
use async_lock::Mutex;

use super::{Activity, Engine, Schedule, Writer};
use crate::catalog::{Catalog, CatalogError};
use crate::cloud::Cloud;
use crate::config::Config;
use crate::recording::{self, Event, Existing, Journal};
use crate::store::Policy;
use crate::{services, text};

impl Engine {
    pub fn start(config: &Config) -> Result<Self> {
        let cloud = Arc::new(Cloud::new(catalog(config)?, policy(config)?, config.account));
        let mut writer = load(config, &cloud)?;
        if let Some(seed) = config.seed.filter(|&seed| seed != writer.state().seed()) {
            writer.apply(&Event::Seed { seed })?;
        }
        writer.set_recording(config.is_recording);
        let state = ArcSwap::from_pointee(writer.state().clone());
        Ok(Self {
            cloud,
            activity: Activity::default(),
            schedule: config.schedule.map(Schedule::new),
            state,
            revision: 0.into(),
            writer: Mutex::new(writer),
        })
    }
}

fn load(config: &Config, cloud: &Arc<Cloud>) -> Result<Writer> {
    let fixture = config.replay.as_ref().map(|path| anyhow::Ok((path, read(path)?))).transpose()?;
    let about_file = || {
        config.recording.as_ref().map_or("cannot create a temporary recording".into(), |path| {
            format!("cannot use the recording {}", path.display())
        })
    };
    let mut journal =
        config.recording.as_deref().map_or_else(Journal::temporary, Journal::named).with_context(about_file)?;
    let is_resumed = match config.existing {
        _ if journal.len() == 0 => false,
        Existing::Resume => true,
        Existing::Append => {
            recording::check(cloud, &journal.read()?).with_context(about_file)?;
            false
        }
        Existing::Refuse => bail!("{}: it exists; add --resume to continue it, or remove it", about_file()),
    };

    // 53 bits, so that the seed survives tools that read JSON numbers as doubles.
    let seed = config.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 11);
    let mut writer = Writer::new(Arc::clone(cloud), journal, seed, config.recording_limit);
    if is_resumed {
        // It already holds the fixture, from the start that created it.
        writer.rebuild(false).with_context(about_file)?;
        return Ok(writer);
    }
    if let Some((path, bytes)) = &fixture {
        writer.begin_with(bytes).with_context(|| format!("cannot replay {}", path.display()))?;
    } else {
        writer.begin().with_context(about_file)?;
    }
    Ok(writer)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn catalog(config: &Config) -> Result<Catalog> {
    type Extend = fn(&mut Catalog, &str) -> Result<(), CatalogError>;

    let mut catalog = Catalog::default();
    let own = config.catalogs.iter().map(|path| (path, Catalog::extend as Extend));
    for (path, extend) in
        own.chain(config.moto_images.iter().map(|path| (path, Catalog::extend_with_moto_images as Extend)))
    {
        let bytes = read(path)?;
        let text = text::decode(&bytes).map_err(|error| anyhow!("line {}: {error}", error.line));
        text.and_then(|text| Ok(extend(&mut catalog, &text)?))
            .with_context(|| format!("cannot use the catalog {}", path.display()))?;
    }
    Ok(catalog)
}

fn policy(config: &Config) -> Result<Policy> {
    let mut policy = Policy { is_lenient: config.is_lenient, ..Policy::default() };
    for name in &config.skipped_rules {
        policy.skipped.insert(known("rule", name, services::all_rules().iter().map(|rule| rule.name))?);
    }
    for (name, limit) in &config.quotas {
        policy.quotas.insert(known("quota", name, services::all_quotas().map(|quota| quota.name))?, *limit);
    }
    Ok(policy)
}

fn known(what: &str, name: &str, names: impl Iterator<Item = &'static str>) -> Result<&'static str> {
    let names: Vec<_> = names.collect();
    let found = names.iter().copied().find(|known| *known == name);
    found.with_context(|| format!("there is no {what} named '{name}'; the {what}s are {}", names.join(", ")))
}
