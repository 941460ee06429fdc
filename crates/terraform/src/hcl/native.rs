//! The native syntax.

use serde_json::Value as Json;

use super::{Attribute, Block, Body, DEEPEST, Expression, Form, SyntaxError};

type Result<T> = std::result::Result<T, SyntaxError>;

pub fn parse(source: &[u8]) -> Result<Body> {
    let mut parser = Parser { source, at: 0, depth: 0 };
    let body = parser.body()?;
    match parser.peek() {
        None => Ok(body),
        Some(_) => Err(parser.error("expected an argument or a block")),
    }
}

/// The form of a text in JSON syntax, which is a template.
pub fn template(text: &str) -> Result<Form> {
    Parser { source: text.as_bytes(), at: 0, depth: 0 }.template(End::OfInput)
}

/// What ends a template.
#[derive(Clone, Copy, PartialEq)]
enum End<'a> {
    Quote,
    /// A line that holds this marker alone.
    Marker(&'a [u8]),
    OfInput,
}

struct Parser<'a> {
    source: &'a [u8],
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn body(&mut self) -> Result<Body> {
        let mut body = Body::default();
        loop {
            self.skip_lines();
            let start = self.at;
            let Some(name) = self.word() else { return Ok(body) };
            self.skip_spaces();
            if self.eat(b"=") {
                let value = self.expression(b"\n")?;
                body.attributes.push(Attribute { name, span: start..value.span.end, value });
            } else {
                body.blocks.push(self.block(name, start)?);
            }
        }
    }

    fn block(&mut self, kind: String, start: usize) -> Result<Block> {
        let mut labels = Vec::new();
        while !self.eat(b"{") {
            let label = self.operand()?;
            let label = label.as_ref().and_then(Expression::as_name);
            labels.push(label.ok_or_else(|| self.error("expected `=`, a label or `{`"))?.to_owned());
            self.skip_spaces();
        }
        let body = self.nested(Self::body)?;
        self.expect(b"}")?;
        Ok(Block { kind, labels, body, span: start..self.at, own_span: start..self.at })
    }

    /// Operands and operators, up to a closing bracket or one of `stops`.
    fn expression(&mut self, stops: &[u8]) -> Result<Expression> {
        let skip = if stops.contains(&b'\n') { Self::skip_spaces } else { Self::skip_lines };
        skip(self);
        let mut span = self.at..self.at;
        let mut operands = Vec::new();
        let mut has_operator = false;
        while self.peek().is_some_and(|next| !stops.contains(&next) && !b")]}".contains(&next)) {
            match self.nested(Self::operand)? {
                Some(operand) => operands.push(operand),
                None => {
                    has_operator = true;
                    self.at += 1;
                }
            }
            span.end = self.at;
            skip(self);
        }
        let form = match operands.pop() {
            Some(only) if operands.is_empty() && !has_operator => only.form,
            last => Form::Compound(operands.into_iter().chain(last).collect()),
        };
        Ok(Expression { form, span })
    }

    fn operand(&mut self) -> Result<Option<Expression>> {
        let start = self.at;
        let form = if self.eat(b"\"") {
            self.template(End::Quote)?
        } else if let Some(marker) = self.heredoc_marker() {
            self.template(End::Marker(marker))?
        } else if self.eat(b"(") {
            self.enclosed(b")")?.form
        } else if self.eat(b"[") {
            Form::List(self.items(b"]")?)
        } else if self.eat(b"{") {
            self.object()?
        } else if let Some(number) = self.number() {
            Form::Literal(number)
        } else if let Some(word) = self.word() {
            self.after_word(word)?
        } else {
            return Ok(None);
        };
        Ok(Some(Expression { form, span: start..self.at }))
    }

    fn enclosed(&mut self, close: &[u8]) -> Result<Expression> {
        let inner = self.expression(b"")?;
        self.expect(close)?;
        Ok(inner)
    }

    fn items(&mut self, close: &[u8]) -> Result<Vec<Expression>> {
        let mut items = Vec::new();
        loop {
            items.extend(Some(self.expression(b",")?).filter(|item| !item.span.is_empty()));
            if !self.eat(b",") {
                self.expect(close)?;
                return Ok(items);
            }
        }
    }

    fn object(&mut self) -> Result<Form> {
        self.skip_lines();
        let start = self.at;
        let is_loop = self.word().is_some_and(|word| word == "for");
        self.at = start;
        if is_loop {
            return Ok(Form::Compound(vec![self.enclosed(b"}")?]));
        }
        let mut members = Vec::new();
        while !self.eat(b"}") {
            let key = self.expression(b"=:\n")?;
            if !self.eat(b"=") {
                self.expect(b":")?;
            }
            members.push((key, self.expression(b",\n")?));
            self.eat(b",");
            self.skip_lines();
        }
        Ok(Form::Object(members))
    }

    /// A call, a keyword or a reference.
    fn after_word(&mut self, word: String) -> Result<Form> {
        if self.eat(b"(") {
            return Ok(Form::Call { function: word, arguments: self.items(b")")? });
        }
        if let Ok(keyword) = word.parse() {
            return Ok(Form::Literal(keyword));
        }
        let mut path = vec![word];
        let mut indexes = Vec::new();
        loop {
            if self.eat(b"[") {
                let index = self.enclosed(b"]")?;
                match index.as_text() {
                    Some(name) => path.push(name.to_owned()),
                    None => indexes.push(index),
                }
            } else if self.rest().starts_with(b"...") || !self.eat(b".") {
                return Ok(Form::Reference { path, indexes });
            } else if let Some(name) = self.word() {
                path.push(name);
            } else {
                self.take_while(|byte| byte == b'*' || byte.is_ascii_digit());
            }
        }
    }

    fn heredoc_marker(&mut self) -> Option<&'a [u8]> {
        if !self.eat(b"<<") {
            return None;
        }
        self.eat(b"-");
        let marker = self.take_while(is_word_byte);
        self.eat(b"\r");
        self.eat(b"\n");
        Some(marker)
    }

    fn template(&mut self, end: End) -> Result<Form> {
        let start = self.at;
        let mut parts = Vec::new();
        let mut text = Vec::new();
        let literal = |text: &[u8]| Form::Literal(String::from_utf8_lossy(text).into());
        while !self.eat_end(end) {
            if self.eat(b"$${") || self.eat(b"%%{") {
                text.extend(&self.source[self.at - 2..self.at]);
            } else if self.eat(b"${") || self.eat(b"%{") {
                parts.push(Expression { form: literal(&std::mem::take(&mut text)), span: start..self.at });
                parts.push(self.enclosed(b"}")?);
            } else if end == End::Quote && self.eat(b"\\") {
                text.extend(self.escape().encode_utf8(&mut [0; 4]).bytes());
            } else {
                text.push(self.peek().ok_or_else(|| self.error("a text is not closed"))?);
                self.at += 1;
            }
        }
        if parts.is_empty() {
            return Ok(literal(&text));
        }
        parts.push(Expression { form: literal(&text), span: start..self.at });
        Ok(Form::Template(parts))
    }

    fn eat_end(&mut self, end: End) -> bool {
        match end {
            End::Quote => self.eat(b"\""),
            End::OfInput => self.peek().is_none(),
            End::Marker(marker) if self.source[..self.at].ends_with(b"\n") => {
                let line = self.rest().split(|&byte| byte == b'\n').next().unwrap_or_default();
                let is_end = String::from_utf8_lossy(line).trim().as_bytes() == marker;
                self.at += if is_end { line.len() } else { 0 };
                is_end
            }
            End::Marker(_) => false,
        }
    }

    /// The character that what follows a backslash stands for.
    fn escape(&mut self) -> char {
        let Some(letter) = self.peek() else { return '\\' };
        self.at += 1;
        let digits = match letter {
            b'n' => return '\n',
            b'r' => return '\r',
            b't' => return '\t',
            b'u' => 4,
            b'U' => 8,
            other => return other.into(),
        };
        let hex = self.rest().get(..digits).and_then(|hex| str::from_utf8(hex).ok());
        let Some(code) = hex.and_then(|hex| u32::from_str_radix(hex, 16).ok()) else { return letter.into() };
        self.at += digits;
        char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    fn number(&mut self) -> Option<Json> {
        let start = self.at;
        self.rest().strip_prefix(b"-").unwrap_or(self.rest()).first().filter(|first| first.is_ascii_digit())?;
        self.at += 1;
        self.take_while(|byte| byte.is_ascii_digit() || byte == b'.');
        let text = String::from_utf8_lossy(&self.source[start..self.at]);
        Some(text.parse().unwrap_or_else(|_| text.into()))
    }

    fn word(&mut self) -> Option<String> {
        self.peek().filter(|&first| is_word_byte(first) && !first.is_ascii_digit() && first != b'-')?;
        Some(String::from_utf8_lossy(self.take_while(is_word_byte)).into_owned())
    }

    /// Passes over white space and comments, up to the end of the line.
    fn skip_spaces(&mut self) {
        loop {
            self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            if self.eat(b"#") || self.eat(b"//") {
                self.take_while(|byte| byte != b'\n');
            } else if self.eat(b"/*") {
                let rest = self.rest();
                self.at += rest.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |length| length + 2);
            } else {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_spaces();
        while self.eat(b"\n") {
            self.skip_spaces();
        }
    }

    fn nested<T>(&mut self, read: fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(self.error(format!("more than {DEEPEST} levels of nesting")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    fn eat(&mut self, text: &[u8]) -> bool {
        let is_next = self.rest().starts_with(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    fn expect(&mut self, text: &[u8]) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.error(format!("expected `{}`", text.escape_ascii()))) }
    }

    fn take_while(&mut self, fits: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|&&byte| fits(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn error(&self, cause: impl Into<String>) -> SyntaxError {
        let line = 1 + self.source[..self.at].iter().filter(|&&byte| byte == b'\n').count();
        SyntaxError { line, cause: cause.into() }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') || !byte.is_ascii()
}
