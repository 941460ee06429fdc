//! The parser's place in the text, and Rego's words, numbers and strings.

use std::sync::Arc;

use crate::Source;
use crate::budget::{Budget, DEEPEST_NESTING};
use crate::error::{Error, Place, Result};
use crate::value::Number;

pub struct Parser<'a> {
    file: Arc<str>,
    text: &'a str,
    line_breaks: Vec<usize>,
    /// Just after the last token.
    offset: usize,
    depth: usize,
    pub budget: &'a Budget,
}

pub fn is_of_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source, budget: &'a Budget) -> Self {
        let line_breaks = source.text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { file: source.name.as_str().into(), text: &source.text, line_breaks, offset: 0, depth: 0, budget }
    }

    /// All that follows the last token.
    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// The text from the next token on.
    pub fn ahead(&self) -> &'a str {
        let mut rest = self.rest().trim_start_matches('\u{feff}').trim_ascii_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, next)| next).trim_ascii_start();
        }
        rest
    }

    /// The space and the comments before the next token.
    pub fn gap(&self) -> &'a str {
        &self.rest()[..self.rest().len() - self.ahead().len()]
    }

    pub fn is_on_new_line(&self) -> bool {
        self.gap().contains('\n')
    }

    /// That of the next token.
    pub fn place(&self) -> Place {
        let offset = self.text.len() - self.ahead().len();
        Place { file: Arc::clone(&self.file), line: self.line_breaks.partition_point(|&it| it < offset) + 1 }
    }

    pub fn expected(&self, wanted: &str) -> Error {
        let found = self.word_ahead().map(String::from).or_else(|| self.ahead().chars().next().map(String::from));
        let found = found.map_or("the end of the file".into(), |found| format!("`{found}`"));
        Error::at(&self.place(), format_args!("expected {wanted}, found {found}"))
    }

    /// Moves past the next token, which is this one.
    pub fn take(&mut self, token: &str) {
        self.offset += self.gap().len() + token.len();
    }

    /// A keyword is none where it starts a reference, as in `default.region`.
    pub fn sees(&self, token: &str) -> bool {
        let goes_on = |rest: &str| token.starts_with(is_of_word) && rest.starts_with(|c| c == '.' || is_of_word(c));
        self.ahead().strip_prefix(token).is_some_and(|rest| !goes_on(rest))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_there = self.sees(token);
        if is_there {
            self.take(token);
        }
        is_there
    }

    /// Only if nothing lies between it and the last token.
    pub fn eat_adjacent(&mut self, token: &str) -> bool {
        self.rest().starts_with(token) && self.eat(token)
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn word_ahead(&self) -> Option<&'a str> {
        let word = self.ahead().split(|c| !is_of_word(c)).next()?;
        word.starts_with(|c: char| !c.is_ascii_digit()).then_some(word)
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let word = self.word_ahead().ok_or_else(|| self.expected("a name"))?;
        self.take(word);
        Ok(word)
    }

    pub fn number(&mut self) -> Result<Number> {
        let ahead = self.ahead();
        let goes_on = |&(at, c): &(usize, char)| match c {
            '-' | '+' => at == 0 || ahead[..at].ends_with(['e', 'E']),
            c => c == '.' || is_of_word(c),
        };
        let text = &ahead[..ahead.char_indices().take_while(goes_on).count()];
        let number = Number::parse(text).ok_or_else(|| self.expected("a number"))?;
        let number = number.map_err(|error| error.within(&self.place()))?;
        self.take(text);
        Ok(number)
    }

    /// The inside of a string, up to its closing mark, or in a template up to a `{`.
    pub fn characters(&mut self, mark: char, is_template: bool) -> Result<String> {
        let place = self.place();
        let mut text = String::new();
        let mut characters = self.rest().char_indices().peekable();
        let length = loop {
            match characters.next() {
                Some((at, c)) if c == mark || (c == '{' && is_template) => break at,
                Some((_, '\\')) if is_template && characters.next_if(|&(_, c)| c == '{').is_some() => text.push('{'),
                Some((_, '\\')) if mark == '"' => {
                    text.push('\\');
                    text.extend(characters.next().map(|(_, escaped)| escaped));
                }
                Some((_, '\t')) if mark == '"' => text.push_str("\\t"),
                Some((_, c)) if c != '\n' || mark == '`' => text.push(c),
                _ => return Err(Error::at(&place, "a string is not closed")),
            }
        };
        self.offset += length;
        if mark == '`' {
            return Ok(text);
        }
        let hint = "a string has an escape that JSON does not have: write `\\\\` for a backslash, or use backticks";
        serde_json::from_str(&format!("\"{text}\"")).map_err(|_| Error::at(&place, hint))
    }

    /// Goes back to where it was if the text is not what `parse` takes.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let offset = self.offset;
        parse(self).inspect_err(|_| self.offset = offset)
    }

    /// Parses one level further in. Calls of `deepen` within it end with it.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (depth, budget) = (self.depth, self.budget);
        let parsed = self.deepen().and_then(|()| budget.descend(|| parse(self)));
        self.depth = depth;
        parsed
    }

    pub fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return Err(Error::at(&self.place(), format_args!("this is nested more than {DEEPEST_NESTING} deep")));
        }
        self.budget.check().map_err(|error| error.within(&self.place()))
    }
}
