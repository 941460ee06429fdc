//! What a table is made of, and the rules that hold for it after a create and after every change.

use std::collections::BTreeSet;

use mocklord_core::prelude::*;

use super::api::{self, BillingMode, KeyType, ProjectionType};
use super::code;

const INVALID: &str = "One or more parameter values were invalid";

#[derive(Debug, Clone)]
pub struct Definition {
    pub attributes: Vec<api::AttributeDefinition>,
    pub key: Vec<api::KeySchemaElement>,
    pub global_indexes: Vec<api::GlobalSecondaryIndex>,
    pub local_indexes: Vec<api::LocalSecondaryIndex>,
    pub billing: BillingMode,
    pub provisioned: Option<api::ProvisionedThroughput>,
    pub on_demand: Option<api::OnDemandThroughput>,
    pub warm: Option<api::WarmThroughput>,
}

pub fn names(key: &[api::KeySchemaElement]) -> impl Iterator<Item = &str> {
    key.iter().filter_map(|element| element.attribute_name.as_deref())
}

impl Definition {
    pub fn is_on_demand(&self) -> bool {
        self.billing == BillingMode::PayPerRequest
    }

    pub fn type_of(&self, attribute: &str) -> Option<&api::ScalarAttributeType> {
        self.attributes.iter().find(|it| it.attribute_name.as_deref() == Some(attribute))?.attribute_type.as_ref()
    }

    /// The name, key and projection of each index.
    pub fn indexes(&self) -> impl Iterator<Item = (&str, &[api::KeySchemaElement], Option<&api::Projection>)> {
        let global = self.global_indexes.iter().map(|index| {
            (index.index_name.as_deref().unwrap_or_default(), &*index.key_schema, index.projection.as_ref())
        });
        global.chain(
            self.local_indexes.iter().map(|index| (&*index.index_name, &*index.key_schema, Some(&index.projection))),
        )
    }

    /// The attributes in the key of the table or of an index.
    pub fn key_attributes(&self) -> BTreeSet<&str> {
        names(&self.key).chain(self.indexes().flat_map(|(_, key, _)| names(key))).collect()
    }

    /// Takes away the capacity that the billing mode has no use for.
    pub fn switch_billing(&mut self, billing: BillingMode) {
        self.billing = billing;
        if self.is_on_demand() {
            self.provisioned = None;
            self.global_indexes.iter_mut().for_each(|index| index.provisioned_throughput = None);
        } else {
            self.on_demand = None;
            self.global_indexes.iter_mut().for_each(|index| index.on_demand_throughput = None);
        }
    }

    pub fn forget_unused_attributes(&mut self) {
        let used: BTreeSet<String> = self.key_attributes().into_iter().map(String::from).collect();
        self.attributes.retain(|it| it.attribute_name.as_ref().is_some_and(|name| used.contains(name)));
    }

    pub fn check(&self) -> Result<()> {
        self.check_keys()?;
        self.check_indexes()?;
        self.check_capacity()
    }

    fn check_keys(&self) -> Result<()> {
        check_key(&self.key, 1)?;
        self.global_indexes.iter().try_for_each(|index| check_key(&index.key_schema, 4))?;
        self.local_indexes.iter().try_for_each(|index| check_key(&index.key_schema, 1))?;
        let used = self.key_attributes();
        let defined: BTreeSet<&str> = self.attributes.iter().filter_map(|it| it.attribute_name.as_deref()).collect();
        let undefined: Vec<&str> = used.difference(&defined).copied().collect();
        ensure!(
            undefined.is_empty(),
            code::VALIDATION_EXCEPTION,
            [AttributeDefinitions, AttributeName],
            "{INVALID}: Some index key attributes are not defined in AttributeDefinitions. Keys: [{}]",
            undefined.join(", ")
        );
        ensure!(
            used.len() == self.attributes.len(),
            code::VALIDATION_EXCEPTION,
            [AttributeDefinitions, AttributeName],
            "{INVALID}: Number of attributes in KeySchema does not exactly match number of attributes defined in AttributeDefinitions"
        );
        Ok(())
    }

