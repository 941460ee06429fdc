//! The habits of EC2's requests and replies.

use mocklord_core::filters::Filter;
use mocklord_core::limits;
use mocklord_core::prelude::*;
use mocklord_wire::model::{Decode, Encode, Typed, json};

use super::api;
use crate::code;

/// Defines the usual Describe action, given the members that hold the IDs asked for and the resources found.
macro_rules! describe_action {
    ($handler:ident: $kind:ty, $input:ident.$ids:ident => $output:ident.$found:ident) => {
        describe_action!($handler: $kind, $input.$ids, filters => $output.$found);
    };
    ($handler:ident: $kind:ty, $input:ident.$ids:ident, $filters:ident => $output:ident.$found:ident) => {
        pub fn $handler(cx: &Snapshot, input: api::$input) -> Result<api::$output> {
            let paging = Paging::new(input.max_results, input.next_token);
            let ($found, next_token) = describe::<$kind>(cx, &input.$ids, &input.$filters, paging)?;
            Ok(api::$output { $found, next_token })
        }
    };
}

/// The items of [`Resource`] that are alike for every kind with an `id` field.
macro_rules! shown_as {
    ($description:ty) => {
        type Description = $description;

        fn id(&self) -> &Id<Self> {
            &self.id
        }
    };
}

pub(super) use describe_action;
pub(super) use shown_as;

impl Filter for api::Filter {
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    fn values(&self) -> &[String] {
        &self.values
    }
}

/// A text parameter. EC2 takes an empty one as absent.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

/// A parameter that this request needs, although the model lets it be absent.
pub fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| error!(code::MISSING_PARAMETER, "The request must contain the parameter {name}"))
}

/// A number of resources to make.
pub fn bounded(count: i32, name: &str) -> Result<usize> {
    let most = limits::RESOURCES_PER_CALL;
    let bounded = usize::try_from(count).ok().filter(|&count| count <= most);
    bounded.ok_or_else(|| invalid(name, count, &format!("Expected a number from 0 to {most}.")))
}

/// EC2's usual words for a value that it does not take.
pub fn invalid(parameter: &str, value: impl std::fmt::Display, reason: &str) -> Error {
    error!(code::INVALID_PARAMETER_VALUE, "Value ({value}) for parameter {parameter} is invalid. {reason}")
}

pub fn flag(attribute: &Option<api::AttributeBooleanValue>) -> Option<bool> {
    attribute.as_ref()?.value
}

impl From<bool> for api::AttributeBooleanValue {
    fn from(value: bool) -> Self {
        Self { value: Some(value) }
    }
}

/// The `Modify…Attribute` actions change one attribute a call.
pub fn admit_one_attribute(cx: &Snapshot, attributes: &[(&str, bool)]) -> Result<()> {
    let named: Vec<_> = attributes.iter().filter(|(_, is_given)| *is_given).map(|(name, _)| *name).collect();
    admit!(
        cx,
        super::rules::COMBINATION,
        named.len() <= 1,
        code::INVALID_PARAMETER_COMBINATION,
        "Fields for multiple attribute types specified: {}",
        named.join(", ")
    );
    Ok(())
}

/// Some Describe actions take either IDs or a page size.
pub fn paging_without_ids(
    cx: &Snapshot,
    name: &str,
    ids: &[String],
    limit: Option<i32>,
    token: Option<String>,
) -> Result<Paging> {
    admit!(
        cx,
        super::rules::COMBINATION,
        ids.is_empty() || limit.is_none(),
        code::INVALID_PARAMETER_COMBINATION,
        "The parameter {name} cannot be used with the parameter maxResults"
    );
    Ok(Paging::new(limit, token))
}

pub fn provided_if(is_provided: bool) -> Ownership {
    if is_provided { Ownership::Provided } else { Ownership::Owned }
}

/// A resource's ARN as a member of a reply.
pub fn arn<T: Resource>(cx: &Snapshot, id: &Id<T>) -> Option<String> {
    Some(cx.scope().arn("ec2", format_args!("{}/{id}", T::KIND.type_name())))
}

