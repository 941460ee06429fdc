//! The form that a model prescribes for a text.

use std::sync::OnceLock;

use regex_automata::meta::Regex;

#[derive(Debug)]
pub struct Pattern {
    /// As the model has it, in Java's syntax. Messages quote this.
    pub source: &'static str,
    /// The generator's translation, anchored at both ends.
    translation: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub const fn new(source: &'static str, translation: &'static str) -> Self {
        Self { source, translation, compiled: OnceLock::new() }
    }

    /// The first call compiles the pattern. The generator has seen to it that it does compile.
    pub fn allows(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| Regex::new(self.translation).ok());
        compiled.as_ref().is_none_or(|regex| regex.is_match(text))
    }
}
