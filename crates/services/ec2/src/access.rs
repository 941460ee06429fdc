//! What calls need of their caller.

use mocklord_core::access::{Access, Need, Needs};

use super::flow_log::{self, FlowLog};
use super::launch_template;
use super::prelude::*;

pub const ACCESS: Access = Access::new(needs).insisting_on_star();

fn needs(needs: &mut Needs) {
    needs.tags_with("CreateTags");
    let region = needs.cx.region();
    needs.own.iter_mut().chain(&mut needs.tagging).for_each(|need| need.context.set("ec2:Region", region));
    match needs.operation {
        "RunInstances" | "CreateVolume" => {
            needs.key("ec2:InstanceType", "InstanceType");
            needs.key("ec2:MetadataHttpTokens", "HttpTokens");
            needs.uses_key("KmsKeyId", &["kms:GenerateDataKeyWithoutPlaintext", "kms:CreateGrant"]);
            passes_launched_role(needs);
        }
        "AssociateIamInstanceProfile" | "ReplaceIamInstanceProfileAssociation" => passes_launched_role(needs),
        "CreateFleet" | "RequestSpotFleet" | "RequestSpotInstances" => {
            needs.passes("IamFleetRole", "spotfleet.amazonaws.com");
            needs.linked_role = Some("spot.amazonaws.com");
            passes_launched_role(needs);
        }
        "CreateFlowLogs" => {
            needs.passes("DeliverLogsPermissionArn", flow_log::DELIVERER);
            if needs.text("LogDestinationType").is_some_and(|kind| kind != "cloud-watch-logs") {
                needs.others.push(Need::new("logs:CreateLogDelivery").on("*"));
            }
        }
        "DeleteFlowLogs" => {
            let mut logs = needs.texts("FlowLogIds").into_iter().filter_map(|id| needs.cx.find::<FlowLog>(&id));
            if logs.any(|log| log.is_delivered_by_logs()) {
                needs.others.push(Need::new("logs:DeleteLogDelivery").on("*"));
            }
        }
        _ => {}
    }
    if needs.operation == "CreateVolume" {
        needs.key("ec2:VolumeSize", "Size");
        needs.key("ec2:VolumeType", "VolumeType");
    }
}

/// A launch hands EC2 the role of the instance profile that it names, or else that of its template's.
pub fn passes_launched_role(needs: &mut Needs) {
    let of_template = || {
        let wanted = api::LaunchTemplateSpecification {
            launch_template_id: needs.text("LaunchTemplateId"),
            launch_template_name: needs.text("LaunchTemplateName"),
            version: needs.text("Version"),
        };
        let profile = launch_template::data(needs.cx, &wanted).ok()?.iam_instance_profile?;
        given(&profile.arn).or(given(&profile.name)).map(str::to_owned)
    };
    if let Some(profile) = needs.text("IamInstanceProfile").or_else(of_template) {
        needs.passes_profile(&profile);
    }
}
