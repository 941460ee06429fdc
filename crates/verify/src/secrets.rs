//! The values that no report, log or settings file may show.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aho_corasick::AhoCorasick;
use serde_json::Value as Json;

use crate::text::{is_distinctive, scalars};

/// What Terraform shows too.
const MASK: &str = "(sensitive value)";
/// A shorter text tells nothing, and would be found everywhere.
const SHORTEST: usize = 3;
/// One that is shorter than this is masked only where it is no part of a longer name.
const WORD: usize = 8;
/// A long one is looked for in pieces, since a message may quote only its start.
const PIECE: usize = 40;
const MOST_PIECES: usize = 400;
/// Words in the name of a URL's parameter that holds a credential.
const CREDENTIALS: &[&str] = &["key", "password", "secret", "signature", "token"];

/// Its clones share their values.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<BTreeSet<String>>>);

impl Secrets {
    /// Adds a text, in each form in which a message may show it.
    pub fn add(&self, text: &str) {
        let escaped = Json::from(text).to_string();
        let on_one_line = Vec::from_iter(text.split_whitespace()).join(" ");
        let forms = [text, &escaped[1..escaped.len() - 1], &on_one_line];
        let forms = forms.into_iter().filter(|form| form.len() >= SHORTEST && !matches!(*form, "true" | "false"));
        self.values().extend(forms.flat_map(pieces));
    }

    /// Adds all that lies in a value. A text that is a JSON document may be taken apart, so what is in it counts too.
    pub fn add_value(&self, value: &Json) {
        for text in scalars(value) {
            self.add(&text);
            let within = serde_json::from_str(&text).ok().filter(Json::is_object).map(|json| scalars(&json));
            within.iter().flatten().filter(|text| is_distinctive(text)).for_each(|text| self.add(text));
        }
    }

    /// Adds the parts of a secret that a message quotes, such as the name in an ARN.
    pub fn add_quoted(&self, message: &str, secret: &str) {
        let secret = secret.to_lowercase();
        let words = message.split(|c: char| c.is_whitespace() || "\"'`,;()[]{}=".contains(c));
        let words = words.map(|word| word.trim_end_matches(['.', ':'])).filter(|word| is_distinctive(word));
        let is_quoted = |word: &&str| !word.chars().all(char::is_alphabetic) && secret.contains(&word.to_lowercase());
        words.filter(is_quoted).for_each(|word| self.add(word));
    }

    /// Adds the values that another set has by now.
    pub(crate) fn add_all(&self, other: &Self) {
        let values = other.values().clone();
        self.values().extend(values);
    }

    /// For the values so far.
    pub fn redactor(&self) -> Redactor {
        Redactor(AhoCorasick::builder().ascii_case_insensitive(true).build(&*self.values()).ok())
    }

    fn values(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn pieces(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().take(PIECE * MOST_PIECES).collect();
    let last = &characters[characters.len().saturating_sub(PIECE)..];
    characters.chunks_exact(PIECE).chain([last]).map(String::from_iter).collect()
}

/// None if there are too many secrets to look for, and then nothing is shown.
pub struct Redactor(Option<AhoCorasick>);

impl Redactor {
    /// The text without the secrets, and without the credentials in any URL.
    pub fn redact(&self, text: &str) -> String {
        self.replace(text, MASK)
    }

    /// Like [`redact`](Self::redact), with another mask.
    pub fn replace(&self, text: &str, mask: &str) -> String {
        let mut shown = String::new();
        let mut done = 0;
        for Range { start, end } in self.find(text) {
            shown.extend([&text[done..start], mask]);
            done = end;
        }
        shown + &text[done..]
    }

    /// The parts of a text that are not to be shown, in their order. No two touch.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let Some(secrets) = &self.0 else { return Vec::from_iter(Some(0..text.len())) };
        let found = secrets.find_overlapping_iter(text).map(|found| found.range());
        let mut hidden: Vec<_> = found.filter(|range| range.len() >= WORD || stands_alone(text, range)).collect();
        hidden.extend(credentials_in_urls(text));
        hidden.sort_by_key(|range| range.start);
        hidden.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        hidden
    }
}

/// The `app` of the address `aws_lb.app` does not.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let is_of_name = |c: char| c.is_alphanumeric() || c == '_';
    !text[..range.start].ends_with(|c| is_of_name(c) || c == '.') && !text[range.end..].starts_with(is_of_name)
}

fn credentials_in_urls(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (at, separator) in text.match_indices("://") {
        let start = at + separator.len();
        let url = text[start..].split(|c: char| c.is_whitespace() || "\"'".contains(c)).next().unwrap_or_default();
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let user = address.rsplit_once('@').map(|(user, _)| user).filter(|user| *user != "git");
        // A password may hold a slash, and a path an at sign.
        let user = user.filter(|user| user.split('/').next().is_some_and(|it| it == *user || it.contains(':')));
        found.extend(user.map(|user| start..start + user.len()));
        let mut offset = start + address.len() + 1;
        for parameter in query.split('&') {
            let name = parameter.split_once('=').map(|(name, _)| name);
            let name = name.filter(|name| CREDENTIALS.iter().any(|word| name.to_lowercase().contains(word)));
            found.extend(name.map(|name| offset + name.len() + 1..offset + parameter.len()));
            offset += parameter.len() + 1;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn redacted(secret: impl Into<Json>, text: &str) -> String {
        let secrets = Secrets::default();
        secrets.add_value(&secret.into());
        secrets.redactor().redact(text).replace(MASK, "*")
    }

    #[test]
    fn a_secret_is_masked_in_each_form() {
        assert_eq!(redacted("Hunter\"2\n x", r#"a hunter"2 x b "Hunter\"2\n x""#), r#"a * b "*""#);
        assert_eq!(redacted(json!({"k": [r#"{"password": "s3cret!"}"#]}), "'s3cret!' is short"), "'*' is short");
        let long: String = (0..150).map(|number| format!("é{number}")).collect();
        assert_eq!(redacted(&*long, &format!("({long}) ({long:.200})")), "(*) (*)");
    }

    #[test]
    fn a_short_secret_leaves_longer_names_alone() {
        assert_eq!(redacted("app", "aws_lb.app applies for app and app-1"), "aws_lb.app applies for * and *-1");
    }

    #[test]
    fn a_url_loses_its_credentials() {
        let text = "git::https://ci:p/w@host/a.git?ref=v1&sshkey=abc, ssh://git@host/a and https://host/a@b";
        assert_eq!(
            redacted("", text),
            "git::https://*@host/a.git?ref=v1&sshkey=* ssh://git@host/a and https://host/a@b"
        );
    }
}
