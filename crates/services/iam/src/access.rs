//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

use super::attachment::Identity;
use super::role::Role;
use super::user::User;

pub const ACCESS: Access = Access::new(needs).global();

fn needs(needs: &mut Needs) {
    let created = ["Create", "Upload"].iter().find_map(|verb| needs.operation.strip_prefix(verb));
    match created {
        Some("ServiceLinkedRole") | None => {}
        Some("VirtualMFADevice") => needs.tags_with("TagMFADevice"),
        Some(noun) => needs.tags_with(&format!("Tag{noun}")),
    }
    needs.key("iam:PolicyARN", "PolicyArn");
    needs.key("iam:AWSServiceName", "AWSServiceName");
    let boundary = needs.text("PermissionsBoundary").or_else(|| boundary(needs));
    needs.own.iter_mut().for_each(|own| own.context.set_all("iam:PermissionsBoundary", boundary.clone()));
    if needs.operation == "AddRoleToInstanceProfile" {
        needs.passes("RoleName", "ec2.amazonaws.com");
    }
}

/// That of the role or the user which the call names.
fn boundary(needs: &Needs) -> Option<String> {
    let of_role = || needs.cx.find::<Role>(&needs.text("RoleName")?)?.policies().boundary.clone();
    let of_user = || needs.cx.find::<User>(&needs.text("UserName")?)?.policies().boundary.clone();
    of_role().or_else(of_user)
}
