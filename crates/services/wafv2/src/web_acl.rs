//! Web ACLs.

use mocklord_core::assume::{Assumption, Finds, Json, LookUp, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::{self, Scope};
use super::entity::{self, Body, Entity, IN_USE, NOT_FOUND};
use super::reason::exactly_one;
use super::{capacity, code, rule, rules};

pub const MOST_CAPACITY: i64 = 5000;
const MOST_RATE_RULES: usize = 10;

pub type WebAcl = Entity<Settings>;

#[derive(Debug, Clone)]
pub struct Settings(api::WebACL);

static ASSUMPTION: Assumption = Assumption::new(
    WebAcl::assume,
    WhenNamed::Refuse,
    &[LookUp::new("aws_wafv2_web_acl", "a web ACL", Finds::Otherwise(WebAcl::look_up))],
);

impl Body for Settings {
    const KIND: &Kind = &Kind::known(known::WEB_ACL, code::WAF_NONEXISTENT_ITEM_EXCEPTION, NOT_FOUND)
        .terraform(&["aws_wafv2_web_acl", "aws_wafv2_web_acl_rule", "aws_wafv2_web_acl_rule_group_association"])
        .holds_no_data()
        .in_use(code::WAF_ASSOCIATED_ITEM_EXCEPTION, IN_USE)
        .assumed(&ASSUMPTION);

    type Description = api::WebACL;

    fn describe(acl: &WebAcl) -> api::WebACL {
        let api::WebACLSummary { id, arn, name, description, .. } = acl.summary();
        let (label_namespace, managed_by_firewall_manager) = (acl.label_namespace(), Some(false));
        api::WebACL { id, arn, name, description, label_namespace, managed_by_firewall_manager, ..acl.body.0.clone() }
    }

    fn admit(&self, cx: &Snapshot, scope: &Scope) -> Result<()> {
        let acl = &self.0;
        let default = acl.default_action.clone().unwrap_or_default();
        cx.admit(rules::RULES, exactly_one("DefaultAction", [default.allow.is_some(), default.block.is_some()]))?;
        cx.admit(rules::RULES, rule::check_block(default.block.as_ref(), &acl.custom_response_bodies))?;
        cx.admit(rules::RULES, rule::check_visibility(acl.visibility_config.as_ref()))?;
        let rates = acl.rules.iter().flat_map(|rule| &rule.statement).filter(|it| it.rate_based_statement.is_some());
        admit!(
            cx,
            rules::CAPACITY,
            rates.count() <= MOST_RATE_RULES,
            code::WAF_LIMITS_EXCEEDED_EXCEPTION,
            [RateBasedStatement],
            "A web ACL has at most {MOST_RATE_RULES} rate-based rules."
        );
        rule::admit(cx, scope, &acl.rules, &acl.custom_response_bodies, MOST_CAPACITY)
    }

    fn links(&self, links: &mut Links) {
        rule::links(&self.0.rules, links);
    }

    fn sample() -> (&'static str, Json) {
        ("wafv2:CreateWebACL", json!({"DefaultAction": {"Allow": {}}, "VisibilityConfig": entity::quiet_visibility()}))
    }
}

impl Settings {
    fn new(cx: &Snapshot, wanted: api::WebACL) -> Self {
        Self(api::WebACL { capacity: Some(capacity::of(cx, &wanted.rules)), ..wanted })
    }
}

pub fn create_web_acl(tx: &mut Tx, input: api::CreateWebACLInput) -> Result<api::CreateWebACLOutput> {
    let body = Settings::new(tx, reshape(&input));
    let name = (input.scope.unwrap_or(Scope::Regional), input.name.unwrap_or_default());
    Ok(api::CreateWebACLOutput {
        summary: Some(WebAcl::create(tx, name, input.description, body, &input.tags)?.summary()),
    })
}

pub fn get_web_acl(cx: &Snapshot, input: api::GetWebACLInput) -> Result<api::GetWebACLOutput> {
    let acl = WebAcl::named_or_by_arn(cx, input.arn, [input.name, input.id], input.scope)?;
    let groups =
        acl.body.0.rules.iter().flat_map(|rule| &rule.statement).flat_map(|it| &it.managed_rule_group_statement);
    let mut configs = groups.flat_map(|group| &group.managed_rule_group_configs);
    let application_integration_url =
        configs.next().map(|_| format!("https://{0:.8}.{1}.sdk.awswaf.com/{0:.8}/", acl.id.as_str(), cx.region()));
    Ok(api::GetWebACLOutput {
        web_acl: Some(acl.describe(cx)),
        lock_token: Some(acl.lock.clone()),
        application_integration_url,
    })
}

pub fn update_web_acl(tx: &mut Tx, input: api::UpdateWebACLInput) -> Result<api::UpdateWebACLOutput> {
    let body = Settings::new(tx, reshape(&input));
    let acl = WebAcl::named_or_by_arn(tx, None, [input.name, input.id], input.scope)?;
    let next_lock_token = acl.update(tx, &input.lock_token.unwrap_or_default(), input.description, body)?;
    Ok(api::UpdateWebACLOutput { next_lock_token })
}

pub fn list_web_ac_ls(cx: &Snapshot, input: api::ListWebACLsInput) -> Result<api::ListWebACLsOutput> {
    let (summaries, next_marker) = WebAcl::page(cx, &input.scope, input.limit, input.next_marker)?;
    Ok(api::ListWebACLsOutput { web_ac_ls: summaries, next_marker })
}

pub fn delete_web_acl(tx: &mut Tx, input: api::DeleteWebACLInput) -> Result<api::DeleteWebACLOutput> {
    WebAcl::named(tx, &input.scope, &input.name, &input.id)?.delete(tx, &input.lock_token)?;
    Ok(api::DeleteWebACLOutput {})
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn rules_have_the_same_form_after_a_create_and_after_a_change() {
        let aws = Aws::start();
        let created = aws.ok("CreateWebACL", web_acl(json!([])));
        let geo = json!({"GeoMatchStatement": {"CountryCodes": ["NL"]}});
        let rate = json!({"RateBasedStatement": {"Limit": 100, "AggregateKeyType": "IP"}});
        let managed =
            json!({"ManagedRuleGroupStatement": {"VendorName": "AWS", "Name": "AWSManagedRulesCommonRuleSet"}});
        for (rules, reason) in [
            (json!([rule(1, geo.clone()), with(rule(1, geo.clone()), json!({"Name": "other"}))]), "Priority"),
            (json!([rule(1, json!({}))]), "exactly one"),
            (json!([rule(1, json!({"AndStatement": {"Statements": [geo]}}))]), "AndStatement"),
            (json!([rule(1, json!({"NotStatement": {"Statement": rate}}))]), "nested"),
            (json!([rule(1, managed)]), "OverrideAction"),
            (
                json!([rule(1, json!({"RateBasedStatement": {"Limit": 100, "AggregateKeyType": "CONSTANT"}}))]),
                "ScopeDownStatement",
            ),
        ] {
            assert!(
                aws.refused("CreateWebACL", with(web_acl(rules.clone()), json!({"Name": "other"})), INVALID)
                    .contains(reason),
                "{reason}"
            );
            aws.refused("UpdateWebACL", locked(&created, web_acl(rules)), INVALID);
        }
        let nested =
            json!([rule(1, json!({"NotStatement": {"Statement": {"OrStatement": {"Statements": [geo, geo]}}}}))]);
        aws.ok("UpdateWebACL", locked(&created, web_acl(nested.clone())));
        assert_eq!(aws.ok("GetWebACL", json!({"ARN": created["Summary"]["ARN"]}))["WebACL"]["Rules"], nested);
        assert_eq!(each(&aws.ok("ListWebACLs", json!({"Scope": "REGIONAL"}))["WebACLs"], "Name"), ["main"]);
    }
}
