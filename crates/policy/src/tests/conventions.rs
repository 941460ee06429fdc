//! Which rules are asked, and what they read.

use super::*;

#[test]
fn rules_follow_conftest_in_both_syntaxes() {
    let modern = r#"package main
import rego.v1
deny contains sprintf("size %d", [input.size]) if input.size > 2
deny contains "never" if input.size > 3
violation contains {"msg": "an object", "resource": "vpc-1", "_loc": {"line": 1}} if true
warn_big contains "big" if not(input.size < 3)
deny_keys["a key"] if true
deny_flag if input.size == 3
denying contains "not a verdict" if true
deny_ contains "not a verdict" if true
deny_it(_) := "a function""#;
    let old = "package team.old\nwarn[message] { message := \"old\" }";
    let admission = "package admission.tags\ndeny contains \"a call\" if true";
    let expected = [
        "Deny a key None",
        "Deny an object Some(\"vpc-1\")",
        "Deny data.main.deny_flag holds None",
        "Deny size 3 None",
        "Warn big None",
        "Warn old None",
    ];
    let said = objections(&[modern, old, admission]).unwrap();
    assert_eq!(
        Vec::from_iter(said.iter().map(|it| format!("{:?} {} {:?}", it.severity, it.message, it.resource))),
        expected
    );
}

#[test]
fn no_shape_of_rule_is_missed() {
    for (policy, expected) in [
        ("package main\ndeny.tags contains \"x\" if true", "x"),
        ("package main\ndeny.untagged if input.size", "untagged"),
        ("package main\ndeny[input.name] := \"x\"", "x"),
        ("package main\ndefault deny := [\"x\"]", "x"),
        ("package main\ndeny := \"x\" if input.size", "x"),
        ("package main\ndeny contains {\"id\": 1} if true", "{\"id\": 1}"),
        ("package team[\"a-b\"]\ndeny contains \"x\" if true", "x"),
        ("package lib.checks\ndeny_big contains \"x\" if input.size\nallow if count(deny_big) == 0", "x"),
        ("package team\ndeny_big := [\"x\" | input.size]\nallow if count(deny_big) == 0", "x"),
    ] {
        assert_eq!(messages(&[policy]), [expected], "{policy}");
    }
    assert!(compile(&["package admission[\"a-b\"]\ndeny contains 1"]).unwrap().cover(Subject::Call));
}

#[test]
fn a_helper_is_no_denial() {
    let library = r#"package lib.names
deny_list := ["a"]
deny_unused := {"b"}
deny_words contains "c"
deny_tags := object.keys(input.tags)"#;
    let main = r#"package main
import data.lib.names
deny_ports := [22, 3389]
deny_message := "open"
deny_by_default := true
warn_count := count(deny)
deny_big if input.size > 2
deny contains deny_message if { deny_big; names.deny_list[_]; names.deny_words[_]; names.deny_tags[_] }"#;
    assert_eq!(messages(&[library, main]), ["open"]);
}

#[test]
fn in_main_a_list_of_strings_denies_as_it_does_for_conftest() {
    assert_eq!(messages(&["package main\ndeny_list := [\"a\"]"]), ["a"]);
}

#[test]
fn an_exception_lifts_the_rules_of_its_package_that_it_names() {
    let rules = r#"deny contains "bare" if true
deny_big contains "big" if true
warn_big contains "warned" if true
deny_small contains "small" if true"#;
    let under = |exception: &str| messages(&[&format!("package main\n{rules}"), exception]);
    assert_eq!(under("package main\nexception contains [\"big\"] if input.size == 3"), ["bare", "small"]);
    assert_eq!(under("package main\nexception[rules] { rules := [\"\", \"small\"] }"), ["big", "warned"]);
    assert_eq!(under("package main\nexception contains [\"big\"] if input.size == 4").len(), 4);
    assert_eq!(under("package other\nexception contains [\"big\"]").len(), 4);
}

#[test]
fn the_plan_is_read_unless_that_is_ruled_out() {
    let library = "package lib\nchanges := input.resource_changes\nunused(x) := input.variables[x]";
    for (rules, expected) in [
        ("deny contains input.resources[_].id if input[\"existing\"]", false),
        ("import input.resources\ndeny contains resources[_].id", false),
        ("import input as all\ndeny contains all.resources[_].id", false),
        ("deny contains object.get(input, \"resources\", [])[_].id", false),
        ("deny contains input.resource_changes[_].address", true),
        ("import input as plan\ndeny contains plan.planned_values", true),
        ("deny contains data.lib.changes[_].address", true),
        ("deny contains data.lib[_][_].address", true),
        ("deny contains key if input[key]", true),
        ("deny contains path if walk(input, [path, _])", true),
        ("deny contains object.get(input, [\"variables\", \"a\"], 1)", true),
        ("deny contains 1\nexception contains [\"\"] if input.variables", true),
    ] {
        let admission = "package admission\ndeny contains input.action";
        let policies = compile(&[library, admission, &format!("package main\n{rules}")]).unwrap();
        assert_eq!(policies.reads_plan(), expected, "{rules}");
    }
}
