//! What a service allows in tags, and the handlers that set and list them.

use std::collections::BTreeMap;

use mocklord_wire::ensure;
use mocklord_wire::error::{About, Code, Result};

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
            [Tags],
            "A resource cannot have more than {MOST_TAGS} tags"
        );
        let size: usize = tags.iter().map(|(key, value)| key.len() + value.len()).sum();
        let limit = limits::TAGS;
        ensure!(
            size <= limit || cx.is_admitted(),
            self.too_many,
            [About::OwnLimit],
            "A resource's tags cannot exceed {limit} bytes"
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
            [Key, About::value(key)],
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
                [About::parameter(what), About::value(text)],
                "Tag {what} '{text}' must be {shortest} to {longest} characters long"
            );
            let is_plain =
                |c: char| c.is_alphanumeric() || (c.is_whitespace() && !c.is_control()) || "_.:/=+-@".contains(c);
            admit!(
                cx,
                TAG_FORMAT,
                !self.is_restricted || text.chars().all(is_plain),
                self.invalid,
                [About::parameter(what), About::value(text)],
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

/// The tags of a request or a reply: a list of a service's own shape, or a map.
pub trait TagList {
    fn pairs(&self) -> impl Iterator<Item = (&str, &str)>;
}

impl<S: TagShape> TagList for [S] {
    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().map(TagShape::pair)
    }
}

impl<S: TagShape> TagList for Vec<S> {
    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.as_slice().pairs()
    }
}

impl TagList for BTreeMap<String, String> {
    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

/// An entry of a map.
impl TagShape for (String, String) {
    fn new(key: &str, value: &str) -> Self {
        (key.into(), value.into())
    }

    fn pair(&self) -> (&str, &str) {
        (&self.0, &self.1)
    }
}

impl TagRules {
    /// The tags that a request gives to the resource that it creates.
    pub fn requested(&self, cx: &Snapshot, tags: &(impl TagList + ?Sized)) -> Result<Tags> {
        self.add(cx, Tags::default(), tags.pairs())
    }

    pub fn tag(&self, tx: &mut Tx, id: &impl Stored, tags: &(impl TagList + ?Sized)) -> Result<()> {
        let tags = self.add(tx, tx.tags(id), tags.pairs())?;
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

/// Tags as a member of a reply that is a map.
pub fn mapped(tags: &Tags) -> BTreeMap<String, String> {
    listed::<(String, String)>(tags).into_iter().collect()
}

/// Defines the handlers that tag a resource, untag it and list its tags. The first line has the service's [`TagRules`],
/// and finds the resource that a request names. After `=>` comes the reply, made from the resource's tags and the
/// request. A handler without one gives an empty reply.
///
/// ```text
/// tag_actions! {
///     TAGS, |cx, input| cx.by_arn::<Topic>(&input.resource_arn)?;
///     tag tag_resource(TagResourceInput);
///     untag untag_resource(UntagResourceInput);
///     list list_tags_for_resource(ListTagsForResourceInput) => |tags| api::ListTagsOutput { tags: listed(&tags) };
/// }
/// ```
#[macro_export]
#[allow(clippy::crate_in_macro_def, reason = "the types are those of the calling service")]
macro_rules! tag_actions {
    (@handle list) => { &$crate::store::Snapshot };
    (@handle $verb:ident) => { &mut $crate::store::Tx };
    (@tag $rules:expr, $tx:ident, $resource:ident, $input:ident) => { $rules.tag($tx, &$resource, &$input.tags)? };
    (@untag $rules:expr, $tx:ident, $resource:ident, $input:ident) => {
        $crate::tagging::untag($tx, &$resource, &$input.tag_keys)
    };
    (@list $($unused:tt)*) => {};
    (@reply $cx:ident, $resource:ident) => { Default::default() };
    (@reply $cx:ident, $resource:ident, $tags:ident, $reply:expr) => {{
        let $tags = $cx.tags(&$resource);
        $reply
    }};
    ($rules:expr, |$cx:ident, $input:ident| $find:expr;) => {};
    (
        $rules:expr, |$cx:ident, $input:ident| $find:expr;
        $verb:ident $name:ident($Input:ident) $(=> |$tags:ident| $reply:expr)?; $($rest:tt)*
    ) => {
        pub fn $name(
            handle: $crate::tag_actions!(@handle $verb),
            $input: crate::api::$Input,
        ) -> $crate::prelude::Result<<crate::api::$Input as ::mocklord_wire::model::Input>::Output> {
            let $cx: &$crate::store::Snapshot = handle;
            let resource = $find;
            $crate::tag_actions!(@$verb $rules, handle, resource, $input);
            Ok($crate::tag_actions!(@reply handle, resource $(, $tags, $reply)?))
        }

        $crate::tag_actions!($rules, |$cx, $input| $find; $($rest)*);
    };
}
