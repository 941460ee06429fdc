//! IAM's admission rules and quotas.

mocklord_core::rules! {
    MANAGED_POLICY = "managed-policy": "An attached policy under `arn:aws:iam::aws:policy` is one that AWS has.";
}

pub mod quota {
    mocklord_core::quotas! {
        INLINE_POLICY_SIZE = "inline-policy-size": 10240, "Characters in all the inline policies of a role, without white space.";
        POLICIES_PER_ROLE = "policies-per-role": 20, "Managed policies attached to a role.";
        POLICY_SIZE = "policy-size": 6144, "Characters in a managed policy, without white space.";
        POLICY_VERSIONS = "versions-per-policy": 5, "Versions of a managed policy.";
    }
}
