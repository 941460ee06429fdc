//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    if needs.operation == "CreateFileSystem" {
        needs.key("elasticfilesystem:Encrypted", "Encrypted");
        needs.uses_key("KmsKeyId", &["kms:DescribeKey", "kms:CreateGrant"]);
        needs.linked_role = Some("elasticfilesystem.amazonaws.com");
    }
}
