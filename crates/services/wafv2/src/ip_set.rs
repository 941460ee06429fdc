//! IP sets.

use ipnet::IpNet;
use mocklord_core::assume::{Assumption, Finds, Json, LookUp, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::{self, IPAddressVersion, Scope};
use super::entity::{Body, Entity, IN_USE, NOT_FOUND};
use super::reason::Reason;
use super::{code, rules};

const MOST_ADDRESSES: usize = 10_000;

pub type IpSet = Entity<Addresses>;

#[derive(Debug, Clone)]
pub struct Addresses {
    version: IPAddressVersion,
    blocks: Vec<String>,
}

static ASSUMPTION: Assumption = Assumption::new(
    IpSet::assume,
    WhenNamed::Refuse,
    &[LookUp::new("aws_wafv2_ip_set", "an IP set", Finds::Otherwise(IpSet::look_up))],
);

impl Body for Addresses {
    const KIND: &Kind = &Kind::new("wafv2:ipset", code::WAF_NONEXISTENT_ITEM_EXCEPTION, NOT_FOUND)
        .arn("wafv2:{region}:{account}:*/ipset/*/{id}")
        .terraform(&["aws_wafv2_ip_set"])
        .holds_no_data()
        .in_use(code::WAF_ASSOCIATED_ITEM_EXCEPTION, IN_USE)
        .assumed(&ASSUMPTION);

    type Description = api::IPSet;

    fn describe(set: &IpSet) -> api::IPSet {
        let api::WebACLSummary { id, arn, name, description, .. } = set.summary();
        api::IPSet {
            id,
            arn,
            name,
            description,
            ip_address_version: Some(set.body.version.clone()),
            addresses: set.body.blocks.clone(),
        }
    }

    fn admit(&self, cx: &Snapshot, _: &Scope) -> Result<()> {
        admit!(
            cx,
            rules::RULES,
            self.blocks.len() <= MOST_ADDRESSES,
            code::WAF_LIMITS_EXCEEDED_EXCEPTION,
            [Addresses],
            "An IP set has at most {MOST_ADDRESSES} addresses."
        );
        let fits =
            |block: IpNet| block.prefix_len() > 0 && block.addr().is_ipv4() == (self.version == IPAddressVersion::Ipv4);
        for text in &self.blocks {
            cx.admit(rules::RULES, Reason::Format.unless(text.parse().is_ok_and(fits), "Addresses", text))?;
        }
        Ok(())
    }

    fn sample() -> (&'static str, Json) {
        ("wafv2:CreateIPSet", json!({"IPAddressVersion": "IPV4", "Addresses": []}))
    }
}

pub fn create_ip_set(tx: &mut Tx, input: api::CreateIPSetInput) -> Result<api::CreateIPSetOutput> {
    let body = Addresses { version: input.ip_address_version, blocks: input.addresses };
    let set = IpSet::create(tx, (input.scope, input.name), input.description, body, &input.tags)?;
    Ok(api::CreateIPSetOutput { summary: Some(reshape(&set.summary())) })
}

pub fn get_ip_set(cx: &Snapshot, input: api::GetIPSetInput) -> Result<api::GetIPSetOutput> {
    let set = IpSet::named(cx, &input.scope, &input.name, &input.id)?;
    Ok(api::GetIPSetOutput { ip_set: Some(set.describe(cx)), lock_token: Some(set.lock.clone()) })
}

pub fn update_ip_set(tx: &mut Tx, input: api::UpdateIPSetInput) -> Result<api::UpdateIPSetOutput> {
    let set = IpSet::named(tx, &input.scope, &input.name, &input.id)?;
    let body = Addresses { version: set.body.version.clone(), blocks: input.addresses };
    Ok(api::UpdateIPSetOutput { next_lock_token: set.update(tx, &input.lock_token, input.description, body)? })
}

pub fn list_ip_sets(cx: &Snapshot, input: api::ListIPSetsInput) -> Result<api::ListIPSetsOutput> {
    let (summaries, next_marker) = IpSet::page(cx, &input.scope, input.limit, input.next_marker)?;
    Ok(api::ListIPSetsOutput { ip_sets: summaries.iter().map(|it| reshape(it)).collect(), next_marker })
}

pub fn delete_ip_set(tx: &mut Tx, input: api::DeleteIPSetInput) -> Result<api::DeleteIPSetOutput> {
    IpSet::named(tx, &input.scope, &input.name, &input.id)?.delete(tx, &input.lock_token)?;
    Ok(api::DeleteIPSetOutput {})
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_set_has_blocks_of_its_version_and_changes_under_its_lock() {
        let aws = Aws::start();
        let set = |block: &str| main(json!({"IPAddressVersion": "IPV4", "Addresses": [block]}));
        for block in ["192.0.2.1", "0.0.0.0/0", "2001:db8::/32"] {
            aws.refused("CreateIPSet", set(block), INVALID);
        }
        aws.in_region("eu-west-1").refused(
            "CreateIPSet",
            with(set("192.0.2.0/24"), json!({"Scope": "CLOUDFRONT"})),
            INVALID,
        );
        let created = aws.ok("CreateIPSet", set("192.0.2.0/24"));
        aws.refused("CreateIPSet", set("192.0.2.0/24"), "WAFDuplicateItemException");
        let next = aws.ok("UpdateIPSet", locked(&created, json!({"Addresses": []})))["NextLockToken"].clone();
        aws.refused("DeleteIPSet", locked(&created, json!({})), "WAFOptimisticLockException");
        assert_eq!(aws.ok("GetIPSet", main(json!({"Id": created["Summary"]["Id"]})))["LockToken"], next);
        assert_eq!(each(&aws.ok("ListIPSets", json!({"Scope": "REGIONAL"}))["IPSets"], "Name"), ["main"]);

        let arn = json!({"ResourceARN": created["Summary"]["ARN"]});
        aws.ok(
            "wafv2:TagResource",
            with(arn.clone(), json!({"Tags": [{"Key": "a", "Value": "1"}, {"Key": "b", "Value": "2"}]})),
        );
        aws.ok("wafv2:UntagResource", with(arn.clone(), json!({"TagKeys": ["a"]})));
        assert_eq!(each(&aws.ok("wafv2:ListTagsForResource", arn)["TagInfoForResource"]["TagList"], "Key"), ["b"]);

        let acl = aws.ok(
            "CreateWebACL",
            web_acl(json!([rule(1, json!({"IPSetReferenceStatement": {"ARN": created["Summary"]["ARN"]}}))])),
        );
        let delete = locked(&created, json!({"LockToken": next}));
        aws.refused("DeleteIPSet", delete.clone(), "WAFAssociatedItemException");
        aws.ok("DeleteWebACL", locked(&acl, json!({})));
        aws.ok("DeleteIPSet", delete);
        let again = web_acl(json!([rule(1, json!({"IPSetReferenceStatement": {"ARN": created["Summary"]["ARN"]}}))]));
        aws.refused("CreateWebACL", again, "WAFUnavailableEntityException");
    }
}
