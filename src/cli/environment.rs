//! The variables that point a client at the mock and at nothing else, and `mocklord env`, which prints them.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsStr;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use mocklord_core::scope::Scope;
use mocklord_server::clients;
use mocklord_terraform::cache::Cache;
use mocklord_terraform::environment::{self, Environment};
use mocklord_terraform::guard::providers::is_loopback;
use mocklord_terraform::guard::shims::{self, Shims};
use mocklord_terraform::plugin::endpoints::VARIABLE_PREFIX;

use super::allowances::Guarding;
use super::client::Address;

/// The services that are Mocklord's reason to be. Sent to another server, nothing of a stack would be judged.
const NEVER_ELSEWHERE: &[&str] = &["EC2", "RDS"];

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Clients")]
pub struct Clients {
    /// The region of clients that name none [default: us-east-1; `verify` first tries your environment and profile]
    #[arg(long, env = "MOCKLORD_REGION")]
    pub region: Option<String>,
    /// Let providers really wait, as for the 80 s that a database takes
    #[arg(long, env = "MOCKLORD_REAL_WAITS", value_parser = BoolishValueParser::new())]
    pub real_waits: bool,
}

/// What an inherited environment needs, to lead clients to a server.
pub struct Changes {
    set: Vec<(&'static str, String)>,
    unset: Vec<String>,
    /// The inherited variables that send one service to another mock.
    pub elsewhere: Vec<String>,
}

impl Clients {
    pub fn changes(&self, url: &str, guarding: &Guarding) -> Changes {
        let set = clients::variables(url, self.region.as_deref().unwrap_or(Scope::DEFAULT_REGION), self.real_waits);
        let mut changes = Changes { set, unset: Vec::new(), elsewhere: Vec::new() };
        let inherited = Environment::of_this_process();
        for name in inherited.names() {
            let service = name.strip_prefix(VARIABLE_PREFIX).filter(|service| !NEVER_ELSEWHERE.contains(service));
            if service.is_some() && (guarding.allow.endpoints || inherited.text(name).is_some_and(is_loopback)) {
                changes.elsewhere.push(name.to_owned());
            } else if environment::is_about_aws(name) && changes.set.iter().all(|(set, _)| *set != name) {
                changes.unset.push(name.to_owned());
            }
        }
        changes
    }
}

impl Changes {
    pub fn apply(&self, inherited: Environment) -> Environment {
        let environment = inherited.without(|name| self.unset.iter().any(|unset| unset == name)).with(self.set.clone());
        // Python's clients would send even a loopback request to a proxy.
        if !["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"].iter().any(|name| environment.has(name)) {
            return environment;
        }
        let exempt = environment.text("no_proxy").or(environment.text("NO_PROXY"));
        let exempt = Vec::from_iter(exempt.into_iter().chain(["127.0.0.1", "localhost"])).join(",");
        environment.with(["no_proxy", "NO_PROXY"].map(|name| (name, &exempt)))
    }
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    #[value(alias = "bash", alias = "zsh")]
    Sh,
    Fish,
    #[value(alias = "pwsh")]
    Powershell,
    Dotenv,
}

/// Print the variables that point a shell at a running server, and keep Terraform there from harming anything real
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eval \"$(mocklord env)\"
  mocklord env --format fish | source
  mocklord env --format powershell | Invoke-Expression
  mocklord env --format dotenv --url http://mocklord:8000 > .env")]
pub struct Env {
    /// The syntax to print them in
    #[arg(long, alias = "shell", default_value = "sh")]
    format: Format,
    #[command(flatten)]
    address: Address,
    #[command(flatten)]
    clients: Clients,
    #[command(flatten)]
    guarding: Guarding,
}

impl Env {
    pub fn run(self) -> Result<ExitCode> {
        let url = self.address.url()?;
        let Changes { set, mut unset, .. } = self.clients.changes(&url, &self.guarding);
        let mut set: Vec<(String, String)> = set.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        for (name, value) in self.guard_variables(&url).context("cannot set up the guard")? {
            match value {
                Some(value) => set.push((name, value)),
                None => unset.push(name),
            }
        }
        let is_plain = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let unset = unset.iter().map(String::as_str).filter(is_plain).map(|name| match self.format {
            Format::Sh => format!("unset {name}\n"),
            Format::Fish => format!("set -e {name}\n"),
            Format::Powershell => format!("Remove-Item Env:{name} -ErrorAction SilentlyContinue\n"),
            Format::Dotenv => String::new(),
        });
        let set = set.iter().map(|(name, value)| match self.format {
            Format::Sh => format!("export {name}='{}'\n", value.replace('\'', r"'\''")),
            Format::Fish => format!("set -gx {name} '{}'\n", value.replace('\\', r"\\").replace('\'', r"\'")),
            Format::Powershell => format!("$env:{name} = '{}'\n", in_powershell_quotes(value)),
            Format::Dotenv => format!("{name}={}\n", dotenv_value(value)),
        });
        super::print(unset.chain(set).collect::<String>())
    }

    /// With no value for one that an earlier guard has set, and that is to go.
    fn guard_variables(&self, url: &str) -> Result<BTreeMap<String, Option<String>>> {
        let inherited = Environment::of_this_process();
        let plain = shims::uninstall(inherited.clone())?;
        let guarded = match self.guarding.guard() {
            None => plain.clone(),
            // A file for a server on another host is most likely for a container, which cannot run this machine's shims.
            Some(_) if matches!(self.format, Format::Dotenv) && !is_loopback(url) => shims::stop_all(plain.clone()),
            guard => {
                let settings = shims::Settings {
                    server: url.into(),
                    guard,
                    log: None,
                    logs_plans: false,
                    skips_waits_with: None,
                    program: None,
                };
                let key = format!("{:?} {settings:?} {:?}", env::current_exe()?, shims::names(&plain));
                let folder = match Cache::of_user(&plain) {
                    Some(cache) => cache.entry("shims", key).path().to_owned(),
                    None => tempfile::Builder::new().prefix("mocklord-shims-").tempdir()?.keep(),
                };
                Shims::create(&folder, settings, &plain)?.install(plain.clone())?
            }
        };
        let changes = guarded.changes_since(&inherited).chain(guarded.changes_since(&plain));
        let as_text = |text: &OsStr| text.to_str().map(str::to_owned).with_context(|| format!("{text:?} is not UTF-8"));
        changes.map(|(name, value)| Ok((as_text(name)?, value.map(as_text).transpose()?))).collect()
    }
}

/// PowerShell also takes the curly single quotes for quotes.
fn in_powershell_quotes(value: &str) -> String {
    let is_quote = |c: char| matches!(c, '\'' | '\u{2018}'..='\u{201b}');
    value.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_quote(c)))).collect()
}

/// A plain value stays bare, since `docker run --env-file` would keep the quotes.
fn dotenv_value(value: &str) -> String {
    if mocklord_core::text::is_made_of(value, "-_./:[]") {
        return value.to_owned();
    }
    let escaped = value.replace('\\', r"\\").replace('"', r#"\""#).replace('$', r"\$").replace('`', r"\`");
    format!("\"{}\"", escaped.replace('\n', r"\n").replace('\r', r"\r"))
}
