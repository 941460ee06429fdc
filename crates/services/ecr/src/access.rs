//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tagging = Some(needs.need("TagResource"));
    match needs.operation {
        "CreateRepository" => needs.uses_key("kmsKey", &["kms:DescribeKey", "kms:CreateGrant"]),
        "PutReplicationConfiguration" => needs.linked_role = Some("replication.ecr.amazonaws.com"),
        "CreatePullThroughCacheRule" => needs.linked_role = Some("pullthroughcache.ecr.amazonaws.com"),
        _ => {}
    }
}
