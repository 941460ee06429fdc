//! Cuts a listing into pages.
//!
//! A token holds the key of the last item shown, so a change between two pages loses no item. A listing starts from
//! [`Paging::records`] or one of its siblings, which begin at that key, so a page costs the same wherever it lies.

use std::fmt::Display;
use std::sync::Arc;

use aws_smithy_types::base64;
use mocklord_wire::error::{About, Code, Result};
use mocklord_wire::{ensure, refuse};
use smol_str::{SmolStr, format_smolstr};

use crate::code;
use crate::ids::Id;
use crate::store::{Alias, Key, Resource, Snapshot};

const TOKEN_PREFIX: &str = "after ";

/// Which page a request asks for. With no limit, it is all that is left.
#[derive(Debug)]
pub struct Paging {
    limit: Option<i32>,
    start: Start,
    /// The service's error code for a bad limit or token.
    code: Code,
}

#[derive(Debug)]
enum Start {
    First,
    After(String),
    BadToken(String),
}

/// Items, and the token for the rest.
pub type Page<T> = (Vec<T>, Option<String>);

/// Resources in the order of their keys.
pub type Records<'a, T> = Box<dyn Iterator<Item = Arc<T>> + 'a>;

impl Paging {
    pub fn new(limit: Option<i32>, token: Option<String>) -> Self {
        let start = match token.filter(|token| !token.is_empty()) {
            None => Start::First,
            Some(token) => key_in(&token).map_or(Start::BadToken(token), Start::After),
        };
        Self { limit, start, code: code::INVALID_PARAMETER_VALUE }
    }

    /// For an action that has no pages.
    pub fn none() -> Self {
        Self::new(None, None)
    }

    /// Sets the size of a page for which the request gives none.
    pub fn default_size(self, size: i32) -> Self {
        Self { limit: self.limit.or(Some(size)), ..self }
    }

    pub fn refusing_with(self, code: Code) -> Self {
        Self { code, ..self }
    }

    /// The key of the last item of the page before.
    pub fn after(&self) -> Option<&str> {
        match &self.start {
            Start::After(key) => Some(key),
            Start::First | Start::BadToken(_) => None,
        }
    }

    /// The stored `T`s that no earlier page has shown.
    pub fn records<'a, T: Resource>(&self, cx: &'a Snapshot) -> Records<'a, T> {
        Box::new(cx.all_after(self.after()))
    }

    /// Like [`records`](Self::records), for those that link to the target.
    pub fn linked<'a, T: Resource, U: Resource>(&self, cx: &'a Snapshot, target: &Id<U>) -> Records<'a, T> {
        Box::new(cx.linked_after(target, self.after()))
    }

    /// Like [`records`](Self::records), for those that share an alias.
    pub fn all_by<'a, T: Resource>(&self, cx: &'a Snapshot, alias: &Alias<T>, value: &dyn Display) -> Records<'a, T> {
        Box::new(cx.all_by_after(alias, value, self.after()))
    }

    /// The resources that a request names, or [`records`](Self::records) if it names none.
    pub fn named_or_all<'a, T: Resource>(
        &self,
        cx: &'a Snapshot,
        named: impl IntoIterator<Item = Arc<T>>,
    ) -> Records<'a, T> {
        let mut named = in_order(named).peekable();
        if named.peek().is_some() { Box::new(named) } else { self.records(cx) }
    }

    /// [`records`](Self::records), merged with resources that are not stored here, such as those that AWS provides.
    pub fn records_with<'a, T: Resource>(
        &self,
        cx: &'a Snapshot,
        others: impl IntoIterator<Item = Arc<T>>,
    ) -> Records<'a, T> {
        let mut stored = self.records::<T>(cx).peekable();
        let mut others = in_order(others).peekable();
        Box::new(std::iter::from_fn(move || match (stored.peek(), others.peek()) {
            (Some(own), Some(other)) if key_of(&**other) < key_of(&**own) => others.next(),
            _ => stored.next().or_else(|| others.next()),
        }))
    }

    /// A page of items that are sorted by key.
    pub fn by_key<K: AsRef<str>, T>(&self, items: impl IntoIterator<Item = (K, T)>) -> Result<Page<T>> {
        let mut cursor = self.cursor()?;
        let mut page = Vec::new();
        for (key, item) in items {
            if cursor.takes(key.as_ref()) {
                page.push(item);
            } else if cursor.has_more() {
                break;
            }
        }
        Ok((page, cursor.token()))
    }

    /// A page of resources, in the order in which the store gives them.
    pub fn by_id<T: Resource>(&self, records: impl IntoIterator<Item = Arc<T>>) -> Result<Page<Arc<T>>> {
        self.by_key(records.into_iter().map(|record| (key_of(&*record), record)))
    }

    /// Like [`by_id`](Self::by_id), with each resource as its Describe action shows it.
    pub fn described<T: Resource>(
        &self,
        cx: &Snapshot,
        records: impl IntoIterator<Item = Arc<T>>,
    ) -> Result<Page<T::Description>> {
        let (records, token) = self.by_id(records)?;
        Ok((records.iter().map(|record| record.describe(cx)).collect(), token))
    }

    /// A page of a list that no call can change, such as one from the catalog.
    pub fn by_position<T>(&self, items: impl IntoIterator<Item = T>) -> Result<Page<T>> {
        self.by_key(numbered(items))
    }

    pub(super) fn cursor(&self) -> Result<Cursor<'_>> {
        let limit = self.limit.unwrap_or(i32::MAX);
        ensure!(
            limit > 0,
            self.code,
            [About::Request],
            "The page size {limit} is not valid: it must be greater than 0"
        );
        if let Start::BadToken(token) = &self.start {
            refuse!(self.code, [About::Request], "The pagination token '{token}' is not valid");
        }
        Ok(Cursor { after: self.after(), room: limit, last: String::new() })
    }
}

