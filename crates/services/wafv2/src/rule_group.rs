//! Rule groups.

use mocklord_core::assume::{Assumption, Finds, Json, LookUp, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::{self, Scope};
use super::entity::{self, Body, Entity, IN_USE, NOT_FOUND};
use super::reason::Reason;
use super::web_acl::MOST_CAPACITY;
use super::{capacity, code, rule, rules};

pub type RuleGroup = Entity<Settings>;

#[derive(Debug, Clone)]
pub struct Settings(pub api::RuleGroup);

static ASSUMPTION: Assumption = Assumption::new(
    RuleGroup::assume,
    WhenNamed::Refuse,
    &[LookUp::new("aws_wafv2_rule_group", "a rule group", Finds::Otherwise(RuleGroup::look_up))],
);

impl Body for Settings {
    const KIND: &Kind = &Kind::new("wafv2:rulegroup", code::WAF_NONEXISTENT_ITEM_EXCEPTION, NOT_FOUND)
        .arn("wafv2:{region}:{account}:*/rulegroup/*/{id}")
        .terraform(&["aws_wafv2_rule_group"])
        .holds_no_data()
        .in_use(code::WAF_ASSOCIATED_ITEM_EXCEPTION, IN_USE)
        .assumed(&ASSUMPTION);

    type Description = api::RuleGroup;

    fn describe(group: &RuleGroup) -> api::RuleGroup {
        let api::WebACLSummary { id, arn, name, description, .. } = group.summary();
        api::RuleGroup { id, arn, name, description, label_namespace: group.label_namespace(), ..group.body.0.clone() }
    }

    fn admit(&self, cx: &Snapshot, scope: &Scope) -> Result<()> {
        let group = &self.0;
        let capacity = group.capacity.unwrap_or_default();
        cx.admit(rules::CAPACITY, Reason::OverCapacity.unless(capacity <= MOST_CAPACITY, "Capacity", capacity))?;
        let is_flat = group.rules.iter().flat_map(|rule| &rule.statement).all(|statement| !statement.names_a_group());
        cx.admit(rules::RULES, Reason::Nested.unless(is_flat, "Statement", "a rule group in a rule group"))?;
        cx.admit(rules::RULES, rule::check_visibility(group.visibility_config.as_ref()))?;
        rule::admit(cx, scope, &group.rules, &group.custom_response_bodies, capacity)
    }

    fn links(&self, links: &mut Links) {
        rule::links(&self.0.rules, links);
    }

    fn sample() -> (&'static str, Json) {
        ("wafv2:CreateRuleGroup", json!({"Capacity": 1, "VisibilityConfig": entity::quiet_visibility()}))
    }
}

pub fn create_rule_group(tx: &mut Tx, input: api::CreateRuleGroupInput) -> Result<api::CreateRuleGroupOutput> {
    let body = Settings(reshape(&input));
    let name = (input.scope.unwrap_or(Scope::Regional), input.name.unwrap_or_default());
    let group = RuleGroup::create(tx, name, input.description, body, &input.tags)?;
    Ok(api::CreateRuleGroupOutput { summary: Some(reshape(&group.summary())) })
}

pub fn get_rule_group(cx: &Snapshot, input: api::GetRuleGroupInput) -> Result<api::GetRuleGroupOutput> {
    let group = RuleGroup::named_or_by_arn(cx, input.arn, [input.name, input.id], input.scope)?;
    Ok(api::GetRuleGroupOutput { rule_group: Some(group.describe(cx)), lock_token: Some(group.lock.clone()) })
}

pub fn update_rule_group(tx: &mut Tx, input: api::UpdateRuleGroupInput) -> Result<api::UpdateRuleGroupOutput> {
    let wanted: api::RuleGroup = reshape(&input);
    let group = RuleGroup::named_or_by_arn(tx, None, [input.name, input.id], input.scope)?;
    let body = Settings(api::RuleGroup { capacity: group.body.0.capacity, ..wanted });
    let next_lock_token = group.update(tx, &input.lock_token.unwrap_or_default(), input.description, body)?;
    Ok(api::UpdateRuleGroupOutput { next_lock_token })
}

pub fn check_capacity(cx: &Snapshot, input: api::CheckCapacityInput) -> Result<api::CheckCapacityOutput> {
    entity::ensure_scope(cx, &input.scope)?;
    Ok(api::CheckCapacityOutput { capacity: Some(capacity::of(cx, &input.rules)) })
}

pub fn list_rule_groups(cx: &Snapshot, input: api::ListRuleGroupsInput) -> Result<api::ListRuleGroupsOutput> {
    let (summaries, next_marker) = RuleGroup::page(cx, &input.scope, input.limit, input.next_marker)?;
    Ok(api::ListRuleGroupsOutput { rule_groups: summaries.iter().map(|it| reshape(it)).collect(), next_marker })
}

pub fn delete_rule_group(tx: &mut Tx, input: api::DeleteRuleGroupInput) -> Result<api::DeleteRuleGroupOutput> {
    RuleGroup::named(tx, &input.scope, &input.name, &input.id)?.delete(tx, &input.lock_token)?;
    Ok(api::DeleteRuleGroupOutput {})
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn rules_fit_into_the_capacity_which_never_changes() {
        let aws = Aws::start();
        let inspection = json!({"FieldToMatch": {"QueryString": {}}, "TextTransformations": [{"Priority": 0, "Type": "URL_DECODE"}]});
        let (sql, script) =
            (rule(1, json!({"SqliMatchStatement": inspection})), rule(2, json!({"XssMatchStatement": inspection})));
        assert_eq!(aws.ok("CheckCapacity", json!({"Scope": "REGIONAL", "Rules": [sql, script]}))["Capacity"], 70);
        let group = |rules: Json| main(json!({"VisibilityConfig": visibility(), "Rules": rules}));
        let created = aws.ok("CreateRuleGroup", with(group(json!([sql])), json!({"Capacity": 50})));
        assert!(
            aws.refused("UpdateRuleGroup", locked(&created, group(json!([sql, script]))), INVALID)
                .contains("70 units of 50")
        );
        let next = aws.ok("UpdateRuleGroup", locked(&created, group(json!([script]))))["NextLockToken"].clone();
        assert_eq!(aws.ok("GetRuleGroup", json!({"ARN": created["Summary"]["ARN"]}))["RuleGroup"]["Capacity"], 50);
        assert_eq!(each(&aws.ok("ListRuleGroups", json!({"Scope": "REGIONAL"}))["RuleGroups"], "Name"), ["main"]);
        aws.ok("DeleteRuleGroup", locked(&created, json!({"LockToken": next})));
    }
}
