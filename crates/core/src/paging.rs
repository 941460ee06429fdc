//! Cuts a listing into pages.

use std::sync::Arc;

use aws_smithy_types::base64;
use mocklord_wire::error::{Code, Result};
use mocklord_wire::{ensure, error};

use crate::code;
use crate::store::{Key, Resource};

/// Which page a request asks for. With no limit, it is all that is left.
#[derive(Debug)]
pub struct Paging {
    limit: Option<i32>,
    token: Option<String>,
    /// The service's error code for a bad limit or token.
    code: Code,
}

/// Items, and the token for the rest.
pub type Page<T> = (Vec<T>, Option<String>);

impl Paging {
    pub fn new(limit: Option<i32>, token: Option<String>) -> Self {
        Self { limit, token: token.filter(|token| !token.is_empty()), code: code::INVALID_PARAMETER_VALUE }
    }

    /// For an action that has no pages.
    pub fn none() -> Self {
        Self::new(None, None)
    }

    pub fn refusing_with(self, code: Code) -> Self {
        Self { code, ..self }
    }

    /// The key of the last item of the page before.
    pub fn after(&self) -> Result<Option<String>> {
        let Some(token) = &self.token else { return Ok(None) };
        let text = base64::decode(token).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let key = text.as_deref().and_then(|text| text.strip_prefix("after "));
        key.map(|key| Some(key.to_owned()))
            .ok_or_else(|| error!(self.code, "The pagination token '{token}' is not valid"))
    }

    /// A page of items that are sorted by key. The token holds a key, so changes between pages lose no item.
    pub fn by_key<K: AsRef<str>, T>(&self, items: impl IntoIterator<Item = (K, T)>) -> Result<Page<T>> {
        let (mut cursor, mut items, mut page) = (self.cursor()?, items.into_iter(), Vec::new());
        while let Some((key, item)) = items.next().filter(|_| !cursor.has_more()) {
            if cursor.takes(key.as_ref()) {
                page.push(item);
            }
        }
        Ok((page, cursor.token()))
    }

    pub(super) fn cursor(&self) -> Result<Cursor> {
        let limit = self.limit.unwrap_or(i32::MAX);
        ensure!(limit > 0, self.code, "The page size {limit} is not valid: it must be greater than 0");
        Ok(Cursor { after: self.after()?, room: limit, last: String::new() })
    }

    /// A page of resources, in the order in which the store gives them.
    pub fn by_id<T: Resource>(&self, records: impl IntoIterator<Item = Arc<T>>) -> Result<Page<Arc<T>>> {
        self.by_key(records.into_iter().map(|record| (Key::of(record.id()).name, record)))
    }

    /// A page of items that have an order and no key.
    pub fn by_position<T>(&self, items: impl IntoIterator<Item = T>) -> Result<Page<T>> {
        self.by_key(items.into_iter().enumerate().map(|(position, item)| (format!("{position:010}"), item)))
    }
}

/// Decides which of a listing's items are on the page.
pub(super) struct Cursor {
    after: Option<String>,
    /// Negative once an item has not fitted.
    room: i32,
    /// The key of the item that filled the page.
    last: String,
}

impl Cursor {
    pub fn takes(&mut self, key: &str) -> bool {
        if self.after.as_deref().is_some_and(|after| key <= after) {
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
        self.has_more().then(|| base64::encode(format!("after {}", self.last)))
    }
}
