//! What cannot be evaluated fails, and says where.

use super::*;

fn assert_fails<T: fmt::Debug>(outcome: Result<T, Error>, start: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.starts_with(start) && !error.contains('\n'), "expected {start}, found {error}");
}

#[test]
fn what_does_not_compile_is_refused_with_its_line() {
    let nested = format!("deny if {}1", "[".repeat(10_000));
    let long = format!("deny if 1{}", " + 1".repeat(10_000));
    for (text, expected) in [
        ("deny contains 1 if {\n  input.a ==\n}", "0.rego:4: expected a value, found `}`"),
        ("deny[m] {\n  m := 1\n}\nwarn[m] { m := }", "0.rego:5: "),
        ("\ndeny if size > 1", "0.rego:3: nothing gives size a value"),
        ("deny if { a := 1\na := 2 }", "0.rego:3: a has been declared above"),
        ("deny if regex.match(\"\\d\", \"1\")", "0.rego:2: a string has an escape that JSON does not have"),
        ("deny if http.send({})", "0.rego:2: there is no function http.send: a policy has no access to the network"),
        ("deny if { false; sprintff(1) }", "0.rego:2: there is no function sprintff"),
        ("deny if startswith(\"a\")", "0.rego:2: startswith takes 2 arguments, not 1"),
        ("f(x) := g(x)\ng(x) := f(x)\ndeny if f(1)", "0.rego:3: data.main.f calls itself"),
        ("a if deny\ndeny if a", "0.rego:3: data.main.a depends on itself"),
        ("deny contains 1\ndeny := 2", "0.rego:3: data.main.deny is also defined as another kind of rule"),
        ("import future.keywords.not\ndeny if true", "0.rego:2: future.keywords.not cannot be imported"),
        (&nested, "0.rego:2: this is nested more than 200 deep"),
        (&long, "0.rego:2: this is nested more than 200 deep"),
        ("allow := true", "no policy has a rule called deny"),
    ] {
        assert_fails(compile(&[&format!("package main\n{text}")]), expected);
    }
}

#[test]
fn neither_a_negation_nor_a_default_hides_a_failure() {
    let aliases: String = (0..20).map(|n| format!("a{}: &a{0} [*a{n}, *a{n}]\\n", n + 1)).collect();
    let aliases = format!("yaml.is_valid(\"a0: &a0 x\\n{aliases}\")");
    let folded = format!("regex.is_valid(`(?i){}`)", r"[\x{0}-\x{10ffff}]".repeat(100));
    let nested = format!("json.is_valid(\"{}{}\")", "[".repeat(300), "]".repeat(300));
    for (expression, expected) in [
        ("regex.match(`(`, x)", "the regex `(` is not valid"),
        ("regex.match(`(?!a)`, x)", "the regex `(?!a)` is not valid: RE2 has no such group or flag"),
        ("regex.match(`((a{1000}){1000}){1000}`, x)", "the regex `((a{1000}){1000}){1000}` is too large"),
        ("regex.match(`a{1000}`, sprintf(\"%999999s\", [x]))", "the regex is too large for a text of 999999 bytes"),
        (&folded, "the regex is too large"),
        ("glob.match(\"[a\", [], x)", "the glob `[a` has a bracket or a brace that is not closed"),
        ("net.cidr_contains(\"10.0.0.0/33\", x)", "net.cidr_contains takes a CIDR block, not \"10.0.0.0/33\""),
        ("startswith(x, 1)", "startswith takes a string, not 1"),
        ("startswith(x, [\"a\"])", "startswith takes a string, not [\"a\"]"),
        ("[\"a\"] - {x}", "minus takes a number or a set, not [\"a\"]"),
        ("semver.compare(\"1.5\", x)", "semver.compare takes a version such as 1.2.3, not \"1.5\""),
        ("units.parse_bytes(\"10 GB\")", "units.parse_bytes takes a quantity such as 10Gi, not \"10 GB\""),
        ("time.parse_duration_ns(\"30d\")", "time.parse_duration_ns takes a duration in hours or less"),
        ("time.parse_rfc3339_ns(\"2030-01-01\")", "time.parse_rfc3339_ns takes a time in its layout"),
        ("numbers.range_step(1, 2, 0)", "numbers.range_step takes a step of 1 or more, not 0"),
        ("{1: n | some n in [1, 2]}", "an object is given two values for one key"),
        ("bits.lsh(1, 1000000000)", "a number is too large"),
        ("net.cidr_expand(\"0.0.0.0/0\")", "the policy needs more than the limit of 512 MiB"),
        ("net.cidr_expand(\"::/0\")", "the policy needs more than the limit of 512 MiB"),
        ("numbers.range(0, 100000000000)", "the policy needs more than the limit of 512 MiB"),
        ("sprintf(\"%9999999s%9999999s\", [x, x])", "a string is over the limit of 16 MiB"),
        (&aliases, ""),
        (&nested, "recursion limit exceeded"),
    ] {
        let policy =
            format!("package main\ndefault f(_) := 1\nf(x) := 2 if not {expression}\ndeny if not f(input.name)");
        assert_fails(objections(&[&policy]), &format!("0.rego:3: {expected}"));
    }
}

