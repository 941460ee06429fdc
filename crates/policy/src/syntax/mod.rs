//! A policy's text as a tree. One grammar takes Rego's version 1 and the older syntax, also within one file.

mod cursor;
mod rules;
mod statements;
mod terms;

pub use self::rules::parse;
use crate::error::Place;
use crate::value::Value;

/// Where a rule keeps one of its variables.
pub type Slot = usize;

pub struct Module {
    pub package: Vec<Value>,
    pub annotations: Vec<Annotation>,
    pub imports: Vec<Import>,
    pub rules: Vec<Rule>,
}

/// A `METADATA` comment.
#[derive(Clone)]
pub struct Annotation {
    pub place: Place,
    pub yaml: String,
}

pub struct Import {
    pub alias: String,
    pub path: Path,
}

/// Such as `input.tags["Name"]`.
#[derive(Clone)]
pub struct Path {
    pub name: String,
    pub keys: Vec<Value>,
}

#[derive(Clone)]
pub struct Rule {
    pub place: Place,
    pub annotations: Vec<Annotation>,
    /// The constant start of its head.
    pub path: Path,
    /// The rest of its head, as in `owners[id]`.
    pub keys: Vec<Term>,
    pub parameters: Vec<Term>,
    pub is_default: bool,
    /// Whether it adds to a set, as with `contains`.
    pub is_additive: bool,
    /// The first, and one for each `else`.
    pub branches: Vec<Branch>,
}

#[derive(Clone)]
pub struct Branch {
    pub value: Term,
    pub body: Body,
}

#[derive(Clone, Default)]
pub struct Body {
    pub literals: Vec<Literal>,
    /// The named variables that occur in it, outside its comprehensions. Empty until they have their slots.
    pub variables: Vec<Slot>,
}

#[derive(Clone)]
pub struct Literal {
    pub place: Place,
    pub is_negated: bool,
    pub statement: Statement,
    pub replacements: Vec<Replacement>,
}

#[derive(Clone)]
pub enum Statement {
    Test(Term),
    Assign(Term, Term),
    Unify(Term, Term),
    /// `some a, b`
    Declare(Vec<Term>),
    Some(Iteration),
    Every(Iteration, Body),
}

/// `key, value in collection`
#[derive(Clone)]
pub struct Iteration {
    pub key: Option<Term>,
    pub value: Term,
    pub collection: Term,
}

/// `with target as value`
#[derive(Clone)]
pub struct Replacement {
    pub target: Path,
    pub value: Term,
}

#[derive(Clone)]
pub enum Term {
    Scalar(Value),
    /// Once variables have their slots, this is `input`, `data`, an import or a rule.
    Name(String),
    Variable(Slot),
    Reference(Box<Term>, Vec<Term>),
    /// An object's keys and values alternate.
    Collection(Shape, Vec<Term>),
    /// With one term in the head, or an object's two.
    Comprehension(Shape, Vec<Term>, Body),
    Call(Place, Function, Vec<Term>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Array,
    Set,
    Object,
}

#[derive(Clone)]
pub enum Function {
    Named(Path),
    /// The built-in function behind an operator, which no rule can shadow.
    Operator(&'static str),
}

impl Term {
    pub fn as_scalar(&self) -> Option<&Value> {
        if let Self::Scalar(value) = self { Some(value) } else { None }
    }

    /// If it is a name with nothing but constant keys.
    pub fn as_path(&self) -> Option<Path> {
        match self {
            Self::Name(name) => Some(Path { name: name.clone(), keys: Vec::new() }),
            Self::Reference(head, keys) => {
                let mut path = head.as_path()?;
                path.keys.extend(keys.iter().map(|key| key.as_scalar().cloned()).collect::<Option<Vec<_>>>()?);
                Some(path)
            }
            _ => None,
        }
    }
}

impl Path {
    /// The name, and then the keys.
    pub fn segments(&self) -> impl Iterator<Item = Value> {
        std::iter::once(self.name.as_str().into()).chain(self.keys.iter().cloned())
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        self.keys.iter().try_for_each(|key| match key.as_str() {
            Some(name) if name.chars().all(cursor::is_of_word) => write!(f, ".{name}"),
            _ => write!(f, "[{key}]"),
        })
    }
}
