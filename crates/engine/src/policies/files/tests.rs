#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use mocklord_policy::Subject;
use serde_json::json;

use super::*;

const PLAN: &[u8] = br#"{"format_version": "1.2", "resource_changes": [1]}"#;

/// What an expression gives in a folder with these files, or why the policy cannot be used.
fn value_of(expression: &str, files: &[(&str, &[u8])]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let policy = format!("package main\nlimit := 1\ndeny contains sprintf(\"%v\", [{expression}])");
    for (name, bytes) in [("p.rego", policy.as_bytes())].iter().chain(files) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    match compile(&[folder.path().into()]) {
        Ok(policies) => policies.evaluate(Subject::State, json!({})).unwrap().pop_first().unwrap().message,
        Err(error) => error.to_string().replace(&format!("{}/", folder.path().display()), ""),
    }
}

#[test]
fn a_data_file_lands_at_the_path_of_its_folder() {
    let files: [(&str, &[u8]); 5] = [
        ("data.json", br#"{"blocked": ["a"], "teams": {"web": {"size": 2}}}"#),
        ("ports.yml", b"ports:\n  22: ssh\n"),
        ("teams/web/any.yaml", b"is_public: yes\n"),
        ("regions/list.json", br#"["eu-west-1"]"#),
        ("empty.yaml", b"# nothing yet\n"),
    ];
    assert_eq!(
        value_of("[data.blocked, data.ports[22], data.teams.web, data.regions]", &files),
        r#"[["a"], "ssh", {"is_public": true, "size": 2}, ["eu-west-1"]]"#
    );
}

#[test]
fn data_is_read_as_windows_saves_it() {
    let utf16: Vec<u8> = "\u{feff}b:\r\n  - é\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [("a.JSON", "\u{feff}{\r\n\"a\": 1}\r\n".as_bytes()), ("b.yaml", &utf16)];
    assert_eq!(value_of("[data.a, data.b]", &files), r#"[1, ["é"]]"#);
}

#[test]
fn fixtures_that_no_policy_reads_do_no_harm() {
    let files: [(&str, &[u8]); 5] = [
        ("data.json", br#"{"a": 1}"#),
        ("plan.json", PLAN),
        ("other_plan.json", br#"{"format_version": "1.1", "resource_changes": [2]}"#),
        ("list.json", b"[1]"),
        ("fixtures/broken.json", b"{"),
    ];
    assert_eq!(value_of("data.a", &files), "1");
    assert_eq!(value_of("limit", &[("broken.json", b"{")]), "1");
}

#[test]
fn a_bad_data_file_is_named() {
    let cases: [(&str, &[u8], &str); 6] = [
        ("b.json", b"{\n\"b\": }", "b.json: expected value at line 2 column 6"),
        ("b.yaml", b"b: 1\nc: d: e", "b.yaml: mapping values are not allowed in this context at line 2"),
        ("b.json", b"{\"b\": \"\xff\"}", "b.json:1: the file is neither UTF-8 nor UTF-16 text"),
        ("b.json", br#"{"a": {"x": 2}}"#, "b.json: data.a.x is also set by another data file"),
        ("b.json", b"[1]", "b.json: a data file outside any subfolder must hold an object"),
        ("main/b.json", br#"{"limit": 2}"#, "main/b.json: data.main.limit is also a rule"),
    ];
    for (name, bytes, expected) in cases {
        let error =
            value_of("[data.a, data.b, data[input.a].limit]", &[("a.json", br#"{"a": {"x": 1}}"#), (name, bytes)]);
        assert!(error.starts_with(expected), "{error}");
    }
}
