//! The part of a resource's configuration that its description leaves out.

use std::collections::BTreeMap;
use std::fmt::Display;

use mocklord_wire::model::Encode;
use mocklord_wire::model::json::{self, Style};
use serde_json::{Map, Value as Json};

/// Members by name, with their secrets hidden. Name each as the action that reads it does.
#[derive(Debug, Default)]
pub struct Setup(Option<Map<String, Json>>);

impl Setup {
    /// Shows a value, without the members that the model marks as sensitive. One that is absent or empty is left out.
    pub fn show(&mut self, name: &str, value: &dyn Encode) {
        let members = self.0.get_or_insert_default();
        let shown = (!value.view().is_empty()).then(|| json::to_value(value, Style::Masked));
        let is_empty_structure = |shown: &Json| shown.as_object().is_some_and(Map::is_empty);
        members.extend(shown.filter(|shown| !is_empty_structure(shown)).map(|shown| (name.to_owned(), shown)));
    }

    /// Shows a list of texts, such as names or IDs.
    pub fn list(&mut self, name: &str, items: impl IntoIterator<Item = impl Display>) {
        self.show(name, &Vec::from_iter(items.into_iter().map(|item| item.to_string())));
    }

    /// Shows texts by their keys.
    pub fn map(&mut self, name: &str, entries: impl IntoIterator<Item = (impl Display, impl Display)>) {
        let mut map = BTreeMap::new();
        map.extend(entries.into_iter().map(|(key, value)| (key.to_string(), value.to_string())));
        self.show(name, &map);
    }

    /// Shows whether a secret is set, and not what it is.
    pub fn secret(&mut self, name: &str, is_set: bool) {
        self.show(name, &is_set.then(|| json::HIDDEN.to_owned()));
    }

    /// None for a kind whose description is all that there is.
    pub fn into_json(self) -> Option<Json> {
        self.0.map(Json::Object)
    }
}
