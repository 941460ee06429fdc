//! A block taken apart into the smallest expressions whose place in it is plain.

use mocklord_terraform::hcl::{Body, Expression, Form};

use super::{Address, Configuration, Source};
use crate::report::Place;
use crate::text::scalar;

/// What says nothing of a resource's values.
const ORDERING: &[&str] = &["depends_on", "lifecycle", "provider", "provisioner", "connection", "timeouts"];

#[derive(Clone)]
pub struct Argument<'a> {
    /// The names of the blocks, the attribute and the members that lead to it. Each item of a list has the list's path.
    pub path: Vec<&'a str>,
    pub value: &'a Expression,
    /// The `dynamic` blocks around it, each with its iterator's name and its `for_each`.
    pub loops: Vec<(&'a str, &'a Expression)>,
    /// Whether it is itself the `for_each` of the `dynamic` block at its path.
    pub is_loop: bool,
    source: &'a Source,
}

impl Argument<'_> {
    pub fn place(&self, address: Option<String>) -> Place {
        self.source.place(&self.value.span, address)
    }

    /// Whether it gives what lies at this path, or a part of that. A `*` stands for any name.
    pub fn bears_on(&self, path: &[impl AsRef<str>]) -> bool {
        self.path.iter().zip(path).all(|(own, other)| *own == other.as_ref() || other.as_ref() == "*")
    }

    /// Whether this very value is written out at this path, or is the key that is written there.
    pub fn spells(&self, path: &[&str], value: &str) -> bool {
        let is_literal = || self.value.to_json().as_ref().and_then(scalar).is_some_and(|own| own == value);
        self.path == path && (is_literal() || path.last() == Some(&value))
    }
}

impl Configuration {
    /// Those of a block and of its overrides. For a local value, the paths start within it.
    pub fn arguments(&self, address: &Address) -> Vec<Argument<'_>> {
        let mut found = Vec::new();
        for (source, block) in self.declarations(address) {
            let mut walk = Walk { source, path: Vec::new(), loops: Vec::new(), found: &mut found };
            match address.name.strip_prefix("local.") {
                Some(name) => block.body.value(name).into_iter().for_each(|value| walk.expression(value)),
                None => walk.body(&block.body),
            }
        }
        let is_ordering = |argument: &Argument| argument.path.first().is_some_and(|name| ORDERING.contains(name));
        found.retain(|argument| address.name.starts_with("local.") || !is_ordering(argument));
        found
    }
}

struct Walk<'a, 'b> {
    source: &'a Source,
    path: Vec<&'a str>,
    loops: Vec<(&'a str, &'a Expression)>,
    found: &'b mut Vec<Argument<'a>>,
}

impl<'a> Walk<'a, '_> {
    fn body(&mut self, body: &'a Body) {
        for attribute in &body.attributes {
            self.within(&attribute.name, |walk| walk.expression(&attribute.value));
        }
        for block in &body.blocks {
            match block.body.value("for_each").filter(|_| block.kind == "dynamic") {
                Some(over) => self.within(block.label(0), |walk| walk.dynamic(block.label(0), over, &block.body)),
                None => self.within(&block.kind, |walk| walk.body(&block.body)),
            }
        }
    }

    fn dynamic(&mut self, name: &'a str, over: &'a Expression, body: &'a Body) {
        self.add(over, true);
        self.loops.push((body.value("iterator").and_then(Expression::as_name).unwrap_or(name), over));
        body.blocks("content").for_each(|content| self.body(&content.body));
        self.loops.pop();
    }

    fn expression(&mut self, value: &'a Expression) {
        match &value.form {
            Form::List(items) if !items.is_empty() => items.iter().for_each(|item| self.expression(item)),
            Form::Object(members) if !members.is_empty() && members.iter().all(|(key, _)| key.as_name().is_some()) => {
                for (key, value) in members {
                    self.within(key.as_name().unwrap_or_default(), |walk| walk.expression(value));
                }
            }
            _ => self.add(value, false),
        }
    }

    fn within(&mut self, name: &'a str, walk: impl FnOnce(&mut Self)) {
        self.path.push(name);
        walk(self);
        self.path.pop();
    }

    fn add(&mut self, value: &'a Expression, is_loop: bool) {
        let (path, loops) = (self.path.clone(), self.loops.clone());
        self.found.push(Argument { path, value, loops, is_loop, source: self.source });
    }
}
