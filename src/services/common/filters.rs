//! The filters of Describe actions. A resource declares them as paths into the shape that it is shown in.

use std::sync::Arc;

use super::paging::{Page, Paging};
use super::rules;
use crate::error::{Result, error};
use crate::model::{Encode, View};
use crate::store::{Key, Resource, Snapshot};

/// Whether any value that a filter picks out of a `D` passes the test.
type Probe<D> = fn(&D, &dyn Fn(&dyn Encode) -> bool) -> bool;
/// Whether any tag of a `D` passes the test.
type TagProbe<D> = fn(&D, &dyn Fn(&str, &str) -> bool) -> bool;

/// The filters that a shape has. Declare them with [`filters!`].
pub struct Filters<D: 'static> {
    pub named: &'static [(&'static str, Probe<D>)],
    pub tags: Option<TagProbe<D>>,
}

/// Declares filters as `"name" => path.to.member`, through any options and lists on the way. `"name" => (function)`
/// computes an `Option` or a `Vec` of values, and `"name" => _` is a filter that AWS has and nothing here can match.
/// A leading `tags: member;` adds `tag:<key>`, `tag-key` and `tag-value`.
macro_rules! filters {
    (tags: $tags:ident; $($rest:tt)*) => {
        $crate::services::common::filters::Filters {
            tags: Some(|item, test| {
                item.$tags.iter().any(|tag| test(tag.key.as_deref().unwrap_or(""), tag.value.as_deref().unwrap_or("")))
            }),
            ..filters!($($rest)*)
        }
    };
    ($($($name:literal)|+ => $first:tt $(.$rest:ident)*),* $(,)?) => {
        filters!(@names [] $([$($name)+] ($first $($rest)*))*)
    };
    (@names [$($done:tt)*] $([$($name:literal)+] $path:tt)*) => {
        $crate::services::common::filters::Filters {
            named: &[$($(($name, |_item, _test| filters!(@probe _item _test $path)),)+)*],
            tags: None,
        }
    };
    (@probe $item:ident $test:ident (_)) => { false };
    (@probe $item:ident $test:ident (($compute:expr))) => {
        $crate::services::common::filters::computed($item, $compute).iter().any(|value| $test(value))
    };
    (@probe $item:ident $test:ident ($last:ident)) => { $item.$last.iter().any(|value| $test(value)) };
    (@probe $item:ident $test:ident ($first:ident $($rest:ident)+)) => {
        $item.$first.iter().any(|inner| filters!(@probe inner $test ($($rest)+)))
    };
}

pub(crate) use filters;

/// Gives the closure of a computed filter its argument's type.
pub fn computed<D, V>(item: &D, compute: impl Fn(&D) -> V) -> V {
    compute(item)
}

/// One filter of a request: a name, and values of which any may match.
pub trait Filter {
    fn name(&self) -> &str;
    fn values(&self) -> &[String];
}

enum Subject<'a, D: 'static> {
    Named(Probe<D>),
    Tag(TagProbe<D>, &'a str),
    TagKey(TagProbe<D>),
    TagValue(TagProbe<D>),
}

/// A request's filters, ready to be applied. All of them must match.
pub struct Selection<'a, D: 'static>(Vec<(Subject<'a, D>, &'a [String])>);

impl<D> Filters<D> {
    pub fn select<'a>(&self, cx: &Snapshot, filters: &'a [impl Filter]) -> Result<Selection<'a, D>> {
        let mut selection = Vec::new();
        for filter in filters {
            let name = filter.name();
            let subject =
                self.subject(name).ok_or_else(|| error!("InvalidParameterValue", "The filter '{name}' is invalid"));
            selection.extend(cx.admit(rules::FILTER_NAME, subject)?.map(|subject| (subject, filter.values())));
        }
        Ok(Selection(selection))
    }

    /// The items that pass a request's filters, for a listing that is not of stored resources.
    pub fn apply(&self, cx: &Snapshot, filters: &[impl Filter], items: impl IntoIterator<Item = D>) -> Result<Vec<D>> {
        let selection = self.select(cx, filters)?;
        Ok(items.into_iter().filter(|item| selection.matches(item)).collect())
    }

    fn subject<'a>(&self, name: &'a str) -> Option<Subject<'a, D>> {
        if let Some(&(_, probe)) = self.named.iter().find(|(known, _)| is_same_name(known, name)) {
            return Some(Subject::Named(probe));
        }
        let tags = self.tags?;
        match name {
            "tag-key" => Some(Subject::TagKey(tags)),
            "tag-value" => Some(Subject::TagValue(tags)),
            _ => Some(Subject::Tag(tags, name.strip_prefix("tag:")?)),
        }
    }
}

