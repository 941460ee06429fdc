//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};
use mocklord_core::policy::UNKNOWN;

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    match needs.operation {
        "CreateCluster" => {
            needs.passes("roleArn", "eks.amazonaws.com");
            needs.passes("nodeRoleArn", UNKNOWN);
            needs.linked_role = Some("eks.amazonaws.com");
        }
        "CreateNodegroup" => {
            needs.passes("nodeRole", UNKNOWN);
            needs.linked_role = Some("eks-nodegroup.amazonaws.com");
        }
        "CreateFargateProfile" => {
            needs.passes("podExecutionRoleArn", UNKNOWN);
            needs.linked_role = Some("eks-fargate.amazonaws.com");
        }
        "CreateAddon" | "UpdateAddon" => needs.passes("serviceAccountRoleArn", UNKNOWN),
        "CreatePodIdentityAssociation" | "UpdatePodIdentityAssociation" => {
            needs.passes("roleArn", "pods.eks.amazonaws.com");
        }
        _ => {}
    }
}
