//! The flags and variables that set up a server, for every command that starts one.

use std::env;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, anyhow};
use clap::Args;
use clap::builder::BoolishValueParser;
use mocklord_core::scope::AccountId;
use mocklord_engine::conditions::{Conditions, EVERYTHING, Fault, Lag, Slow, Span, Wait};
use mocklord_engine::policies;
use mocklord_engine::recording::Existing;
use mocklord_engine::sandbox::Settings;
use mocklord_server::Config;

pub const DEFAULT_PORT: u16 = 8000;

/// moto's switches for validation, and the rule that each stands for.
const MOTO_RULES: [(&str, &str); 3] = [
    ("MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION", "instance-type"),
    ("MOTO_ENABLE_KEYPAIR_VALIDATION", "key-pair"),
    ("MOTO_ENABLE_AMI_VALIDATION", "ami"),
];

/// What the mock accepts, and what it starts with.
#[derive(Args, Clone)]
#[command(next_help_heading = "Behaviour")]
pub struct Behaviour {
    /// Generate IDs and addresses from this seed
    #[arg(long, value_name = "N", env = "MOCKLORD_SEED")]
    pub seed: Option<u64>,
    /// Turn an admission rule off; `mocklord rules` lists them
    #[arg(long = "skip-rule", value_name = "NAME", env = "MOCKLORD_SKIP_RULE", value_delimiter = ',')]
    skipped_rules: Vec<String>,
    /// Turn all admission rules off
    #[arg(long, env = "MOCKLORD_LENIENT", value_parser = BoolishValueParser::new())]
    lenient: bool,
    /// Set a quota; `mocklord rules` lists them
    #[arg(long = "quota", value_name = "NAME=N", env = "MOCKLORD_QUOTA", value_delimiter = ',', value_parser = quota)]
    quotas: Vec<(String, usize)>,
    /// Add your own regions, zones, instance types, images or engines
    #[arg(long = "catalog", value_name = "FILE", env = "MOCKLORD_CATALOG")]
    catalogs: Vec<PathBuf>,
    /// Enforce the Rego policies in this file or folder
    #[arg(long = "policy", value_name = "PATH", env = "MOCKLORD_POLICY")]
    policies: Vec<PathBuf>,
    /// The account of callers whose access key is not 12 digits [default: 123456789012]
    #[arg(long, value_name = "ID", env = "MOCKLORD_ACCOUNT")]
    account: Option<AccountId>,
    /// Load a recording at the start
    #[arg(long, value_name = "FILE", env = "MOCKLORD_REPLAY")]
    replay: Option<PathBuf>,
}

/// Where the mock listens and records.
#[derive(Args, Clone)]
#[command(next_help_heading = "Server")]
pub struct Options {
    /// The address to listen on
    #[arg(short = 'H', long, env = "MOCKLORD_HOST", default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 picks a free one [default: 8000, and a free one for `run`]
    #[arg(short, long, env = "MOCKLORD_PORT")]
    pub port: Option<u16>,
    /// Indent XML replies
    #[arg(long, env = "MOCKLORD_PRETTY", value_parser = BoolishValueParser::new())]
    pretty: bool,
    /// Record changes in this file, and not in a temporary one
    #[arg(long, value_name = "FILE", env = "MOCKLORD_RECORDING")]
    recording: Option<PathBuf>,
    /// Load the recording if it exists, and go on from there
    #[arg(long, env = "MOCKLORD_RESUME", value_parser = BoolishValueParser::new())]
    resume: bool,
    /// The largest size of the recording [default: 1073741824]
    #[arg(long, value_name = "BYTES", env = "MOCKLORD_RECORDING_LIMIT")]
    recording_limit: Option<u64>,
    /// Refuse the calls of assumed roles and of users' keys that their policies do not allow
    #[arg(long, env = "MOCKLORD_ENFORCE_IAM", value_parser = BoolishValueParser::new())]
    enforce_iam: bool,
    /// Hold those calls to this control policy too
    #[arg(long = "scp", value_name = "FILE", env = "MOCKLORD_SCP", requires = "enforce_iam")]
    control_policies: Vec<PathBuf>,
    #[command(flatten)]
    pub behaviour: Behaviour,
    #[command(flatten)]
    bad_day: BadDay,
}

