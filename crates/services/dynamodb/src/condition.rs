//! The expressions that locks and Terraform's items use: whether attributes exist, and lists of attributes.

use std::collections::BTreeMap;

use mocklord_core::prelude::*;
use mocklord_core::text::is_made_of;

use super::code;
use super::item::Attributes;

/// What the placeholders of an expression, such as `#key`, stand for.
pub type Names = BTreeMap<String, String>;

pub fn lacking(expression: &str) -> Error {
    error!(
        code::VALIDATION_EXCEPTION,
        [About::LackingFeature],
        "Mocklord does not evaluate the expression '{expression}'. It knows attribute_exists and attribute_not_exists, joined by AND, on whole attributes."
    )
}

/// The attribute that a name or a placeholder stands for.
pub fn attribute<'a>(path: &'a str, names: &'a Names) -> Result<&'a str> {
    let path = path.trim();
    if !is_made_of(path, "#_") {
        return Err(lacking(path));
    }
    if !path.starts_with('#') {
        return Ok(path);
    }
    names.get(path).map(String::as_str).ok_or_else(|| {
        error!(
            code::VALIDATION_EXCEPTION,
            [ExpressionAttributeNames],
            "An expression attribute name used in the document path is not defined; attribute name: {path}"
        )
    })
}

fn holds(term: &str, names: &Names, item: &Attributes) -> Result<bool> {
    let call = term.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    match call.map(|(function, path)| (function.trim(), path)) {
        Some(("attribute_exists", path)) => Ok(item.contains_key(attribute(path, names)?)),
        Some(("attribute_not_exists", path)) => Ok(!item.contains_key(attribute(path, names)?)),
        _ => Err(lacking(term)),
    }
}

/// Refuses a write whose condition does not hold for the item as it is.
pub fn ensure_condition(expression: &Option<String>, names: &Names, item: &Attributes) -> Result<()> {
    let terms = expression.iter().flat_map(|it| it.split(" AND ")).flat_map(|it| it.split(" and "));
    let results: Vec<bool> = terms.map(|term| holds(term, names, item)).collect::<Result<_>>()?;
    ensure!(
        !results.contains(&false),
        code::CONDITIONAL_CHECK_FAILED_EXCEPTION,
        [ConditionExpression, Key, Item],
        "The conditional request failed"
    );
    Ok(())
}
