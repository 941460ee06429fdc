//! What the Describe actions share: a name or else everything, filters, and pages.

use mocklord_core::filters::Filter;
use mocklord_core::paging::{Page, Records};

use super::prelude::*;

impl Filter for api::Filter {
    fn name(&self) -> &str {
        &self.name
    }

    fn values(&self) -> &[String] {
        &self.values
    }
}

/// The page that a request asks for.
pub struct Listing(pub Paging);

impl Listing {
    pub fn new(cx: &Snapshot, most: Option<i32>, marker: Option<String>) -> Result<Self> {
        let most = most.unwrap_or(100);
        admit!(
            cx,
            PARAMETER_VALUE,
            most >= 20,
            code::INVALID_PARAMETER_VALUE,
            [MaxRecords],
            "Invalid value {most} for MaxRecords. Must be between 20 and 100"
        );
        Ok(Self(Paging::new(Some(most), marker)))
    }

    /// The resource with this name or ARN, or else all.
    pub fn named<'a, T: Resource>(&self, cx: &'a Snapshot, name: Option<String>) -> Result<Records<'a, T>> {
        let named = given(name).map(|name| cx.get(cx.id_or_arn(T::KIND, &name))).transpose()?;
        Ok(self.0.named_or_all(cx, named))
    }

    /// Like [`named`](Self::named), but without a scan when a filter names one resource ID, as Terraform's does.
    pub fn databases<'a, T: Db>(
        &self,
        cx: &'a Snapshot,
        name: Option<String>,
        filters: &[api::Filter],
    ) -> Result<Records<'a, T>> {
        match filters.iter().find(|filter| filter.name.ends_with("-resource-id")).map(|filter| &filter.values[..]) {
            Some([id]) if name.is_none() => Ok(paging::in_order(cx.find_by(T::BY_RESOURCE_ID, id))),
            _ => self.named(cx, name),
        }
    }

    /// Filters and pages resources.
    pub fn described<T: Resource>(
        &self,
        cx: &Snapshot,
        known: &Filters<T::Description>,
        filters: &[api::Filter],
        records: impl Iterator<Item = Arc<T>>,
    ) -> Result<Page<T::Description>> {
        self.filtered(cx, known, filters, records.map(|record| (paging::key_of(&*record), record.describe(cx))))
    }

    /// Filters and pages descriptions that are sorted by key. A filter that ends in `-id` also takes ARNs, and names in
    /// any letter case.
    pub fn filtered<K: AsRef<str>, D>(
        &self,
        cx: &Snapshot,
        known: &Filters<D>,
        filters: &[api::Filter],
        items: impl IntoIterator<Item = (K, D)>,
    ) -> Result<Page<D>> {
        for api::Filter { name, values } in filters {
            // Only reads have filters, and one that is passed over would give a wrong answer, so this is no admission rule.
            ensure!(
                known.named.iter().any(|(known, _)| known == name),
                code::INVALID_PARAMETER_VALUE,
                [Filters],
                "Unrecognized filter name: {name}"
            );
            ensure!(
                !values.is_empty(),
                code::INVALID_PARAMETER_COMBINATION,
                [Filters],
                "The values list must not be empty."
            );
        }
        let filters: Vec<_> = filters.iter().map(with_plain_names).collect();
        known.page(cx, &filters, &self.0, items)
    }
}

fn with_plain_names(filter: &api::Filter) -> api::Filter {
    let plain = |value: &String| value.splitn(7, ':').nth(6).unwrap_or(value).to_lowercase();
    let plain: Vec<_> = filter.values.iter().filter(|_| filter.name.ends_with("-id")).map(plain).collect();
    api::Filter { name: filter.name.clone(), values: [filter.values.clone(), plain].concat() }
}

/// A request that has both an identifier and the filter for identifiers gets what either of them names. Gives the
/// identifier back unless it has become one of that filter's values.
pub fn unless_filtered(name: Option<String>, filter: &str, filters: &mut [api::Filter]) -> Option<String> {
    let Some(filter) = filters.iter_mut().find(|it| it.name == filter) else { return name };
    filter.values.extend(name);
    None
}
