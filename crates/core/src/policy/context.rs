//! The condition keys of a request: those that it has, those that it lacks, and those of which nobody here can tell.

use std::collections::BTreeMap;

/// Keys are found in any letter case. One of which nothing is said is absent.
#[derive(Debug, Clone, Default)]
pub struct Context {
    /// A key without values is absent.
    values: BTreeMap<String, Vec<String>>,
    /// The starts of the keys that are absent unless they have been set, though they lie within an open one.
    closed: Vec<String>,
    /// The starts of the keys that AWS may set.
    open: Vec<String>,
}

pub(super) enum Found<'a> {
    Values(&'a [String]),
    Absent,
    Unknown,
}

impl Context {
    /// One in which any key may be present, unless more is said of it.
    pub fn open() -> Self {
        Self { open: vec![String::new()], ..Self::default() }
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.set_all(key, [value.to_string()]);
    }

    /// Without values, the key is absent.
    pub fn set_all(&mut self, key: &str, values: impl IntoIterator<Item = String>) {
        self.values.insert(key.to_lowercase(), values.into_iter().collect());
    }

    pub fn set_absent(&mut self, key: &str) {
        self.set_all(key, []);
    }

    /// Sets a whole family of keys, such as those that start with `aws:RequestTag/`.
    pub fn set_tags<'a>(&mut self, start: &str, tags: impl IntoIterator<Item = (&'a str, &'a str)>) {
        tags.into_iter().for_each(|(key, value)| self.set(&format!("{start}{key}"), value));
        self.closed.push(start.to_lowercase());
    }

    /// Says that AWS may set the keys with this start, to values that are not known here.
    pub fn leave_open(&mut self, start: &str) {
        self.open.push(start.to_lowercase());
    }

    /// Adds another, whose values win.
    pub fn extend(&mut self, other: Self) {
        self.values.extend(other.values);
        self.closed.extend(other.closed);
        self.open.extend(other.open);
    }

    /// Keeps the values of these keys alone, which are given in lower case.
    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.values.retain(|key, _| is_kept(key));
    }

    pub(super) fn rewrite(&mut self, rewrite: &dyn Fn(&str) -> String) {
        self.values.values_mut().flatten().for_each(|value| *value = rewrite(value));
    }
}

/// The keys of a request, and then those of its caller.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a>(pub [&'a Context; 2]);

impl<'a> Keys<'a> {
    pub fn get(self, key: &str) -> Found<'a> {
        let key = key.to_lowercase();
        let is_among = |starts: &[String]| starts.iter().any(|start| key.starts_with(start));
        let is_open = || self.0.iter().any(|it| is_among(&it.open)) && !self.0.iter().any(|it| is_among(&it.closed));
        match self.0.iter().find_map(|context| context.values.get(&key)) {
            Some(values) if !values.is_empty() => Found::Values(values),
            None if is_open() => Found::Unknown,
            _ => Found::Absent,
        }
    }
}