/// What is to go wrong.
#[derive(Args, Clone)]
#[command(next_help_heading = "A bad day")]
struct BadDay {
    /// Inject a fault: throttle, error, latency, drop or capacity, as in throttle,service=ec2,share=0.3
    #[arg(long = "fault", value_name = "KIND[,NAME=VALUE...]", env = "MOCKLORD_FAULT", value_delimiter = ';')]
    faults: Vec<Fault>,
    /// Keep resources pending, creating, modifying or deleting, as in 30s or rds:db=3reads
    #[arg(long, value_name = "[KIND=]WAIT", env = "MOCKLORD_SLOW", value_delimiter = ',', value_parser = named::<Wait>)]
    slow: Vec<(String, Wait)>,
    /// Keep new resources from being found, as in 2s or iam=10s
    #[arg(long, value_name = "[SERVICE=]TIME", env = "MOCKLORD_LAG", value_delimiter = ',', value_parser = named::<Span>)]
    lag: Vec<(String, Span)>,
}

impl BadDay {
    fn conditions(&self) -> Conditions {
        Conditions {
            faults: self.faults.clone(),
            slow: Slow(self.slow.iter().cloned().collect()),
            lag: Lag(self.lag.iter().cloned().collect()),
        }
    }
}

impl Behaviour {
    pub fn settings(&self) -> Result<Settings> {
        self.settings_with(&[])
    }

    /// With more policies than the flags name.
    pub fn settings_with(&self, policies: &[PathBuf]) -> Result<Settings> {
        let mut skipped_rules: Vec<String> =
            self.skipped_rules.iter().filter(|name| !name.is_empty()).cloned().collect();
        for (variable, rule) in MOTO_RULES {
            skipped_rules.extend((switch(variable) == Some(false)).then(|| rule.to_owned()));
        }
        Ok(Settings {
            seed: self.seed,
            is_lenient: self.lenient,
            skipped_rules,
            quotas: self.quotas.clone(),
            catalogs: self.catalogs.clone(),
            policies: policies::load(&[policies, &self.policies].concat())?,
            moto_images: variable("MOTO_AMIS_PATH")?,
            account: self
                .account
                .map_or_else(|| variable("MOTO_ACCOUNT_ID"), |account| Ok(Some(account)))?
                .unwrap_or_default(),
            replay: self.replay.clone(),
            ..Settings::default()
        })
    }
}

impl Options {
    pub fn config(&self, port: u16) -> Result<Config> {
        let (recording, existing) = match (&self.recording, variable("MOTO_RECORDER_FILEPATH")?) {
            (Some(path), _) => (Some(path.clone()), Existing::Refuse),
            (None, path) => (path, Existing::Append),
        };
        anyhow::ensure!(recording.is_some() || !self.resume, "--resume needs --recording FILE, to know what to resume");
        let sandbox = Settings {
            recording,
            existing: if self.resume { Existing::Resume } else { existing },
            is_recording: switch("MOTO_ENABLE_RECORDING") != Some(false),
            recording_limit: self.recording_limit,
            enforces_iam: self.enforce_iam,
            control_policies: self.control_policies.clone(),
            conditions: self.bad_day.conditions(),
            ..self.behaviour.settings()?
        };
        let is_pretty = self.pretty || switch("MOTO_PRETTIFY_RESPONSES") == Some(true);
        Ok(Config { host: self.host.clone(), port, is_pretty, sandbox })
    }
}

/// The port that `serve` listens on, and that other commands look for it on.
pub fn port_or_default(port: Option<u16>) -> Result<u16> {
    Ok(port.map_or_else(|| variable("MOTO_PORT"), |port| Ok(Some(port)))?.unwrap_or(DEFAULT_PORT))
}

/// A variable's value, unless it is unset or empty.
pub fn variable<T: FromStr<Err: std::fmt::Display>>(name: &str) -> Result<Option<T>> {
    let Some(text) = env::var_os(name).filter(|text| !text.is_empty()) else { return Ok(None) };
    let text = text.to_string_lossy();
    text.parse().map(Some).map_err(|why| anyhow!("{name} is '{text}': {why}"))
}

fn switch(name: &str) -> Option<bool> {
    let text = env::var(name).ok().filter(|text| !text.is_empty())?;
    Some(!["0", "false", "no", "off"].iter().any(|word| text.eq_ignore_ascii_case(word)))
}

fn quota(text: &str) -> Result<(String, usize), &'static str> {
    let parsed = text.split_once('=').and_then(|(name, limit)| Some((name.to_owned(), limit.parse().ok()?)));
    parsed.ok_or("expected a name and a number, such as vpcs-per-region=20")
}

/// A value for one name, or without a name for everything.
fn named<T: FromStr<Err = String>>(text: &str) -> Result<(String, T), String> {
    let (name, value) = text.split_once('=').unwrap_or((EVERYTHING, text));
    Ok((name.to_owned(), value.parse()?))
}
