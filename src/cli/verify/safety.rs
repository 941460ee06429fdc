//! Makes sure that applying a copy reaches nothing but the mock. What can be left out harmlessly is, and what would
//! act on the outside world is refused.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use mocklord_services::SERVICES;

use super::copy::Copy;
use crate::cli::environment::is_loopback;
use crate::cli::terraform::source::{self, Place, Verdict};

/// HashiCorp's providers that change nothing outside the state, apart from the one that is mocked.
const HARMLESS: &[&str] = &["aws", "cloudinit", "null", "random", "template", "terraform", "time", "tls"];
/// The `local` provider is harmless as long as it only reads files.
const HARMLESS_LOCAL: &[&str] = &["local_file", "local_sensitive_file"];

/// `AWS_ENDPOINT_URL` came to the provider's services one by one, around the end of 2023. This is safely after that.
const OLDEST_PROVIDER: [u32; 2] = [5, 40];

/// Settings of the AWS provider that choose a real identity or a route to the real AWS.
const ABOUT_REAL_AWS: &[&str] = &[
    "access_key",
    "allowed_account_ids",
    "http_proxy",
    "https_proxy",
    "profile",
    "secret_key",
    "shared_config_files",
    "shared_credentials_files",
    "token",
    "use_dualstack_endpoint",
    "use_fips_endpoint",
];

#[derive(clap::Args)]
#[command(next_help_heading = "Safety")]
pub struct Allowances {
    /// Allow a provider that acts on the outside world, such as `local` or `cloudflare/cloudflare`
    #[arg(long = "allow-provider", value_name = "NAME", value_delimiter = ',')]
    providers: Vec<String>,
    /// Allow provisioners, which run commands
    #[arg(long = "allow-provisioners")]
    provisioners: bool,
    /// Leave the AWS provider's `endpoints` as they are, wherever they point
    #[arg(long = "allow-endpoints")]
    endpoints: bool,
    /// Allow an AWS provider older than 5.40, which may ignore AWS_ENDPOINT_URL
    #[arg(long = "allow-old-provider")]
    old_provider: bool,
}

/// A file of the stack is not valid HCL or JSON.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(String);

impl Allowances {
    /// Whether the stack may need the network.
    pub fn reach_outside(&self) -> bool {
        !self.providers.is_empty() || self.provisioners || self.endpoints
    }

    /// Edits every module of the copy, and fails with all that is not allowed. Returns what the user should know.
    pub fn enforce(&self, copy: &Copy) -> Result<BTreeSet<String>> {
        let mut review = Review { allowances: self, objections: BTreeSet::new(), notes: BTreeSet::new() };
        for module in modules(copy) {
            let mut providers = Providers::default();
            edit(copy, &module, |file, place| review.judge(&Site(file, place.line), &place, &mut providers))?;
            review.judge_providers(&providers);
        }
        review.conclude()
    }

    /// Checks the versions that `init` has chosen, or that the stack had locked before.
    pub fn check_lock_file(&self, copy: &Copy) -> Result<()> {
        let mut review = Review { allowances: self, objections: BTreeSet::new(), notes: BTreeSet::new() };
        let file = copy.folder.join(".terraform.lock.hcl");
        if file.exists() {
            source::visit(&file, &mut |place| {
                if let (["provider", address, "version"], Some(version)) = (place.path, place.text)
                    && address.ends_with("/aws")
                {
                    review.judge_version(&Site(Path::new(".terraform.lock.hcl"), place.line), version);
                }
                Verdict::Keep
            })?;
        }
        review.conclude().map(drop)
    }
}

/// `prevent_destroy` guards a real deployment, and would only keep the copy's destruction from being tried.
pub fn allow_destruction(copy: &Copy) -> Result<()> {
    let verdict = |path: &[&str]| {
        if matches!(path, ["resource", _, _, "lifecycle", "prevent_destroy"]) { Verdict::Drop } else { Verdict::Keep }
    };
    modules(copy).iter().try_for_each(|module| edit(copy, module, |_, place| verdict(place.path)))
}