    fn check_indexes(&self) -> Result<()> {
        ensure!(
            self.local_indexes.len() <= 5,
            code::VALIDATION_EXCEPTION,
            [LocalSecondaryIndexes],
            "{INVALID}: Number of LocalSecondaryIndexes exceeds per-table limit of 5"
        );
        for api::LocalSecondaryIndex { index_name, key_schema, .. } in &self.local_indexes {
            ensure!(
                self.key.len() == 2,
                code::VALIDATION_EXCEPTION,
                [KeySchema, LocalSecondaryIndexes],
                "{INVALID}: Table KeySchema does not have a range key, which is required when specifying a LocalSecondaryIndex"
            );
            ensure!(
                key_schema.len() == 2 && names(key_schema).next() == names(&self.key).next(),
                code::VALIDATION_EXCEPTION,
                [KeySchema, AttributeName],
                "{INVALID}: Index KeySchema does not have a range key and the same leading hash key as table KeySchema for index: {index_name}"
            );
        }
        let mut seen = BTreeSet::new();
        let mut projected = 0;
        for (name, _, projection) in self.indexes() {
            ensure!(
                seen.insert(name),
                code::VALIDATION_EXCEPTION,
                [IndexName],
                "{INVALID}: Duplicate index name: {name}"
            );
            let Some(api::Projection { projection_type: Some(kind), non_key_attributes }) = projection else {
                refuse!(code::VALIDATION_EXCEPTION, [ProjectionType], "{INVALID}: Unknown ProjectionType: null");
            };
            let includes = *kind == ProjectionType::Include;
            ensure!(
                includes != non_key_attributes.is_empty(),
                code::VALIDATION_EXCEPTION,
                [ProjectionType, NonKeyAttributes],
                "{INVALID}: ProjectionType is {kind}, but NonKeyAttributes is {}specified",
                if includes { "not " } else { "" }
            );
            projected += non_key_attributes.len();
        }
        ensure!(
            projected <= 100,
            code::VALIDATION_EXCEPTION,
            [NonKeyAttributes],
            "{INVALID}: Number of projected attributes in all indexes exceeds limit of 100, number of projected attributes: {projected}"
        );
        Ok(())
    }

    fn check_capacity(&self) -> Result<()> {
        let table = ("the table", &self.provisioned, &self.on_demand);
        let indexes = self.global_indexes.iter().map(|index| {
            (
                index.index_name.as_deref().unwrap_or_default(),
                &index.provisioned_throughput,
                &index.on_demand_throughput,
            )
        });
        for (name, provisioned, on_demand) in [table].into_iter().chain(indexes) {
            ensure!(
                self.is_on_demand() || provisioned.is_some(),
                code::VALIDATION_EXCEPTION,
                [BillingMode, ProvisionedThroughput],
                "{INVALID}: ReadCapacityUnits and WriteCapacityUnits must both be specified for {name} when BillingMode is PROVISIONED"
            );
            ensure!(
                !self.is_on_demand() || provisioned.is_none(),
                code::VALIDATION_EXCEPTION,
                [BillingMode, ProvisionedThroughput],
                "{INVALID}: Neither ReadCapacityUnits nor WriteCapacityUnits can be specified for {name} when BillingMode is PAY_PER_REQUEST"
            );
            let mut limits = on_demand.iter().flat_map(|it| [it.max_read_request_units, it.max_write_request_units]);
            ensure!(
                self.is_on_demand() || limits.all(|limit| limit.is_none_or(|units| units < 0)),
                code::VALIDATION_EXCEPTION,
                [BillingMode, OnDemandThroughput],
                "{INVALID}: OnDemandThroughput cannot be specified for {name} when BillingMode is PROVISIONED"
            );
        }
        Ok(())
    }
}

/// A key is at least one hash attribute, and then its range attributes, with at most this many of each.
fn check_key(key: &[api::KeySchemaElement], most: usize) -> Result<()> {
    let is = |kind: KeyType| move |element: &&api::KeySchemaElement| element.key_type.as_ref() == Some(&kind);
    let hashes = key.iter().take_while(is(KeyType::Hash)).count();
    let ranges = key.iter().skip(hashes).take_while(is(KeyType::Range)).count();
    ensure!(
        (1..=most).contains(&hashes) && ranges <= most && hashes + ranges == key.len(),
        code::VALIDATION_EXCEPTION,
        [KeySchema, KeyType],
        "Invalid KeySchema: a key has up to {most} HASH elements first, and then up to {most} RANGE elements"
    );
    ensure!(
        names(key).collect::<BTreeSet<_>>().len() == key.len(),
        code::VALIDATION_EXCEPTION,
        [KeySchema, AttributeName],
        "Both the Hash Key and the Range Key element in the KeySchema have the same name"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn keys_indexes_and_capacity_suit_each_other() {
        let aws = Aws::start();
        let index = |key: &str, projection: &str| json!([{"IndexName": "by-key", "KeySchema": [{"AttributeName": key, "KeyType": "HASH"}], "Projection": {"ProjectionType": projection}}]);
        for (change, reason) in [
            (json!({"BillingMode": "PROVISIONED"}), "must both be specified"),
            (json!({"ProvisionedThroughput": {"ReadCapacityUnits": 1, "WriteCapacityUnits": 1}}), "Neither"),
            (json!({"KeySchema": [{"AttributeName": "id", "KeyType": "RANGE"}]}), "Invalid KeySchema"),
            (json!({"GlobalSecondaryIndexes": index("owner", "ALL")}), "Keys: [owner]"),
            (json!({"GlobalSecondaryIndexes": index("id", "INCLUDE")}), "NonKeyAttributes is not specified"),
            (json!({"LocalSecondaryIndexes": index("id", "ALL")}), "does not have a range key"),
        ] {
            let message = aws.refused("CreateTable", with(table("orders"), change), "ValidationException");
            assert!(message.contains(reason), "{message}");
        }
    }
}
