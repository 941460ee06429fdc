//! Arithmetic, bits and ranges.

use super::{Builtin, Call, Outcome, builtin};
use crate::error::Fault;
use crate::value::{Number, Value};

pub const ALL: &[Builtin] = &[
    builtin("plus", 2, |call| Ok(add(call.number(0)?, call.number(1)?)?.into())),
    builtin("minus", 2, minus),
    builtin("mul", 2, |call| Ok(multiply(call.number(0)?, call.number(1)?)?.into())),
    builtin("div", 2, divide),
    builtin("rem", 2, |call| Ok(call.integer(0)?.checked_rem(call.integer(1)?).ok_or(Fault::Undefined)?.into())),
    builtin("abs", 1, |call| whole_or(call, i128::checked_abs, f64::abs)),
    builtin("ceil", 1, |call| whole_or(call, Some, f64::ceil)),
    builtin("floor", 1, |call| whole_or(call, Some, f64::floor)),
    builtin("round", 1, |call| whole_or(call, Some, f64::round)),
    builtin("sum", 1, |call| Ok(numbers(call)?.into_iter().try_fold(Number::ZERO, add)?.into())),
    builtin("product", 1, |call| Ok(numbers(call)?.into_iter().try_fold(Number::Integer(1), multiply)?.into())),
    builtin("numbers.range", 2, |call| range(call, 1)),
    builtin("numbers.range_step", 3, |call| range(call, call.integer(2)?)),
    builtin("bits.and", 2, |call| Ok((call.integer(0)? & call.integer(1)?).into())),
    builtin("bits.or", 2, |call| Ok((call.integer(0)? | call.integer(1)?).into())),
    builtin("bits.xor", 2, |call| Ok((call.integer(0)? ^ call.integer(1)?).into())),
    builtin("bits.negate", 1, |call| Ok((!call.integer(0)?).into())),
    builtin("bits.lsh", 2, shift_left),
    builtin("bits.rsh", 2, |call| Ok((call.integer(0)? >> distance(call)?).into())),
    builtin("format_int", 2, format_int),
];

fn numbers(call: &Call) -> Outcome<Vec<Number>> {
    call.each(0, "numbers", Value::as_number)
}

fn add(left: Number, right: Number) -> Outcome<Number> {
    Ok(left.combine(right, i128::checked_add, |left, right| left + right)?)
}

pub fn multiply(left: Number, right: Number) -> Outcome<Number> {
    Ok(left.combine(right, i128::checked_mul, |left, right| left * right)?)
}

fn minus(call: &Call) -> Outcome {
    const WANTED: &str = "a number or a set";
    match (call.value(0), call.value(1)) {
        (Value::Number(left), Value::Number(right)) => {
            Ok(left.combine(*right, i128::checked_sub, |left, right| left - right)?.into())
        }
        (Value::Set(left), right @ Value::Set(_)) => call.set_of(left.iter().filter(|item| right.get(item).is_none())),
        (Value::Number(_) | Value::Set(_), Value::Number(_) | Value::Set(_)) => Err(Fault::Undefined),
        (Value::Number(_) | Value::Set(_), _) => Err(Fault::Unfit { index: 1, wanted: WANTED }),
        _ => Err(Fault::Unfit { index: 0, wanted: WANTED }),
    }
}

fn divide(call: &Call) -> Outcome {
    let (dividend, divisor) = (call.number(0)?, call.number(1)?);
    match dividend.as_integer().zip(divisor.as_integer()) {
        _ if divisor == Number::ZERO => Err(Fault::Undefined),
        Some((dividend, divisor)) if dividend.checked_rem(divisor) == Some(0) => Ok((dividend / divisor).into()),
        _ => Ok(Number::of_float(dividend.as_float() / divisor.as_float())?.into()),
    }
}

fn whole_or(call: &Call, exact: fn(i128) -> Option<i128>, rough: fn(f64) -> f64) -> Outcome {
    Ok(match call.number(0)? {
        Number::Integer(integer) => exact(integer).ok_or_else(Number::too_large)?.into(),
        Number::Float(float) => Number::of_float(rough(float))?.into(),
    })
}

/// Upwards or downwards, with both ends.
fn range(call: &Call, step: i128) -> Outcome {
    let (first, last) = (call.integer(0)?, call.integer(1)?);
    if step < 1 {
        return Err(Fault::Unfit { index: 2, wanted: "a step of 1 or more" });
    }
    let count = usize::try_from(first.abs_diff(last) / step.unsigned_abs()).unwrap_or(usize::MAX).saturating_add(1);
    call.budget.ensure_room(count.saturating_mul(size_of::<Value>()))?;
    let step = if first <= last { step } else { -step };
    call.array_of(std::iter::successors(Some(first), |number| number.checked_add(step)).take(count))
}

/// A longer shift than this would change nothing more.
fn distance(call: &Call) -> Outcome<u32> {
    u32::try_from(call.integer(1)?.clamp(-1, 127)).map_err(|_| Fault::Undefined)
}

fn shift_left(call: &Call) -> Outcome {
    let (bits, distance) = (call.integer(0)?, distance(call)?);
    let shifted = 2_i128.checked_pow(distance).and_then(|factor| bits.checked_mul(factor));
    Ok(shifted.ok_or_else(Number::too_large)?.into())
}

fn format_int(call: &Call) -> Outcome {
    let number = call.number(0)?;
    let whole = number.as_integer().or(Number::Float(number.as_float().trunc()).as_integer());
    let whole = whole.ok_or_else(Number::too_large)?;
    let (sign, size) = (if whole < 0 { "-" } else { "" }, whole.unsigned_abs());
    Ok(match call.integer(1)? {
        2 => format!("{sign}{size:b}"),
        8 => format!("{sign}{size:o}"),
        10 => format!("{sign}{size}"),
        16 => format!("{sign}{size:x}"),
        _ => return Err(Fault::Unfit { index: 1, wanted: "the base 2, 8, 10 or 16" }),
    }
    .into())
}