/// Checks that the stack's own files can be parsed.
pub fn check_syntax(copy: &Copy) -> Result<()> {
    edit(copy, Path::new("."), |_, _| Verdict::Keep)
}

/// The folder of every module that Terraform has installed, relative to the stack.
fn modules(copy: &Copy) -> BTreeSet<PathBuf> {
    let manifest = fs::read(copy.folder.join(".terraform/modules/modules.json")).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap_or_default();
    let folders = manifest["Modules"].as_array().into_iter().flatten().filter_map(|module| module["Dir"].as_str());
    folders.chain(["."]).map(PathBuf::from).filter(|folder| copy.folder.join(folder).is_dir()).collect()
}

fn edit(copy: &Copy, module: &Path, mut judge: impl FnMut(&Path, Place<'_>) -> Verdict) -> Result<()> {
    for file in
        source::files_in(&copy.folder.join(module)).with_context(|| format!("cannot list {}", module.display()))?
    {
        let name = file.strip_prefix(&copy.folder).unwrap_or(&file);
        let edited = source::visit(&file, &mut |place| judge(name, place));
        if let Some(text) = edited.map_err(|error| Unreadable(format!("{}: {error}", name.display())))? {
            copy.write(&file, &text)?;
        }
    }
    Ok(())
}

/// A file, and a line in it.
struct Site<'a>(&'a Path, Option<usize>);

impl fmt::Display for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.display())?;
        self.1.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// The providers of one module, by the names that it calls them.
#[derive(Default)]
struct Providers {
    /// Where each is first named.
    named: BTreeMap<String, String>,
    sources: BTreeMap<String, String>,
    /// Where the module first has something of the `local` provider that does more than read.
    local_writer: Option<String>,
}

struct Review<'a> {
    allowances: &'a Allowances,
    objections: BTreeSet<String>,
    notes: BTreeSet<String>,
}

