//! The variables that point a client at the mock and at nothing else, and `mocklord env`, which prints them.

use std::env;
use std::ffi::OsString;
use std::net::IpAddr;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use hyper::Uri;
use mocklord_core::scope::Scope;
use tokio::process::Command;

use super::client::Address;

const NO_FILE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Clients")]
pub struct Clients {
    /// The region of clients that name none
    #[arg(long, env = "MOCKLORD_REGION", default_value = Scope::DEFAULT_REGION)]
    region: String,
    /// Keep the AWS provider's sleeps, of up to 80 s for a database
    #[arg(long, env = "MOCKLORD_REAL_WAITS", value_parser = BoolishValueParser::new())]
    real_waits: bool,
}

pub struct Environment {
    set: Vec<(&'static str, String)>,
    unset: Vec<OsString>,
}

impl Clients {
    pub fn environment(&self, url: &str) -> Environment {
        let mut set = vec![
            ("AWS_ENDPOINT_URL", url),
            ("AWS_ACCESS_KEY_ID", "testing"),
            ("AWS_SECRET_ACCESS_KEY", "testing"),
            ("AWS_REGION", &self.region),
            ("AWS_DEFAULT_REGION", &self.region),
            ("AWS_CONFIG_FILE", NO_FILE),
            ("AWS_SHARED_CREDENTIALS_FILE", NO_FILE),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ];
        if !self.real_waits {
            // The provider's own switch for its tests: with both set, its waiters poll without sleeping first.
            set.extend([("VCR_MODE", "REPLAY_ONLY"), ("VCR_PATH", "mocklord")]);
        }
        let is_dropped = |name: &str, value: &str| {
            let is_another_mock = name.starts_with("AWS_ENDPOINT_URL_") && is_loopback(value);
            let is_about_aws = ["AWS_", "TF_AWS_"].iter().any(|prefix| name.starts_with(prefix))
                || ["VCR_MODE", "VCR_PATH"].contains(&name);
            is_about_aws && !is_another_mock && set.iter().all(|(own, _)| *own != name)
        };
        let inherited =
            env::vars_os().filter(|(name, value)| is_dropped(&name.to_string_lossy(), &value.to_string_lossy()));
        let unset = inherited.map(|(name, _)| name).collect();
        Environment { set: set.into_iter().map(|(name, value)| (name, value.to_owned())).collect(), unset }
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

pub fn is_loopback(url: &str) -> bool {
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
        let Environment { set, unset } = self.clients.environment(&self.address.url()?);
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
