//! The forms in which reports are printed and written.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mocklord_verify::Redacted;
use mocklord_verify::report::text::Detail;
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

/// All that a run has found.
pub struct Outcome {
    /// In the order of the chosen stacks.
    pub reports: Vec<Redacted>,
    /// Whether there could not have been several.
    pub is_single: bool,
    /// The notes that were added to the reports once all had ended.
    pub late_notes: Vec<String>,
    /// The folder that paths are from.
    pub root: PathBuf,
}

/// The JSON of a run that could have had several stacks.
#[derive(Serialize)]
struct Summary<'a> {
    verdict: Verdict,
    stacks: &'a [Redacted],
}

impl Output {
    /// Prints the report of one of several stacks, as soon as it is there.
    pub fn emit_early(&self, report: &Redacted, lists_all: bool) {
        let text = text::render_one_of_several(report, detail(lists_all)).filter(|_| !self.json);
        print(&text.unwrap_or_default());
    }

    /// Prints the only stack's report, or else what is left to say of several.
    pub fn emit(&self, outcome: &Outcome, lists_all: bool) -> Result<()> {
        let Outcome { reports, is_single, late_notes, root } = outcome;
        let mut printed = match (reports.first().filter(|_| *is_single), self.json) {
            (Some(report), true) => serde_json::to_string_pretty(report)? + "\n",
            (None, true) => {
                serde_json::to_string_pretty(&Summary { verdict: verdict_of(reports), stacks: reports })? + "\n"
            }
            (Some(report), false) => text::render(report, detail(lists_all)),
            (None, false) => late_notes.iter().map(|note| text::note(note)).chain([text::summary(reports)]).collect(),
        };
        if self.annotations {
            printed += &github::render(reports, root);
        }
        print(&printed);
        write(self.junit.as_deref(), || Ok(junit::render(reports)?))?;
        write(self.sarif.as_deref(), || Ok(sarif::render(reports, root, &mocklord_services::SERVICES.rules())))?;
        write(self.markdown.as_deref(), || Ok(markdown::render(reports, root)))
    }
}

fn detail(lists_all: bool) -> Detail {
    Detail { shows_source: io::stdout().is_terminal(), lists_all }
}

fn print(text: &str) {
    // The exit status still tells the verdict.
    let _ = anstream::stdout().write_all(text.as_bytes());
}

fn write(path: Option<&Path>, render: impl FnOnce() -> Result<String>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    fs::write(path, render()?).with_context(|| format!("cannot write {}", path.display()))
}
