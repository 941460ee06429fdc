//! What a stack may take from outside, how protection from deletion is lifted, and what the order of calls decides.

use mocklord_core::assume::{Assumer, Assumption, Finds, Json, LookUp, Wanted, WhenNamed, json};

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

/// The instances of a cluster get its zones in turn.
pub fn forget_zone_in_cluster(instance: &mut Json) {
    if instance.get("DBClusterIdentifier").is_some() {
        instance["AvailabilityZone"] = Json::Null;
    }
}

/// The first instance of a cluster is its writer.
pub fn forget_writer(cluster: &mut Json) {
    let members = cluster.get_mut("DBClusterMembers").and_then(Json::as_array_mut);
    members.into_iter().flatten().for_each(|member| member["IsClusterWriter"] = Json::Null);
}
