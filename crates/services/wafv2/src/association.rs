//! Which web ACL guards a regional resource. A distribution names its own.

use mocklord_core::arn::Arn;
use mocklord_core::known::Known;
use mocklord_core::prelude::*;

use super::api::{self, ResourceType, Scope};
use super::entity::NOT_FOUND;
use super::reason::Reason;
use super::web_acl::WebAcl;
use super::{code, rules};

/// The kinds that can be guarded, and that Mocklord has.
const GUARDED: [&Known; 3] = [known::LOAD_BALANCER, known::STAGE, known::USER_POOL];

#[derive(Debug, Clone)]
pub struct Association {
    /// The ARN of what is guarded.
    resource: Id<Self>,
    acl: Id<WebAcl>,
}

impl Resource for Association {
    const KIND: &Kind = &Kind::new("wafv2:association", code::WAF_NONEXISTENT_ITEM_EXCEPTION, NOT_FOUND)
        .without_arn()
        .terraform(&["aws_wafv2_web_acl_association"])
        .holds_no_data()
        .labelled("web-acl-association");

    type Description = api::ListResourcesForWebACLOutput;

    fn id(&self) -> &Id<Self> {
        &self.resource
    }

    fn describe(&self, _: &Snapshot) -> api::ListResourcesForWebACLOutput {
        api::ListResourcesForWebACLOutput { resource_arns: vec![self.resource.to_string()] }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("WebACLId", &self.acl.shown());
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.acl);
        guarded(self.resource.as_str()).into_iter().for_each(|(kind, id)| links.to_known(kind, id, Relation::PartOf));
    }
}

fn guarded(arn: &str) -> Option<(&'static Known, &str)> {
    GUARDED.into_iter().find_map(|kind| Some((kind, kind.id_in(arn)?)))
}

/// That of a resource which a web ACL can guard. A network load balancer and an HTTP API are none.
fn type_of(arn: &str) -> Option<ResourceType> {
    let arn = Arn::parse(arn)?;
    match arn.service {
        "amplify" => Some(ResourceType::Amplify),
        "apigateway" => (arn.resource.starts_with("/restapis/") && arn.resource.contains("/stages/"))
            .then_some(ResourceType::ApiGateway),
        "apprunner" => Some(ResourceType::AppRunnerService),
        "appsync" => Some(ResourceType::Appsync),
        "bedrock-agentcore" => Some(ResourceType::AgentcoreGateway),
        "cognito-idp" => Some(ResourceType::CognitoUserPool),
        "ec2" => arn.resource.starts_with("verified-access-instance/").then_some(ResourceType::VerifiedAccessInstance),
        "elasticloadbalancing" => {
            arn.resource.starts_with("loadbalancer/app/").then_some(ResourceType::ApplicationLoadBalancer)
        }
        _ => None,
    }
}

pub fn associate_web_acl(tx: &mut Tx, input: api::AssociateWebACLInput) -> Result<api::AssociateWebACLOutput> {
    let (acl, arn) = (tx.by_arn::<WebAcl>(&input.web_acl_arn)?, input.resource_arn);
    let kind = type_of(&arn);
    tx.admit(rules::RULES, Reason::Arn.unless(kind.is_some(), "ResourceArn", &arn))?;
    let has_scope = (acl.scope == Scope::Cloudfront) == (kind == Some(ResourceType::Amplify));
    tx.admit(rules::RULES, Reason::Arn.unless(has_scope, "WebACLArn", &acl.arn))?;
    if let Some((kind, id)) = guarded(&arn) {
        admit!(
            tx,
            rules::PARTS,
            tx.has(kind, id),
            code::WAF_NONEXISTENT_ITEM_EXCEPTION,
            [ResourceArn, kind.missing(&arn)],
            "{}",
            NOT_FOUND.replace("{}", &arn)
        );
    }
    tx.put(Association { resource: Id::new(arn), acl: acl.id.clone() });
    Ok(api::AssociateWebACLOutput {})
}

pub fn disassociate_web_acl(tx: &mut Tx, input: api::DisassociateWebACLInput) -> Result<api::DisassociateWebACLOutput> {
    if tx.find::<Association>(&input.resource_arn).is_some() {
        tx.delete::<Association>(&input.resource_arn)?;
    }
    Ok(api::DisassociateWebACLOutput {})
}

pub fn get_web_acl_for_resource(
    cx: &Snapshot,
    input: api::GetWebACLForResourceInput,
) -> Result<api::GetWebACLForResourceOutput> {
    let acl = cx.find::<Association>(&input.resource_arn).and_then(|association| cx.find::<WebAcl>(&association.acl));
    Ok(api::GetWebACLForResourceOutput { web_acl: acl.map(|acl| acl.describe(cx)) })
}

pub fn list_resources_for_web_acl(
    cx: &Snapshot,
    input: api::ListResourcesForWebACLInput,
) -> Result<api::ListResourcesForWebACLOutput> {
    let wanted = input.resource_type.or(Some(ResourceType::ApplicationLoadBalancer));
    let associations = cx.linked::<Association, _>(&cx.by_arn::<WebAcl>(&input.web_acl_arn)?.id);
    let resource_arns = associations.map(|it| it.resource.to_string()).filter(|arn| type_of(arn) == wanted).collect();
    Ok(api::ListResourcesForWebACLOutput { resource_arns })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_web_acl_guards_only_some_kinds_and_stays_while_it_does() {
        let aws = Aws::start();
        let acl = aws.ok("CreateWebACL", web_acl(json!([])));
        let own = json!({"WebACLArn": acl["Summary"]["ARN"]});
        let of = |arn: &str| json!({"ResourceArn": arn});
        let balancer = |kind: &str| {
            of(&format!("arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/{kind}/web/0123456789abcdef"))
        };
        aws.refused("AssociateWebACL", with(own.clone(), balancer("net")), INVALID);
        aws.refused(
            "AssociateWebACL",
            with(own.clone(), of("arn:aws:apigateway:us-east-1::/apis/a1b2c3/stages/live")),
            INVALID,
        );
        aws.refused("AssociateWebACL", with(own.clone(), balancer("app")), "WAFNonexistentItemException");

        let api = of("arn:aws:appsync:us-east-1:123456789012:apis/shop");
        aws.ok("AssociateWebACL", with(own.clone(), api.clone()));
        assert_eq!(aws.ok("GetWebACLForResource", api.clone())["WebACL"]["Name"], "main");
        assert_eq!(
            aws.ok("ListResourcesForWebACL", with(own, json!({"ResourceType": "APPSYNC"})))["ResourceArns"],
            json!([api["ResourceArn"]])
        );
        aws.refused("DeleteWebACL", locked(&acl, json!({})), "WAFAssociatedItemException");
        aws.ok("DisassociateWebACL", api);
        aws.ok("DeleteWebACL", locked(&acl, json!({})));
    }
}
