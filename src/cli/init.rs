//! `mocklord init`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use mocklord_repository::{file, init};
use mocklord_verify::report::counted;

use super::print;

/// Find the root modules and Terragrunt units of a repository, and list them in a mocklord.toml
#[derive(clap::Args)]
pub struct Init {
    /// The top of the repository
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Init {
    pub fn run(self) -> Result<ExitCode> {
        let stacks = counted(init::write(&self.dir)?, "stack");
        print(format!(
            "{} lists {stacks}. Read it, and then run: mocklord verify\n",
            self.dir.join(file::NAME).display()
        ))
    }
}
