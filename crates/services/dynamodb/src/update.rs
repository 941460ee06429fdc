//! Changes to a table's capacity, indexes and settings.

use mocklord_core::prelude::*;

use super::definition::Definition;
use super::table::{Table, admit_definition};
use super::{api, code, replica, rules};

impl Definition {
    fn position_of(&self, index: &str) -> Result<usize> {
        self.global_indexes.iter().position(|it| it.index_name.as_deref() == Some(index)).ok_or_else(|| {
            error!(
                code::RESOURCE_NOT_FOUND_EXCEPTION,
                [IndexName],
                "Requested resource not found: Index: {index} not found"
            )
        })
    }

    fn update_index(&mut self, update: api::GlobalSecondaryIndexUpdate) -> Result<()> {
        if let Some(wanted) = update.create {
            self.global_indexes.push(api::GlobalSecondaryIndex {
                index_name: Some(wanted.index_name),
                key_schema: wanted.key_schema,
                projection: Some(wanted.projection),
                provisioned_throughput: wanted.provisioned_throughput,
                on_demand_throughput: wanted.on_demand_throughput,
                warm_throughput: wanted.warm_throughput,
            });
        }
        if let Some(wanted) = update.update {
            let position = self.position_of(&wanted.index_name)?;
            set_given!(self.global_indexes[position], wanted: provisioned_throughput on_demand_throughput warm_throughput);
        }
        if let Some(wanted) = update.delete {
            self.global_indexes.remove(self.position_of(&wanted.index_name)?);
        }
        Ok(())
    }

    /// One that is defined already takes the new type.
    fn define(&mut self, attributes: Vec<api::AttributeDefinition>) {
        self.attributes.retain(|old| attributes.iter().all(|new| new.attribute_name != old.attribute_name));
        self.attributes.extend(attributes);
        self.attributes.sort_by(|one, other| one.attribute_name.cmp(&other.attribute_name));
        self.attributes.dedup_by(|one, other| one.attribute_name == other.attribute_name);
    }
}

pub fn update_table(tx: &mut Tx, input: api::UpdateTableInput) -> Result<api::UpdateTableOutput> {
    let mut table = Table::edited(tx, &input.table_name)?;
    tx.admit_settled(&table.name, code::RESOURCE_IN_USE_EXCEPTION)?;
    let updates = input.global_secondary_index_updates;
    admit!(
        tx,
        rules::TABLE_STATE,
        updates.iter().filter(|update| update.create.is_some() || update.delete.is_some()).count() <= 1,
        code::LIMIT_EXCEEDED_EXCEPTION,
        [GlobalSecondaryIndexUpdates],
        "Subscriber limit exceeded: Only 1 online index can be created or deleted simultaneously per table"
    );
    let definition = &mut table.definition;
    if let Some(billing) = input.billing_mode {
        definition.switch_billing(billing);
    }
    set_some(&mut definition.provisioned, input.provisioned_throughput);
    set_some(&mut definition.on_demand, input.on_demand_throughput);
    set_some(&mut definition.warm, input.warm_throughput);
    definition.define(input.attribute_definitions);
    updates.into_iter().try_for_each(|update| definition.update_index(update))?;
    definition.forget_unused_attributes();
    admit_definition(tx, definition)?;

    set_some(&mut table.class, input.table_class);
    set(&mut table.is_protected, input.deletion_protection_enabled);
    table.set_stream(tx, input.stream_specification)?;
    table.set_encryption(tx, input.sse_specification)?;
    table.replication.configure(input.multi_region_consistency, input.global_table_witness_updates);
    for update in input.replica_updates {
        replica::update(tx, &mut table, update)?;
    }
    let table = replica::save(tx, table)?;
    Ok(api::UpdateTableOutput { table_description: Some(table.describe(tx)) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn indexes_come_and_go_one_at_a_time_with_their_attributes() {
        let (aws, _) = with_orders();
        let create = |name: &str| json!({"Create": {"IndexName": name, "KeySchema": [{"AttributeName": "owner", "KeyType": "HASH"}], "Projection": {"ProjectionType": "ALL"}}});
        let change = |updates: Json| json!({"TableName": "orders", "AttributeDefinitions": [{"AttributeName": "owner", "AttributeType": "S"}], "GlobalSecondaryIndexUpdates": updates});
        aws.refused("UpdateTable", change(json!([create("one"), create("two")])), "LimitExceededException");
        let table = &aws.ok("UpdateTable", change(json!([create("one")])))["TableDescription"];
        assert_eq!(each(&table["AttributeDefinitions"], "AttributeName"), ["id", "owner"]);

        let capacity = json!({"ReadCapacityUnits": 1, "WriteCapacityUnits": 1});
        let provision = json!({"TableName": "orders", "BillingMode": "PROVISIONED", "ProvisionedThroughput": capacity});
        assert!(aws.refused("UpdateTable", provision, "ValidationException").contains("for one"));
        let table = &aws.ok("UpdateTable", change(json!([{"Delete": {"IndexName": "one"}}])))["TableDescription"];
        assert_eq!(each(&table["AttributeDefinitions"], "AttributeName"), ["id"]);
    }
}
