//! Deletion protection guards a real deployment, and would only keep the copy's destruction from being tried.

use mocklord_core::scope::Scope;
use mocklord_engine::inventory::Item;
use mocklord_engine::sandbox::Sandbox;
use serde_json::{Value as Json, json};

use super::Referee;
use super::supply::Supplier;

pub fn lift_protection(sandbox: &Sandbox, referee: &Referee) {
    for item in sandbox.owned() {
        let Ok(account) = item.account.parse() else { continue };
        let region = if item.region == Scope::NO_REGION { Scope::DEFAULT_REGION } else { &item.region };
        let mut ledger = referee.ledger();
        let supplier = Supplier::new(sandbox, Scope::new(account, region), &mut ledger);
        for (action, parameters) in calls_for(&item) {
            // If this fails, so does the destroy, with the reason.
            let _ = supplier.call(action, &parameters);
        }
    }
}

fn calls_for(item: &Item) -> Vec<(&'static str, Json)> {
    let id = &item.id;
    let of_database = |action, name: &str| {
        let call = (action, json!({name: id, "DeletionProtection": false}));
        Vec::from_iter((item.details["DeletionProtection"] == true).then_some(call))
    };
    let of_instance = |name: &str| ("ec2:ModifyInstanceAttribute", json!({"InstanceId": id, name: {"Value": false}}));
    match &*item.kind {
        "ec2:instance" => vec![of_instance("DisableApiTermination"), of_instance("DisableApiStop")],
        "rds:db" => of_database("rds:ModifyDBInstance", "DBInstanceIdentifier"),
        "rds:cluster" => of_database("rds:ModifyDBCluster", "DBClusterIdentifier"),
        "rds:global-cluster" => of_database("rds:ModifyGlobalCluster", "GlobalClusterIdentifier"),
        "logs:log-group" => {
            vec![(
                "logs:PutLogGroupDeletionProtection",
                json!({"logGroupIdentifier": id, "deletionProtectionEnabled": false}),
            )]
        }
        "elasticloadbalancing:loadbalancer" => {
            let attributes = json!([{"Key": "deletion_protection.enabled", "Value": "false"}]);
            let parameters = json!({"LoadBalancerArn": item.details["LoadBalancerArn"], "Attributes": attributes});
            vec![("elasticloadbalancing:ModifyLoadBalancerAttributes", parameters)]
        }
        _ => Vec::new(),
    }
}
