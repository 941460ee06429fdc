//! What calls need of their caller.

use mocklord_core::access::{Access, Need, Needs};

use super::PRINCIPAL;
use super::name::Name;

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    needs.passes("Role", PRINCIPAL);
    needs.key("lambda:Principal", "Principal");
    needs.key("lambda:Layer", "Layers");
    needs.key("lambda:SubnetIds", "SubnetIds");
    needs.key("lambda:SecurityGroupIds", "SecurityGroupIds");
    needs.key("lambda:FunctionUrlAuthType", "AuthType");
    let (function, qualifier) = (needs.text("FunctionName"), needs.text("Qualifier"));
    if let Some(name) = function.as_ref().and_then(|it| Name::qualified(needs.cx, it, &qualifier).ok()) {
        let arn = name.arn(needs.cx);
        let is_on_mapping = needs.operation.contains("EventSourceMapping");
        needs.amend(|own| if is_on_mapping { own.with("lambda:FunctionArn", arn) } else { own.on(arn) });
    }
    if let Some(layer) = needs.text("LayerName").filter(|_| needs.operation != "ListLayerVersions") {
        let version = needs.text("VersionNumber").map(|number| format!(":{number}")).unwrap_or_default();
        let name = layer.rsplit(':').next().unwrap_or_default();
        let arn = needs.cx.scope().arn("lambda", format_args!("layer:{name}{version}"));
        needs.amend(|own| own.on(arn));
    }
    for layer in needs.texts("Layers") {
        needs.others.push(needs.need("GetLayerVersion").on(layer));
    }
    if let Some((bucket, key)) = needs.text("S3Bucket").zip(needs.text("S3Key")) {
        let object = format!("arn:{}:s3:::{bucket}/{key}", needs.cx.scope().partition());
        needs.others.push(Need::new("s3:GetObject").or("s3:GetObjectVersion").on(object));
    }
    if needs.text("SubnetIds").is_some() {
        let reads = ["ec2:DescribeSecurityGroups", "ec2:DescribeSubnets", "ec2:DescribeVpcs"];
        needs.others.extend(reads.map(|action| Need::new(action).on("*")));
    }
}
