//! What `rego.metadata.rule()` and `rego.metadata.chain()` give, from the `METADATA` comments.

use crate::error::{Error, Result};
use crate::syntax::{Annotation, Module, Rule};
use crate::value::Value;

const MEMBERS: [&str; 9] = [
    "authors",
    "custom",
    "description",
    "entrypoint",
    "organizations",
    "related_resources",
    "schemas",
    "scope",
    "title",
];

pub struct Metadata<'a> {
    pub modules: &'a [Module],
    pub module: &'a Module,
    pub rule: &'a Rule,
}

impl Metadata<'_> {
    pub fn of_rule(&self) -> Result<Value> {
        Ok(scoped(&self.rule.annotations, "rule", "rule")?.pop().unwrap_or_else(Value::empty_object))
    }

    /// From the rule outwards.
    pub fn chain(&self) -> Result<Value> {
        let package = &self.module.package;
        let path: Vec<Value> = package.iter().cloned().chain(self.rule.path.segments()).collect();
        let mut links = Vec::new();
        let mut add = |path: &[Value], found: Vec<Value>| {
            let link = |annotations| Value::object([("path", Value::array(path)), ("annotations", annotations)]);
            links.extend(found.into_iter().map(link));
        };
        let own = scoped(&self.rule.annotations, "rule", "rule")?;
        let unannotated = own.is_empty().then(|| Value::object([("path", Value::array(&path))]));
        add(&path, own);
        let siblings = self.modules.iter().filter(|module| module.package == *package);
        for rule in siblings.clone().flat_map(|module| &module.rules) {
            if rule.path.segments().eq(self.rule.path.segments()) {
                add(&path, scoped(&rule.annotations, "rule", "document")?);
            }
        }
        for module in siblings {
            add(package, scoped(&module.annotations, "package", "package")?);
        }
        let mut outer = Vec::from_iter(self.modules.iter().filter(|module| package.starts_with(&module.package)));
        outer.sort_by_key(|module| std::cmp::Reverse(module.package.len()));
        for module in outer {
            add(&module.package, scoped(&module.annotations, "package", "subpackages")?);
        }
        Ok(Value::array(unannotated.into_iter().chain(links)))
    }
}

/// Those with the `wanted` scope. One that names none has the `usual`.
fn scoped(annotations: &[Annotation], usual: &str, wanted: &str) -> Result<Vec<Value>> {
    let mut found = Vec::new();
    for Annotation { place, yaml } in annotations {
        let written = Value::from_yaml(yaml).map_err(|error| Error::at(place, format_args!("in METADATA: {error}")))?;
        let members = MEMBERS.iter().filter_map(|&name| Some((name, in_full(name, written.member(name)?))));
        let annotation = Value::object([("scope", usual.into())].into_iter().chain(members));
        if annotation.member("scope") == Some(&wanted.into()) {
            found.push(annotation);
        }
    }
    Ok(found)
}

/// An author and a related resource may be written as a string.
fn in_full(name: &str, written: &Value) -> Value {
    let expand = match name {
        "authors" => author,
        "related_resources" => |link: &str| Value::object([("ref", link.into())]),
        _ => return written.clone(),
    };
    Value::array(written.values().map(|item| item.as_str().map_or_else(|| item.clone(), expand)))
}

/// From `Name <address>`.
fn author(text: &str) -> Value {
    let (name, email) = text.strip_suffix('>').and_then(|text| text.rsplit_once('<')).unwrap_or((text, ""));
    let parts = [("name", name.trim()), ("email", email)].into_iter().filter(|(_, part)| !part.is_empty());
    Value::object(parts.map(|(key, part)| (key, part.into())))
}
