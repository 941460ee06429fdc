//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

pub const ACCESS: Access = Access::new(needs).insisting_on_star();

fn needs(needs: &mut Needs) {
    match needs.operation {
        "GetPublicAccessBlock" => needs.rename("GetAccountPublicAccessBlock"),
        "PutPublicAccessBlock" | "DeletePublicAccessBlock" => needs.rename("PutAccountPublicAccessBlock"),
        _ => {}
    }
}
