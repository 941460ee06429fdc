//! What calls need of their caller.

use mocklord_core::access::{Access, Need, Needs};
use mocklord_core::policy::UNKNOWN;

use super::PRINCIPAL;

pub const ACCESS: Access = Access::new(needs).insisting_on_star();

fn needs(needs: &mut Needs) {
    needs.passes("RoleARN", PRINCIPAL);
    needs.key("autoscaling:MaxSize", "MaxSize");
    needs.key("autoscaling:MinSize", "MinSize");
    needs.key("autoscaling:InstanceType", "InstanceType");
    mocklord_ec2::passes_launched_role(needs);
    // Auto Scaling tries a launch in the caller's name, and else says that they may not use the template.
    if needs.text("LaunchTemplateId").or(needs.text("LaunchTemplateName")).is_some() {
        needs.others.push(Need::new("ec2:RunInstances").on(UNKNOWN));
    }
    if needs.operation == "CreateAutoScalingGroup" {
        needs.linked_role = Some(PRINCIPAL);
    }
}
