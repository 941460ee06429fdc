//! Writes a regex of Go's syntax, RE2, in that of Rust's `regex`. The two look alike, and differ in `\d`, `\w`, `\s`,
//! `\b`, `\Q`, `\<`, octal escapes, braces, and what a class may hold.

/// Go repeats nothing more often.
const MOST_REPEATS: u32 = 1000;
pub const ALL_CHARACTERS: usize = char::MAX as usize;
const CONTROLS: [(char, u32); 6] = [('a', 7), ('t', 9), ('n', 10), ('v', 11), ('f', 12), ('r', 13)];

#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("it has an unknown escape")]
    Escape,
    #[error("a `[` is not closed")]
    OpenClass,
    #[error("it has an unknown class")]
    Class,
    #[error("a range is the wrong way round")]
    Range,
    #[error("a repetition is repeated, or is over {MOST_REPEATS} or the wrong way round")]
    Repetition,
    #[error("RE2 has no such group or flag, and no look-around")]
    Group,
}

pub struct Translation {
    pub rust: String,
    /// How many characters may have to be looked up in their other case.
    pub folded: usize,
}

pub fn translate(regex: &str) -> Result<Translation, Invalid> {
    let mut translator = Translator { rest: regex, rust: String::new(), may_fold: false, folded: 0 };
    let mut follows_repetition = false;
    while !translator.rest.is_empty() {
        let is_repetition = translator.repetition()?;
        if is_repetition && follows_repetition {
            return Err(Invalid::Repetition);
        }
        if !is_repetition {
            translator.item()?;
        }
        follows_repetition = is_repetition;
    }
    Ok(Translation { rust: translator.rust, folded: translator.folded })
}

/// A character that stands for itself in either syntax, within a class too.
pub fn literal(c: char) -> String {
    if c.is_ascii_alphanumeric() { c.into() } else { format!("\\x{{{:x}}}", u32::from(c)) }
}