/// AWS also takes `vpcId` for `vpc-id`, and Terraform's provider sends that form.
fn is_same_name(known: &str, given: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|&byte| byte != b'-').map(|byte| byte.to_ascii_lowercase())
    }
    letters(known).eq(letters(given))
}

impl<D> Selection<'_, D> {
    pub fn matches(&self, item: &D) -> bool {
        self.0.iter().all(|(subject, patterns)| {
            let fits = |text: &str| patterns.iter().any(|pattern| wildcard_match(pattern, text));
            match subject {
                Subject::Named(probe) => probe(item, &|value| match value.view() {
                    View::Text(text) => fits(text),
                    View::Bool(flag) => patterns.iter().any(|pattern| pattern.eq_ignore_ascii_case(&flag.to_string())),
                    View::Integer(number) => fits(&number.to_string()),
                    View::Double(number) => fits(&number.to_string()),
                    View::Time(time) => {
                        fits(&time.to_string()) || patterns.iter().any(|text| text.parse().is_ok_and(|at| time == at))
                    }
                    _ => false,
                }),
                Subject::Tag(probe, wanted) => probe(item, &|key, value| key == *wanted && fits(value)),
                Subject::TagKey(probe) => probe(item, &|key, _| fits(key)),
                Subject::TagValue(probe) => probe(item, &|_, value| fits(value)),
            }
        })
    }
}

/// `*` stands for any run of characters, `?` for any one, and a backslash makes the next character plain.
/// Only the last `*` is ever returned to, so many of them cost no more than one.
pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut resume = None;
    loop {
        let fits = match pattern.next() {
            Some('*') => {
                resume = Some((pattern.clone(), text.clone()));
                true
            }
            Some('?') => text.next().is_some(),
            Some('\\') => text.next() == pattern.next().or(Some('\\')),
            Some(plain) => text.next() == Some(plain),
            None if text.as_str().is_empty() => return true,
            None => false,
        };
        if !fits {
            let Some((after_star, start)) = &mut resume else { return false };
            if start.next().is_none() {
                return false;
            }
            (pattern, text) = (after_star.clone(), start.clone());
        }
    }
}

/// A resource that Describe actions can filter.
pub trait Filterable: Resource {
    const FILTERS: Filters<Self::Description>;
}

/// The usual Describe action: the resources with these IDs, or else all, filtered and paged.
pub fn describe<T: Filterable>(
    cx: &Snapshot,
    ids: &[String],
    filters: &[impl Filter],
    paging: Paging,
) -> Result<Page<T::Description>> {
    if ids.is_empty() {
        return page_of::<T>(cx, &mut cx.all_after(paging.after()?.as_deref()), filters, &paging);
    }
    describe_these(cx, ids.iter().map(|id| cx.get::<T>(id)).collect::<Result<_>>()?, filters, paging)
}

/// Filters and pages resources that the handler has picked, by name for instance.
pub fn describe_these<T: Filterable>(
    cx: &Snapshot,
    mut records: Vec<Arc<T>>,
    filters: &[impl Filter],
    paging: Paging,
) -> Result<Page<T::Description>> {
    records.sort_by_cached_key(|record| Key::of(record.id()));
    records.dedup_by(|a, b| a.id() == b.id());
    page_of::<T>(cx, &mut records.into_iter(), filters, &paging)
}

fn page_of<T: Filterable>(
    cx: &Snapshot,
    records: &mut dyn Iterator<Item = Arc<T>>,
    filters: &[impl Filter],
    paging: &Paging,
) -> Result<Page<T::Description>> {
    let selection = T::FILTERS.select(cx, filters)?;
    let described = records.map(|record| (Key::of(record.id()).name, record.describe(cx)));
    paging.by_key(described.filter(|(_, description)| selection.matches(description)))
}

#[cfg(test)]
mod tests {
    use super::wildcard_match;

    #[test]
    fn wildcards_match_as_on_aws() {
        for (pattern, text) in [("*", ""), ("a*c", "abcbc"), ("a?c", "aéc"), (r"a\*", "a*"), ("*-b-*", "a-b-c")] {
            assert!(wildcard_match(pattern, text), "{pattern} should match {text}");
        }
        for (pattern, text) in [("", "a"), ("a*c", "abcb"), ("a?", "a"), (r"a\*", "ab"), ("A", "a")] {
            assert!(!wildcard_match(pattern, text), "{pattern} should not match {text}");
        }
    }

    #[test]
    fn many_stars_do_not_backtrack() {
        assert!(!wildcard_match(&("a*".repeat(500) + "b"), &"a".repeat(2000)));
    }
}
