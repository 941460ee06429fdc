//! As much of an expression as can be known without evaluating it.

use serde_json::Value as Json;

use super::Span;

#[derive(Debug)]
pub struct Expression {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    /// Text without interpolation, a number, a truth value or null.
    Literal(Json),
    List(Vec<Expression>),
    /// Keys and values.
    Object(Vec<(Expression, Expression)>),
    Call {
        function: String,
        arguments: Vec<Expression>,
    },
    /// `a.b["c"][0]` has the path `a b c`. The indexes that are no plain text are apart.
    Reference {
        path: Vec<String>,
        indexes: Vec<Expression>,
    },
    /// Text with interpolation, in its parts.
    Template(Vec<Expression>),
    /// The operands of anything else.
    Compound(Vec<Expression>),
}

impl Expression {
    pub fn as_text(&self) -> Option<&str> {
        match &self.form {
            Form::Literal(Json::String(text)) => Some(text),
            _ => None,
        }
    }

    /// The text, or the single word, that names an object's member or a type.
    pub fn as_name(&self) -> Option<&str> {
        match &self.form {
            Form::Reference { path, .. } if path.len() == 1 => Some(&path[0]),
            _ => self.as_text(),
        }
    }

    /// A member of an object.
    pub fn member(&self, name: &str) -> Option<&Self> {
        let Form::Object(members) = &self.form else { return None };
        members.iter().rev().find_map(|(key, value)| (key.as_name() == Some(name)).then_some(value))
    }

    /// Its value, if it is made of literals alone.
    pub fn to_json(&self) -> Option<Json> {
        match &self.form {
            Form::Literal(json) => Some(json.clone()),
            Form::List(items) => items.iter().map(Self::to_json).collect(),
            Form::Object(members) => {
                members.iter().map(|(key, value)| Some((key.as_name()?, value.to_json()?))).collect()
            }
            _ => None,
        }
    }

    /// This expression and every one within it, outer ones first.
    pub fn walk(&self) -> Vec<&Self> {
        let mut found = vec![self];
        let mut next = 0;
        while let Some(&expression) = found.get(next) {
            match &expression.form {
                Form::Literal(_) => {}
                Form::Object(members) => found.extend(members.iter().flat_map(|(key, value)| [key, value])),
                Form::List(inner)
                | Form::Call { arguments: inner, .. }
                | Form::Reference { indexes: inner, .. }
                | Form::Template(inner)
                | Form::Compound(inner) => found.extend(inner),
            }
            next += 1;
        }
        found
    }

    /// The path of every reference within it.
    pub fn references(&self) -> impl Iterator<Item = &[String]> {
        self.walk().into_iter().filter_map(|expression| match &expression.form {
            Form::Reference { path, .. } => Some(&path[..]),
            _ => None,
        })
    }
}
