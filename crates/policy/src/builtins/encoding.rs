//! Base64, hex, query strings, JSON and YAML.

use std::collections::BTreeMap;

use data_encoding::{BASE64, BASE64URL, BASE64URL_NOPAD, Encoding, HEXLOWER, HEXLOWER_PERMISSIVE};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{Builtin, Call, Outcome, builtin};
use crate::budget::Text;
use crate::error::{Error, Fault, OrUndefined};
use crate::value::{Layout, ReadError, Value};

pub const ALL: &[Builtin] = &[
    builtin("base64.encode", 1, |call| encode(call, &BASE64)),
    builtin("base64.decode", 1, |call| Ok(lossy(&base64(call.text(0)?, &BASE64)?))),
    builtin("base64.is_valid", 1, |call| is_valid(call.text(0).and_then(|text| base64(text, &BASE64)))),
    builtin("base64url.encode", 1, |call| encode(call, &BASE64URL)),
    builtin("base64url.encode_no_pad", 1, |call| encode(call, &BASE64URL_NOPAD)),
    builtin("base64url.decode", 1, |call| Ok(lossy(&base64url(call.text(0)?)?))),
    builtin("hex.encode", 1, |call| encode(call, &HEXLOWER)),
    builtin("hex.decode", 1, |call| Ok(lossy(&decode(call.text(0)?, &HEXLOWER_PERMISSIVE)?))),
    builtin("urlquery.encode", 1, |call| Ok(escaped(call.text(0)?).into())),
    builtin("urlquery.encode_object", 1, encode_query),
    builtin("urlquery.decode", 1, |call| unescaped(call.text(0)?)),
    builtin("urlquery.decode_object", 1, decode_query),
    builtin("json.marshal", 1, |call| Ok(json(call.value(0), Layout::Compact)?.into())),
    builtin("json.marshal_with_options", 2, json_with_options),
    builtin("json.unmarshal", 1, |call| read(call, call.text(0)?, Value::from_json)),
    builtin("json.is_valid", 1, |call| is_valid(call.text(0).and_then(|text| read(call, text, Value::from_json)))),
    builtin("yaml.marshal", 1, |call| Ok(call.value(0).to_yaml()?.into())),
    builtin("yaml.unmarshal", 1, |call| read(call, call.text(0)?, Value::from_yaml)),
    builtin("yaml.is_valid", 1, |call| is_valid(call.text(0).and_then(|text| read(call, text, Value::from_yaml)))),
    builtin("io.jwt.decode", 1, decode_token),
];

const ESCAPED_IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
/// How many bytes of values one byte of text may come to.
const GROWTH: usize = 40;

fn is_valid<T>(outcome: Outcome<T>) -> Outcome {
    Ok(outcome.defined()?.is_some().into())
}

fn lossy(bytes: &[u8]) -> Value {
    String::from_utf8_lossy(bytes).as_ref().into()
}

fn encode(call: &Call, encoding: &Encoding) -> Outcome {
    Ok(encoding.encode(call.text(0)?.as_bytes()).into())
}

fn decode(text: &str, encoding: &Encoding) -> Outcome<Vec<u8>> {
    encoding.decode(text.as_bytes()).map_err(|_| Fault::Undefined)
}

/// Like Go, this skips line breaks and does not mind what the unused bits are.
fn base64(text: &str, encoding: &Encoding) -> Outcome<Vec<u8>> {
    let text = text.replace(['\r', '\n'], "");
    if text.trim_end_matches('=').contains('=') {
        return Err(Fault::Undefined);
    }
    let mut lenient = encoding.specification();
    lenient.check_trailing_bits = false;
    decode(&text, &lenient.encoding().map_err(Error::new)?)
}

fn base64url(text: &str) -> Outcome<Vec<u8>> {
    base64(text, &if text.ends_with('=') { BASE64URL } else { BASE64URL_NOPAD })
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED_IN_QUERY).to_string().replace(' ', "+")
}

fn unescaped(text: &str) -> Outcome {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        return Err(Fault::Undefined);
    }
    Ok(percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().as_ref().into())
}

fn encode_query(call: &Call) -> Outcome {
    let text = |value: &Value| value.as_str().map(escaped).ok_or(Fault::Undefined);
    let mut query = Text::default();
    let mut separator = "";
    for (key, values) in call.object(0)? {
        for value in values.as_items().unwrap_or(std::slice::from_ref(values)) {
            query.push(format_args!("{separator}{}={}", text(key)?, text(value)?))?;
            separator = "&";
        }
    }
    Ok(query.into())
}

fn decode_query(call: &Call) -> Outcome {
    let query = Some(call.text(0)?).filter(|query| !query.contains(';')).ok_or(Fault::Undefined)?;
    let mut tally = call.budget.tally();
    let mut members: BTreeMap<Value, Vec<Value>> = BTreeMap::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        members.entry(tally.count(unescaped(key)?)?).or_default().push(tally.count(unescaped(value)?)?);
    }
    Ok(Value::object(members.into_iter().map(|(key, values)| (key, Value::array(values)))))
}

/// Go escapes what would have a meaning in HTML.
fn json(value: &Value, layout: Layout) -> Outcome<Text> {
    let mut text = Text::default();
    for c in value.to_json(layout)?.chars() {
        match c {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => text.push(format_args!("\\u{:04x}", u32::from(c))),
            _ => text.push(c),
        }?;
    }
    Ok(text)
}

fn json_with_options(call: &Call) -> Outcome {
    let (mut is_pretty, mut indent, mut prefix) = (None, None, None);
    for (key, value) in call.object(1)? {
        match (key.as_str(), value) {
            (Some("pretty"), Value::Bool(holds)) => is_pretty = Some(*holds),
            (Some("indent"), Value::String(text)) => indent = Some(&**text),
            (Some("prefix"), Value::String(text)) => prefix = Some(&**text),
            _ => return Err(Fault::Unfit { index: 1, wanted: "the options pretty, indent and prefix" }),
        }
    }
    if !is_pretty.unwrap_or(indent.or(prefix).is_some()) {
        return Ok(json(call.value(0), Layout::Compact)?.into());
    }
    let indented = json(call.value(0), Layout::Indented(indent.unwrap_or("\t")))?.to_string();
    let mut text = Text::default();
    for line in indented.split_inclusive('\n') {
        text.push(format_args!("{}{line}", prefix.unwrap_or_default()))?;
    }
    Ok(text.into())
}

fn read(call: &Call, text: &str, parse: fn(&str) -> Result<Value, ReadError>) -> Outcome {
    call.budget.ensure_room(text.len().saturating_mul(GROWTH))?;
    parse(text).map_err(|error| match error {
        ReadError::Malformed(_) => Fault::Undefined,
        ReadError::OverLimit(_) => Error::new(error).into(),
    })
}

/// The header, the payload and the signature, which is not checked.
fn decode_token(call: &Call) -> Outcome {
    let parts: Vec<&str> = call.text(0)?.splitn(4, '.').collect();
    let [header, payload, signature] = parts[..] else { return Err(Fault::Undefined) };
    let object = |part| {
        let value = read(call, &String::from_utf8_lossy(&base64url(part)?), Value::from_json)?;
        Some(value).filter(|value| value.as_object().is_some()).ok_or(Fault::Undefined)
    };
    let header = object(header)?;
    if header.member("cty") == Some(&"JWT".into()) {
        return Err(Error::new("io.jwt.decode does not take a token within a token").into());
    }
    Ok(Value::array([header, object(payload)?, HEXLOWER.encode(&base64url(signature)?).into()]))
}
