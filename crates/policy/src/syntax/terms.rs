//! Parses terms and the operators between them.

use super::cursor::Parser;
use super::{Body, Function, Shape, Term};
use crate::error::Result;
use crate::value::{Number, Value};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Nothing,
    Membership,
    Comparison,
    Union,
    Intersection,
    Sum,
    Product,
}

const OPERATORS: [(&str, Binding, &str); 14] = [
    ("in", Binding::Membership, "internal.member_2"),
    ("==", Binding::Comparison, "equal"),
    ("!=", Binding::Comparison, "neq"),
    ("<=", Binding::Comparison, "lte"),
    (">=", Binding::Comparison, "gte"),
    ("<", Binding::Comparison, "lt"),
    (">", Binding::Comparison, "gt"),
    ("|", Binding::Union, "or"),
    ("&", Binding::Intersection, "and"),
    ("+", Binding::Sum, "plus"),
    ("-", Binding::Sum, "minus"),
    ("*", Binding::Product, "mul"),
    ("/", Binding::Product, "div"),
    ("%", Binding::Product, "rem"),
];
/// Words that are no name in either syntax.
const RESERVED: [&str; 8] = ["as", "default", "else", "import", "not", "package", "some", "with"];

impl Parser<'_> {
    /// A term outside any list, where `key, value in collection` is one too.
    pub fn expression(&mut self) -> Result<Term> {
        let first = self.term()?;
        let place = self.place();
        if !self.eat(",") {
            return Ok(first);
        }
        let value = self.tighter_than(Binding::Membership)?;
        self.expect("in")?;
        let collection = self.tighter_than(Binding::Membership)?;
        let membership = Term::Call(place, Function::Operator("internal.member_3"), vec![first, value, collection]);
        self.operations(membership, Binding::Nothing, None)
    }

    pub fn term(&mut self) -> Result<Term> {
        self.tighter_than(Binding::Nothing)
    }

    pub fn tighter_than(&mut self, floor: Binding) -> Result<Term> {
        let first = self.operand()?;
        self.operations(first, floor, None)
    }

    fn operations(&mut self, mut left: Term, floor: Binding, except: Option<Binding>) -> Result<Term> {
        let applies = |binding| binding > floor && Some(binding) != except;
        self.nested(|parser| {
            while let Some(&(symbol, binding, name)) = OPERATORS.iter().find(|it| applies(it.1) && parser.sees(it.0)) {
                let place = parser.place();
                parser.take(symbol);
                parser.deepen()?;
                let right = parser.operand()?;
                let right = parser.operations(right, binding, except)?;
                left = Term::Call(place, Function::Operator(name), vec![left, right]);
            }
            Ok(left)
        })
    }

    /// A term without operators, with the keys and arguments that follow it.
    pub fn operand(&mut self) -> Result<Term> {
        self.nested(|parser| {
            let place = parser.place();
            let head = parser.primary()?;
            let term = parser.reference(head)?;
            let Some(path) = term.as_path().filter(|_| parser.eat_adjacent("(")) else { return Ok(term) };
            let call = match parser.terms(")")? {
                arguments if arguments.is_empty() && path.to_string() == "set" => {
                    Term::Collection(Shape::Set, arguments)
                }
                arguments => Term::Call(place, Function::Named(path), arguments),
            };
            parser.reference(call)
        })
    }

    fn reference(&mut self, head: Term) -> Result<Term> {
        let keys = self.keys()?;
        Ok(if keys.is_empty() { head } else { Term::Reference(head.into(), keys) })
    }

    /// Such as `.tags[name]`.
    pub fn keys(&mut self) -> Result<Vec<Term>> {
        self.nested(|parser| {
            let mut keys = Vec::new();
            loop {
                if parser.eat_adjacent(".") {
                    keys.push(Term::Scalar(parser.word()?.into()));
                } else if parser.eat_adjacent("[") {
                    keys.push(parser.expression()?);
                    parser.expect("]")?;
                } else {
                    return Ok(keys);
                }
                parser.deepen()?;
            }
        })
    }

    fn primary(&mut self) -> Result<Term> {
        let place = self.place();
        if self.ahead().trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            Ok(Term::Scalar(self.number()?.into()))
        } else if self.eat("-") {
            Ok(Term::Call(place, Function::Operator("minus"), vec![Term::Scalar(Number::ZERO.into()), self.operand()?]))
        } else if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")").map(|()| inner)
        } else if self.eat("[") {
            self.collection(Shape::Array, "]")
        } else if self.eat("{") {
            self.collection(Shape::Set, "}")
        } else if self.eat("$") {
            let parts = Term::Collection(Shape::Array, self.string(true)?);
            Ok(Term::Call(place, Function::Operator("internal.template_string"), vec![parts]))
        } else if self.ahead().starts_with(['"', '`']) {
            Ok(self.string(false)?.swap_remove(0))
        } else {
            self.name()
        }
    }

    fn name(&mut self) -> Result<Term> {
        let word = self.word_ahead().ok_or_else(|| self.expected("a value"))?;
        let starts_reference = self.ahead()[word.len()..].starts_with('.');
        let term = match word {
            _ if starts_reference => Term::Name(word.into()),
            "null" => Term::Scalar(Value::Null),
            "true" | "false" => Term::Scalar((word == "true").into()),
            _ if RESERVED.contains(&word) => return Err(self.expected("a value")),
            _ => Term::Name(word.into()),
        };
        self.take(word);
        Ok(term)
    }

    /// Its text, and in a template the set of the values of each `{…}` between the pieces of text.
    fn string(&mut self, is_template: bool) -> Result<Vec<Term>> {
        let (mark, token) = if self.sees("`") { ('`', "`") } else { ('"', "\"") };
        self.expect(token)?;
        let mut parts = vec![Term::Scalar(self.characters(mark, is_template)?.into())];
        while self.eat_adjacent("{") {
            parts.push(Term::Comprehension(Shape::Set, vec![self.expression()?], Body::default()));
            self.expect("}")?;
            parts.push(Term::Scalar(self.characters(mark, is_template)?.into()));
        }
        self.expect(token)?;
        Ok(parts)
    }

    /// After the opening bracket. Braces hold a set until a colon shows that they hold an object.
    fn collection(&mut self, mut shape: Shape, close: &str) -> Result<Term> {
        if self.eat(close) {
            return Ok(Term::Collection(if shape == Shape::Set { Shape::Object } else { shape }, Vec::new()));
        }
        let mut items = Vec::new();
        let mut last = self.before_bar()?;
        if shape == Shape::Set && self.eat(":") {
            shape = Shape::Object;
            items.push(std::mem::replace(&mut last, self.before_bar()?));
        }
        if self.sees("|") {
            match self.attempt(|parser| parser.expect("|").and_then(|()| parser.body(close))) {
                Ok(body) => return Ok(Term::Comprehension(shape, items.into_iter().chain([last]).collect(), body)),
                Err(error) => {
                    let union = self.operations(last, Binding::Nothing, None);
                    last = union.ok().filter(|_| self.sees(",")).ok_or(error)?;
                }
            }
        }
        items.push(last);
        while self.eat(",") && !self.sees(close) {
            items.push(self.term()?);
            if shape == Shape::Object {
                self.expect(":")?;
                items.push(self.term()?);
            }
        }
        self.expect(close)?;
        Ok(Term::Collection(shape, items))
    }

    /// A term that may be the head of a comprehension.
    fn before_bar(&mut self) -> Result<Term> {
        let first = self.operand()?;
        self.operations(first, Binding::Nothing, Some(Binding::Union))
    }

    /// With commas between them, after the opening bracket.
    pub fn terms(&mut self, close: &str) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        while !self.sees(close) {
            terms.push(self.term()?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close)?;
        Ok(terms)
    }
}
