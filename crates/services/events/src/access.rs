//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

use super::rule::Rule;
use super::{PRINCIPAL, bus};

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    needs.passes("RoleArn", PRINCIPAL);
    if needs.operation == "PutTargets" {
        needs.key("events:TargetArn", "Arn");
    }
    let name =
        if needs.operation.ends_with("Rule") { needs.text("Rule").or(needs.text("Name")) } else { needs.text("Rule") };
    if let Some(name) = name {
        let bus = needs.text("EventBusName");
        let arn = needs.cx.arn(&Rule::id_for(bus::name_in(needs.cx, &bus), &name)).unwrap_or_default();
        needs.amend(|own| own.on(arn));
    }
}
