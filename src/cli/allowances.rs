//! The flags that let Terraform act on the world.

use mocklord_terraform::guard::Guard;
use mocklord_terraform::treatment::Allowances;

#[derive(clap::Args)]
#[command(next_help_heading = "Safety")]
pub struct Allow {
    /// Really run a provider that acts on the outside world, such as `cloudflare/cloudflare`
    #[arg(long = "allow-provider", value_name = "NAME", value_delimiter = ',')]
    providers: Vec<String>,
    /// Really run provisioners
    #[arg(long = "allow-provisioners")]
    provisioners: bool,
    /// Leave the AWS provider's `endpoints` as they are, wherever they point
    #[arg(long = "allow-endpoints")]
    pub endpoints: bool,
}

impl Allow {
    pub fn allowances(&self) -> Allowances {
        Allowances { providers: self.providers.clone(), provisioners: self.provisioners, endpoints: self.endpoints }
    }
}

/// For the commands under which Terraform works in the user's own folder.
#[derive(clap::Args)]
pub struct Guarding {
    #[command(flatten)]
    pub allow: Allow,
    /// Let Terraform do anything, even write to a remote backend or to a state that may be real
    #[arg(long)]
    no_guard: bool,
}

impl Guarding {
    pub fn guard(&self) -> Option<Guard> {
        (!self.no_guard).then(|| Guard { allowances: self.allow.allowances() })
    }
}
