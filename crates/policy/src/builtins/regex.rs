//! The functions of regexes.

use regex_automata::util::captures::Captures;
use regex_automata::util::interpolate;

use super::patterns::Refusal;
use super::{Builtin, Call, Outcome, builtin, re2};
use crate::budget::{Text, ensure_length};
use crate::error::{Error, Fault};
use crate::value::Value;

pub const ALL: &[Builtin] = &[
    builtin("regex.match", 2, |call| is_match(call, call.text(0)?, call.text(1)?)),
    builtin("re_match", 2, |call| is_match(call, call.text(0)?, call.text(1)?)),
    builtin("regex.is_valid", 1, is_valid),
    builtin("regex.find_n", 3, find_n),
    builtin("regex.find_all_string_submatch_n", 3, find_groups_n),
    builtin("regex.replace", 3, replace),
    builtin("regex.split", 2, split),
    builtin("regex.template_match", 4, template_match),
];

pub fn is_match(call: &Call, regex: &str, text: &str) -> Outcome {
    Ok(call.services.patterns.get(regex)?.for_text(text)?.is_match(text).into())
}

fn is_valid(call: &Call) -> Outcome {
    match call.value(0).as_str().map(|regex| call.services.patterns.compile(regex)) {
        Some(Ok(_)) => Ok(true.into()),
        Some(Err(Refusal::Invalid(_))) | None => Ok(false.into()),
        Some(Err(refusal)) => Err(Error::new(format_args!("the regex {refusal}")).into()),
    }
}

/// A negative number means all.
fn most(call: &Call) -> Outcome<usize> {
    Ok(call.integer(2)?.try_into().unwrap_or(usize::MAX))
}

fn find_n(call: &Call) -> Outcome {
    let (regex, text, most) = (call.text(0)?, call.text(1)?, most(call)?);
    let pattern = call.services.patterns.get(regex)?;
    call.array_of(pattern.for_text(text)?.find_iter(text).take(most).map(|found| &text[found.range()]))
}

fn find_groups_n(call: &Call) -> Outcome {
    let (regex, text, most) = (call.text(0)?, call.text(1)?, most(call)?);
    let pattern = call.services.patterns.get(regex)?;
    let mut tally = call.budget.tally();
    let groups = |found: Captures| {
        let groups = call.array_of(found.iter().map(|span| span.map_or("", |span| &text[span])))?;
        Ok(tally.count(groups)?)
    };
    let all: Outcome<Vec<Value>> = pattern.for_text(text)?.captures_iter(text).take(most).map(groups).collect();
    all.map(Value::array)
}

fn replace(call: &Call) -> Outcome {
    let (text, regex, template) = (call.text(0)?, call.text(1)?, call.text(2)?);
    let pattern = call.services.patterns.get(regex)?;
    let mut replaced = Text::default();
    let mut end = 0;
    for found in pattern.for_text(text)?.captures_iter(text) {
        call.budget.check()?;
        let Some(whole) = found.get_match() else { continue };
        replaced.push(&text[end..whole.start()])?;
        replaced.push(expanded(template, &found, text))?;
        end = whole.end();
    }
    replaced.push(&text[end..])?;
    Ok(replaced.into())
}

/// With each `$1` or `${name}` filled in. It stops growing once it is too long to be of use.
fn expanded(template: &str, found: &Captures, text: &str) -> String {
    let append = |group, expanded: &mut String| {
        let span = found.get_group(group).filter(|_| ensure_length(expanded.len()).is_ok());
        expanded.push_str(span.map_or("", |span| &text[span]));
    };
    let group_named = |wanted: &str| {
        let mut names = found.group_info().all_names();
        let is_wanted = |name: Option<&str>| name.map(re2::group_name) == Some(wanted);
        names.find(|&(_, group, name)| is_wanted(name) && found.get_group(group).is_some()).map(|(_, group, _)| group)
    };
    let mut expanded = String::new();
    interpolate::string(template, append, group_named, &mut expanded);
    expanded
}

/// An empty match at either end parts nothing.
fn split(call: &Call) -> Outcome {
    let (regex, text) = (call.text(0)?, call.text(1)?);
    let pattern = call.services.patterns.get(regex)?;
    let is_at_an_end = |at| at == 0 || at == text.len();
    let separators = pattern.for_text(text)?.find_iter(text).filter(|it| !(it.is_empty() && is_at_an_end(it.start())));
    let bounds = separators.map(|found| found.range()).chain(std::iter::once(text.len()..text.len()));
    let parts = bounds.scan(0, |start, next| Some(&text[std::mem::replace(start, next.end)..next.start]));
    call.array_of(parts.filter(|_| !(regex.is_empty() && text.is_empty())))
}

/// Only what stands between the delimiters is a regex.
fn template_match(call: &Call) -> Outcome {
    let delimiter = |index| call.operand(index, "one character", |it| it.as_str()?.parse::<char>().ok());
    let (template, text, open, close) = (call.text(0)?, call.text(1)?, delimiter(2)?, delimiter(3)?);
    let unbalanced = || Fault::from(Error::new("the delimiters of a regex template are not balanced"));
    let mut regex = Text::default();
    let mut depth = 0_usize;
    for c in template.chars() {
        let outer = depth;
        depth = (depth + usize::from(c == open)).checked_sub(usize::from(c == close)).ok_or_else(unbalanced)?;
        match (outer, depth) {
            (0, 0) => regex.push(re2::literal(c)),
            (0, _) => regex.push("(?:"),
            (_, 0) => regex.push(')'),
            _ => regex.push(c),
        }?;
    }
    if depth > 0 { Err(unbalanced()) } else { is_match(call, &format!("^{regex}$"), text) }
}