/// Any value as a text member of a reply.
pub fn text(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

/// A shape that a handler takes from the catalog. A recording keeps it as JSON.
pub struct Recorded<T>(pub T);

impl<T: Encode> std::fmt::Display for Recorded<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        json::to_value(&self.0, json::Style::Plain).fmt(f)
    }
}

impl<T: Typed + Decode> std::str::FromStr for Recorded<T> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        json::decode(&serde_json::from_str(text).map_err(|error| Error::internal(error.to_string()))?).map(Self)
    }
}

/// The IDs that a request names, with those of the resources that it names in another way.
pub fn with_named<T: Resource>(
    mut ids: Vec<String>,
    names: &[String],
    find: impl Fn(&str) -> Result<Arc<T>>,
) -> Result<Vec<String>> {
    for name in names {
        ids.push(find(name)?.id().to_string());
    }
    Ok(ids)
}

/// The standing of a resource that stays on show once it is deleted.
pub fn owned_if(is_live: bool) -> Ownership {
    if is_live { Ownership::Owned } else { Ownership::Gone }
}

/// For an action that works on each item by itself: the items that it failed on.
pub fn unsuccessful(ids: &[String], mut work: impl FnMut(&str) -> Result<()>) -> Vec<api::UnsuccessfulItem> {
    let failure = |id: &String| {
        let error = work(id).err()?;
        let error = api::UnsuccessfulItemError { code: text(error.code()), message: text(error.message()) };
        Some(api::UnsuccessfulItem { resource_id: text(id), error: Some(error) })
    };
    ids.iter().filter_map(failure).collect()
}

/// A shape with the members that are set in any of the layers, of which the later ones win.
pub fn layered<T: Typed + Decode>(layers: &[&dyn Encode]) -> Result<T> {
    let objects = layers.iter().filter_map(|layer| json::to_value(*layer, json::Style::Plain).as_object().cloned());
    let members = objects.flatten().filter(|(_, value)| value.as_array().is_none_or(|list| !list.is_empty()));
    json::decode(&serde_json::Value::Object(members.collect()))
}

/// Applies the `Add…` and `Remove…` parameters of a request to a list without repeats.
pub fn amend<T: PartialEq>(list: &mut Vec<T>, added: impl IntoIterator<Item = T>, removed: &[T]) {
    list.retain(|item| !removed.contains(item));
    for item in added {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// Filters and pages a listing that is not of stored resources.
pub fn listing<D>(
    cx: &Snapshot,
    known: &Filters<D>,
    filters: &[api::Filter],
    paging: Paging,
    items: impl IntoIterator<Item = D>,
) -> Result<(Vec<D>, Option<String>)> {
    paging.by_position(known.apply(cx, filters, items)?)
}

/// Like [`describe`], for the few actions that pass over IDs that name nothing.
pub fn describe_existing<T: Filterable>(
    cx: &Snapshot,
    ids: &[String],
    filters: &[api::Filter],
    paging: Paging,
) -> Result<(Vec<T::Description>, Option<String>)> {
    if ids.is_empty() {
        return describe::<T>(cx, ids, filters, paging);
    }
    describe_these(cx, ids.iter().filter_map(|id| cx.find::<T>(id)).collect(), filters, paging)
}

/// Refuses two or more unknown IDs together, as some actions do. `message` has `{}` for the list.
pub fn ensure_not_many_unknown(
    kind: &Kind,
    ids: &[String],
    is_known: impl Fn(&str) -> bool,
    message: &str,
) -> Result<()> {
    let unknown: Vec<_> =
        ids.iter().map(String::as_str).filter(|id| kind.is_well_formed(id) && !is_known(id)).collect();
    match unknown[..] {
        [first, _, ..] => Err(Error::new(kind.not_found(first).code(), message.replace("{}", &unknown.join(", ")))),
        _ => Ok(()),
    }
}
