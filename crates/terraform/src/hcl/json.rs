//! The JSON syntax. A key may repeat, and each of its values counts.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Attribute, Block, Body, DEEPEST, Expression, Form, Span, SyntaxError, native};

type Result<T> = std::result::Result<T, SyntaxError>;

/// How many labels the blocks of this name have within this kind of block, if the name is that of a block. JSON does
/// not tell blocks from objects, so a provider's own blocks are read as attributes.
fn label_count(parent: &str, name: &str) -> Option<usize> {
    match (parent, name) {
        ("", "resource" | "data" | "ephemeral" | "action") | ("check", "data") => Some(2),
        ("", "provider" | "variable" | "module" | "output" | "check")
        | ("terraform", "backend" | "state_store")
        | ("resource" | "removed", "provisioner") => Some(1),
        ("", "terraform" | "locals" | "import" | "removed" | "moved")
        | ("terraform", "cloud" | "encryption" | "required_providers")
        | ("cloud", "workspaces")
        | ("variable", "validation")
        | ("resource" | "data" | "removed", "lifecycle")
        | ("resource", "connection")
        | ("lifecycle" | "output", "precondition" | "postcondition" | "action_trigger") => Some(0),
        _ => None,
    }
}

pub fn parse(source: &[u8]) -> Result<Body> {
    let text = str::from_utf8(source).map_err(|error| SyntaxError { line: 1, cause: error.to_string() })?;
    let reader = Reader { text };
    let mut body = Body::default();
    for object in reader.objects(reader.read(text)?)? {
        reader.fill(&mut body, "", object)?;
    }
    Ok(body)
}

/// An object's keys and values, in order and with repeats.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

struct Reader<'a> {
    text: &'a str,
}

impl<'a> Reader<'a> {
    fn fill(&self, body: &mut Body, parent: &str, object: &'a RawValue) -> Result<()> {
        for (key, value) in self.read::<Members>(object.get())?.0 {
            let name: String = self.read(key.get())?;
            let span = self.span(key.get()).start..self.span(value.get()).end;
            let Some(count) = label_count(parent, &name) else {
                let value = self.expression(value, 0)?;
                body.attributes.extend((name != "//").then_some(Attribute { name, value, span }));
                continue;
            };
            for (labels, object) in self.labelled(value, count)? {
                let mut inner = Body::default();
                self.fill(&mut inner, &name, object)?;
                let own_span = self.span(object.get());
                body.blocks.push(Block { kind: name.clone(), labels, body: inner, span: span.clone(), own_span });
            }
        }
        Ok(())
    }

    /// The bodies that lie under this many levels of labels.
    fn labelled(&self, value: &'a RawValue, count: usize) -> Result<Vec<(Vec<String>, &'a RawValue)>> {
        let mut found = Vec::new();
        for object in self.objects(value)? {
            if count == 0 {
                found.push((Vec::new(), object));
                continue;
            }
            for (key, inner) in self.read::<Members>(object.get())?.0 {
                let label: String = self.read(key.get())?;
                for (mut labels, body) in self.labelled(inner, count - 1)? {
                    labels.insert(0, label.clone());
                    found.push((labels, body));
                }
            }
        }
        Ok(found)
    }

    /// Wherever an object may stand, an array of them may.
    fn objects(&self, value: &'a RawValue) -> Result<Vec<&'a RawValue>> {
        let mut values = if value.get().starts_with('[') { self.read(value.get())? } else { vec![value] };
        values.retain(|value| value.get().starts_with('{'));
        Ok(values)
    }

    fn expression(&self, value: &'a RawValue, depth: usize) -> Result<Expression> {
        let text = value.get();
        let inner = |value| self.expression(value, depth + 1);
        let form = match text.bytes().next() {
            _ if depth == DEEPEST => return Err(self.error(text, 1, format!("more than {DEEPEST} levels of nesting"))),
            Some(b'[') => Form::List(self.read::<Vec<_>>(text)?.into_iter().map(inner).collect::<Result<_>>()?),
            Some(b'{') => {
                let members = self.read::<Members>(text)?.0.into_iter();
                Form::Object(members.map(|(key, value)| Ok((inner(key)?, inner(value)?))).collect::<Result<_>>()?)
            }
            Some(b'"') => {
                // Some texts, such as a variable's default, are no templates and need not parse as one.
                let text: String = self.read(text)?;
                native::template(&text).unwrap_or_else(|_| Form::Literal(text.into()))
            }
            _ => Form::Literal(self.read(text)?),
        };
        Ok(Expression { form, span: self.span(text) })
    }

    fn read<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T> {
        serde_json::from_str(part).map_err(|error| self.error(part, error.line(), error.to_string()))
    }

    fn error(&self, part: &str, line_in_part: usize, cause: String) -> SyntaxError {
        SyntaxError { line: self.text[..self.span(part).start].matches('\n').count() + line_in_part, cause }
    }

    /// Where a slice of the text lies in it.
    fn span(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }
}