struct Translator<'a> {
    rest: &'a str,
    rust: String,
    may_fold: bool,
    folded: usize,
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        characters.next().inspect(|_| self.rest = characters.as_str())
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).inspect(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    /// Takes one if it is next. A brace that starts none stands for itself.
    fn repetition(&mut self) -> Result<bool, Invalid> {
        let length = match counts(self.rest) {
            Some((least, most, _)) if least > most || most > MOST_REPEATS => return Err(Invalid::Repetition),
            Some((.., length)) => length,
            None if self.rest.starts_with(['*', '+', '?']) => 1,
            None => return Ok(false),
        };
        let (repetition, rest) = self.rest.split_at(length + usize::from(self.rest[length..].starts_with('?')));
        self.rust += repetition;
        self.rest = rest;
        Ok(true)
    }

    fn item(&mut self) -> Result<(), Invalid> {
        let assertions = [(r"\A", r"\A"), (r"\z", r"\z"), (r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)")];
        let rust = if let Some((_, rust)) = assertions.into_iter().find(|(go, _)| self.eat(go)) {
            rust.into()
        } else if self.eat(r"\Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            quoted.chars().map(literal).collect()
        } else if self.eat("(?") {
            self.group()?
        } else if self.eat("[") {
            self.class()?
        } else if self.rest.starts_with(['(', ')', '|', '.', '^', '$']) {
            String::from_iter(self.next())
        } else if let Some(class) = self.named_class()? {
            class
        } else {
            literal(self.character()?)
        };
        self.rust += &rust;
        Ok(())
    }

    /// After `(?`. In Go a name may start with a digit and occur twice, so each gets its offset before it.
    fn group(&mut self) -> Result<String, Invalid> {
        if self.eat("P<") || self.eat("<") {
            let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let name = self.until(">").filter(is_name).ok_or(Invalid::Group)?;
            return Ok(format!("(?<_{}.{name}>", self.rust.len()));
        }
        let after_flags = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']);
        let flags = &self.rest[..self.rest.len() - after_flags.len()];
        self.rest = after_flags;
        self.may_fold |= flags.contains('i');
        match self.next() {
            Some(')') if flags.is_empty() => Ok(String::new()),
            Some(end @ (')' | ':')) => Ok(format!("(?{flags}{end}")),
            _ => Err(Invalid::Group),
        }
    }

    /// After `[`.
    fn class(&mut self) -> Result<String, Invalid> {
        let mut rust = String::from(if self.eat("^") { "[^" } else { "[" });
        loop {
            if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
                self.rest = rest;
                regex_syntax::ast::ClassAsciiKind::from_name(name.trim_start_matches('^')).ok_or(Invalid::Class)?;
                self.note_class(if name.starts_with('^') { ALL_CHARACTERS } else { 0 });
                rust += &format!("[:{name}:]");
            } else if let Some(class) = self.named_class()? {
                rust += &class;
            } else {
                let first = self.character()?;
                let last = if !self.rest.starts_with("-]") && self.eat("-") { self.character()? } else { first };
                if first > last {
                    return Err(Invalid::Range);
                }
                self.note_class(last as usize - first as usize);
                rust += &format!("{}-{}", literal(first), literal(last));
            }
            if self.eat("]") {
                return Ok(rust + "]");
            }
        }
    }

    /// Takes one such as `\d` or `\p{Greek}` if it is next.
    fn named_class(&mut self) -> Result<Option<String>, Invalid> {
        let letter = self.rest.strip_prefix('\\').and_then(|rest| rest.chars().next());
        let Some(letter) = letter.filter(|letter| "dDsSwWpP".contains(*letter)) else { return Ok(None) };
        self.rest = &self.rest[2..];
        let mut is_negated = letter.is_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".into(),
            's' => r"\t\n\f\r ".into(),
            'w' => "0-9A-Za-z_".into(),
            _ if self.eat("{") => {
                is_negated ^= self.eat("^");
                format!(r"\p{{{}}}", self.until("}").ok_or(Invalid::Class)?)
            }
            _ => format!(r"\p{}", self.next().ok_or(Invalid::Class)?),
        };
        self.note_class(if "dsw".contains(letter) { 0 } else { ALL_CHARACTERS });
        Ok(Some(format!("[{}{members}]", if is_negated { "^" } else { "" })))
    }

    fn note_class(&mut self, characters: usize) {
        self.folded += if self.may_fold { characters } else { 0 };
    }

    fn character(&mut self) -> Result<char, Invalid> {
        if !self.eat("\\") {
            return self.next().ok_or(Invalid::OpenClass);
        }
        let octal = self.rest.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let code = if octal > 1 || self.rest.starts_with('0') {
            self.digits(octal, 8)
        } else if self.eat("x{") {
            self.until("}").and_then(|digits| u32::from_str_radix(digits, 16).ok())
        } else if self.eat("x") {
            self.digits(2, 16)
        } else {
            self.next().and_then(|c| {
                let control = CONTROLS.into_iter().find_map(|(letter, code)| (letter == c).then_some(code));
                control.or((c.is_ascii() && !c.is_ascii_alphanumeric()).then_some(c.into()))
            })
        };
        code.and_then(char::from_u32).ok_or(Invalid::Escape)
    }

    fn digits(&mut self, count: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        u32::from_str_radix(digits, radix).ok()
    }
}

/// The least and the most of `{2}`, `{2,}` or `{2,5}` at the start of the text, and its length.
fn counts(text: &str) -> Option<(u32, u32, usize)> {
    let inside = text.strip_prefix('{')?;
    let after = inside.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').strip_prefix('}')?;
    let inside = &inside[..inside.len() - after.len() - 1];
    let count = |digits: &str| {
        let is_plain = !digits.is_empty() && !digits.contains(',') && (digits == "0" || !digits.starts_with('0'));
        is_plain.then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
    Some((count(least)?, count(if most.is_empty() { least } else { most })?, inside.len() + 2))
}

/// The name that a group had in Go's syntax.
pub fn group_name(rust: &str) -> &str {
    rust.split_once('.').map_or(rust, |(_, name)| name)
}
