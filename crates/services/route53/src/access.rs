//! What calls need of their caller.

use mocklord_core::access::{Access, Need, Needs};
use mocklord_core::policy::UNKNOWN;

pub const ACCESS: Access = Access::new(needs).global().insisting_on_star();

fn needs(needs: &mut Needs) {
    needs.key("route53:ChangeResourceRecordSetsActions", "Action");
    needs.key("route53:ChangeResourceRecordSetsRecordTypes", "Type");
    match needs.operation {
        "ChangeResourceRecordSets" => {
            let names = needs.texts("Name").into_iter().map(|name| normalized(&name));
            let key = "route53:ChangeResourceRecordSetsNormalizedRecordNames";
            needs.own.iter_mut().for_each(|own| own.context.set_all(key, names.clone()));
        }
        "CreateHostedZone" | "AssociateVPCWithHostedZone" if needs.text("VPCId").is_some() => {
            needs.others.push(Need::new("ec2:DescribeVpcs").on("*"));
        }
        "GetChange" => {
            let change = format!("arn:{}:route53:::change/{UNKNOWN}", needs.cx.scope().partition());
            needs.amend(|own| own.on(change));
        }
        _ => {}
    }
}

/// A record's name as conditions see it.
fn normalized(name: &str) -> String {
    name.trim_end_matches('.').to_lowercase().replace('*', "\\052")
}
