//! Reads text files as people save them: UTF-8 with or without a byte order mark, or UTF-16 from PowerShell.

use std::borrow::Cow;
use std::fmt::{self, Write};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

#[derive(Debug, thiserror::Error)]
#[error("the file is neither UTF-8 nor UTF-16 text")]
pub struct NotText {
    pub line: usize,
}

/// The text of a JSON file. JSON starts with an ASCII character, which tells UTF-16 even without a mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let unless_marked = match bytes {
        [1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    };
    match unless_marked.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, _, true) => {
            let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            Err(NotText { line: count_line_breaks(valid.as_bytes()) + 1 })
        }
    }
}

pub fn count_line_breaks(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

/// Text with its control characters escaped, so that it can neither start a line nor steer a terminal.
pub struct OneLine<T>(pub T);

impl<T: fmt::Display> fmt::Display for OneLine<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(Escaping(f), "{}", self.0)
    }
}

struct Escaping<W>(W);

impl<W: fmt::Write> fmt::Write for Escaping<W> {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        let is_unsafe = |c: &char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        while let Some((at, found)) = text.char_indices().find(|(_, c)| is_unsafe(c)) {
            write!(self.0, "{}{}", &text[..at], found.escape_default())?;
            text = &text[at + found.len_utf8()..];
        }
        self.0.write_str(text)
    }
}
