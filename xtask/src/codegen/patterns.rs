//! The patterns of a service's texts, translated from Java's syntax into that of the `regex` crates.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use heck::ToShoutySnakeCase;
use regex_automata::meta::Regex;

use super::HEADER;
use super::botocore::Reference;
use super::plan::Plan;
use super::settings::fits;

/// What Java spells otherwise, or means otherwise: its named classes hold only ASCII.
const SPELLINGS: &[(&str, &str)] = &[
    (r"\d", "[0-9]"),
    (r"\D", "[^0-9]"),
    (r"\s", "[[:space:]]"),
    (r"\S", "[[:^space:]]"),
    (r"\w", "[[:word:]]"),
    (r"\W", "[[:^word:]]"),
    (r"\p{Alnum}", "[[:alnum:]]"),
    (r"\p{Alpha}", "[[:alpha:]]"),
    (r"\p{ASCII}", "[[:ascii:]]"),
    (r"\p{Digit}", "[[:digit:]]"),
    (r"\p{Graph}", "[[:graph:]]"),
    (r"\p{Lower}", "[[:lower:]]"),
    (r"\p{Print}", "[[:print:]]"),
    (r"\p{Punct}", "[[:punct:]]"),
    (r"\p{Space}", "[[:space:]]"),
    (r"\p{Upper}", "[[:upper:]]"),
    (r"\uD800\uDC00-\uDBFF\uDFFF", r"\u{10000}-\u{10FFFF}"),
    (r"\<", "<"),
    (r"\>", ">"),
    (r"\~", r"\~"),
    ("~", r"\~"),
    (r"\-", r"\-"),
    (r"\\", r"\\"),
];

/// A model's pattern that requests are held to.
pub struct Pattern<'m> {
    /// The name of the text's shape.
    shape: &'m str,
    source: &'m str,
}

impl<'m> Pattern<'m> {
    /// That of a member's text, or of the texts in its list or map.
    pub fn of(plan: &Plan<'m>, member: &'m Reference) -> Option<Self> {
        let shape = plan.shape(member);
        if let Some(element) = shape.element() {
            return Self::of(plan, element);
        }
        let is_checked = !plan.settings.unchecked_patterns.iter().any(|entry| fits(entry, &member.shape));
        let source = shape.pattern.as_deref().filter(|_| is_checked && shape.values.is_empty())?;
        Some(Self { shape: &member.shape, source })
    }

    /// The name of its static.
    pub fn name(&self) -> String {
        self.shape.to_shouty_snake_case()
    }

    fn render(&self, plan: &Plan) -> Result<String> {
        let Self { shape, source } = *self;
        let translation = translate(plan.settings.patterns.get(shape).map_or(source, String::as_str));
        let translation = translation.with_context(|| {
            format!("the pattern of {shape} needs an entry in the settings' `patterns` or `unchecked_patterns`")
        })?;
        Ok(format!("pub static {}: Pattern = Pattern::new({source:?}, {translation:?});\n", self.name()))
    }
}

/// The file with the patterns that the service's requests can meet.
pub fn render(plan: &Plan) -> Result<String> {
    for entry in plan.settings.unchecked_patterns.iter().chain(plan.settings.patterns.keys()) {
        let is_known = plan.model.shapes.iter().any(|(name, shape)| shape.pattern.is_some() && fits(entry, name));
        ensure!(is_known, "the settings name a pattern of {entry}, and the model has none");
    }
    let members = plan.items.values().filter(|item| item.is_decoded).flat_map(|item| item.shape.members.values());
    let patterns = members.filter_map(|member| Pattern::of(plan, member));
    let by_shape: BTreeMap<_, _> = patterns.map(|pattern| (pattern.shape, pattern)).collect();
    let statics: String = by_shape.values().map(|pattern| pattern.render(plan)).collect::<Result<_>>()?;
    Ok(format!("{HEADER}\nuse super::*;\n\n{statics}").trim_end().to_owned() + "\n")
}

/// AWS's validators match the whole text. A dot takes line ends too, since refusing those may not be meant.
fn translate(java: &str) -> Result<String> {
    let mut body = String::new();
    let mut rest = java;
    while let Some(next) = rest.chars().next() {
        ensure!(!rest.starts_with("--"), "`--` in a class is a range in Java, and a difference in Rust");
        let own = &rest[..next.len_utf8()];
        let (from, to) = SPELLINGS.iter().copied().find(|(from, _)| rest.starts_with(from)).unwrap_or((own, own));
        body += to;
        rest = &rest[from.len()..];
    }
    let translation = format!("^(?s:{body})$");
    Regex::new(&translation)?;
    Ok(translation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translation_means_what_java_does() {
        for (java, allowed, refused) in [
            (r"[\w+=,.@-]+", "a_1@b", "é"),
            (r"a|b", "b", "ab"),
            (r"^\d{2}$", "42", "٤٢"),
            (r".*\S.*", "\na\n", " \t"),
            (r"\p{Print}+", "a b", "a\tb"),
            (r"[\p{L}\p{Z}]*", "é ü", "é!"),
            (r"[\u0020-\uD7FF\uD800\uDC00-\uDBFF\uDFFF]*", "a😀", "\u{1}"),
            (r"\\d\<", r"\d<", "1<"),
            (r"[a~~b]", "~", "c"),
        ] {
            let regex = Regex::new(&translate(java).unwrap()).unwrap();
            assert!(regex.is_match(allowed) && !regex.is_match(refused), "{java}");
        }
    }

    #[test]
    fn what_has_no_translation_is_an_error() {
        for java in [r"(?!-)[a-z-]+", r"(a)\1", r"[+--]", r"\p{javaLowerCase}", r"\uD800"] {
            assert!(translate(java).is_err(), "{java}");
        }
    }
}
