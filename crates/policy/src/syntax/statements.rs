//! Parses the statements of a body.

use super::cursor::Parser;
use super::terms::Binding;
use super::{Body, Iteration, Literal, Path, Replacement, Statement, Term};
use crate::error::{Error, Result};

impl Parser<'_> {
    /// After the opening bracket.
    pub fn body(&mut self, close: &str) -> Result<Body> {
        let mut literals = vec![self.literal()?];
        loop {
            let is_parted = self.eat(";") || self.is_on_new_line();
            if self.eat(close) {
                return Ok(Body { literals, variables: Vec::new() });
            }
            if !is_parted {
                return Err(self.expected(&format!("`;`, a new line or `{close}`")));
            }
            literals.push(self.literal()?);
        }
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let place = self.place();
        let is_negated = self.eat("not");
        let statement = self.nested(Self::statement)?;
        if is_negated && !matches!(statement, Statement::Test(_) | Statement::Unify(..)) {
            return Err(Error::at(&place, "`not` cannot stand before `:=`, `some` or `every`"));
        }
        let mut replacements = Vec::new();
        while self.eat("with") {
            let target = self.path()?;
            self.expect("as")?;
            replacements.push(Replacement { target, value: self.term()? });
        }
        Ok(Literal { place, is_negated, statement, replacements })
    }

    fn statement(&mut self) -> Result<Statement> {
        if self.eat("some") {
            return self.some();
        }
        // In the older syntax, `every` may be a name.
        if let Ok((key, value)) = self.attempt(|parser| parser.expect("every").and_then(|()| parser.iteration_head())) {
            let iteration = Iteration { key, value, collection: self.term()? };
            self.expect("{")?;
            return Ok(Statement::Every(iteration, self.body("}")?));
        }
        let left = self.expression()?;
        Ok(if self.eat(":=") {
            Statement::Assign(left, self.expression()?)
        } else if self.eat("=") {
            Statement::Unify(left, self.expression()?)
        } else {
            Statement::Test(left)
        })
    }

    fn some(&mut self) -> Result<Statement> {
        if let Ok((key, value)) = self.attempt(Self::iteration_head) {
            return Ok(Statement::Some(Iteration { key, value, collection: self.term()? }));
        }
        let mut names = vec![self.operand()?];
        while self.eat(",") {
            names.push(self.operand()?);
        }
        Ok(Statement::Declare(names))
    }

    /// Up to and with the `in`.
    fn iteration_head(&mut self) -> Result<(Option<Term>, Term)> {
        let first = self.tighter_than(Binding::Membership)?;
        let head = if self.eat(",") { (Some(first), self.tighter_than(Binding::Membership)?) } else { (None, first) };
        self.expect("in")?;
        Ok(head)
    }

    pub fn path(&mut self) -> Result<Path> {
        let name = self.word()?.into();
        let keys = self.keys()?.iter().map(|key| key.as_scalar().cloned()).collect::<Option<_>>();
        Ok(Path { name, keys: keys.ok_or_else(|| Error::at(&self.place(), "the keys of this path must be constant"))? })
    }
}
