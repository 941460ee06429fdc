//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

use super::PRINCIPAL;
use super::schedule::Schedule;

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    needs.passes("RoleArn", PRINCIPAL);
    if let Some(name) = needs.text("Name").filter(|_| needs.operation.ends_with("Schedule")) {
        let arn = needs.cx.arn(&Schedule::id_for(&needs.text("GroupName"), &name)).unwrap_or_default();
        needs.amend(|own| own.on(arn));
    }
}
