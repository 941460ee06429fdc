//! Globs, which are matched as regexes.

use std::str::Chars;

use super::re2::literal;
use super::regex::is_match;
use super::{Builtin, Call, Outcome, builtin};
use crate::budget::Text;
use crate::error::{Error, Result};
use crate::value::Value;

pub const ALL: &[Builtin] = &[builtin("glob.match", 3, matches), builtin("glob.quote_meta", 1, quote_meta)];

fn matches(call: &Call) -> Outcome {
    let (glob, text) = (call.text(0)?, call.text(2)?);
    let delimiters: Vec<char> = match call.value(1) {
        Value::Null => Vec::new(),
        Value::Array(none) if none.is_empty() => vec!['.'],
        _ => call.each(1, "single characters", |delimiter| delimiter.as_str()?.parse().ok())?,
    };
    is_match(call, &format!("^(?s:{})$", as_regex(glob, &delimiters)?), text)
}

fn as_regex(glob: &str, delimiters: &[char]) -> Result<Text> {
    let excluded: String = delimiters.iter().copied().map(literal).collect();
    let any = if delimiters.is_empty() { ".".into() } else { format!("[^{excluded}]") };
    let invalid = || Error::new(format_args!("the glob `{glob}` has a bracket or a brace that is not closed"));
    let mut regex = Text::default();
    let mut open_braces = 0_usize;
    let mut characters = glob.chars();
    while let Some(c) = characters.next() {
        match c {
            '*' if characters.as_str().starts_with('*') => {
                characters.next();
                regex.push(".*")
            }
            '*' => regex.push(format_args!("{any}*")),
            '?' => regex.push(&any),
            '[' => regex.push(class(&mut characters).ok_or_else(invalid)?),
            '{' => {
                open_braces += 1;
                regex.push("(?:")
            }
            '}' if open_braces > 0 => {
                open_braces -= 1;
                regex.push(')')
            }
            ',' if open_braces > 0 => regex.push('|'),
            '\\' => regex.push(characters.next().map(literal).unwrap_or_default()),
            c => regex.push(literal(c)),
        }?;
    }
    if open_braces > 0 { Err(invalid()) } else { Ok(regex) }
}

/// After `[`: a range such as `a-z` or a list, either of which `!` negates.
fn class(characters: &mut Chars) -> Option<String> {
    let is_negated = characters.as_str().starts_with('!');
    let mut members = characters.skip(usize::from(is_negated));
    let mut class = String::from(if is_negated { "[^" } else { "[" });
    for position in 0.. {
        match members.next()? {
            ']' => break,
            '-' if position == 1 => class.push('-'),
            '\\' => class += &literal(members.next()?),
            c => class += &literal(c),
        }
    }
    Some(class + "]")
}

fn quote_meta(call: &Call) -> Outcome {
    let quoted = call.text(0)?.chars().flat_map(|c| r"*?\[]{}".contains(c).then_some('\\').into_iter().chain([c]));
    Ok(String::from_iter(quoted).into())
}
