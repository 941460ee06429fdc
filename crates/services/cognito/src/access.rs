//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

use super::PRINCIPAL;

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    match needs.operation {
        "CreateUserPool" | "UpdateUserPool" | "SetUserPoolMfaConfig" => needs.passes("SnsCallerArn", PRINCIPAL),
        "CreateGroup" | "UpdateGroup" => needs.passes("RoleArn", mocklord_core::policy::UNKNOWN),
        _ => {}
    }
}
