//! Types, conversions and comparisons.

use super::{Builtin, Call, Outcome, builtin};
use crate::error::Fault;
use crate::value::{Number, Value};

pub const ALL: &[Builtin] = &[
    builtin("equal", 2, |call| Ok((call.value(0) == call.value(1)).into())),
    builtin("neq", 2, |call| Ok((call.value(0) != call.value(1)).into())),
    builtin("lt", 2, |call| Ok((call.value(0) < call.value(1)).into())),
    builtin("lte", 2, |call| Ok((call.value(0) <= call.value(1)).into())),
    builtin("gt", 2, |call| Ok((call.value(0) > call.value(1)).into())),
    builtin("gte", 2, |call| Ok((call.value(0) >= call.value(1)).into())),
    builtin("is_array", 1, |call| Ok(matches!(call.value(0), Value::Array(_)).into())),
    builtin("is_boolean", 1, |call| Ok(matches!(call.value(0), Value::Bool(_)).into())),
    builtin("is_null", 1, |call| Ok(matches!(call.value(0), Value::Null).into())),
    builtin("is_number", 1, |call| Ok(matches!(call.value(0), Value::Number(_)).into())),
    builtin("is_object", 1, |call| Ok(matches!(call.value(0), Value::Object(_)).into())),
    builtin("is_set", 1, |call| Ok(matches!(call.value(0), Value::Set(_)).into())),
    builtin("is_string", 1, |call| Ok(matches!(call.value(0), Value::String(_)).into())),
    builtin("type_name", 1, |call| Ok(call.value(0).type_name().into())),
    builtin("to_number", 1, to_number),
    builtin("cast_array", 1, |call| call.array_of(call.items(0)?)),
    builtin("cast_set", 1, |call| call.set_of(call.items(0)?)),
    builtin("cast_boolean", 1, |call| cast(call, "boolean")),
    builtin("cast_null", 1, |call| cast(call, "null")),
    builtin("cast_object", 1, |call| cast(call, "object")),
    builtin("cast_string", 1, |call| cast(call, "string")),
    builtin("trace", 1, |call| call.text(0).map(|_| true.into())),
];

fn to_number(call: &Call) -> Outcome {
    Ok(match call.value(0) {
        Value::Null => Number::ZERO,
        Value::Bool(holds) => Number::Integer(i128::from(*holds)),
        Value::Number(number) => *number,
        _ => Number::parse(call.text(0)?).ok_or(Fault::Undefined)??,
    }
    .into())
}

fn cast(call: &Call, type_name: &str) -> Outcome {
    Some(call.value(0).clone()).filter(|value| value.type_name() == type_name).ok_or(Fault::Undefined)
}
