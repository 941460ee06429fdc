//! Snapshots of each form. `UPDATE_SNAPSHOTS=1 cargo test -p mocklord-verify` writes them anew.

use std::path::Path;
use std::{env, fs};

use mocklord_core::store::Rule;

use super::text::Detail;
use super::*;
use crate::Secrets;

fn redacted(report: Report) -> Redacted {
    Redacted::new(report, Secrets::default())
}

fn sample() -> Report {
    let place =
        |line, address: &str| Place { file: Some("main.tf".into()), line: Some(line), address: Some(address.into()) };
    let fault = Fault {
        message: "InvalidParameterValue: <no> class \u{1b}[2J\u{ffff}\n'db.t9.huge'".into(),
        code: Some("InvalidParameterValue".into()),
        rule: Some("db-class".into()),
        hint: Some("--skip-rule db-class turns this check off".into()),
        places: [place(6, "aws_db_instance.db[0]"), place(6, "aws_db_instance.db[1]")].into(),
    };
    let entry = |name: &str, reason: &str, accepted, line| {
        vec![Entry { accepted, ..Entry::new(name, reason, place(line, name)) }]
    };
    let check = |name, finding| Check { name, finding, seconds: 0.25 };
    let mut report = Report {
        stack: "infra".into(),
        checks: vec![
            check("upgrades", Finding::passed("nothing changes")),
            check("applies", Finding::new(Verdict::Failed, "1 fault").with(fault.lines())),
            check("destroys", Finding::new(Verdict::Skipped, "the stack does not apply")),
        ],
        notes: vec!["the output url would change".into()],
        faults: vec![fault],
        assumed: entry("data.aws_vpc.shared", "a VPC", true, 1),
        guessed: entry("var.name", "by its type and name", false, 2),
        unjudged: entry("aws_athena_workgroup.jobs", "Mocklord lacks athena:CreateWorkGroup", false, 3),
        resources: Coverage { judged: 2, total: 3 },
        versions: [("Terraform".into(), "1.15.5".into()), ("hashicorp/aws".into(), "6.46.0".into())].into(),
        ..Report::default()
    };
    report.conclude();
    report
}

#[track_caller]
fn assert_snapshot(name: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/report/snapshots").join(name);
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, actual).unwrap();
    }
    assert_eq!(actual, fs::read_to_string(path).unwrap());
}

#[test]
fn as_text() {
    assert_snapshot(
        "report.txt",
        &anstream::adapter::strip_str(&text::render(&redacted(sample()), Detail::default())).to_string(),
    );
}

#[test]
fn as_json() {
    assert_snapshot("report.json", &serde_json::to_string_pretty(&sample()).unwrap());
}

#[test]
fn as_junit() {
    let xml = junit::render(&[redacted(sample())]).unwrap();
    roxmltree::Document::parse(&xml).unwrap();
    assert_snapshot("report.xml", &xml);
}

/// The sample, in the folder `infra` of a repository.
fn in_a_repository(render: impl Fn(&[Redacted], &Path) -> String) -> String {
    let root = tempfile::tempdir().unwrap();
    let root = root.path().canonicalize().unwrap();
    fs::create_dir(root.join("in fra")).unwrap();
    fs::write(root.join("in fra/main.tf"), "\n\n\n\n\n  instance_class = \"db.t9.huge\"\n").unwrap();
    let stack = "in`fra | <b>@all, 100%".into();
    render(&[redacted(Report { folder: root.join("in fra"), home: root.join("in fra"), stack, ..sample() })], &root)
}

#[test]
fn as_sarif() {
    let rules = [Rule {
        name: "db-class",
        summary: "The engine runs on the class.",
        judges: mocklord_core::store::Judges::Values,
        uses_catalog: true,
    }];
    let text = in_a_repository(|reports, root| sarif::render(reports, root, &rules));
    assert_snapshot("report.sarif", &text.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn sarif_has_a_place_for_each_result_and_no_known_fault() {
    let mut report = sample();
    let known = [KnownFault { address: "*".into(), error: "db-class".into(), reason: "It is deployed.".into() }];
    report.known = report.faults.remove(0).take_known(&known);
    report.checks.clear();
    let sarif: serde_json::Value =
        serde_json::from_str(&sarif::render(&[redacted(report)], Path::new("/none"), &[])).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(Vec::from_iter(results.iter().map(|it| &it["ruleId"])), ["guessed", "unjudged", "note"]);
    for result in results {
        assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "mocklord.toml");
    }
}

#[test]
fn the_tenth_annotation_of_a_level_lists_the_rest() {
    let notes = |count: usize| {
        let report = Report { notes: (1..=count).map(|number| format!("note {number}")).collect(), ..sample() };
        let text = github::render(&[redacted(report)], Path::new("/none"));
        Vec::from_iter(text.lines().filter(|line| line.starts_with("::notice")).map(str::to_owned))
    };
    assert!(notes(10)[9].ends_with("::note 10"));
    assert_eq!(notes(11)[9..], ["::notice title=Mocklord%3A 2 more::infra: note 10%0Ainfra: note 11"]);
    assert!(notes(60)[9].ends_with("note 49%0Aand 11 more, in the log"));
}

#[test]
fn as_annotations() {
    assert_snapshot("annotations.txt", &in_a_repository(github::render));
}

#[test]
fn as_markdown() {
    assert_snapshot("report.md", &in_a_repository(markdown::render));
}

#[test]
fn as_a_summary_with_source_lines() {
    let detail = Detail { shows_source: true, lists_all: true };
    let text = in_a_repository(|it, _| text::render_one_of_several(&it[0], detail).unwrap() + &text::summary(it));
    assert_snapshot("summary.txt", &anstream::adapter::strip_str(&text).to_string());
}

#[test]
fn an_open_point_keeps_a_stack_from_passing() {
    let mut report = Report { checks: Vec::new(), ..sample() };
    report.conclude();
    assert_eq!(report.verdict.exit_status(), 3);
    report.guessed.iter_mut().chain(&mut report.unjudged).for_each(|entry| entry.accepted = true);
    report.conclude();
    assert_eq!(report.verdict.exit_status(), 0);
}

#[test]
fn what_shares_a_reason_is_counted() {
    let mut report = sample();
    for number in 0..900 {
        let entry = Entry::new(format!("aws_vpc.v{number:03}"), Entry::UNREACHED, Place::default());
        report.add_entry(Category::Unjudged, Entry { group: Some(Entry::UNREACHED), ..entry });
    }
    let reports = [redacted(report)];
    let text = text::render(&reports[0], Detail::default());
    assert!(text.contains("aws_vpc.v000, aws_vpc.v001, aws_vpc.v002 and 897 more: the apply stopped before it"));
    for form in [text, markdown::render(&reports, Path::new("/")), github::render(&reports, Path::new("/"))] {
        assert!(form.lines().count() < 25, "{form}");
    }
    assert!(text::render(&reports[0], Detail { lists_all: true, ..Detail::default() }).contains("aws_vpc.v899"));
}

#[test]
fn only_a_whole_verdict_says_that_aws_would_accept() {
    let claims = |report: Report| text::render(&redacted(report), Detail::default()).contains("AWS would accept");
    let mut lenient = Report::default();
    lenient.add_gap("any rule");
    assert!(claims(Report::default()));
    assert!(!claims(lenient) && !claims(Report { assumed: sample().assumed, ..Report::default() }));
}
