//! The forms in which reports are printed and written.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mocklord_verify::Report;
use mocklord_verify::report::{Verdict, github, junit, markdown, sarif, text, verdict_of};
use serde::Serialize;

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Output {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the findings as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Also write a summary in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Also print the findings as annotations for GitHub Actions
    #[arg(long, conflicts_with = "json")]
    annotations: bool,
}

/// The JSON of a run that could have had several stacks.
#[derive(Serialize)]
struct Summary<'a> {
    verdict: Verdict,
    stacks: &'a [Report],
}

impl Output {
    /// `root` is the folder that paths are from.
    pub fn emit(&self, reports: &[Report], is_single: bool, root: &Path) -> Result<()> {
        let shows_source = io::stdout().is_terminal();
        let mut printed = match (reports.first().filter(|_| is_single), self.json) {
            (Some(report), true) => serde_json::to_string_pretty(report)? + "\n",
            (None, true) => {
                serde_json::to_string_pretty(&Summary { verdict: verdict_of(reports), stacks: reports })? + "\n"
            }
            (Some(report), false) => text::render(report, shows_source),
            (None, false) => text::render_all(reports, shows_source),
        };
        if self.annotations {
            printed += &github::render(reports, root);
        }
        // The exit status still tells the verdict.
        let _ = anstream::stdout().write_all(printed.as_bytes());
        write(self.junit.as_deref(), || Ok(junit::render(reports)?))?;
        write(self.sarif.as_deref(), || Ok(sarif::render(reports, root, &mocklord_services::SERVICES.rules())))?;
        write(self.markdown.as_deref(), || Ok(markdown::render(reports, root)))
    }
}

fn write(path: Option<&Path>, render: impl FnOnce() -> Result<String>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    fs::write(path, render()?).with_context(|| format!("cannot write {}", path.display()))
}
