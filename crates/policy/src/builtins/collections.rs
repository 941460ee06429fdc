//! Arrays and sets.

use super::{Builtin, Call, Outcome, builtin};
use crate::error::Fault;
use crate::value::Value;

pub const ALL: &[Builtin] = &[
    builtin("count", 1, count),
    builtin("max", 1, |call| call.items(0)?.iter().max().cloned().ok_or(Fault::Undefined)),
    builtin("min", 1, |call| call.items(0)?.iter().min().cloned().ok_or(Fault::Undefined)),
    builtin("sort", 1, sort),
    builtin("all", 1, |call| Ok(call.items(0)?.iter().all(|item| *item == true.into()).into())),
    builtin("any", 1, |call| Ok(call.items(0)?.contains(&true.into()).into())),
    builtin("internal.member_2", 2, |call| Ok(is_among(call.value(0), call.value(1)).into())),
    builtin("internal.member_3", 3, is_entry),
    builtin("array.concat", 2, |call| call.array_of(call.array(0)?.iter().chain(call.array(1)?))),
    builtin("array.flatten", 1, flatten),
    builtin("array.reverse", 1, |call| call.array_of(call.array(0)?.iter().rev())),
    builtin("array.slice", 3, slice),
    builtin("or", 2, |call| call.set_of(call.set(0)?.iter().chain(call.set(1)?))),
    builtin("and", 2, |call| sifted(call, true)),
    builtin("set_diff", 2, |call| sifted(call, false)),
    builtin("union", 1, |call| call.set_of(sets(call)?.into_iter().flatten())),
    builtin("intersection", 1, intersection),
];

fn count(call: &Call) -> Outcome {
    call.operand(0, "a collection or a string", |value| match value {
        Value::String(text) => Some(text.chars().count().into()),
        Value::Array(items) | Value::Set(items) => Some(items.len().into()),
        Value::Object(members) => Some(members.len().into()),
        _ => None,
    })
}

fn sort(call: &Call) -> Outcome {
    let mut items = call.budget.collect(call.items(0)?)?;
    items.sort();
    Ok(Value::array(items))
}

fn is_among(item: &Value, collection: &Value) -> bool {
    match collection {
        Value::Set(_) => collection.get(item).is_some(),
        _ => collection.values().any(|other| other == item),
    }
}

/// For OPA, a set has no keys here.
fn is_entry(call: &Call) -> Outcome {
    let (key, value, collection) = (call.value(0), call.value(1), call.value(2));
    Ok((collection.as_set().is_none() && collection.get(key) == Some(value)).into())
}

fn flatten(call: &Call) -> Outcome {
    call.array_of(call.array(0)?.iter().flat_map(|item| item.as_array().unwrap_or(std::slice::from_ref(item))))
}

fn slice(call: &Call) -> Outcome {
    let items = call.array(0)?;
    let end = call.integer(2)?.clamp(0, items.len() as i128);
    let start = call.integer(1)?.clamp(0, end);
    call.array_of(&items[start as usize..end as usize])
}

/// The items of the first set that are in the second, or that are not.
fn sifted(call: &Call, is_in_second: bool) -> Outcome {
    let (first, second) = (call.set(0)?, call.set(1)?);
    call.set_of(first.iter().filter(|item| second.binary_search(item).is_ok() == is_in_second))
}

fn sets<'a>(call: &Call<'a>) -> Outcome<Vec<&'a [Value]>> {
    call.operand(0, "a set of sets", |sets| sets.as_set()?.iter().map(Value::as_set).collect())
}

fn intersection(call: &Call) -> Outcome {
    let sets = sets(call)?;
    let smallest = sets.iter().copied().min_by_key(|set| set.len()).unwrap_or_default();
    call.set_of(smallest.iter().filter(|item| sets.iter().all(|set| set.binary_search(item).is_ok())))
}
