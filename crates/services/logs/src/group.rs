//! Log groups.

use mocklord_core::assume::{self, Assumer};
use mocklord_core::policy::Decision;
use mocklord_core::prelude::*;
use mocklord_core::rules::{ARN, KMS_REFERENCE, NAME_FORMAT, PARAMETER_VALUE};
use mocklord_core::tagging::{TagRules, mapped};
use mocklord_core::text::is_made_of;

use super::{PRINCIPAL, api, code};

const TAGS: TagRules = TagRules {
    invalid: code::INVALID_PARAMETER_EXCEPTION,
    too_many: code::TOO_MANY_TAGS_EXCEPTION,
    is_restricted: true,
};
const RETENTION_DAYS: &[i32] =
    &[1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653];

#[derive(Debug, Clone)]
pub struct LogGroup {
    name: Id<Self>,
    created: Timestamp,
    class: api::LogGroupClass,
    retention_days: Option<i32>,
    key: Option<String>,
    is_protected: bool,
}

impl Resource for LogGroup {
    const KIND: &Kind = &Kind::known(
        known::LOG_GROUP,
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        "The specified log group {} does not exist.",
    )
    .terraform(&["aws_cloudwatch_log_group"])
    .holds_data()
    .unprotected_by(unprotect);

    type Description = api::LogGroup;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::LogGroup {
        let arn = cx.arn(&self.name).unwrap_or_default();
        api::LogGroup {
            log_group_name: self.name.shown(),
            creation_time: Some(self.created.millis()),
            retention_in_days: self.retention_days,
            metric_filter_count: cx.count_linked::<super::filter::MetricFilter, _>(&self.name).try_into().ok(),
            arn: Some(format!("{arn}:*")),
            stored_bytes: Some(0),
            kms_key_id: self.key.clone(),
            log_group_class: Some(self.class.clone()),
            log_group_arn: Some(arn),
            deletion_protection_enabled: Some(self.is_protected),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        self.key.iter().for_each(|key| links.mentions_arn(known::KEY, key));
    }
}

pub fn arn(cx: &Snapshot, name: &str) -> String {
    cx.scope().arn("logs", format_args!("log-group:{name}"))
}

/// The group with this name or ARN.
pub fn identified(cx: &Snapshot, text: &str) -> Result<Id<LogGroup>> {
    let name = cx.id_or_arn(LogGroup::KIND, text);
    Ok(cx.get::<LogGroup>(name.trim_end_matches(":*"))?.name.clone())
}

fn change(tx: &mut Tx, text: &str, change: impl FnOnce(&mut LogGroup)) -> Result<()> {
    tx.update(identified(tx, text)?, change)?;
    Ok(())
}

fn admit_key(cx: &Snapshot, group: &str, key: &str) -> Result<()> {
    admit!(
        cx,
        KMS_REFERENCE,
        key.starts_with("arn:"),
        code::INVALID_PARAMETER_EXCEPTION,
        [kmsKeyId],
        "Specified KMS key '{key}' must be given by its ARN"
    );
    let logs = Agent::new(cx, PRINCIPAL).with("kms:EncryptionContext:aws:logs:arn", arn(cx, group));
    let may_encrypt =
        |key: views::KmsKey| Decision::best(["kms:GenerateDataKey", "kms:Encrypt"].map(|it| key.admits(&logs, it)));
    permit!(
        cx,
        KMS_REFERENCE,
        cx.view::<views::KmsKey>(key).filter(|key| key.is_enabled).map(may_encrypt),
        code::ACCESS_DENIED_EXCEPTION,
        [kmsKeyId, About::parameter("Policy"), known::KEY.missing(key)],
        "The specified KMS key {key} does not exist or is not allowed to be used"
    );
    Ok(())
}

pub fn create_log_group(tx: &mut Tx, input: api::CreateLogGroupInput) -> Result<()> {
    let name = &input.log_group_name;
    admit!(
        tx,
        NAME_FORMAT,
        is_made_of(name, "._-/#"),
        code::INVALID_PARAMETER_EXCEPTION,
        [logGroupName],
        "Value '{name}' at 'logGroupName' failed to satisfy constraint: Member must satisfy regular expression pattern: [\\.\\-_/#A-Za-z0-9]+"
    );
    ensure!(
        tx.find::<LogGroup>(name).is_none(),
        code::RESOURCE_ALREADY_EXISTS_EXCEPTION,
        [logGroupName],
        "The specified log group already exists"
    );
    input.kms_key_id.iter().try_for_each(|key| admit_key(tx, name, key))?;
    let group = tx.put(LogGroup {
        name: Id::new(name),
        created: tx.now(),
        class: input.log_group_class.unwrap_or(api::LogGroupClass::Standard),
        retention_days: None,
        key: input.kms_key_id,
        is_protected: input.deletion_protection_enabled == Some(true),
    });
    TAGS.tag(tx, &group.name, &input.tags)
}

pub fn delete_log_group(tx: &mut Tx, input: api::DeleteLogGroupInput) -> Result<()> {
    let group = tx.delete::<LogGroup>(&input.log_group_name)?;
    ensure!(
        !group.is_protected,
        code::VALIDATION_EXCEPTION,
        [logGroupName, deletionProtectionEnabled],
        "Cannot delete log group {} with deletion protection enabled.",
        group.name
    );
    Ok(())
}

pub fn describe_log_groups(cx: &Snapshot, input: api::DescribeLogGroupsInput) -> Result<api::DescribeLogGroupsOutput> {
    let prefix = input.log_group_name_prefix.unwrap_or_default();
    let named: Vec<_> = input.log_group_identifiers.iter().map(|text| identified(cx, text).ok()).collect();
    // Groups come in the order of their names, so those with the prefix are one run, which starts at the prefix itself.
    let paging =
        Paging::new(input.limit, input.next_token).default_size(50).refusing_with(code::INVALID_PARAMETER_EXCEPTION);
    let groups = cx.all_from::<LogGroup>(paging.after().max(Some(&prefix)));
    let groups = groups
        .take_while(|group| group.name.as_str().starts_with(&prefix))
        .filter(|group| input.log_group_name_pattern.as_ref().is_none_or(|part| group.name.as_str().contains(part)))
        .filter(|group| input.log_group_class.as_ref().is_none_or(|class| *class == group.class))
        .filter(|group| named.is_empty() || named.contains(&Some(group.name.clone())));
    let (log_groups, next_token) = paging.described(cx, groups)?;
    Ok(api::DescribeLogGroupsOutput { log_groups, next_token })
}

pub fn put_retention_policy(tx: &mut Tx, input: api::PutRetentionPolicyInput) -> Result<()> {
    let days = input.retention_in_days;
    admit!(
        tx,
        PARAMETER_VALUE,
        RETENTION_DAYS.contains(&days),
        code::INVALID_PARAMETER_EXCEPTION,
        [retentionInDays],
        "Invalid retention value. Valid values are: {RETENTION_DAYS:?}"
    );
    change(tx, &input.log_group_name, |group| group.retention_days = Some(days))
}

pub fn delete_retention_policy(tx: &mut Tx, input: api::DeleteRetentionPolicyInput) -> Result<()> {
    change(tx, &input.log_group_name, |group| group.retention_days = None)
}

pub fn associate_kms_key(tx: &mut Tx, input: api::AssociateKmsKeyInput) -> Result<()> {
    let name = identified(tx, &input.log_group_name.or(input.resource_identifier).unwrap_or_default())?;
    admit_key(tx, name.as_str(), &input.kms_key_id)?;
    change(tx, name.as_str(), |group| group.key = Some(input.kms_key_id))
}

pub fn disassociate_kms_key(tx: &mut Tx, input: api::DisassociateKmsKeyInput) -> Result<()> {
    change(tx, &input.log_group_name.or(input.resource_identifier).unwrap_or_default(), |group| group.key = None)
}

pub fn put_log_group_deletion_protection(tx: &mut Tx, input: api::PutLogGroupDeletionProtectionInput) -> Result<()> {
    change(tx, &input.log_group_identifier, |group| group.is_protected = input.deletion_protection_enabled)
}

/// The actions on tags do not take the ARN that a group's description starts with.
fn tagged(cx: &Snapshot, arn: &str) -> Result<Id<LogGroup>> {
    admit!(cx, ARN, !arn.ends_with(":*"), code::VALIDATION_EXCEPTION, [resourceArn], "Invalid resourceArn: {arn}");
    identified(cx, arn)
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_arn)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| api::ListTagsForResourceOutput { tags: mapped(&tags) };
}

