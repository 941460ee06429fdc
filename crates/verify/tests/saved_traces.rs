//! Each folder in `cases` that has the trace of its apply gets its whole expected report from that, without Terraform.
//!
//! The real-client tests check that a new trace leads to the same report, and save both with `UPDATE_SNAPSHOTS=1`.

use std::fs;
use std::path::Path;

use mocklord_core::service::Services;
use mocklord_terraform::environment::Environment;
use mocklord_verify::report::text::{self, Detail};
use mocklord_verify::{Settings, judge_saved};

#[test]
fn each_trace_gets_its_report() {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let folders = Vec::from_iter(cases.map(|entry| entry.unwrap().path()).filter(|it| it.join("trace.json").exists()));
    assert!(!folders.is_empty());
    for folder in folders {
        let read = |name| fs::read_to_string(folder.join(name)).unwrap_or_default();
        let settings = Settings {
            accepted: toml_edit::de::from_str(&read("mocklord.toml")).unwrap(),
            ..Settings::new(folder.clone(), Services::new(&[]), Environment::default())
        };
        let report = judge_saved(&serde_json::from_str(&read("trace.json")).unwrap(), settings).unwrap();
        let shown = text::render(&report, Detail { lists_all: true, ..Detail::default() });
        assert_eq!(anstream::adapter::strip_str(&shown).to_string(), read("expected.txt"), "{}", folder.display());
    }
}