impl Review<'_> {
    fn judge(&mut self, site: &Site, place: &Place<'_>, providers: &mut Providers) -> Verdict {
        match (place.path, place.text) {
            (["terraform", "backend" | "cloud" | "encryption" | "state_store"], _) => return Verdict::Drop,
            (["provider", "aws", setting], _) if ABOUT_REAL_AWS.contains(setting) => return Verdict::Drop,
            (
                ["provider", _, "endpoints", service] | ["provider", _, "dynamic", "endpoints", "content", service],
                url,
            ) => {
                return self.judge_endpoint(site, service, url);
            }
            (["resource", _, _, "provisioner", kind] | ["removed", "provisioner", kind], _)
                if !self.allowances.provisioners =>
            {
                self.objections
                    .insert(format!("{site}: the provisioner {kind} would really run; --allow-provisioners allows it"));
            }
            (["terraform", "required_providers", name, "source"], Some(source)) => {
                providers.sources.insert((*name).to_owned(), source.to_lowercase());
            }
            (
                ["terraform", "required_providers", "aws", "version"] | ["provider", "aws", "version"],
                Some(constraint),
            )
            | (["terraform", "required_providers", "aws"], Some(constraint)) => self.judge_version(site, constraint),
            (["terraform", "required_providers", name] | ["provider", name], _) => {
                providers.named.entry((*name).to_owned()).or_insert_with(|| site.to_string());
            }
            ([mode @ ("resource" | "data" | "ephemeral" | "action"), kind] | ["check", _, mode @ "data", kind], _) => {
                let name = kind.split('_').next().unwrap_or(kind);
                providers.named.entry(name.to_owned()).or_insert_with(|| site.to_string());
                if name == "local" && !(*mode == "data" && HARMLESS_LOCAL.contains(kind)) {
                    providers.local_writer.get_or_insert_with(|| site.to_string());
                }
            }
            _ => {}
        }
        Verdict::Keep
    }

    /// An endpoint on this machine is some mock. For a service that Mocklord has, the private server takes its place.
    fn judge_endpoint(&mut self, site: &Site, service: &str, url: Option<&str>) -> Verdict {
        let is_ours = SERVICES.find(service).is_some() || ["cloudwatchlog", "cloudwatchlogs"].contains(&service);
        match url.filter(|url| !url.is_empty()) {
            _ if self.allowances.endpoints => return Verdict::Keep,
            Some(url) if !is_loopback(url) => {
                self.objections
                    .insert(format!("{site}: endpoints sends {service} to {url}; --allow-endpoints allows it"));
            }
            Some(_) if !is_ours => return Verdict::Keep,
            _ => {
                self.notes.insert(format!(
                    "the endpoints in {} are left out; --allow-endpoints keeps them",
                    site.0.display()
                ));
            }
        }
        Verdict::Drop
    }

    fn judge_providers(&mut self, providers: &Providers) {
        for (name, site) in &providers.named {
            let source = providers.sources.get(name).unwrap_or(name);
            let mut parts = source.rsplit('/');
            let (kind, namespace) = (parts.next().unwrap_or_default(), parts.next().unwrap_or("hashicorp"));
            let is_official = ["hashicorp", "opentofu", "builtin"].contains(&namespace);
            let site = match kind {
                "local" if is_official && name == "local" => providers.local_writer.as_ref(),
                _ => Some(site).filter(|_| !(is_official && HARMLESS.contains(&kind))),
            };
            let full = format!("{namespace}/{kind}");
            let is_allowed =
                self.allowances.providers.iter().any(|allowed| [kind, &full, source].contains(&&**allowed));
            if let (Some(site), false) = (site, is_allowed) {
                self.objections.insert(format!(
                    "{site}: the provider {full} acts on the outside world; --allow-provider {kind} allows it"
                ));
            }
        }
    }

    fn judge_version(&mut self, site: &Site, constraint: &str) {
        if !self.allowances.old_provider && constraint.split(',').any(allows_only_old) {
            let [major, minor] = OLDEST_PROVIDER;
            self.objections.insert(format!(
                "{site}: the AWS provider {constraint} is older than {major}.{minor}, and may ignore AWS_ENDPOINT_URL; \
                 --allow-old-provider allows it"
            ));
        }
    }

    fn conclude(self) -> Result<BTreeSet<String>> {
        if !self.objections.is_empty() {
            bail!("the stack could reach beyond the mock:\n{}", Vec::from_iter(self.objections).join("\n"));
        }
        Ok(self.notes)
    }
}

/// Whether one part of a version constraint rules out every provider that is new enough.
fn allows_only_old(constraint: &str) -> bool {
    let (operator, version) = constraint.split_at(constraint.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    let numbers: Vec<u32> = version.trim().split(['.', '-']).map_while(|number| number.parse().ok()).collect();
    let highest = match (operator.trim(), &numbers[..]) {
        ("<", [major, minor, 1..=u32::MAX]) => [*major, *minor],
        ("<", [major, minor, ..]) => return [*major, *minor] <= OLDEST_PROVIDER,
        ("<", [major]) => return [*major, 0] <= OLDEST_PROVIDER,
        ("~>", [major] | [major, _]) => [*major, u32::MAX],
        ("" | "=" | "<=" | "~>", [major, rest @ ..]) => [*major, rest.first().copied().unwrap_or(0)],
        _ => return false,
    };
    highest < OLDEST_PROVIDER
}

#[cfg(test)]
mod tests {
    use super::allows_only_old;

    #[test]
    fn a_constraint_is_old_only_if_no_new_version_meets_it() {
        for old in ["4.67.0", "= 5.39.1", "~> 4.0", "~> 5.31.0", "< 5", "< 5.40", " <= 5.10"] {
            assert!(allows_only_old(old), "{old}");
        }
        for new in ["5.40.0", "~> 5.0", ">= 3.0", "< 7.0", "< 5.40.1", "!= 4.0", "6.0.0-beta1", ""] {
            assert!(!allows_only_old(new), "{new}");
        }
    }
}
