//! Checks a request against what the model says of its members.

use super::{Fault, Fields, Member, Type, Value};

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
    each_member(input, |member, value| {
        match value.elements().filter_map(Value::as_text).find(|text| !text.chars().all(is_xml)) {
            Some(text) => Err(Fault::invalid(
                member,
                member.name,
                &text.escape_debug().to_string(),
                "text without control characters",
            )),
            None => Ok(()),
        }
    })
}

/// Every value is within its member's bounds, and every enum value is a known one.
pub fn check_values(input: &Fields) -> Result<(), Fault> {
    each_member(input, |member, value| check_range(member, value).and_then(|()| check_enum(member, value)))
}

fn each_member(input: &Fields, check: impl Fn(&Member, &Value) -> Result<(), Fault>) -> Result<(), Fault> {
    input.try_each(&mut |fields| fields.iter().try_for_each(|(member, value)| check(member, value)))
}

fn check_range(member: &Member, value: &Value) -> Result<(), Fault> {
    let (min, max) = member.range;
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

fn check_enum(member: &Member, value: &Value) -> Result<(), Fault> {
    let (Type::Enum(known) | Type::List(&Type::Enum(known))) = member.ty else { return Ok(()) };
    let is_known = |text: &str| text.is_empty() || known.iter().any(|name| name.eq_ignore_ascii_case(text));
    match value.elements().filter_map(Value::as_text).find(|text| !is_known(text)) {
        Some(text) => Err(Fault::invalid(member, member.name, text, format!("one of {}", known.join(", ")))),
        None => Ok(()),
    }
}
