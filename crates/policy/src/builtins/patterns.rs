//! Compiles and keeps regexes, and bounds what they may cost.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use regex_automata::meta::{self, Regex};
use regex_syntax::hir::{Hir, HirKind};

use super::re2::{self, Translation};
use crate::budget::MIB;
use crate::error::{Error, Result};

/// In bytes.
const LONGEST: usize = 32 << 10;
const LARGEST_COMPILED: usize = 8 * MIB;
const MOST_KEPT: usize = 32 * MIB;
/// What a regex holds beside its automaton, once it has been used.
const SCRATCH: usize = 64 << 10;
/// Under `(?i)`, compiling goes through each character of each class.
const MOST_FOLDED: usize = 32 * re2::ALL_CHARACTERS;
/// A search cannot be stopped, and may try each position of the regex at each byte of the text.
const MOST_TRIES: usize = 1 << 26;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("is not valid: {0}")]
    Invalid(String),
    #[error("is too large")]
    TooLarge,
}

#[derive(Default)]
pub struct Patterns(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    by_text: HashMap<String, Arc<Pattern>>,
    bytes: usize,
}

pub struct Pattern {
    regex: Regex,
    positions: usize,
}

impl Patterns {
    /// One that does not compile is an error: it would match nothing, and so deny nothing.
    pub fn get(&self, text: &str) -> Result<Arc<Pattern>> {
        self.compile(text).map_err(|refusal| {
            let start = String::from_iter(text.chars().take(100));
            Error::new(format_args!("the regex `{start}` {refusal}"))
        })
    }

    pub fn compile(&self, text: &str) -> Result<Arc<Pattern>, Refusal> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pattern) = kept().by_text.get(text) {
            return Ok(Arc::clone(pattern));
        }
        let pattern = Arc::new(Pattern::new(text)?);
        let mut kept = kept();
        if kept.bytes > MOST_KEPT {
            *kept = Kept::default();
        }
        kept.bytes += pattern.regex.memory_usage() + SCRATCH;
        kept.by_text.insert(text.into(), Arc::clone(&pattern));
        Ok(pattern)
    }
}

impl Pattern {
    fn new(text: &str) -> Result<Self, Refusal> {
        if text.len() > LONGEST {
            return Err(Refusal::TooLarge);
        }
        let Translation { rust, folded } = re2::translate(text).map_err(|why| Refusal::Invalid(why.to_string()))?;
        if folded > MOST_FOLDED {
            return Err(Refusal::TooLarge);
        }
        let hir = regex_syntax::parse(&rust).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => match error.kind() {
                regex_syntax::ast::ErrorKind::NestLimitExceeded(_) => Refusal::TooLarge,
                kind => Refusal::Invalid(kind.to_string()),
            },
            regex_syntax::Error::Translate(error) => Refusal::Invalid(error.kind().to_string()),
            _ => Refusal::TooLarge,
        })?;
        // A search needs memory for each group in each state.
        let groups = hir.properties().explicit_captures_len();
        let config = meta::Config::new().nfa_size_limit(Some(LARGEST_COMPILED / (1 + groups / 4)));
        // These engines need a second automaton, which is far larger for classes of Unicode.
        let config = config.hybrid(false).dfa(false);
        let regex = meta::Builder::new().configure(config).build_from_hir(&hir).map_err(|_| Refusal::TooLarge)?;
        Ok(Self { regex, positions: positions(&hir) })
    }

    /// The regex, if a search of this text will end soon enough.
    pub fn for_text(&self, text: &str) -> Result<&Regex> {
        if self.positions.saturating_mul(text.len()) > MOST_TRIES {
            return Err(Error::new(format_args!("the regex is too large for a text of {} bytes", text.len())));
        }
        Ok(&self.regex)
    }
}

/// How many characters and classes it has, with its repetitions written out.
fn positions(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(it) => positions(&it.sub).saturating_mul(it.max.unwrap_or(it.min).max(1) as usize),
        kind => kind.subs().iter().map(positions).fold(0, usize::saturating_add).max(1),
    }
}
