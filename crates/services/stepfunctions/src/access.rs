//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    if matches!(needs.operation, "CreateStateMachine" | "UpdateStateMachine") {
        needs.passes("roleArn", super::PRINCIPAL);
        if needs.is_on("publish") {
            needs.others.push(needs.need("PublishStateMachineVersion"));
        }
    }
}
