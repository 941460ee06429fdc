//! `sprintf`, which is Go's, down to what it writes for a wrong verb. OPA gives it all but numbers as strings.

use std::borrow::Cow;

use data_encoding::HEXLOWER;

use crate::budget::{Budget, Text};
use crate::error::Result;
use crate::value::{Number, Quoted, Value};

/// Go takes no larger width or precision.
const WIDEST: usize = 1_000_000;
/// No float has more decimals that are not zero, and Rust's formatting takes only so many.
const MOST_DECIMALS: usize = 1100;

pub fn sprintf(format: &str, values: &[Value], budget: &Budget) -> Result<Text> {
    let mut printer = Printer { rest: format, values, next: 0, is_reordered: false, text: Text::default() };
    while let Some((literal, directive)) = printer.rest.split_once('%') {
        budget.check()?;
        printer.text.push(literal)?;
        printer.rest = directive;
        printer.directive()?;
    }
    printer.finish()
}

struct Printer<'a> {
    rest: &'a str,
    values: &'a [Value],
    /// The index of the value that the next verb takes.
    next: usize,
    is_reordered: bool,
    text: Text,
}

/// What stands between a `%` and its verb.
#[derive(Default, Clone, Copy)]
struct Style {
    plus: bool,
    minus: bool,
    sharp: bool,
    space: bool,
    zero: bool,
    width: usize,
    precision: Option<usize>,
}

impl Printer<'_> {
    fn directive(&mut self) -> Result<()> {
        let after_flags = self.rest.trim_start_matches(['+', '-', '#', ' ', '0']);
        let flags = &self.rest[..self.rest.len() - after_flags.len()];
        let [plus, minus, sharp, space, zero] = ['+', '-', '#', ' ', '0'].map(|flag| flags.contains(flag));
        let mut style = Style { plus, minus, sharp, space, zero, ..Style::default() };
        self.rest = after_flags;
        let mut is_index_good = self.index();
        if self.eat('*') {
            let width = self.starred("%!(BADWIDTH)")?.unwrap_or(0);
            style.minus |= width < 0;
            style.width = width.unsigned_abs() as usize;
        } else {
            style.width = self.digits().unwrap_or(0);
        }
        if self.rest.len() > 1 && self.eat('.') {
            is_index_good &= self.index();
            style.precision = match self.eat('*') {
                true => self.starred("%!(BADPREC)")?.and_then(|precision| precision.try_into().ok()),
                false => Some(self.digits().unwrap_or(0)),
            };
        }
        is_index_good &= self.index();
        let Some(verb) = self.rest.chars().next() else { return self.text.push("%!(NOVERB)") };
        self.eat(verb);
        style.plus &= verb != 'v';
        match self.values.get(self.next) {
            _ if verb == '%' => self.text.push('%'),
            _ if !is_index_good => self.text.push(format_args!("%!{verb}(BADINDEX)")),
            None => self.text.push(format_args!("%!{verb}(MISSING)")),
            Some(value) => {
                self.next += 1;
                self.text.push(Operand::of(value)?.print(verb, style))
            }
        }
    }

    fn finish(mut self) -> Result<Text> {
        self.text.push(self.rest)?;
        if !self.is_reordered && self.next < self.values.len() {
            for (index, value) in self.values[self.next..].iter().enumerate() {
                let start = if index == 0 { "%!(EXTRA " } else { ", " };
                self.text.push(format_args!("{start}{}", Operand::of(value)?.with_type(Style::default())))?;
            }
            self.text.push(')')?;
        }
        Ok(self.text)
    }

    fn eat(&mut self, c: char) -> bool {
        self.rest.strip_prefix(c).inspect(|rest| self.rest = rest).is_some()
    }

    /// At a number that is far too large, Go drops the rest of the format.
    fn digits(&mut self) -> Option<usize> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits.parse().ok().filter(|number| number / 10 <= WIDEST);
        self.rest = if number.is_none() && !digits.is_empty() { "" } else { rest };
        number
    }

    /// Follows an index such as `[2]`. False if there is one, and it names no value.
    fn index(&mut self) -> bool {
        if !self.eat('[') {
            return true;
        }
        self.is_reordered = true;
        let Some((written, rest)) = self.rest.split_once(']') else { return false };
        self.rest = rest;
        let position = written.parse().ok().filter(|position| (1..=self.values.len()).contains(position));
        position.inspect(|position| self.next = position - 1).is_some()
    }

    /// The number that a `*` takes from the values.
    fn starred(&mut self, complaint: &str) -> Result<Option<i128>> {
        let value = self.values.get(self.next).inspect(|_| self.next += 1);
        match value {
            Some(&Value::Number(Number::Integer(number))) if number.unsigned_abs() <= WIDEST as u128 => {
                Ok(Some(number))
            }
            _ => self.text.push(complaint).map(|()| None),
        }
    }
}

