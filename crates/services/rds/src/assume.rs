//! What a stack may take from outside, and how protection from deletion is lifted.

use mocklord_core::assume::{Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};

use crate::prelude::*;

pub static SUBNET_GROUP: Assumption = Assumption::new(
    subnet_group,
    WhenNamed::Assume,
    &[LookUp::new("aws_db_subnet_group", "a subnet group", Finds::ByName("name"))],
);

fn subnet_group(assumer: &mut dyn Assumer, name: &str, _: &Wanted) -> Result<()> {
    let subnets = assumer.several(known::SUBNET.name, "subnet", 3, &Wanted::keyed(name));
    let parameters = json!({"DBSubnetGroupName": name, "DBSubnetGroupDescription": name, "SubnetIds": subnets});
    assumer.call("rds:CreateDBSubnetGroup", parameters)
}

pub fn unprotect_instance(assumer: &mut dyn Assumer, id: &str) -> Result<()> {
    assumer.call("rds:ModifyDBInstance", json!({"DBInstanceIdentifier": id, "DeletionProtection": false}))
}

pub fn unprotect_cluster(assumer: &mut dyn Assumer, id: &str) -> Result<()> {
    assumer.call("rds:ModifyDBCluster", json!({"DBClusterIdentifier": id, "DeletionProtection": false}))
}

pub fn unprotect_global_cluster(assumer: &mut dyn Assumer, id: &str) -> Result<()> {
    assumer.call("rds:ModifyGlobalCluster", json!({"GlobalClusterIdentifier": id, "DeletionProtection": false}))
}