#[test]
fn a_name_does_not_hide_a_mistaken_literal() {
    for rules in [
        "deny if { tags := [\"Team\"]; count(tags - object.keys(input.tags)) > 0 }",
        "deny if count(tags - object.keys(input.tags)) > 0\ntags := [\"Team\"]",
        "deny if not object.keys(input.tags) - wanted.tags\nwanted := {\"tags\": [\"Team\"]}",
    ] {
        let outcome = objections(&[&format!("package main\n{rules}")]);
        assert_fails(outcome, "0.rego:2: minus takes a number or a set, not [\"Team\"]");
    }
}

#[test]
fn a_literal_that_the_input_selects_is_no_mistake() {
    for rules in [
        "default start := null\nstart := \"w\" if input.absent\ndeny if startswith(input.name, start)",
        "starts := {\"web\": null}\ndeny if startswith(input.name, starts[input.name])",
        "deny if { starts := [null, \"x\"]; startswith(input.name, starts[_]) }",
        "deny if { [1 | start = \"w\"]; [1 | start = input.nothing; startswith(input.name, start)] != [] }",
    ] {
        assert_eq!(messages(&[&format!("package main\n{rules}")]), [""; 0], "{rules}");
    }
}

#[test]
fn what_keeps_growing_is_stopped() {
    for (first, next, expected) in [
        ("[1]", "[@, @]", "the policy needs more than the limit of 512 MiB"),
        ("1", "{\"a\": @}", "a value is nested more than 200 deep"),
        ("3", "@ * @", "a number is too large"),
        ("\"a\"", "concat(\"\", [@, @])", "a string is over the limit of 16 MiB"),
        ("\"aa\"", "replace(@, \"a\", @)", "a string is over the limit of 16 MiB"),
        ("sprintf(\"%9999999d\", [1])", "trim_prefix(@, \"x\")", "the policy needs more than the limit of 512 MiB"),
    ] {
        let step = |n| format!("a{} := {}; ", n + 1, next.replace('@', &format!("a{n}")));
        let policy = format!("package main\ndeny if {{ a0 := {first}; {} }}", String::from_iter((0..300).map(step)));
        assert_fails(objections(&[&policy]), &format!("0.rego:2: {expected}"));
    }
}

#[test]
fn a_comprehension_counts_while_it_grows() {
    let policy = r#"package main
deny if { wide := sprintf("%9999999d", [1]); n := numbers.range(1, 10000); [wide | some _ in n; some _ in n] }"#;
    assert_fails(objections(&[policy]), "0.rego:2: the policy needs more than the limit of 512 MiB");
}

#[test]
fn memory_that_is_given_back_does_not_count() {
    let policy = r#"package main
deny contains "done" if every n in numbers.range(1, 100) { sprintf("%9999999d", [n]) != "" }"#;
    assert_eq!(messages(&[policy]), ["done"]);
}

#[test]
fn loops_within_loops_do_not_overflow_the_stack() {
    let policy = format!("package main\ndeny if {{ {} }}", "some _ in [1]; ".repeat(3000));
    assert_fails(objections(&[&policy]), "0.rego:2: the policy goes more than 2000 steps deep");
}

#[test]
fn a_policy_that_never_ends_is_stopped() {
    let endless = r#"package admission
deny if { r := numbers.range(1, 5000); some a in r; some b in r; some c in r; a + b + c < 0 }"#;
    let outcome = compile(&[endless]).unwrap().evaluate(Subject::Call, json!({}));
    assert_fails(outcome, "0.rego:2: the policy ran past the limit of 1 s");
}

#[test]
fn a_panic_is_an_error() {
    let outcome: Result<(), Error> = LOADING.impose(|_| panic!("a bug"));
    assert_fails(outcome, "the policy has hit a bug in Mocklord");
}
