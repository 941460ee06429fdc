//! What the Describe actions share: IDs, filters and pages.

use mocklord_core::filters::Filter;
use mocklord_core::prelude::*;

use crate::{api, code, rules};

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

pub(crate) use describe_action;

impl Filter for api::Filter {
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    fn values(&self) -> &[String] {
        &self.values
    }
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
        rules::COMBINATION,
        ids.is_empty() || limit.is_none(),
        code::INVALID_PARAMETER_COMBINATION,
        [MaxResults],
        "The parameter {name} cannot be used with the parameter maxResults"
    );
    Ok(Paging::new(limit, token))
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

/// The resources with these IDs, or else all, from where the page before ended.
pub fn named_or_all<'a, T: Resource>(
    cx: &'a Snapshot,
    ids: &[String],
    paging: &Paging,
) -> Result<paging::Records<'a, T>> {
    let named: Vec<Arc<T>> = ids.iter().map(|id| cx.get(id)).collect::<Result<_>>()?;
    Ok(paging.named_or_all(cx, named))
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
    describe_these(cx, paging::in_order(ids.iter().filter_map(|id| cx.find::<T>(id))), filters, paging)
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
        [first, ref others @ ..] if !others.is_empty() => {
            let error = kind.not_found(first).with_message(message.replace("{}", &unknown.join(", ")));
            Err(others.iter().fold(error, |error, id| error.also_about(kind.missing(id))))
        }
        _ => Ok(()),
    }
}