enum Operand<'a> {
    Integer(i128),
    Float(f64),
    Text(Cow<'a, str>),
}

impl<'a> Operand<'a> {
    fn of(value: &'a Value) -> Result<Self> {
        Ok(match value {
            Value::Number(Number::Integer(integer)) => Self::Integer(*integer),
            Value::Number(Number::Float(float)) => Self::Float(*float),
            Value::String(text) => Self::Text(Cow::Borrowed(text)),
            other => Self::Text(Text::of(other)?.into()),
        })
    }

    fn type_name(&self) -> &'static str {
        match self {
            Self::Integer(_) => "int",
            Self::Float(_) => "float64",
            Self::Text(_) => "string",
        }
    }

    fn with_type(&self, style: Style) -> String {
        format!("{}={}", self.type_name(), self.print('v', Style { sharp: false, ..style }))
    }

    fn print(&self, verb: char, style: Style) -> String {
        let printed = match self {
            _ if verb == 'T' => style.text('s', self.type_name()),
            Self::Integer(integer) => style.integer(verb, *integer),
            Self::Float(float) => style.float(verb, *float),
            Self::Text(text) => style.text(verb, text),
        };
        printed.unwrap_or_else(|| format!("%!{verb}({})", self.with_type(style)))
    }
}

/// Each gives None for a verb that is not for its type.
impl Style {
    fn text(self, verb: char, text: &str) -> Option<String> {
        let most = self.precision.unwrap_or(usize::MAX);
        let cut = text.char_indices().nth(most).map_or(text, |(end, _)| &text[..end]);
        let is_raw = || !cut.contains(|c: char| c == '`' || (c.is_control() && c != '\t'));
        Some(self.padded(&match verb {
            'v' if self.sharp => Quoted::new(cut).to_string(),
            's' | 'v' => cut.into(),
            'q' if self.sharp && is_raw() => format!("`{cut}`"),
            'q' => Quoted { is_ascii: self.plus, ..Quoted::new(cut) }.to_string(),
            'x' => self.hex(&text.as_bytes()[..most.min(text.len())]),
            'X' => self.hex(&text.as_bytes()[..most.min(text.len())]).to_uppercase(),
            _ => return None,
        }))
    }

    fn hex(self, bytes: &[u8]) -> String {
        let prefix = if self.sharp { "0x" } else { "" };
        let groups = bytes.chunks(if self.space { 1 } else { usize::MAX });
        let spaced: String = groups.map(|group| format!(" {prefix}{}", HEXLOWER.encode(group))).collect();
        spaced.trim_start().into()
    }

    fn integer(self, verb: char, integer: i128) -> Option<String> {
        let size = integer.unsigned_abs();
        let character = u32::try_from(integer).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        let character = character.to_string();
        let (prefix, digits) = match verb {
            'd' | 'v' => ("", format!("{size}")),
            's' if i64::try_from(integer).is_err() => ("", format!("{size}")),
            'b' => ("0b", format!("{size:b}")),
            'o' => ("0", format!("{size:o}")),
            'O' => ("0o", format!("{size:o}")),
            'x' => ("0x", format!("{size:x}")),
            'X' => ("0X", format!("{size:X}")),
            'c' => return Some(self.padded(&character)),
            'q' => return Some(self.padded(&Quoted { text: &character, mark: '\'', is_ascii: self.plus }.to_string())),
            'U' => return Some(self.padded(&format!("U+{:04X}", integer as u64))),
            _ => return None,
        };
        let prefix = if self.sharp || verb == 'O' { prefix } else { "" };
        let digits = if size == 0 && self.precision == Some(0) { "" } else { &digits };
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let style = Self { zero: self.zero && self.precision.is_none(), ..self };
        Some(style.signed(integer < 0, prefix, &(zeros + digits)))
    }

