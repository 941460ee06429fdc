//! Objects.

use std::collections::{BTreeMap, BTreeSet};

use super::{Builtin, Call, Outcome, builtin};
use crate::error::{Fault, Result};
use crate::value::Value;

pub const ALL: &[Builtin] = &[
    builtin("object.get", 3, get),
    builtin("object.keys", 1, |call| call.set_of(call.object(0)?.iter().map(|(key, _)| key))),
    builtin("object.filter", 2, |call| sifted(call, true)),
    builtin("object.remove", 2, |call| sifted(call, false)),
    builtin("object.subset", 2, subset),
    builtin("object.union", 2, |call| call.object(0).and(call.object(1)).map(|_| call.value(0).merged(call.value(1)))),
    builtin("object.union_n", 1, union_n),
];

/// An array is a path.
fn get(call: &Call) -> Outcome {
    call.object(0)?;
    let path = call.value(1).as_array().unwrap_or(std::slice::from_ref(call.value(1)));
    Ok(call.value(0).at(path).unwrap_or(call.value(2)).clone())
}

/// The members whose keys are listed, or are not.
fn sifted(call: &Call, is_listed: bool) -> Outcome {
    let members = call.object(0)?;
    let keys: BTreeSet<&Value> = match call.value(1) {
        Value::Object(members) => members.iter().map(|(key, _)| key).collect(),
        _ => call.items(1)?.iter().collect(),
    };
    Ok(Value::object(members.iter().filter(|(key, _)| keys.contains(key) == is_listed).cloned()))
}

fn subset(call: &Call) -> Outcome {
    match (call.value(0), call.value(1)) {
        (Value::Array(whole), Value::Set(part)) => {
            let whole = BTreeSet::from_iter(whole.iter());
            Ok(part.iter().all(|item| whole.contains(item)).into())
        }
        (whole, part) if whole.is_collection() && whole.type_name() == part.type_name() => {
            Ok(includes(call, whole, part)?.into())
        }
        _ => Err(Fault::Undefined),
    }
}

fn includes(call: &Call, whole: &Value, part: &Value) -> Result<bool> {
    match (whole, part) {
        (Value::Set(_), Value::Set(part)) => Ok(part.iter().all(|item| whole.get(item).is_some())),
        (Value::Array(_), Value::Array(part)) if part.is_empty() => Ok(true),
        (Value::Array(whole), Value::Array(part)) => call.any(whole.windows(part.len()), |run| run == &**part),
        (Value::Object(_), Value::Object(part)) => part.iter().try_fold(true, |so_far, (key, value)| {
            whole.get(key).filter(|_| so_far).map_or(Ok(false), |ours| includes(call, ours, value))
        }),
        _ => Ok(whole == part),
    }
}

fn union_n(call: &Call) -> Outcome {
    let objects = call.operand(0, "an array of objects", |objects| {
        objects.as_array()?.iter().map(Value::as_object).collect::<Option<Vec<_>>>()
    })?;
    let mut union: BTreeMap<&Value, Value> = BTreeMap::new();
    for (key, value) in objects.into_iter().flatten() {
        call.budget.check()?;
        union.entry(key).and_modify(|known| *known = known.merged(value)).or_insert_with(|| value.clone());
    }
    Ok(Value::object(union))
}
