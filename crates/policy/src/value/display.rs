//! Values as OPA prints them.

use std::fmt::{self, Display, Formatter, Write};

use super::Value;

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(holds) => write!(f, "{holds}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::String(text) => write!(f, "{}", Quoted::new(text)),
            Self::Array(items) => list(f, ['[', ']'], items.iter()),
            Self::Set(items) if items.is_empty() => f.write_str("set()"),
            Self::Set(items) => list(f, ['{', '}'], items.iter()),
            Self::Object(members) => {
                let members = members.iter().map(|(key, value)| fmt::from_fn(move |f| write!(f, "{key}: {value}")));
                list(f, ['{', '}'], members)
            }
        }
    }
}

fn list(f: &mut Formatter<'_>, [open, close]: [char; 2], items: impl Iterator<Item = impl Display>) -> fmt::Result {
    f.write_char(open)?;
    for (index, item) in items.enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_char(close)
}

/// Prints a string without its quotes, and any other value as usual.
pub struct Plain<'a>(pub &'a Value);

impl Display for Plain<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::String(text) => f.write_str(text),
            other => other.fmt(f),
        }
    }
}

/// Text as Go quotes it.
pub struct Quoted<'a> {
    pub text: &'a str,
    pub mark: char,
    pub is_ascii: bool,
}

impl<'a> Quoted<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, mark: '"', is_ascii: false }
    }

    fn can_show(&self, c: char) -> bool {
        let is_invisible = matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}');
        c == ' ' || c.is_ascii_graphic() || !(self.is_ascii || c.is_control() || c.is_whitespace() || is_invisible)
    }
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char(self.mark)?;
        for c in self.text.chars() {
            match (c, u32::from(c)) {
                _ if c == self.mark || c == '\\' => write!(f, "\\{c}"),
                _ if self.can_show(c) => f.write_char(c),
                (_, code @ 7..=13) => write!(f, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
                (_, code @ ..0x80) => write!(f, "\\x{code:02x}"),
                (_, code @ ..0x1_0000) => write!(f, "\\u{code:04x}"),
                (_, code) => write!(f, "\\U{code:08x}"),
            }?;
        }
        f.write_char(self.mark)
    }
}
