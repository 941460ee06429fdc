//! Assumes what a data source looks for and does not find: it supplies a resource that is shaped after the look-up.

use mocklord_core::assume::{Answer, Assumer, Json, Wanted};
use mocklord_terraform::plugin::schema::Block;
use mocklord_terraform::plugin::value::{self, Value, ValueExt};

use crate::run::hooks::supply::Supplier;

/// What is assumed where nothing more can be said.
const SOMETHING: &str = "what it looks for, with made-up values";

/// What was assumed, and how to answer. `key` tells the look-up from any other.
pub fn assume(supplier: &mut Supplier, type_name: &str, config: &Value, key: &[u8]) -> (&'static str, Answer) {
    let wanted = Wanted { arguments: value::to_json(config), key: key.into() };
    let found = supplier.services().kinds().find_map(|kind| {
        Some((kind, kind.assumption?.look_ups.iter().find(|look_up| look_up.data_source == type_name)?))
    });
    let assumer: &mut dyn Assumer = supplier;
    let assumed =
        found.and_then(|(kind, look_up)| Some((look_up.assumes, assumer.answer(kind, &look_up.finds, &wanted)?)));
    assumed.unwrap_or((SOMETHING, Answer::Known(Json::Null)))
}

/// The look-up with no arguments but its region and these.
pub fn narrowed(config: &Value, schema: &Block, arguments: &Json) -> Value {
    let mut narrowed = config.clone();
    for (name, value) in narrowed.members_mut().filter(|(name, _)| *name != "region") {
        let is_list_of_blocks = value.is_array() && schema.blocks.iter().any(|block| block.name == name);
        *value = if is_list_of_blocks { Value::Array(Vec::new()) } else { Value::Nil };
    }
    value::from_json(arguments).members().for_each(|(name, value)| narrowed.set(name, value.clone()));
    narrowed
}
