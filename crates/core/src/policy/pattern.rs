//! A policy's text with its variables filled in, and how it fits a text of a request. Either may be known only in part.

use super::context::{Found, Keys};
use super::truth::Truth;

/// Stands in a request for any run of characters that is not known here, such as an ID that AWS has yet to generate.
pub const UNKNOWN: &str = "\u{FFFF}";

const ARN_PARTS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Token {
    Plain(char),
    /// `?`
    AnyOne,
    /// `*`
    AnyRun,
    Unknown,
}

use Token::{AnyOne, AnyRun, Plain, Unknown};

pub struct Pattern {
    tokens: Vec<Token>,
    /// The key of a variable whose value is not known.
    unknown_key: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wildcards {
    Special,
    Plain,
}

impl Pattern {
    /// None if a variable has no value, so that it fits nothing. Without `variables`, `${` is plain text.
    pub fn new(text: &str, wildcards: Wildcards, variables: Option<Keys>) -> Option<Self> {
        let mut pattern = Self { tokens: Vec::new(), unknown_key: None };
        let mut rest = text;
        while let Some((keys, (before, variable, after))) = variables.zip(split_at_variable(rest)) {
            pattern.add_written(before, wildcards);
            pattern.add_variable(variable, keys)?;
            rest = after;
        }
        pattern.add_written(rest, wildcards);
        Some(pattern)
    }

    pub fn fits(&self, text: &str) -> Truth {
        self.explained(fit(&self.tokens, &tokens_of(text)))
    }

    pub fn fits_in_any_case(&self, text: &str) -> Truth {
        let lower = |token: &Token| match token {
            Plain(letter) => Plain(letter.to_lowercase().next().unwrap_or(*letter)),
            other => *other,
        };
        let [own, text] = [&self.tokens, &tokens_of(text)].map(|tokens| Vec::from_iter(tokens.iter().map(lower)));
        self.explained(fit(&own, &text))
    }

    /// The parts of an ARN are compared one by one. Those that the pattern lacks are wildcards.
    pub fn fits_arn(&self, text: &str) -> Truth {
        let text = tokens_of(text);
        let [own, given] = [&self.tokens, &text].map(|it| Vec::from_iter(it.splitn(ARN_PARTS, |it| *it == Plain(':'))));
        let by_parts = || Truth::all(own.iter().zip(&given).map(|(own, given)| fit(own, given)));
        self.explained(match (own.len(), given.len()) {
            (ARN_PARTS, ARN_PARTS) => by_parts(),
            (2.., ARN_PARTS) => by_parts().or(fit(&self.tokens, &text)),
            _ => fit(&self.tokens, &text),
        })
    }

    fn explained(&self, truth: Truth) -> Truth {
        self.unknown_key.iter().fold(truth, |truth, key| truth.about(|| format!("the key {key}")))
    }

    fn add_written(&mut self, text: &str, wildcards: Wildcards) {
        self.tokens.extend(tokens_of(text).into_iter().map(|token| match token {
            Plain('*') if wildcards == Wildcards::Special => AnyRun,
            Plain('?') if wildcards == Wildcards::Special => AnyOne,
            other => other,
        }));
    }

    fn add_variable(&mut self, variable: &str, keys: Keys) -> Option<()> {
        let (key, default) = key_and_default(variable);
        let value = match keys.get(key) {
            _ if is_escape(key) => key,
            Found::Values([value]) => value,
            Found::Values(_) => return None,
            Found::Absent => default?,
            Found::Unknown => UNKNOWN,
        };
        if value.contains(UNKNOWN) {
            self.unknown_key = Some(key.to_owned());
        }
        self.tokens.extend(tokens_of(value));
        Some(())
    }
}

/// The keys that a text has as variables.
pub fn variables_in(mut text: &str) -> impl Iterator<Item = &str> {
    let next = move || {
        let (_, variable, after) = split_at_variable(text)?;
        text = after;
        Some(key_and_default(variable).0)
    };
    std::iter::from_fn(next).filter(|key| !is_escape(key))
}

/// Whether a request's text is this very one.
pub fn is_same(written: &str, text: &str) -> Truth {
    if text.contains(UNKNOWN) { fit(&tokens_of(written), &tokens_of(text)) } else { (written == text).into() }
}

fn split_at_variable(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("${")?;
    let (variable, after) = rest.split_once('}')?;
    Some((before, variable, after))
}

/// Of `aws:PrincipalTag/team, 'none'`.
fn key_and_default(variable: &str) -> (&str, Option<&str>) {
    match variable.split_once(',') {
        Some((key, default)) => (key.trim(), Some(default.trim().trim_matches('\''))),
        None => (variable.trim(), None),
    }
}

fn is_escape(key: &str) -> bool {
    matches!(key, "*" | "?" | "$")
}

fn tokens_of(text: &str) -> Vec<Token> {
    text.chars().map(|letter| if UNKNOWN.contains(letter) { Unknown } else { Plain(letter) }).collect()
}

fn fit(pattern: &[Token], text: &[Token]) -> Truth {
    let is_certain = |own: Token, given: Token| given != Unknown && (own == AnyOne || own == given);
    if crate::glob::covers(pattern.iter().copied(), text.iter().copied(), |it| it == AnyRun, is_certain) {
        return Truth::Yes;
    }
    let is_open = pattern.contains(&Unknown) || text.contains(&Unknown);
    if is_open && could_meet(pattern, text) { Truth::UNEXPLAINED } else { Truth::No }
}

/// Whether some text fits both.
fn could_meet(a: &[Token], b: &[Token]) -> bool {
    let is_run = |token: Token| matches!(token, AnyRun | Unknown);
    let could_be_same = |a: Token, b: Token| a == b || a == AnyOne || b == AnyOne;
    let has_run = |tokens: &[Token]| tokens.iter().copied().any(is_run);
    if !has_run(a) || !has_run(b) {
        let (wide, narrow) = if has_run(a) { (a, b) } else { (b, a) };
        return crate::glob::covers(wide.iter().copied(), narrow.iter().copied(), is_run, could_be_same);
    }
    // Each one's run can take up the other's middle, so only their ends have to agree.
    let agree = |pairs: &mut dyn Iterator<Item = (&Token, &Token)>| {
        pairs.take_while(|(a, b)| !is_run(**a) && !is_run(**b)).all(|(a, b)| could_be_same(*a, *b))
    };
    agree(&mut a.iter().zip(b)) && agree(&mut a.iter().rev().zip(b.iter().rev()))
}
