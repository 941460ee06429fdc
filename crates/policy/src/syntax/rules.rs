//! Parses a file: its package, imports and rules.

use super::cursor::Parser;
use super::{Annotation, Body, Branch, Import, Module, Path, Rule, Term};
use crate::Source;
use crate::budget::Budget;
use crate::error::{Error, Place, Result};
use crate::value::Value;

const TRUE: Term = Term::Scalar(Value::Bool(true));

pub fn parse(source: &Source, budget: &Budget) -> Result<Module> {
    let mut parser = Parser::new(source, budget);
    let annotations = parser.annotations();
    parser.expect("package")?;
    let package = parser.path()?.segments().collect();
    let mut module = Module { package, annotations, imports: Vec::new(), rules: Vec::new() };
    while !parser.ahead().is_empty() {
        if parser.eat("import") {
            module.imports.extend(parser.import()?);
        } else if !parser.eat(";") {
            module.rules.extend(parser.rules()?);
        }
    }
    Ok(module)
}

impl Parser<'_> {
    /// Those in the comments before the next token.
    fn annotations(&self) -> Vec<Annotation> {
        let next = self.place();
        let lines: Vec<&str> = self.gap().split('\n').map(str::trim_end).collect();
        let starts = lines.iter().enumerate().filter(|(_, line)| is_marker(line));
        let annotation = |(index, _)| {
            let block = lines[index + 1..].iter().take_while(|line| !is_marker(line));
            let yaml: Vec<&str> = block.map_while(|line| line.strip_prefix('#')).collect();
            let place = Place { line: next.line + index + 1 - lines.len(), ..next.clone() };
            Annotation { place, yaml: yaml.join("\n") }
        };
        starts.map(annotation).collect()
    }

    /// None for one that only turns keywords on.
    fn import(&mut self) -> Result<Option<Import>> {
        let place = self.place();
        let path = self.path()?;
        let keys: Vec<&str> = path.keys.iter().filter_map(Value::as_str).collect();
        let last = match (path.name.as_str(), &keys[..]) {
            ("rego", ["v1"]) | ("future", ["keywords"] | ["keywords", "contains" | "every" | "if" | "in"]) => {
                return Ok(None);
            }
            (root @ ("data" | "input"), _) => keys.last().copied().unwrap_or(root),
            _ => return Err(Error::at(&place, format_args!("{path} cannot be imported"))),
        };
        let alias = if self.eat("as") { self.word()? } else { last }.into();
        Ok(Some(Import { alias, path }))
    }

    /// One for each body that follows a head.
    fn rules(&mut self) -> Result<Vec<Rule>> {
        let start = self.rest().len();
        let (mut head, value) = self.head()?;
        let head_size = (start - self.rest().len()) * size_of::<Term>();
        let has_if = self.sees("if");
        let body = self.optional_body()?;
        let value = match value {
            Some(value) => value,
            // The older syntax has `deny[message]` for `deny contains message`.
            None if !has_if && head.path.keys.len() + head.keys.len() == 1 => {
                head.is_additive = true;
                head.keys.pop().or(head.path.keys.pop().map(Term::Scalar)).unwrap_or(TRUE)
            }
            None if body.is_some() || !head.path.keys.is_empty() => TRUE,
            None => return Err(self.expected("`if`, `contains` or `:=`")),
        };
        if head.is_default && body.is_some() {
            return Err(Error::at(&head.place, "a default has no body"));
        }
        let mut branches = vec![Branch { value: value.clone(), body: body.unwrap_or_default() }];
        while self.eat("else") {
            if head.is_additive || !head.keys.is_empty() {
                return Err(Error::at(&head.place, "only a rule with one value can have an `else`"));
            }
            let value = self.assigned()?.unwrap_or(TRUE);
            branches.push(Branch { value, body: self.optional_body()?.unwrap_or_default() });
        }
        let mut rules = vec![Rule { branches, ..head.clone() }];
        while self.eat("{") {
            self.budget.spend(head_size).map_err(|error| error.within(&head.place))?;
            let branches = vec![Branch { value: value.clone(), body: self.body("}")? }];
            rules.push(Rule { branches, ..head.clone() });
        }
        Ok(rules)
    }

    /// A rule without its branches, and the value that it names.
    fn head(&mut self) -> Result<(Rule, Option<Term>)> {
        let (place, annotations) = (self.place(), self.annotations());
        let is_default = self.eat("default");
        let name = self.word()?.into();
        let mut keys = self.keys()?;
        let constant: Vec<Value> = keys.iter().map_while(Term::as_scalar).cloned().collect();
        let keys = keys.split_off(constant.len());
        let is_called = self.eat("(");
        let parameters = if is_called { self.terms(")")? } else { Vec::new() };
        let is_additive = !is_called && self.eat("contains");
        let value = if is_additive { Some(self.term()?) } else { self.assigned()? };
        let value = value.or(is_called.then_some(TRUE));
        let path = Path { name, keys: constant };
        Ok((Rule { place, annotations, path, keys, parameters, is_default, is_additive, branches: Vec::new() }, value))
    }

    fn assigned(&mut self) -> Result<Option<Term>> {
        (self.eat(":=") || self.eat("=")).then(|| self.expression()).transpose()
    }

    fn optional_body(&mut self) -> Result<Option<Body>> {
        let braced = |parser: &mut Self| parser.expect("{").and_then(|()| parser.body("}"));
        let single = |parser: &mut Self| Ok(Body { literals: vec![parser.literal()?], variables: Vec::new() });
        if !self.eat("if") {
            return self.sees("{").then(|| braced(self)).transpose();
        }
        if !self.sees("{") {
            return single(self).map(Some);
        }
        // The brace may also open a set or an object, as in `if {"a", "b"} & tags != set()`.
        let block = self.attempt(|parser| {
            let body = braced(parser)?;
            let goes_on = parser.ahead().starts_with(['=', '!', '<', '>', '&', '|', '-', '[']);
            if goes_on { Err(parser.expected("a rule")) } else { Ok(body) }
        });
        block.or_else(|error| single(self).map_err(|_: Error| error)).map(Some)
    }
}

fn is_marker(line: &str) -> bool {
    line.trim_start_matches('\u{feff}').strip_prefix('#').is_some_and(|comment| comment.trim() == "METADATA")
}
