//! Items, which are read and written whole by their keys.

use std::collections::BTreeMap;

use mocklord_core::prelude::*;

use super::api::{self, AttributeAction, ReturnValue, ScalarAttributeType};
use super::code;
use super::condition::{attribute, ensure_condition, lacking};
use super::definition::names;
use super::table::Table;

pub type Attributes = BTreeMap<String, api::AttributeValue>;

#[derive(Debug, Clone)]
pub struct Item {
    /// The table's name and the values of the key.
    id: Id<Self>,
    table: Id<Table>,
    key: Attributes,
    attributes: Attributes,
}

impl Resource for Item {
    const KIND: &Kind =
        &Kind::new("dynamodb:item", code::RESOURCE_NOT_FOUND_EXCEPTION, "Requested resource not found: {}")
            .without_arn()
            .terraform(&["aws_dynamodb_table_item"])
            .holds_no_data();

    type Description = api::GetItemOutput;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    /// Only the key, since the other values may be secret.
    fn describe(&self, _: &Snapshot) -> api::GetItemOutput {
        api::GetItemOutput { item: self.key.clone(), consumed_capacity: None }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.list("AttributeNames", self.attributes.keys());
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.table);
    }
}

/// A value as text, if it is of the type that the table defines for its attribute, and not empty.
fn key_text(table: &Table, name: &str, value: &api::AttributeValue) -> Result<String> {
    let expected = table.definition.type_of(name).unwrap_or(&ScalarAttributeType::S);
    let text = match expected {
        ScalarAttributeType::N => value.n.clone(),
        ScalarAttributeType::B => value.b.as_ref().map(|bytes| bytes.0.escape_ascii().to_string()),
        _ => value.s.clone(),
    };
    text.filter(|text| !text.is_empty()).ok_or_else(|| {
        error!(
            code::VALIDATION_EXCEPTION,
            [Item, Key, table.name.conflict()],
            "One or more parameter values were invalid: Type mismatch or empty value for key {name} expected: {expected}"
        )
    })
}

impl Item {
    /// The item that has the key among these attributes, with no attributes if it is not stored.
    fn under(cx: &Snapshot, table: &Table, attributes: &Attributes) -> Result<Self> {
        let mut id = table.name.to_string();
        let mut key = Attributes::new();
        for name in names(&table.definition.key) {
            let Some(value) = attributes.get(name) else {
                refuse!(
                    code::VALIDATION_EXCEPTION,
                    [Item, Key, table.name.conflict()],
                    "One or more parameter values were invalid: Missing the key {name} in the item"
                );
            };
            id += &format!("/{}", key_text(table, name, value)?.replace('%', "%25").replace('/', "%2F"));
            key.insert(name.into(), value.clone());
        }
        let attributes = cx.find::<Self>(&id).map(|item| item.attributes.clone()).unwrap_or_default();
        Ok(Self { id: Id::new(id), table: table.name.clone(), key, attributes })
    }

    fn with_key(cx: &Snapshot, table: &Table, key: &Attributes) -> Result<Self> {
        ensure!(
            key.len() == table.definition.key.len(),
            code::VALIDATION_EXCEPTION,
            [Key, table.name.conflict()],
            "The provided key element does not match the schema"
        );
        Self::under(cx, table, key)
    }

    fn save(self, tx: &mut Tx, table: &Table) -> Result<Arc<Self>> {
        for name in table.definition.key_attributes() {
            self.attributes.get(name).map(|value| key_text(table, name, value)).transpose()?;
        }
        Ok(tx.put(self))
    }
}

fn returned(wanted: &Option<ReturnValue>, old: Attributes) -> Attributes {
    if *wanted == Some(ReturnValue::AllOld) { old } else { Attributes::new() }
}

pub fn put_item(tx: &mut Tx, input: api::PutItemInput) -> Result<api::PutItemOutput> {
    let table = Table::named(tx, &input.table_name)?;
    let mut item = Item::under(tx, &table, &input.item)?;
    ensure_condition(&input.condition_expression, &input.expression_attribute_names, &item.attributes)?;
    let old = std::mem::replace(&mut item.attributes, input.item);
    item.save(tx, &table)?;
    Ok(api::PutItemOutput { attributes: returned(&input.return_values, old), ..Default::default() })
}

