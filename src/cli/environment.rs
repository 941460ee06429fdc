//! The variables that point a client at the mock and at nothing else, and `mocklord env`, which prints them.

use std::env;
use std::ffi::OsString;
use std::net::IpAddr;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use hyper::Uri;
use mocklord_core::scope::Scope;
use mocklord_server::clients;
use mocklord_terraform::environment;
use tokio::process::Command;

use super::client::Address;

/// The services that are Mocklord's reason to be. Sent to another server, nothing of a stack would be judged.
const NEVER_ELSEWHERE: &[&str] = &["EC2", "RDS"];

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Clients")]
pub struct Clients {
    /// The region of clients that name none [default: us-east-1; `verify` first tries your environment and profile]
    #[arg(long, env = "MOCKLORD_REGION")]
    pub region: Option<String>,
    /// Keep the AWS provider's sleeps, of up to 80 s for a database
    #[arg(long, env = "MOCKLORD_REAL_WAITS", value_parser = BoolishValueParser::new())]
    pub real_waits: bool,
}

pub struct Environment {
    set: Vec<(&'static str, String)>,
    unset: Vec<OsString>,
    /// The inherited variables that send one service to another mock.
    pub elsewhere: Vec<String>,
}

impl Clients {
    pub fn environment(&self, url: &str) -> Environment {
        let set = clients::variables(url, self.region.as_deref().unwrap_or(Scope::DEFAULT_REGION), self.real_waits);
        let mut changes = Environment { set, unset: Vec::new(), elsewhere: Vec::new() };
        for (own_name, value) in env::vars_os() {
            let name = own_name.to_string_lossy();
            let service = name.strip_prefix("AWS_ENDPOINT_URL_").filter(|service| !NEVER_ELSEWHERE.contains(service));
            if service.is_some() && is_loopback(&value.to_string_lossy()) {
                changes.elsewhere.push(name.into_owned());
            } else if environment::is_about_aws(&name) && changes.set.iter().all(|(set, _)| *set != name) {
                changes.unset.push(own_name);
            }
        }
        changes
    }
}

impl Environment {
    pub fn apply(&self, command: &mut Command) {
        for name in &self.unset {
            command.env_remove(name);
        }
        command.envs(self.set.iter().map(|(name, value)| (name, value)));
        // Python's clients would send even a loopback request to a proxy.
        if ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"].iter().any(|name| env::var_os(name).is_some()) {
            let exempt =
                env::var("no_proxy").or_else(|_| env::var("NO_PROXY")).map(|hosts| hosts + ",").unwrap_or_default();
            command.envs(["no_proxy", "NO_PROXY"].map(|name| (name, format!("{exempt}127.0.0.1,localhost"))));
        }
    }
}

fn is_loopback(url: &str) -> bool {
    let is_local = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    };
    url.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(is_local))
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

/// Print the variables that point a shell at a running server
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
}

impl Env {
    pub fn run(self) -> Result<ExitCode> {
        let Environment { set, unset, .. } = self.clients.environment(&self.address.url()?);
        let is_plain = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let unset = unset.iter().filter_map(|name| name.to_str()).filter(is_plain).map(|name| match self.format {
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
