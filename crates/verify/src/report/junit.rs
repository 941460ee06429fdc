//! Reports as JUnit XML: a suite for each stack, with a test case for each check, and one for what the verdict rests on, if anything.

use std::time::Duration;

use mocklord_engine::text::OneLine;
use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::digest::Group;
use super::{Finding, Redacted, Report, Verdict};

pub fn render(reports: &[Redacted]) -> Result<String, SerializeError> {
    quick_junit::Report::new("mocklord").add_test_suites(reports.iter().map(|it| suite(it))).to_string()
}

fn suite(report: &Report) -> TestSuite {
    let mut suite = TestSuite::new(xml_line(&report.stack));
    suite.add_property(("coverage", &*xml_line(&report.coverage())));
    for check in &report.checks {
        let mut case = case(report, check.name, &check.finding);
        case.set_time(Duration::try_from_secs_f64(check.seconds).unwrap_or_default());
        suite.add_test_case(case);
    }
    if report.all_entries().next().is_some() {
        let is_accepted = report.all_entries().all(|(_, entry)| entry.accepted);
        let verdict = if is_accepted { Verdict::Passed } else { Verdict::CannotJudge };
        let lines = Group::all(report, true).into_iter().map(|it| format!("{} {}", it.category.as_str(), it.text()));
        suite.add_test_case(case(report, "coverage", &Finding::new(verdict, report.resources.to_string()).with(lines)));
    }
    suite
}

fn case(report: &Report, name: &str, finding: &Finding) -> TestCase {
    let lines: String =
        [&finding.summary].into_iter().chain(&finding.details).map(|line| xml_line(line) + "\n").collect();
    let mut status = match finding.verdict {
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::CannotJudge | Verdict::CouldNotRun => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(xml_line(&finding.summary)).set_description(&*lines);
    let mut case = TestCase::new(name, status);
    case.set_classname(xml_line(&report.stack));
    if finding.verdict == Verdict::Passed {
        case.set_system_out(lines);
    }
    case
}

/// XML cannot hold these two characters in any form.
fn xml_line(text: &str) -> String {
    OneLine(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
