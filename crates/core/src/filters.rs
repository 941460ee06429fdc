//! The filters of Describe actions. A resource declares them as paths into the shape that it is shown in.

use mocklord_wire::error;
use mocklord_wire::error::Result;
use mocklord_wire::model::{Encode, View};

use super::paging::{Page, Paging, Records, key_of};
use super::rules;
use crate::code;
use crate::glob;
use crate::store::{Key, Kind, Location, Resource, Snapshot, typed};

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
#[macro_export]
macro_rules! filters {
    (tags: $tags:ident; $($rest:tt)*) => {
        $crate::filters::Filters {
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
        $crate::filters::Filters {
            // Filtering a reply by a member does not model it in a request.
            named: ::mocklord_wire::if_reporting_unread!({ &[] } else {
                &[$($(($name, |_item, _test| filters!(@probe _item _test $path)),)+)*]
            }),
            tags: None,
        }
    };
    (@probe $item:ident $test:ident (_)) => { false };
    (@probe $item:ident $test:ident (($compute:expr))) => {
        $crate::filters::computed($item, $compute).iter().any(|value| $test(value))
    };
    (@probe $item:ident $test:ident ($last:ident)) => { $item.$last.iter().any(|value| $test(value)) };
    (@probe $item:ident $test:ident ($first:ident $($rest:ident)+)) => {
        $item.$first.iter().any(|inner| filters!(@probe inner $test ($($rest)+)))
    };
}

/// Gives the closure of a computed filter its argument's type.
pub fn computed<D, V>(item: &D, compute: impl Fn(&D) -> V) -> V {
    compute(item)
}

/// One filter of a request: a name, and values of which any may match.
pub trait Filter {
    fn name(&self) -> &str;
    fn values(&self) -> &[String];
}

/// What one filter looks at. Only the probes know the shape, so the rest is compiled once and not for every shape.
enum Subject<'a> {
    /// By its position among the shape's filters.
    Named(usize),
    Tag(&'a str),
    TagKey,
    TagValue,
}

struct Condition<'a> {
    subject: Subject<'a>,
    patterns: &'a [String],
}

/// A request's filters, ready to be applied. All of them must match.
pub struct Selection<'a, D: 'static> {
    filters: Filters<D>,
    conditions: Vec<Condition<'a>>,
}

impl<D> Filters<D> {
    pub fn select<'a>(&self, cx: &Snapshot, filters: &'a [impl Filter]) -> Result<Selection<'a, D>> {
        let position = |name: &str| self.named.iter().position(|(known, _)| is_same_name(known, name));
        let conditions = conditions(cx, filters, &position, self.tags.is_some())?;
        Ok(Selection { filters: Self { named: self.named, tags: self.tags }, conditions })
    }

    /// The items that pass a request's filters, for a listing that is not of stored resources.
    pub fn apply(&self, cx: &Snapshot, filters: &[impl Filter], items: impl IntoIterator<Item = D>) -> Result<Vec<D>> {
        let selection = self.select(cx, filters)?;
        Ok(items.into_iter().filter(|item| selection.matches(item)).collect())
    }

    /// Like [`apply`](Self::apply), for one page of items that are sorted by key.
    pub fn page<K: AsRef<str>>(
        &self,
        cx: &Snapshot,
        filters: &[impl Filter],
        paging: &Paging,
        items: impl IntoIterator<Item = (K, D)>,
    ) -> Result<Page<D>> {
        let selection = self.select(cx, filters)?;
        paging.by_key(items.into_iter().filter(|(_, item)| selection.matches(item)))
    }
}

