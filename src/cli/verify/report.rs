//! The checks of one verification, for people, as JSON, and as JUnit XML.

use std::io::{self, IsTerminal};
use std::time::Instant;

use mocklord_engine::text::OneLine;
use quick_xml::events::BytesText;
use serde::Serialize;

use crate::cli::COULD_NOT_RUN;

/// The gravest comes last. A fault that is certain outweighs a doubt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Skipped,
    Passed,
    CannotJudge,
    CouldNotRun,
    Failed,
}

impl Verdict {
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Passed | Self::Skipped => 0,
            Self::Failed => 1,
            Self::CouldNotRun => COULD_NOT_RUN,
            Self::CannotJudge => 3,
        }
    }

    /// The word at the start of a check's line, and its ANSI colour.
    fn mark(self) -> (&'static str, u8) {
        match self {
            Self::Skipped => ("skip", 90),
            Self::Passed => ("pass", 32),
            Self::CannotJudge => ("????", 33),
            Self::CouldNotRun => ("stop", 33),
            Self::Failed => ("FAIL", 31),
        }
    }

    fn conclusion(self) -> &'static str {
        match self {
            Self::Passed | Self::Skipped => "AWS would accept this stack, as far as Mocklord models it.",
            Self::Failed => "The stack is wrong.",
            Self::CannotJudge => "Mocklord cannot judge this stack.",
            Self::CouldNotRun => "The checks could not run.",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub summary: String,
    pub details: Vec<String>,
}

impl Finding {
    pub fn new(verdict: Verdict, summary: impl Into<String>, details: impl IntoIterator<Item: ToString>) -> Self {
        Self { verdict, summary: summary.into(), details: details.into_iter().map(|line| line.to_string()).collect() }
    }

    pub fn passed(summary: impl Into<String>) -> Self {
        Self::new(Verdict::Passed, summary, [""; 0])
    }
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    #[serde(flatten)]
    finding: Finding,
    seconds: f64,
}

#[derive(Serialize)]
pub struct Report {
    stack: String,
    pub verdict: Verdict,
    checks: Vec<Check>,
    notes: Vec<String>,
    #[serde(skip)]
    is_json: bool,
    /// When the latest check ended.
    #[serde(skip)]
    latest: Instant,
}

impl Report {
    pub fn new(stack: String, is_json: bool) -> Self {
        Self { stack, verdict: Verdict::Passed, checks: Vec::new(), notes: Vec::new(), is_json, latest: Instant::now() }
    }

    /// Adds a check and prints its line. Returns whether it passed.
    pub fn add(&mut self, name: &'static str, finding: Finding) -> bool {
        let seconds = std::mem::replace(&mut self.latest, Instant::now()).elapsed().as_millis() as f64 / 1000.0;
        let (verdict, (word, colour)) = (finding.verdict, finding.verdict.mark());
        let is_coloured = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let mark = if is_coloured { format!("\x1b[1;{colour}m{word}\x1b[0m") } else { word.to_owned() };
        let details: String = finding.details.iter().map(|line| format!("      {}\n", OneLine(line))).collect();
        self.say(&format!("{mark}  {name:18} {}\n{details}", OneLine(&finding.summary)));
        self.verdict = self.verdict.max(verdict);
        self.checks.push(Check { name, finding, seconds });
        verdict == Verdict::Passed
    }

    pub fn skip(&mut self, names: impl IntoIterator<Item = &'static str>, why: &str) {
        for name in names {
            self.add(name, Finding::new(Verdict::Skipped, why, [""; 0]));
        }
    }

    pub fn note(&mut self, notes: impl IntoIterator<Item = String>) {
        self.notes.extend(notes);
    }

    pub fn finish(&self) {
        let notes: String = self.notes.iter().map(|note| format!("note  {}\n", OneLine(note))).collect();
        self.say(&format!("{notes}\n{}\n", self.verdict.conclusion()));
        if self.is_json {
            // The exit status still tells the verdict.
            let _ = crate::cli::print(serde_json::to_string_pretty(self).unwrap_or_default() + "\n");
        }
    }

    pub fn junit(&self) -> io::Result<Vec<u8>> {
        let count = |verdicts: &[Verdict]| {
            self.checks.iter().filter(|it| verdicts.contains(&it.finding.verdict)).count().to_string()
        };
        let stack = OneLine(&self.stack).to_string();
        let mut xml =
            quick_xml::Writer::new_with_indent(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_vec(), ' ', 2);
        xml.create_element("testsuites").write_inner_content(|xml| {
            let totals = [
                ("tests", self.checks.len().to_string()),
                ("failures", count(&[Verdict::Failed])),
                ("errors", count(&[Verdict::CannotJudge, Verdict::CouldNotRun])),
                ("skipped", count(&[Verdict::Skipped])),
            ];
            let suite = xml.create_element("testsuite").with_attribute(("name", &*stack));
            let suite = suite.with_attributes(totals.iter().map(|(name, total)| (*name, &**total)));
            suite.write_inner_content(|xml| self.checks.iter().try_for_each(|check| check.junit(xml, &stack))).map(drop)
        })?;
        Ok(xml.into_inner())
    }

    fn say(&self, text: &str) {
        if !self.is_json {
            let _ = crate::cli::print(text);
        }
    }
}

impl Check {
    fn junit(&self, xml: &mut quick_xml::Writer<Vec<u8>>, stack: &str) -> io::Result<()> {
        let Finding { verdict, summary, details } = &self.finding;
        let element = match verdict {
            Verdict::Passed => "system-out",
            Verdict::Skipped => "skipped",
            Verdict::Failed => "failure",
            Verdict::CannotJudge | Verdict::CouldNotRun => "error",
        };
        let (summary, time) = (OneLine(summary).to_string(), self.seconds.to_string());
        let text: String = [&summary].into_iter().chain(details).map(|line| format!("{}\n", OneLine(line))).collect();
        let case = xml.create_element("testcase").with_attributes([
            ("classname", stack),
            ("name", self.name),
            ("time", &time),
        ]);
        case.write_inner_content(|xml| {
            let message = (*verdict != Verdict::Passed).then_some(("message", &*summary));
            xml.create_element(element).with_attributes(message).write_text_content(BytesText::new(&text)).map(drop)
        })?;
        Ok(())
    }
}
