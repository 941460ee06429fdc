//! Changes to a document by paths such as `"a/b/0"` or `["a", "b", 0]`.

use super::{Builtin, Call, Outcome, builtin};
use crate::budget::DEEPEST_NESTING;
use crate::error::{Error, Fault};
use crate::value::Value;

pub const ALL: &[Builtin] = &[
    builtin("json.filter", 2, |call| sift(call, Listed::Kept)),
    builtin("json.remove", 2, |call| sift(call, Listed::Removed)),
    builtin("json.patch", 2, patch),
];

#[derive(Clone, Copy, PartialEq)]
enum Listed {
    Kept,
    Removed,
}

enum Edit {
    Add(Value),
    Replace(Value),
    Remove,
}

fn path(written: &Value) -> Outcome<Vec<Value>> {
    let unescaped = |key: &str| key.replace("~1", "/").replace("~0", "~").into();
    let keys: Vec<Value> = match written {
        Value::Array(keys) => keys.iter().take(DEEPEST_NESTING + 1).cloned().collect(),
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => {
            text.trim_start_matches('/').split('/').take(DEEPEST_NESTING + 1).map(unescaped).collect()
        }
        _ => return Err(Fault::Undefined),
    };
    if keys.len() > DEEPEST_NESTING {
        return Err(Error::new(format_args!("a path has more than {DEEPEST_NESTING} keys")).into());
    }
    Ok(keys)
}

/// An array's index may be written as a string.
fn key_in(whole: &Value, key: &Value) -> Value {
    let index = key.as_str().and_then(|text| text.parse::<usize>().ok().filter(|index| index.to_string() == text));
    index.filter(|_| whole.as_array().is_some()).map_or_else(|| key.clone(), Value::from)
}

/// A collection of the same type with these entries.
fn like(whole: &Value, entries: Vec<(Value, Value)>) -> Value {
    match whole {
        Value::Array(_) => Value::array(entries.into_iter().map(|(_, item)| item)),
        Value::Set(_) => Value::set(entries.into_iter().map(|(_, item)| item)),
        _ => Value::object(entries),
    }
}

fn sift(call: &Call, listed: Listed) -> Outcome {
    call.object(0)?;
    let mut tally = call.budget.tally();
    let counted = |written| Ok(tally.count(Value::array(path(written)?))?);
    let paths = call.items(1)?.iter().map(counted).collect::<Outcome<Vec<_>>>()?;
    let paths: Vec<&[Value]> = paths.iter().filter_map(Value::as_array).collect();
    sifted(call, call.value(0), &paths, listed)
}

fn sifted(call: &Call, whole: &Value, paths: &[&[Value]], listed: Listed) -> Outcome {
    if !whole.is_collection() {
        return Ok(whole.clone());
    }
    let mut entries = Vec::new();
    for (key, value) in whole.entries() {
        call.budget.check()?;
        let onward =
            paths.iter().filter_map(|path| path.split_first()).filter(|(first, _)| key_in(whole, first) == key);
        let onward: Vec<&[Value]> = onward.map(|(_, rest)| rest).collect();
        let ends_here = onward.iter().any(|rest| rest.is_empty());
        if !ends_here && !onward.is_empty() {
            entries.push((key, sifted(call, value, &onward, listed)?));
        } else if ends_here == (listed == Listed::Kept) {
            entries.push((key, value.clone()));
        }
    }
    Ok(like(whole, entries))
}

fn patch(call: &Call) -> Outcome {
    call.array(1)?.iter().try_fold(call.value(0).clone(), |document, operation| {
        call.budget.check()?;
        Ok(call.budget.admit(apply(&document, operation)?)?)
    })
}

fn apply(document: &Value, operation: &Value) -> Outcome {
    let member = |name| operation.member(name).ok_or(Fault::Undefined);
    let at = |path: &[Value]| {
        let found = path.iter().try_fold(document, |whole, key| whole.get(&key_in(whole, key)));
        found.cloned().ok_or(Fault::Undefined)
    };
    let target = path(member("path")?)?;
    match member("op")?.as_str() {
        Some("add") => edited(document, &target, Edit::Add(member("value")?.clone())),
        Some("replace") => edited(document, &target, Edit::Replace(member("value")?.clone())),
        Some("remove") => edited(document, &target, Edit::Remove),
        Some("copy") => edited(document, &target, Edit::Add(at(&path(member("from")?)?)?)),
        Some("move") => {
            let source = path(member("from")?)?;
            let rest = if source.is_empty() { Value::Null } else { edited(document, &source, Edit::Remove)? };
            edited(&rest, &target, Edit::Add(at(&source)?))
        }
        Some("test") if at(&target)? == *member("value")? => Ok(document.clone()),
        _ => Err(Fault::Undefined),
    }
}

fn edited(whole: &Value, path: &[Value], edit: Edit) -> Outcome {
    let Some((key, rest)) = path.split_first() else {
        let (Edit::Add(value) | Edit::Replace(value)) = edit else { return Err(Fault::Undefined) };
        return Ok(value);
    };
    let key = key_in(whole, key);
    let mut entries: Vec<(Value, Value)> = whole.entries().map(|(key, value)| (key, value.clone())).collect();
    let is_at_end = key == "-".into() || key == entries.len().into();
    match (entries.iter().position(|(it, _)| *it == key), edit, whole) {
        (Some(index), edit, _) if !rest.is_empty() => entries[index].1 = edited(&entries[index].1, rest, edit)?,
        _ if !rest.is_empty() => return Err(Fault::Undefined),
        (Some(index), Edit::Remove, _) => drop(entries.remove(index)),
        (Some(index), Edit::Replace(value), _) => entries[index].1 = value,
        (Some(index), Edit::Add(value), Value::Array(_)) => entries.insert(index, (key, value)),
        (None, Edit::Add(value), Value::Array(_)) if is_at_end => entries.push((key, value)),
        (_, Edit::Add(value), Value::Set(_)) if key == value => entries.push((key, value)),
        (_, Edit::Add(value), Value::Object(_)) => entries.push((key, value)),
        _ => return Err(Fault::Undefined),
    }
    Ok(like(whole, entries))
}
