//! How a cluster is made for a stack that takes one from outside.

use mocklord_core::assume::{Adapted, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::prelude::*;

use super::rules;

/// Its real VPC, version and authentication are not known, so what rests on those is not judged.
pub static CLUSTER: Assumption = Assumption::new(
    cluster,
    WhenNamed::Assume,
    &[LookUp::new("aws_eks_cluster", "a Kubernetes cluster", Finds::ByName("name"))],
)
.adapting(|_, _, _, error| (error.rule() == Some(rules::FIT.name)).then_some(Adapted::BeyondRule));

fn cluster(assumer: &mut dyn Assumer, name: &str, wanted: &Wanted) -> Result<()> {
    let subnets = assumer.several(known::SUBNET.name, "subnet", 2, wanted);
    let cluster = json!({
        "name": name,
        "roleArn": assumer.snapshot().scope().global_arn("iam", format!("role/{name}")),
        "resourcesVpcConfig": {"subnetIds": subnets},
        "accessConfig": {"authenticationMode": "API_AND_CONFIG_MAP", "bootstrapClusterCreatorAdminPermissions": false},
    });
    assumer.call("eks:CreateCluster", cluster)
}