fn key_in(token: &str) -> Option<String> {
    let text = String::from_utf8(base64::decode(token).ok()?).ok()?;
    text.strip_prefix(TOKEN_PREFIX).map(str::to_owned)
}

/// What the store sorts a resource by.
pub fn key_of<T: Resource>(record: &T) -> SmolStr {
    Key::of(record.id()).name
}

/// Resources sorted by key, and each once.
pub fn in_order<'a, T: Resource>(records: impl IntoIterator<Item = Arc<T>>) -> Records<'a, T> {
    let mut records = Vec::from_iter(records);
    let mut order: Vec<(SmolStr, usize)> = records.iter().map(|record| key_of(&**record)).zip(0..).collect();
    order.sort_unstable();
    order.dedup_by(|later, earlier| later.0 == earlier.0);
    records = order.into_iter().map(|(_, index)| Arc::clone(&records[index])).collect();
    Box::new(records.into_iter())
}

/// The items of a short list with their keys, sorted for [`Paging::by_key`].
pub fn sorted<T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> String) -> Vec<(String, T)> {
    let mut keyed: Vec<_> = items.into_iter().map(|item| (key(&item), item)).collect();
    keyed.sort_by(|(a, _), (b, _)| a.cmp(b));
    keyed
}

/// Items keyed by their positions. Only a list that loses no item, and grows at its end, keeps those.
pub fn numbered<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (SmolStr, T)> {
    items.into_iter().enumerate().map(|(position, item)| (format_smolstr!("{position:010}"), item))
}

/// A key under which higher numbers come first, for versions.
pub fn descending(number: i64) -> String {
    format!("{:020}", i64::MAX.abs_diff(number))
}

/// Decides which of a listing's items are on the page.
pub(super) struct Cursor<'a> {
    after: Option<&'a str>,
    /// Negative once an item has not fitted.
    room: i32,
    /// The key of the item that filled the page.
    last: String,
}

impl Cursor<'_> {
    pub fn takes(&mut self, key: &str) -> bool {
        if self.after.is_some_and(|after| key <= after) {
            return false;
        }
        self.room -= 1;
        if self.room == 0 {
            key.clone_into(&mut self.last);
        }
        !self.has_more()
    }

    pub fn has_more(&self) -> bool {
        self.room < 0
    }

    pub fn token(self) -> Option<String> {
        self.has_more().then(|| base64::encode([TOKEN_PREFIX, &self.last].concat()))
    }
}
