//! What calls need of their caller.

use mocklord_core::access::{Access, Need, Needs};
use mocklord_core::prelude::*;

use super::secret::Secret;

pub const ACCESS: Access = Access::new(needs).insisting_on_star();

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    needs.key("secretsmanager:Name", "Name");
    needs.uses_key("KmsKeyId", &["kms:GenerateDataKey", "kms:Decrypt"]);
    let action = match needs.operation {
        "GetSecretValue" => "kms:Decrypt",
        "PutSecretValue" => "kms:GenerateDataKey",
        _ => return,
    };
    if let Some(key) = needs.text("SecretId").and_then(|id| key_of(needs.cx, &id)) {
        needs.others.extend(Need::of_key(needs.cx, "secretsmanager", &key.0, &[action]));
    }
}

pub fn key_of(cx: &Snapshot, secret: &str) -> Option<views::SecretKey> {
    Secret::named(cx, secret).ok()?.key.map(views::SecretKey)
}
