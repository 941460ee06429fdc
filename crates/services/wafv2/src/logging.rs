//! Where a web ACL logs.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::{LOGS_REFERENCE, S3_REFERENCE};

use super::entity::NOT_FOUND;
use super::reason::Reason;
use super::web_acl::WebAcl;
use super::{api, code, rules, statement};

const PREFIX: &str = "aws-waf-logs-";
const DESTINATIONS: &str = "LogDestinationConfigs";

#[derive(Debug, Clone)]
pub struct Logging {
    /// The ID of its web ACL.
    id: Id<Self>,
    config: api::LoggingConfiguration,
}

impl Resource for Logging {
    const KIND: &Kind = &Kind::new("wafv2:logging-configuration", code::WAF_NONEXISTENT_ITEM_EXCEPTION, NOT_FOUND)
        .without_arn()
        .terraform(&["aws_wafv2_web_acl_logging_configuration"])
        .holds_no_data();

    type Description = api::LoggingConfiguration;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::LoggingConfiguration {
        self.config.clone()
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&Id::<WebAcl>::new(self.id.as_str()));
    }
}

fn admit_destination(cx: &Snapshot, text: &str) -> Result<()> {
    let arn = Arn::parse(text);
    let name = arn.as_ref().and_then(|arn| match arn.service {
        "firehose" => arn.resource.strip_prefix("deliverystream/"),
        "logs" => arn.resource.strip_prefix("log-group:").map(|name| name.trim_end_matches(":*")),
        "s3" => arn.resource.split('/').next(),
        _ => None,
    });
    let is_near = arn.as_ref().is_some_and(|arn| arn.region.is_empty() || arn.region == cx.region());
    cx.admit(
        rules::RULES,
        Reason::Arn.unless(is_near && name.is_some_and(|name| name.starts_with(PREFIX)), DESTINATIONS, text),
    )?;
    let (rule, kind) = match arn.map(|arn| arn.service) {
        Some("logs") => (LOGS_REFERENCE, known::LOG_GROUP),
        Some("s3") => (S3_REFERENCE, known::BUCKET),
        _ => return Ok(()),
    };
    let name = name.unwrap_or_default();
    admit!(
        cx,
        rule,
        cx.has(kind, name),
        code::WAF_NONEXISTENT_ITEM_EXCEPTION,
        [LogDestinationConfigs, kind.missing(name)],
        "{}",
        NOT_FOUND.replace("{}", text)
    );
    Ok(())
}

fn check(config: &api::LoggingConfiguration) -> Result<()> {
    Reason::NotExactlyOne.unless(config.log_destination_configs.len() == 1, DESTINATIONS, DESTINATIONS)?;
    for field in &config.redacted_fields {
        statement::check_field(field)?;
        let can_be_redacted = field.method.is_some()
            || field.query_string.is_some()
            || field.single_header.is_some()
            || field.uri_path.is_some();
        Reason::Format.unless(
            can_be_redacted,
            "RedactedFields",
            "only a header, the method, the query and the path",
        )?;
    }
    Ok(())
}

pub fn put_logging_configuration(
    tx: &mut Tx,
    input: api::PutLoggingConfigurationInput,
) -> Result<api::PutLoggingConfigurationOutput> {
    let mut config = input.logging_configuration;
    let acl = tx.by_arn::<WebAcl>(config.resource_arn.as_deref().unwrap_or_default())?;
    tx.admit(rules::RULES, check(&config))?;
    config.log_destination_configs.iter().try_for_each(|arn| admit_destination(tx, arn))?;
    config.managed_by_firewall_manager = Some(false);
    let logging = tx.put(Logging { id: Id::new(acl.id.as_str()), config });
    Ok(api::PutLoggingConfigurationOutput { logging_configuration: Some(logging.config.clone()) })
}

pub fn get_logging_configuration(
    cx: &Snapshot,
    input: api::GetLoggingConfigurationInput,
) -> Result<api::GetLoggingConfigurationOutput> {
    let logging = cx.get::<Logging>(cx.id_or_arn(WebAcl::KIND, &input.resource_arn))?;
    Ok(api::GetLoggingConfigurationOutput { logging_configuration: Some(logging.config.clone()) })
}

pub fn delete_logging_configuration(
    tx: &mut Tx,
    input: api::DeleteLoggingConfigurationInput,
) -> Result<api::DeleteLoggingConfigurationOutput> {
    tx.delete::<Logging>(tx.id_or_arn(WebAcl::KIND, &input.resource_arn))?;
    Ok(api::DeleteLoggingConfigurationOutput {})
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_destination_exists_and_has_the_prefix() {
        let aws = Aws::start();
        let acl = json!({"ResourceArn": aws.ok("CreateWebACL", web_acl(json!([])))["Summary"]["ARN"]});
        let to = |name: &str| json!({"LoggingConfiguration": with(acl.clone(), json!({"LogDestinationConfigs": [format!("arn:aws:logs:us-east-1:123456789012:log-group:{name}")]}))});
        for name in ["waf", "aws-waf-logs-main"] {
            aws.ok("CreateLogGroup", json!({"logGroupName": name}));
        }
        aws.refused("PutLoggingConfiguration", to("waf"), INVALID);
        aws.refused("PutLoggingConfiguration", to("aws-waf-logs-other"), "WAFNonexistentItemException");
        let put = aws.ok("PutLoggingConfiguration", to("aws-waf-logs-main:*"));
        assert_eq!(aws.ok("GetLoggingConfiguration", acl.clone()), put);
        aws.ok("DeleteLoggingConfiguration", acl);
    }
}