pub fn get_item(cx: &Snapshot, input: api::GetItemInput) -> Result<api::GetItemOutput> {
    let table = Table::named(cx, &input.table_name)?;
    let mut item = Item::with_key(cx, &table, &input.key)?.attributes;
    let paths = input.projection_expression.iter().flat_map(|paths| paths.split(','));
    let mut wanted: Vec<&str> =
        paths.map(|path| attribute(path, &input.expression_attribute_names)).collect::<Result<_>>()?;
    wanted.extend(input.attributes_to_get.iter().map(String::as_str));
    item.retain(|name, _| wanted.is_empty() || wanted.contains(&name.as_str()));
    Ok(api::GetItemOutput { item, consumed_capacity: None })
}

pub fn update_item(tx: &mut Tx, input: api::UpdateItemInput) -> Result<api::UpdateItemOutput> {
    let table = Table::named(tx, &input.table_name)?;
    if let Some(expression) = &input.update_expression {
        return Err(lacking(expression));
    }
    let mut item = Item::with_key(tx, &table, &input.key)?;
    ensure_condition(&input.condition_expression, &input.expression_attribute_names, &item.attributes)?;
    let old = item.attributes.clone();
    item.attributes.extend(input.key);
    for (name, update) in input.attribute_updates {
        ensure!(
            !item.key.contains_key(&name),
            code::VALIDATION_EXCEPTION,
            [AttributeUpdates],
            "One or more parameter values were invalid: Cannot update attribute {name}. This attribute is part of the key"
        );
        match (update.action.unwrap_or(AttributeAction::Put), update.value) {
            (AttributeAction::Put, Some(value)) => item.attributes.insert(name, value),
            (AttributeAction::Delete, None) => item.attributes.remove(&name),
            (action, _) => return Err(lacking(&format!("{action} {name}"))),
        };
    }
    let item = item.save(tx, &table)?;
    let wants_new = input.return_values == Some(ReturnValue::AllNew);
    let attributes = if wants_new { item.attributes.clone() } else { returned(&input.return_values, old) };
    Ok(api::UpdateItemOutput { attributes, ..Default::default() })
}

pub fn delete_item(tx: &mut Tx, input: api::DeleteItemInput) -> Result<api::DeleteItemOutput> {
    let table = Table::named(tx, &input.table_name)?;
    let item = Item::with_key(tx, &table, &input.key)?;
    ensure_condition(&input.condition_expression, &input.expression_attribute_names, &item.attributes)?;
    if !item.attributes.is_empty() {
        tx.delete::<Item>(&item.id)?;
    }
    Ok(api::DeleteItemOutput { attributes: returned(&input.return_values, item.attributes), ..Default::default() })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_lock_is_taken_once() {
        let (aws, _) = with_orders();
        let lock = json!({"TableName": "orders", "Item": {"id": {"S": "state"}}, "ConditionExpression": "attribute_not_exists(id)"});
        aws.ok("PutItem", lock.clone());
        aws.refused("PutItem", lock.clone(), "ConditionalCheckFailedException");
        aws.ok("DeleteItem", json!({"TableName": "orders", "Key": {"id": {"S": "state"}}}));
        aws.ok("PutItem", lock.clone());
        let beyond = with(lock, json!({"ConditionExpression": "size(id) > :one"}));
        assert!(aws.refused("PutItem", beyond, "ValidationException").starts_with("Mocklord does not evaluate"));
    }

    #[test]
    fn an_item_reads_back_whole_and_keeps_to_the_key() {
        let (aws, _) = with_orders();
        let key = json!({"TableName": "orders", "Key": {"id": {"S": "1"}}});
        assert_eq!(aws.ok("GetItem", key.clone())["Item"], Json::Null);
        aws.refused("PutItem", json!({"TableName": "orders", "Item": {"id": {"N": "1"}}}), "ValidationException");
        let lines = json!({"L": [{"M": {}}, {"L": []}, {"M": {"paid": {"BOOL": true}}}]});
        aws.ok("PutItem", json!({"TableName": "orders", "Item": {"id": {"S": "1"}, "lines": lines}}));
        aws.ok("UpdateItem", with(key.clone(), json!({"AttributeUpdates": {"total": {"Value": {"N": "3"}}}})));
        assert_eq!(aws.ok("GetItem", key)["Item"], json!({"id": {"S": "1"}, "lines": lines, "total": {"N": "3"}}));
    }
}
