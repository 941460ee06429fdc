//! Strings. Their positions count characters.

use std::collections::BTreeSet;

use super::sprintf::sprintf;
use super::{Builtin, Call, Outcome, builtin};
use crate::budget::Text;
use crate::error::{Error, Fault};
use crate::value::{Plain, Value};

pub const ALL: &[Builtin] = &[
    builtin("concat", 2, |call| joined(call.each(1, "strings", Value::as_str)?, call.text(0)?)),
    builtin("contains", 2, |call| Ok(call.text(0)?.contains(call.text(1)?).into())),
    builtin("startswith", 2, |call| Ok(call.text(0)?.starts_with(call.text(1)?).into())),
    builtin("endswith", 2, |call| Ok(call.text(0)?.ends_with(call.text(1)?).into())),
    builtin("indexof", 2, index_of),
    builtin("indexof_n", 2, indices_of),
    builtin("lower", 1, |call| recased(call, |c| c.to_lowercase().next())),
    builtin("upper", 1, |call| recased(call, |c| c.to_uppercase().next().filter(|_| c.to_uppercase().len() == 1))),
    builtin("replace", 3, |call| joined(call.text(0)?.split(call.text(1)?), call.text(2)?)),
    builtin("split", 2, split),
    builtin("sprintf", 2, |call| Ok(sprintf(call.text(0)?, call.array(1)?, call.budget)?.into())),
    builtin("substring", 3, substring),
    builtin("trim", 2, |call| Ok(call.text(0)?.trim_matches(cutset(call)?).into())),
    builtin("trim_left", 2, |call| Ok(call.text(0)?.trim_start_matches(cutset(call)?).into())),
    builtin("trim_right", 2, |call| Ok(call.text(0)?.trim_end_matches(cutset(call)?).into())),
    builtin("trim_prefix", 2, |call| Ok(call.text(0)?.strip_prefix(call.text(1)?).unwrap_or(call.text(0)?).into())),
    builtin("trim_suffix", 2, |call| Ok(call.text(0)?.strip_suffix(call.text(1)?).unwrap_or(call.text(0)?).into())),
    builtin("trim_space", 1, |call| Ok(call.text(0)?.trim().into())),
    builtin("strings.any_prefix_match", 2, |call| any_match(call, |text, start| text.starts_with(start))),
    builtin("strings.any_suffix_match", 2, |call| any_match(call, |text, end| text.ends_with(end))),
    builtin("strings.count", 2, |call| Ok(call.text(0)?.matches(call.text(1)?).count().into())),
    builtin("strings.replace_n", 2, replace_n),
    builtin("strings.reverse", 1, |call| Ok(String::from_iter(call.text(0)?.chars().rev()).into())),
    builtin("internal.template_string", 1, template),
];

fn joined<'a>(parts: impl IntoIterator<Item = &'a str>, separator: &str) -> Outcome {
    let mut text = Text::default();
    for (index, part) in parts.into_iter().enumerate() {
        text.push(if index == 0 { "" } else { separator })?;
        text.push(part)?;
    }
    Ok(text.into())
}

fn sought<'a>(call: &Call<'a>) -> Outcome<&'a str> {
    Some(call.text(1)?).filter(|sought| !sought.is_empty()).ok_or(Fault::Undefined)
}

fn index_of(call: &Call) -> Outcome {
    let text = call.text(0)?;
    Ok(text.find(sought(call)?).map_or((-1_i128).into(), |at| text[..at].chars().count().into()))
}

/// Those that overlap count too.
fn indices_of(call: &Call) -> Outcome {
    let (text, sought) = (call.text(0)?, sought(call)?);
    let mut tally = call.budget.tally();
    let mut indices = Vec::new();
    for (index, (at, _)) in text.char_indices().enumerate() {
        call.budget.check()?;
        if text[at..].starts_with(sought) {
            indices.push(tally.count(index.into())?);
        }
    }
    Ok(Value::array(indices))
}

/// One character for one, so `ß` has no upper case.
fn recased(call: &Call, other_case: fn(char) -> Option<char>) -> Outcome {
    Ok(String::from_iter(call.text(0)?.chars().map(|c| other_case(c).unwrap_or(c))).into())
}

fn split(call: &Call) -> Outcome {
    match (call.text(0)?, call.text(1)?) {
        (text, "") => call.array_of(text.chars().map(String::from)),
        (text, separator) => call.array_of(text.split(separator)),
    }
}

/// A negative length takes all the rest.
fn substring(call: &Call) -> Outcome {
    let (text, start, length) = (call.text(0)?, call.integer(1)?, call.integer(2)?);
    if start < 0 {
        return Err(Fault::Undefined);
    }
    let [start, length] = [start, length].map(|count| usize::try_from(count).unwrap_or(usize::MAX));
    Ok(String::from_iter(text.chars().skip(start).take(length)).into())
}

fn cutset(call: &Call) -> Outcome<impl Fn(char) -> bool + use<>> {
    let mut cut = BTreeSet::new();
    cut.extend(call.text(1)?.chars());
    Ok(move |c| cut.contains(&c))
}

fn any_match(call: &Call, matches: fn(&str, &str) -> bool) -> Outcome {
    let texts = |index| call.text(index).map(|text| vec![text]).or_else(|_| call.each(index, "strings", Value::as_str));
    let (texts, parts) = (texts(0)?, texts(1)?);
    let pairs = texts.iter().flat_map(|text| parts.iter().map(move |part| (text, part)));
    Ok(call.any(pairs, |(text, part)| matches(text, part))?.into())
}

/// In one pass. Of the keys that match at a place, the first in their order counts.
fn replace_n(call: &Call) -> Outcome {
    let pairs: Vec<(&str, &str)> = call.operand(0, "an object of strings", |pairs| {
        pairs.as_object()?.iter().map(|(old, new)| old.as_str().zip(new.as_str())).collect()
    })?;
    let mut rest = call.text(1)?;
    let (between, pairs) = match &pairs[..] {
        [("", between), others @ ..] => (*between, others),
        all => ("", all),
    };
    let mut text = Text::default();
    text.push(between)?;
    while let Some(next) = rest.chars().next() {
        call.budget.check()?;
        let kept = &rest[..next.len_utf8()];
        let (old, new) = pairs.iter().copied().find(|(old, _)| rest.starts_with(old)).unwrap_or((kept, kept));
        text.push(format_args!("{new}{between}"))?;
        rest = &rest[old.len()..];
    }
    Ok(text.into())
}

/// Of pieces of text, and of a set with the values of each expression.
fn template(call: &Call) -> Outcome {
    let mut text = Text::default();
    for part in call.array(0)? {
        match part.as_set().unwrap_or(std::slice::from_ref(part)) {
            [] => text.push("<undefined>")?,
            [value] => text.push(Plain(value))?,
            _ => return Err(Error::new("an expression in a template string has more than one value").into()),
        }
    }
    Ok(text.into())
}