    fn float(self, verb: char, float: f64) -> Option<String> {
        let size = float.abs();
        let digits = match verb {
            'f' | 'F' => fixed(size, self.precision.unwrap_or(6)),
            'e' | 'E' => with_exponent(scientific(size, Some(self.precision.unwrap_or(6)))),
            'g' | 'G' | 'v' => general(size, self.precision),
            'x' | 'X' => hexadecimal(size),
            _ => return None,
        };
        let digits = if verb.is_uppercase() { digits.to_uppercase() } else { digits };
        Some(self.signed(float.is_sign_negative(), "", &digits))
    }

    /// Zeros go between the sign and the digits.
    fn signed(self, is_negative: bool, prefix: &str, digits: &str) -> String {
        let signs = [(is_negative, "-"), (self.plus, "+"), (self.space, " ")];
        let sign = signs.into_iter().find_map(|(applies, sign)| applies.then_some(sign)).unwrap_or_default();
        let zeros = if self.zero && !self.minus { self.width.saturating_sub(sign.len() + digits.len()) } else { 0 };
        self.padded(&format!("{sign}{prefix}{}{digits}", "0".repeat(zeros)))
    }

    fn padded(self, text: &str) -> String {
        let missing = self.width.saturating_sub(text.chars().count());
        match (self.minus, self.zero) {
            (true, _) => text.to_owned() + &" ".repeat(missing),
            (false, true) => "0".repeat(missing) + text,
            (false, false) => " ".repeat(missing) + text,
        }
    }
}

fn fixed(size: f64, decimals: usize) -> String {
    format!("{size:.*}{}", decimals.min(MOST_DECIMALS), "0".repeat(decimals.saturating_sub(MOST_DECIMALS)))
}

/// The mantissa and the exponent. Without a number of decimals, it has as few as tell it from other floats.
fn scientific(size: f64, decimals: Option<usize>) -> (String, i32) {
    let text = decimals.map_or_else(|| format!("{size:e}"), |it| format!("{size:.*e}", it.min(MOST_DECIMALS)));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let zeros = "0".repeat(decimals.unwrap_or(0).saturating_sub(MOST_DECIMALS));
    (format!("{mantissa}{zeros}"), exponent.parse().unwrap_or(0))
}

fn with_exponent((mantissa, exponent): (String, i32)) -> String {
    format!("{mantissa}e{exponent:+03}")
}

/// Such as `0x1.8p+00`.
fn hexadecimal(size: f64) -> String {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let (biased, fraction) = (size.to_bits() >> FRACTION_BITS, size.to_bits() % (1 << FRACTION_BITS));
    let exponent = if size == 0.0 { 0 } else { biased.max(1).cast_signed() - 1023 };
    let mantissa = format!("{}.{fraction:013x}", biased.min(1));
    format!("0x{}p{exponent:+03}", mantissa.trim_end_matches('0').trim_end_matches('.'))
}

/// With an exponent only where that is large or small.
fn general(size: f64, precision: Option<usize>) -> String {
    let precision = precision.map(|precision| precision.clamp(1, MOST_DECIMALS));
    let (mantissa, exponent) = scientific(size, precision.map(|precision| precision - 1));
    let mantissa =
        if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { &mantissa };
    if !(-4..precision.unwrap_or(6) as i32).contains(&exponent) {
        return with_exponent((mantissa.into(), exponent));
    }
    let decimals = mantissa.len().saturating_sub("0.".len()) as i32;
    fixed(size, (decimals - exponent).try_into().unwrap_or(0))
}
