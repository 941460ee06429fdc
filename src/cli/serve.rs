//! `mocklord serve`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use mocklord_engine::policies::Subject;
use mocklord_server::Server;

use super::options::{self, Options};
use super::{logging, signals};

/// Run the server until it is interrupted
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mocklord serve --port 0 --seed 7
  mocklord serve --recording state.jsonl --resume
  mocklord serve --skip-rule ami --quota vpcs-per-region=20")]
pub struct Serve {
    #[command(flatten)]
    pub options: Options,
}

impl Serve {
    pub fn run(self) -> Result<ExitCode> {
        logging::start(true);
        let config = self.options.config(options::port_or_default(self.options.port)?)?;
        if config.sandbox.policies.as_ref().is_some_and(|policies| policies.cover(Subject::State)) {
            tracing::warn!("a server enforces only the package `admission`; `verify` and `run` check the others");
        }
        let runtime = signals::runtime()?;
        let mut signals = runtime.block_on(async { signals::Signals::catch() })?;
        let server = Server::start(mocklord_services::SERVICES, &config)?;
        // The server is of use even if nobody reads this.
        let _ = writeln!(io::stdout(), "Mocklord is listening on http://{}", server.address());
        runtime.block_on(signals.next());
        Ok(ExitCode::SUCCESS)
    }
}
