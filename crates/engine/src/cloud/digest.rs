//! Fingerprints of calls.

use mocklord_wire::model::{Fields, Value};
use sha2::{Digest as _, Sha256};

use super::Call;

/// The length of the suffix that Terraform gives a generated name: 18 digits of time and 8 of a counter.
const SUFFIX: usize = 26;
const SUFFIX_TIME: usize = 18;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest([u8; 16]);

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Canonical,
    Exact,
}

impl Digest {
    /// Of what is the same in every run of a Terraform stack. Lists are sorted, since the provider shuffles its sets,
    /// and client tokens, secrets and the suffixes of generated names are left out.
    pub fn canonical(call: &Call) -> Self {
        Self::of(call, Detail::Canonical)
    }

    /// Of all the parameters but the client token, in any order.
    pub fn exact(call: &Call) -> Self {
        Self::of(call, Detail::Exact)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    fn of(call: &Call, detail: Detail) -> Self {
        let mut bytes = Vec::with_capacity(256);
        for part in [&call.scope.account.to_string(), &*call.scope.region, call.service.model.name, call.action.name] {
            write_part(&mut bytes, part.as_bytes());
        }
        write_fields(&mut bytes, call.fields(), detail);
        let hash = Sha256::digest(bytes);
        Self(std::array::from_fn(|index| hash[index]))
    }
}

fn write_part(out: &mut Vec<u8>, part: &[u8]) {
    out.extend((part.len() as u32).to_le_bytes());
    out.extend(part);
}

/// Like [`write_part`], for a part whose length is known only once it is written.
fn write_part_with(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    write_part(out, b"");
    let start = out.len();
    write(out);
    let length = ((out.len() - start) as u32).to_le_bytes();
    out[start - length.len()..start].copy_from_slice(&length);
}

fn write_fields(out: &mut Vec<u8>, fields: &Fields, detail: Detail) {
    for (member, value) in fields.iter() {
        let varies = member.is_token || member.name == "DryRun" || (member.is_arbitrary && detail == Detail::Canonical);
        if !varies {
            write_part(out, member.name.as_bytes());
            write_value(out, value, detail);
        }
    }
    write_part(out, b"");
}

fn write_value(out: &mut Vec<u8>, value: &Value, detail: Detail) {
    match value {
        Value::Text(text) if detail == Detail::Canonical => {
            write_part_with(out, |out| write_without_suffixes(out, text.as_bytes()));
        }
        Value::Text(text) => write_part(out, text.as_bytes()),
        Value::Bool(flag) => out.push(u8::from(*flag)),
        Value::Integer(number) => out.extend(number.to_le_bytes()),
        Value::Double(number) => out.extend(number.to_le_bytes()),
        Value::Time(time) => out.extend(time.millis().to_le_bytes()),
        Value::Blob(blob) => write_part(out, &blob.0),
        // No action that takes content has a client token, and all of it is secret.
        Value::Content(content) => out.extend(content.len().to_le_bytes()),
        Value::Structure(fields) => write_fields(out, fields, detail),
        Value::List(items) => write_part_with(out, |out| write_sorted(out, items, detail)),
        Value::Map(entries) => {
            for (key, value) in entries {
                write_part(out, key.as_bytes());
                write_value(out, value, detail);
            }
            write_part(out, b"");
        }
    }
}

fn write_sorted(out: &mut Vec<u8>, items: &[Value], detail: Detail) {
    if let [only] = items {
        return write_value(out, only, detail);
    }
    let written = |item| {
        let mut bytes = Vec::new();
        write_value(&mut bytes, item, detail);
        bytes
    };
    let mut items: Vec<Vec<u8>> = items.iter().map(written).collect();
    items.sort_unstable();
    out.extend(items.concat());
}

fn write_without_suffixes(out: &mut Vec<u8>, mut text: &[u8]) {
    while let Some((&first, rest)) = text.split_first() {
        text = match text.split_at_checked(SUFFIX) {
            Some((start, after)) if is_suffix(start) && !after.first().is_some_and(u8::is_ascii_digit) => after,
            _ => {
                out.push(first);
                rest
            }
        };
    }
}

fn is_suffix(text: &[u8]) -> bool {
    let (time, counter) = text.split_at(SUFFIX_TIME);
    time.starts_with(b"20") && time.iter().all(u8::is_ascii_digit) && counter.iter().all(u8::is_ascii_hexdigit)
}