tag_actions! {
    TAGS, |cx, input| identified(cx, &input.log_group_name)?;
    list list_tags_log_group(ListTagsLogGroupInput) => |tags| api::ListTagsLogGroupOutput { tags: mapped(&tags) };
}

fn unprotect(assumer: &mut dyn Assumer, name: &str) -> Result<()> {
    let parameters = assume::json!({"logGroupIdentifier": name, "deletionProtectionEnabled": false});
    assumer.call("logs:PutLogGroupDeletionProtection", parameters)
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn groups_are_found_by_prefix_with_their_retention() {
        let aws = Aws::start();
        for name in ["/a", "/db", "/db/slow", "/web"] {
            aws.ok("CreateLogGroup", json!({"logGroupName": name, "tags": {"Name": name}}));
        }
        let retention = |days| json!({"logGroupName": "/db", "retentionInDays": days});
        aws.refused("PutRetentionPolicy", retention(10), "InvalidParameterException");
        aws.ok("PutRetentionPolicy", retention(14));
        let groups = &aws.ok("DescribeLogGroups", json!({"logGroupNamePrefix": "/db"}))["logGroups"];
        assert_eq!((groups.as_array().unwrap().len(), &groups[0]["retentionInDays"]), (2, &json!(14)));
        let tags = aws.ok("logs:ListTagsForResource", json!({"resourceArn": groups[1]["logGroupArn"]}));
        assert_eq!(tags["tags"], json!({"Name": "/db/slow"}));
    }
}
