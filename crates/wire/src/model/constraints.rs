//! Checks a request against what the model says of its members.

use super::{Fault, Fields, Member, Type, Value};
use crate::limits;

/// Every required member is there.
pub fn check_required(input: &Fields) -> Result<(), Fault> {
    input.try_each(&mut |fields| {
        let mut required = fields.shape().members.iter().filter(|member| member.is_required);
        required
            .find(|member| fields.get(member.name).is_none())
            .map_or(Ok(()), |member| Err(Fault::Missing(member.name)))
    })
}

/// Every text can come back in an XML reply.
pub fn check_characters(input: &Fields) -> Result<(), Fault> {
    let is_xml = |c: char| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    input.try_each_text(&mut |member, text| {
        if text.chars().all(is_xml) {
            return Ok(());
        }
        Err(Fault::invalid(member, member.name, &text.escape_debug().to_string(), "text without control characters"))
    })
}

/// No text is longer than both Mocklord's limit and the model's.
pub fn check_lengths(input: &Fields) -> Result<(), Fault> {
    input.try_each_text(&mut |member, text| {
        let in_model = usize::try_from(member.range.1).ok().filter(|_| member.range.1 < i32::MAX);
        let limit = in_model.unwrap_or_default().max(limits::TEXT);
        if text.len() <= limit || text.chars().count() <= limit {
            return Ok(());
        }
        let fault = Fault::invalid(member, member.name, text, format!("a length less than or equal to {limit}"));
        Err(if in_model.is_some() { fault } else { Fault::OverLimit(Box::new(fault)) })
    })
}

/// Every value is within its member's bounds, and every enum value is a known one.
pub fn check_values(input: &Fields) -> Result<(), Fault> {
    input.try_each(&mut |fields| fields.iter().try_for_each(|(member, value)| check_range(member, value)))?;
    input.try_each_text(&mut check_enum)
}

/// Every text has its member's pattern. An empty one is left to the bounds, since clients send it to mean none.
pub fn check_patterns(input: &Fields) -> Result<(), Fault> {
    input.try_each_text(&mut |member, text| match member.pattern {
        Some(pattern) if !text.is_empty() && !pattern.allows(text) => {
            Err(Fault::invalid(member, member.name, text, format!("text that matches {}", pattern.source)))
        }
        _ => Ok(()),
    })
}

fn check_range(member: &Member, value: &Value) -> Result<(), Fault> {
    let (min, max) = member.range;
    if (min, max) == (i32::MIN, i32::MAX) {
        return Ok(());
    }
    let length = |length: usize| i64::try_from(length).unwrap_or(i64::MAX);
    let (size, what) = match value {
        Value::Integer(number) => (*number, "a value"),
        Value::Text(text) => (length(text.chars().count()), "a length"),
        Value::Blob(blob) => (length(blob.0.len()), "a length"),
        Value::List(items) => (length(items.len()), "a length"),
        _ => return Ok(()),
    };
    let expected = if min != i32::MIN && size < min.into() {
        format!("{what} greater than or equal to {min}")
    } else if max != i32::MAX && size > max.into() {
        format!("{what} less than or equal to {max}")
    } else {
        return Ok(());
    };
    Err(Fault::invalid(member, member.name, value.as_text().unwrap_or(&size.to_string()), expected))
}

fn check_enum(member: &Member, text: &str) -> Result<(), Fault> {
    let (Type::Enum(known) | Type::List(&Type::Enum(known))) = member.ty else { return Ok(()) };
    if text.is_empty() || known.iter().any(|name| name.eq_ignore_ascii_case(text)) {
        return Ok(());
    }
    Err(Fault::invalid(member, member.name, text, format!("one of {}", known.join(", "))))
}
