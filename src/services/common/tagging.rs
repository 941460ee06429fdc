//! What a service allows in tags.

use super::rules::TAG_FORMAT;
use crate::error::Result;
use crate::store::{Snapshot, Tags, admit};

const MOST_TAGS: usize = 50;
const LONGEST_KEY: usize = 128;
const LONGEST_VALUE: usize = 256;

pub struct TagRules {
    /// The error code for a key or a value that is not allowed.
    pub invalid: &'static str,
    /// The error code for too many tags on one resource.
    pub too_many: &'static str,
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
