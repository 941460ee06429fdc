//! The text files hold cases, each with what conftest gives for it after `=>`. A line with `==` is a heading.

use super::*;

/// `as_rule` makes a definition of `r` from a case.
fn assert_cases(cases: &str, as_rule: fn(&str) -> String) {
    for case in cases.trim_end().split("\n\n").filter(|case| !case.starts_with("==")) {
        let (text, expected) = case.split_once("\n=> ").unwrap();
        let policy = format!("package main\n{}\ndeny contains sprintf(\"%v\", [[r]])", as_rule(text));
        let expected = Vec::from_iter((expected != "undefined").then(|| format!("[{expected}]")));
        assert_eq!(messages(&[&policy]), expected, "{text}");
    }
}

#[test]
fn built_in_functions_give_what_opa_gives() {
    assert_cases(include_str!("builtins.txt"), |expression| format!("r := {expression}"));
}

#[test]
fn rules_give_what_opa_gives() {
    assert_cases(include_str!("language.txt"), str::to_owned);
}

#[test]
fn the_older_syntax_has_its_own_functions_and_fewer_keywords() {
    let policy = r#"package main
import future.keywords.in
deny[m] { m := "one" } { m := "two" }
deny[m] { every := [true]; all(every); not any([]); re_match(`\d`, "1"); m := "old functions" }
deny contains "mixed" if 3 in {input.size}"#;
    assert_eq!(messages(&[policy]), ["mixed", "old functions", "one", "two"]);
}

#[test]
fn a_function_may_wrap_one_of_the_same_name_in_another_package() {
    let library = "package lib.sizes\nis_big(size) if size > 2\ndefault label(_) := \"big\"";
    let main = r#"package main
import data.lib.sizes
import data.lib.sizes as other
is_big(size) if sizes.is_big(size)
deny contains other.label(1) if { is_big(input.size); data.lib.sizes.is_big(9); regex.match("^a+$", "aa") }"#;
    assert_eq!(messages(&[library, main]), ["big"]);
}

#[test]
fn a_loop_over_packages_evaluates_only_the_rules_that_it_names() {
    let check = "package checks.size\ntitle := \"size\"\nbroken := 1 if true\nbroken := 2 if true";
    let main = "package main\ndeny contains data.checks[_].title";
    assert_eq!(messages(&[check, main]), ["size"]);
}

#[test]
fn calls_may_go_deep() {
    let chain: String = (0..300).map(|n| format!("f{n}(x) := y if y := f{}(x)\n", n + 1)).collect();
    assert_eq!(messages(&[&format!("package main\n{chain}f300(x) := x\ndeny contains f0(\"deep\")")]), ["deep"]);
}
