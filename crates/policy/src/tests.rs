#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use serde_json::json;

use super::*;

fn compile(texts: &[&str]) -> Result<Policies, Error> {
    let source = |(index, text): (usize, &&str)| Source { name: format!("{index}.rego"), text: text.to_string() };
    Policies::compile(&texts.iter().enumerate().map(source).collect::<Vec<_>>())
}

fn said(texts: &[&str]) -> Vec<String> {
    let objections = compile(texts).unwrap().evaluate(Subject::State, json!({"size": 3})).unwrap();
    objections.iter().map(|it| format!("{:?} {} {:?}", it.severity, it.message, it.resource)).collect()
}

#[test]
fn rules_follow_conftest_in_both_syntaxes() {
    let modern = r#"package main
deny contains sprintf("size %d", [input.size]) if input.size > 2
deny contains "never" if input.size > 3
violation contains {"msg": "an object", "resource": "vpc-1"} if true
warn_big contains "big" if not(input.size < 3)
deny_keys["a key"] if true
deny_flag if input.size == 3
denying contains "not a verdict" if true"#;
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
    assert_eq!(said(&[modern, old, admission]), expected);
}

#[test]
fn a_function_may_wrap_one_of_the_same_name_in_another_package() {
    let library = "package lib.sizes\nis_big(size) if size > 2\ndefault label(_) := \"big\"";
    let main = r#"package main
import data.lib.sizes
import data.lib.sizes as other
is_big(size) if sizes.is_big(size)
deny contains other.label(1) if { is_big(input.size); data.lib.sizes.is_big(9); regex.match("^a+$", "aa") }"#;
    assert_eq!(said(&[library, main]), ["Deny big None"]);
}

#[test]
fn what_does_not_compile_is_refused_with_its_line() {
    let chain: String = (0..40).map(|n| format!("f{n}(x) := f{}(x)\n", n + 1)).collect();
    let chain = format!("{chain}f40(x) := x");
    let cases = [
        ("deny contains 1 if {\n  input.a ==\n}", "0.rego:4: "),
        ("deny[m] {\n  m := 1\n}\nwarn[m] { m := }", "0.rego:5: "),
        ("\ndeny if size > 1", "0.rego:3: "),
        ("deny if http.send({})", "0.rego:2: there is no function http.send: a policy has no access to the network"),
        ("deny if { false; sprintff(1) }", "0.rego:2: there is no function sprintff"),
        ("f(x) := g(x)\ng(x) := f(x)\ndeny if f(1)", "0.rego:3: data.main.f calls itself"),
        (&chain, "0.rego:33: the calls go more than 32 functions deep"),
        ("allow := true", "no policy has a rule called deny"),
    ];
    for (text, expected) in cases {
        let error = compile(&[&format!("package main\n{text}")]).map(|it| format!("{it:?}"));
        let error = error.unwrap_or_else(|error| error.to_string());
        assert!(error.starts_with(expected) && !error.contains('\n'), "{text}: {error}");
    }
}

#[test]
fn a_policy_that_never_ends_is_stopped() {
    let endless = r#"package admission
deny if { r := numbers.range(1, 5000); some a in r; some b in r; some c in r; a + b + c < 0 }"#;
    let error = compile(&[endless]).unwrap().evaluate(Subject::Call, json!({})).unwrap_err();
    assert_eq!(error.to_string(), "data.admission.deny ran past the limit of 1 s");
}
