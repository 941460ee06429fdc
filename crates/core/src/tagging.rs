//! What a service allows in tags.

use mocklord_wire::ensure;
use mocklord_wire::error::{Code, Result};

use super::rules::TAG_FORMAT;
use crate::paging::{Page, Paging};
use crate::store::{Snapshot, Stored, Tags, Tx};
use crate::{admit, limits};

const MOST_TAGS: usize = 50;
const LONGEST_KEY: usize = 128;
const LONGEST_VALUE: usize = 256;

pub struct TagRules {
    /// The error code for a key or a value that is not allowed.
    pub invalid: Code,
    /// The error code for too many tags on one resource.
    pub too_many: Code,
    /// Whether only letters, digits, spaces and `_.:/=+-@` are allowed, as in most services but EC2.
    pub is_restricted: bool,
}

impl TagRules {
    /// The tags with these added or overwritten.
    pub fn add<'a>(
        &self,
        cx: &Snapshot,
        mut tags: Tags,
        new: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Tags> {
        for (key, value) in new {
            self.check(cx, key, value)?;
            tags.insert(key, value);
        }
        admit!(
            cx,
            TAG_FORMAT,
            tags.len() <= MOST_TAGS,
            self.too_many,
            "A resource cannot have more than {MOST_TAGS} tags"
        );
        let size: usize = tags.iter().map(|(key, value)| key.len() + value.len()).sum();
        let limit = limits::TAGS;
        ensure!(size <= limit || cx.is_admitted(), self.too_many, "A resource's tags cannot exceed {limit} bytes");
        Ok(tags)
    }

    fn check(&self, cx: &Snapshot, key: &str, value: &str) -> Result<()> {
        let is_reserved = key.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("aws:"));
        admit!(
            cx,
            TAG_FORMAT,
            !is_reserved,
            self.invalid,
            "Tag keys starting with 'aws:' are reserved for internal use: '{key}'"
        );
        for (what, text, lengths) in [("key", key, 1..=LONGEST_KEY), ("value", value, 0..=LONGEST_VALUE)] {
            let (shortest, longest) = (lengths.start(), lengths.end());
            let fits = lengths.contains(&text.chars().count());
            admit!(
                cx,
                TAG_FORMAT,
                fits,
                self.invalid,
                "Tag {what} '{text}' must be {shortest} to {longest} characters long"
            );
            let is_plain =
                |c: char| c.is_alphanumeric() || (c.is_whitespace() && !c.is_control()) || "_.:/=+-@".contains(c);
            admit!(
                cx,
                TAG_FORMAT,
                !self.is_restricted || text.chars().all(is_plain),
                self.invalid,
                "Tag {what} '{text}' may only contain letters, digits, white space and _ . : / = + - @"
            );
        }
        Ok(())
    }
}

/// A service's own shape of a tag. Implement it with [`tag_shape!`].
pub trait TagShape {
    fn new(key: &str, value: &str) -> Self;
    fn pair(&self) -> (&str, &str);
}

#[macro_export]
macro_rules! tag_shape {
    ($shape:ty { $key:ident, $value:ident }) => {
        impl $crate::tagging::TagShape for $shape {
            fn new(key: &str, value: &str) -> Self {
                Self { $key: Some(key.into()), $value: Some(value.into()) }
            }

            fn pair(&self) -> (&str, &str) {
                (self.$key.as_deref().unwrap_or_default(), self.$value.as_deref().unwrap_or_default())
            }
        }
    };
}

impl TagRules {
    /// The tags that a request gives to the resource that it creates.
    pub fn requested(&self, cx: &Snapshot, tags: &[impl TagShape]) -> Result<Tags> {
        self.add(cx, Tags::default(), tags.iter().map(TagShape::pair))
    }

    pub fn tag(&self, tx: &mut Tx, id: &impl Stored, tags: &[impl TagShape]) -> Result<()> {
        let tags = self.add(tx, tx.tags(id), tags.iter().map(TagShape::pair))?;
        tx.set_tags(id, tags);
        Ok(())
    }
}

pub fn untag(tx: &mut Tx, id: &impl Stored, keys: &[String]) {
    let mut tags = tx.tags(id);
    keys.iter().for_each(|key| tags.remove(key));
    tx.set_tags(id, tags);
}

/// One page of a resource's tags.
pub fn paged<S: TagShape>(tags: &Tags, paging: &Paging) -> Result<Page<S>> {
    paging.by_key(tags.iter().map(|(key, value)| (key, S::new(key, value))))
}

/// Tags as a member of a reply.
pub fn listed<S: TagShape>(tags: &Tags) -> Vec<S> {
    tags.iter().map(|(key, value)| S::new(key, value)).collect()
}