fn conditions<'a>(
    cx: &Snapshot,
    filters: &'a [impl Filter],
    position: &dyn Fn(&str) -> Option<usize>,
    has_tags: bool,
) -> Result<Vec<Condition<'a>>> {
    let mut conditions = Vec::new();
    for filter in filters {
        let name = filter.name();
        let of_tags = match name {
            "tag-key" => Some(Subject::TagKey),
            "tag-value" => Some(Subject::TagValue),
            _ => name.strip_prefix("tag:").map(Subject::Tag),
        };
        let subject = position(name).map(Subject::Named).or(of_tags.filter(|_| has_tags));
        let subject =
            subject.ok_or_else(|| error!(code::INVALID_PARAMETER_VALUE, [Filters], "The filter '{name}' is invalid"));
        conditions.extend(
            cx.admit(rules::FILTER_NAME, subject)?.map(|subject| Condition { subject, patterns: filter.values() }),
        );
    }
    Ok(conditions)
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
        self.conditions.iter().all(|condition| match condition.subject {
            Subject::Named(position) => (self.filters.named[position].1)(item, &|value| condition.fits_value(value)),
            _ => self.filters.tags.is_some_and(|probe| probe(item, &|key, value| condition.fits_tag(key, value))),
        })
    }
}

impl Condition<'_> {
    fn fits(&self, text: &str) -> bool {
        self.patterns.iter().any(|pattern| glob::matches_escaped(pattern, text))
    }

    fn fits_value(&self, value: &dyn Encode) -> bool {
        let mut patterns = self.patterns.iter();
        match value.view() {
            View::Text(text) => self.fits(text),
            View::Bool(flag) => patterns.any(|pattern| pattern.eq_ignore_ascii_case(&flag.to_string())),
            View::Integer(number) => self.fits(&number.to_string()),
            View::Double(number) => self.fits(&number.to_string()),
            View::Time(time) => {
                self.fits(&time.to_string()) || patterns.any(|text| text.parse().is_ok_and(|at| time == at))
            }
            _ => false,
        }
    }

    fn fits_tag(&self, key: &str, value: &str) -> bool {
        match self.subject {
            Subject::Tag(wanted) => key == wanted && self.fits(value),
            Subject::TagKey => self.fits(key),
            Subject::TagValue | Subject::Named(_) => self.fits(value),
        }
    }
}

/// A resource that Describe actions can filter.
pub trait Filterable: Resource {
    const FILTERS: Filters<Self::Description>;
    /// The filters that take the ID of a resource of some kind, and match only records that link to it.
    const LINKS: &[(&str, &Kind)] = &[];
}

/// The usual Describe action: the resources with these IDs, or else all, filtered and paged.
pub fn describe<T: Filterable>(
    cx: &Snapshot,
    ids: &[String],
    filters: &[impl Filter],
    paging: Paging,
) -> Result<Page<T::Description>> {
    let named = cx.get_all(T::KIND, ids)?.into_iter().filter_map(typed);
    let records = match filters.iter().find_map(|filter| link_target(cx, T::LINKS, filter)) {
        Some(target) if ids.is_empty() => Box::new(cx.linked_to(target, paging.after())),
        _ => paging.named_or_all(cx, named),
    };
    describe_these::<T>(cx, records, filters, paging)
}

/// The one stored resource that a filter names. Terraform asks in this way for each resource, so a scan would be quadratic.
fn link_target(cx: &Snapshot, links: &[(&str, &Kind)], filter: &dyn Filter) -> Option<Location> {
    let (_, kind) = links.iter().find(|(name, _)| is_same_name(name, filter.name()))?;
    let [id] = filter.values() else { return None };
    Some(cx.locate(kind, Key::new(kind, id))).filter(|target| cx.entry_at(target).is_some())
}

/// Filters and pages resources that the handler has picked.
pub fn describe_these<T: Filterable>(
    cx: &Snapshot,
    mut records: Records<'_, T>,
    filters: &[impl Filter],
    paging: Paging,
) -> Result<Page<T::Description>> {
    let selection = T::FILTERS.select(cx, filters)?;
    let mut cursor = paging.cursor()?;
    let mut page = Vec::new();
    while let Some(record) = records.next().filter(|_| !cursor.has_more()) {
        let description = record.describe(cx);
        if selection.matches(&description) && cursor.takes(&key_of(&*record)) {
            page.push(description);
        }
    }
    Ok((page, cursor.token()))
}
