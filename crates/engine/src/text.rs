//! Reads text files as people save them: UTF-8 with or without a byte order mark, or UTF-16 from PowerShell.

use std::borrow::Cow;
use std::fmt::{self, Write};

#[derive(Debug, thiserror::Error)]
#[error("the file is neither UTF-8 nor UTF-16 text")]
pub struct NotText {
    pub line: usize,
}

/// The text of a JSON file. JSON starts with an ASCII character, which tells UTF-16 even without a mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => {
            let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| NotText::after(&bytes[..error.valid_up_to()]))
        }
    }
}

pub fn count_line_breaks(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

impl NotText {
    fn after(valid: &[u8]) -> Self {
        Self { line: count_line_breaks(valid) + 1 }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'_, str>, NotText> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| NotText::after(text.as_bytes()))?);
    }
    if odd.is_empty() { Ok(text.into()) } else { Err(NotText::after(text.as_bytes())) }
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
