//! Distributions.

use mocklord_core::assume::{Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_core::rules::S3_REFERENCE;
use mocklord_wire::model::{layered, reshape};

use super::api::{self, DistributionConfig};
use super::cache_policy::check_comment;
use super::code::{self, INVALID_ARGUMENT as INVALID};
use super::key::KeyGroup;
use super::revision::{self, Revision};
use super::{behavior, given, list, origin, paging, quantity, rules, tags, viewer};

const ALIAS: Alias<Distribution> = Alias::new("cname");

#[derive(Debug, Clone)]
pub struct Distribution {
    pub id: Id<Self>,
    domain: String,
    config: DistributionConfig,
    monitoring: Option<api::MonitoringSubscription>,
    revision: Revision,
}

static ASSUMPTION: Assumption = Assumption::new(
    assume,
    WhenNamed::Refuse,
    &[LookUp::new("aws_cloudfront_distribution", "a distribution", Finds::ByName("id"))],
);

fn assume(assumer: &mut dyn Assumer, id: &str, _: &Wanted) -> Result<()> {
    let config = json!({
        "CallerReference": id,
        "Comment": "",
        "Enabled": true,
        "Origins": {"Quantity": 1, "Items": [{"Id": "origin", "DomainName": "example.com"}]},
        "DefaultCacheBehavior": {"TargetOriginId": "origin", "ViewerProtocolPolicy": "allow-all"},
    });
    assumer.create(Distribution::KIND, id, "cloudfront:CreateDistribution", json!({"DistributionConfig": config}))
}

impl Resource for Distribution {
    const KIND: &Kind = &Kind::new(
        "cloudfront:distribution",
        code::NO_SUCH_DISTRIBUTION,
        "The specified distribution does not exist: {}",
    )
    .arn("cloudfront::{account}:distribution/{id}")
    .terraform(&["aws_cloudfront_distribution", "aws_cloudfront_monitoring_subscription"])
    .holds_no_data()
    .takes_seconds(240)
    .global()
    .named_by("DomainName")
    .assumed(&ASSUMPTION);

    type Description = api::Distribution;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::Distribution {
        let approved = |alias: &String| api::AliasICPRecordal {
            cname: Some(alias.clone()),
            icp_recordal_status: Some(api::ICPRecordalStatus::Approved),
        };
        api::Distribution {
            id: self.id.shown(),
            arn: cx.arn(&self.id),
            domain_name: Some(self.domain.clone()),
            status: cx.state_of(&self.id, "Deployed".to_owned()),
            last_modified_time: Some(self.revision.time),
            in_progress_invalidation_batches: Some(0),
            alias_icp_recordals: viewer::aliases(&self.config).iter().map(approved).collect(),
            active_trusted_key_groups: Some(self.key_groups(cx)),
            active_trusted_signers: Some(self.signers()),
            distribution_config: Some(self.config.clone()),
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("MonitoringSubscription", &self.monitoring);
    }

    fn links(&self, links: &mut Links) {
        viewer::aliases(&self.config).iter().for_each(|alias| links.alias(&ALIAS, alias));
        origin::all(&self.config).for_each(|origin| origin::links(origin, links));
        behavior::all(&self.config).for_each(|behavior| behavior::links(&behavior, links));
        let certificate = self.config.viewer_certificate.iter().flat_map(|it| &it.acm_certificate_arn);
        certificate.for_each(|arn| links.holds_elsewhere(known::CERTIFICATE, arn));
        self.config.web_acl_id.iter().for_each(|arn| links.holds_elsewhere(known::WEB_ACL, arn));
    }
}

impl Distribution {
    fn key_groups(&self, cx: &Snapshot) -> api::ActiveTrustedKeyGroups {
        let mut ids: Vec<_> =
            behavior::all(&self.config).flat_map(|it| Vec::from_iter(behavior::key_groups(&it).cloned())).collect();
        ids.sort();
        ids.dedup();
        let group = |id: String| {
            let items = cx.find::<KeyGroup>(&id).map(|group| group.config.items.clone()).unwrap_or_default();
            api::KGKeyPairIds {
                key_group_id: Some(id),
                key_pair_ids: Some(api::KeyPairIds { quantity: quantity(&items), items }),
            }
        };
        let items: Vec<_> = ids.into_iter().map(group).collect();
        api::ActiveTrustedKeyGroups { enabled: Some(!items.is_empty()), quantity: quantity(&items), items }
    }

    fn signers(&self) -> api::ActiveTrustedSigners {
        let mut accounts: Vec<_> =
            behavior::all(&self.config).filter_map(|it| it.trusted_signers).flat_map(|it| it.items).collect();
        accounts.sort();
        accounts.dedup();
        let no_keys = api::KeyPairIds { quantity: Some(0), items: Vec::new() };
        let signer = |account| api::Signer { aws_account_number: Some(account), key_pair_ids: Some(no_keys.clone()) };
        let items: Vec<_> = accounts.into_iter().map(signer).collect();
        api::ActiveTrustedSigners { enabled: Some(!items.is_empty()), quantity: quantity(&items), items }
    }

    fn create(tx: &mut Tx, config: DistributionConfig) -> Result<Arc<Self>> {
        let id = Id::new(tx.generate(Self::KIND.type_name(), |entropy| revision::token(entropy, 'E'))?);
        let domain = tx.generate("domain-name", |entropy| {
            format!("{}.cloudfront.net", revision::token(entropy, 'd').to_lowercase())
        })?;
        Self { id, domain, config, monitoring: None, revision: Revision::first(tx.now()) }.save(tx)
    }

    fn save(mut self, tx: &mut Tx) -> Result<Arc<Self>> {
        fill_defaults(&mut self.config);
        let config = &self.config;
        for alias in viewer::aliases(config) {
            tx.note_gap(format_args!("whether {alias} leads to a distribution of another account"));
            if let Some(other) = tx.find_by(&ALIAS, alias).filter(|other| other.id != self.id) {
                refuse!(
                    code::CNAME_ALREADY_EXISTS,
                    [Aliases, About::value(alias), other.id.conflict()],
                    "One or more of the CNAMEs you provided are already associated with a different resource: {alias}"
                );
            }
        }
        tx.admit(rules::DISTRIBUTION, check_comment(&config.comment))?;
        origin::admit(tx, config)?;
        behavior::admit(tx, config)?;
        viewer::admit(tx, config)?;
        config
            .logging
            .iter()
            .filter(|it| it.enabled == Some(true))
            .try_for_each(|logging| admit_logging(tx, logging))?;
        tx.begin(&self.id, "InProgress");
        Ok(tx.put(self))
    }
}

fn fill_defaults(config: &mut DistributionConfig) {
    let quantity = Some(0);
    config.aliases.get_or_insert(api::Aliases { quantity, items: Vec::new() });
    config.origin_groups.get_or_insert(api::OriginGroups { quantity, items: Vec::new() });
    config.custom_error_responses.get_or_insert(api::CustomErrorResponses { quantity, items: Vec::new() });
    config.logging.get_or_insert_default().enabled.get_or_insert(false);
    config.default_root_object.get_or_insert_default();
    config.web_acl_id.get_or_insert_default();
    config.price_class.get_or_insert(api::PriceClass::PriceClassAll);
    config.http_version.get_or_insert(api::HttpVersion::Http2);
    config.is_ipv6_enabled.get_or_insert(true);
    config.staging.get_or_insert(false);
    let everywhere =
        api::GeoRestriction { restriction_type: Some(api::GeoRestrictionType::None), quantity, items: Vec::new() };
    config.restrictions.get_or_insert(api::Restrictions { geo_restriction: Some(everywhere) });
    let provided = api::ViewerCertificate { cloud_front_default_certificate: Some(true), ..Default::default() };
    viewer::fill_defaults(config.viewer_certificate.get_or_insert(provided));
    config.origins.iter_mut().flat_map(|it| &mut it.items).for_each(origin::fill_defaults);
    let ordered = config.cache_behaviors.get_or_insert(api::CacheBehaviors { quantity, items: Vec::new() });
    ordered.items.iter_mut().for_each(behavior::fill_defaults);
    let mut default = reshape(&config.default_cache_behavior);
    behavior::fill_defaults(&mut default);
    config.default_cache_behavior = Some(reshape(&default));
}

fn admit_logging(cx: &Snapshot, logging: &api::LoggingConfig) -> Result<()> {
    let Some(domain) = given(&logging.bucket) else { return Ok(()) };
    let name = origin::bucket_in(domain);
    admit!(
        cx,
        rules::DISTRIBUTION,
        name.is_some(),
        INVALID,
        [Bucket],
        "The parameter Logging Bucket does not refer to a valid S3 bucket: {domain}"
    );
    let Some(name) = name else { return Ok(()) };
    let bucket = cx.view::<views::Bucket>(name);
    admit!(
        cx,
        S3_REFERENCE,
        bucket.is_some(),
        INVALID,
        [Bucket, known::BUCKET.missing(name)],
        "The S3 bucket that you specified for CloudFront logs doesn't exist: {domain}"
    );
    admit!(
        cx,
        S3_REFERENCE,
        bucket.is_none_or(|bucket| bucket.has_acls),
        INVALID,
        [Bucket, About::parameter("ObjectOwnership"), known::BUCKET.missing(name)],
        "The S3 bucket that you specified for CloudFront logs does not enable ACL access: {domain}"
    );
    Ok(())
}

pub fn create_distribution(tx: &mut Tx, input: api::CreateDistributionInput) -> Result<api::CreateDistributionOutput> {
    let created = Distribution::create(tx, input.distribution_config)?;
    Ok(api::CreateDistributionOutput {
        distribution: Some(created.describe(tx)),
        e_tag: created.revision.etag(),
        location: None,
    })
}

pub fn create_distribution_with_tags(
    tx: &mut Tx,
    input: api::CreateDistributionWithTagsInput,
) -> Result<api::CreateDistributionWithTagsOutput> {
    let created = Distribution::create(tx, input.distribution_config_with_tags.distribution_config)?;
    tags::add(tx, &created, Some(input.distribution_config_with_tags.tags))?;
    Ok(api::CreateDistributionWithTagsOutput {
        distribution: Some(created.describe(tx)),
        e_tag: created.revision.etag(),
        location: None,
    })
}

pub fn get_distribution(cx: &Snapshot, input: api::GetDistributionInput) -> Result<api::GetDistributionOutput> {
    let distribution = cx.get::<Distribution>(&input.id)?;
    Ok(api::GetDistributionOutput {
        distribution: Some(distribution.describe(cx)),
        e_tag: distribution.revision.etag(),
    })
}

pub fn get_distribution_config(
    cx: &Snapshot,
    input: api::GetDistributionConfigInput,
) -> Result<api::GetDistributionConfigOutput> {
    let distribution = cx.get::<Distribution>(&input.id)?;
    Ok(api::GetDistributionConfigOutput {
        distribution_config: Some(distribution.config.clone()),
        e_tag: distribution.revision.etag(),
    })
}

pub fn list_distributions(cx: &Snapshot, input: api::ListDistributionsInput) -> Result<api::ListDistributionsOutput> {
    let paging = paging(input.max_items, input.marker.clone());
    let (distributions, next_marker) = paging.by_id(paging.records::<Distribution>(cx))?;
    let summary = |it: Arc<Distribution>| api::DistributionSummary {
        e_tag: it.revision.etag(),
        ..layered(&[&it.describe(cx), &it.config])
    };
    let items = distributions.into_iter().map(summary);
    Ok(api::ListDistributionsOutput { distribution_list: list!(DistributionList, items, next_marker, input.marker) })
}

pub fn update_distribution(tx: &mut Tx, input: api::UpdateDistributionInput) -> Result<api::UpdateDistributionOutput> {
    let mut distribution = tx.edit::<Distribution>(&input.id)?;
    distribution.revision.advance(tx, input.if_match.as_deref())?;
    distribution.config = input.distribution_config;
    let updated = distribution.save(tx)?;
    Ok(api::UpdateDistributionOutput { distribution: Some(updated.describe(tx)), e_tag: updated.revision.etag() })
}

pub fn delete_distribution(tx: &mut Tx, input: api::DeleteDistributionInput) -> Result<()> {
    let distribution = tx.get::<Distribution>(&input.id)?;
    distribution.revision.expect(input.if_match.as_deref())?;
    ensure!(
        distribution.config.enabled != Some(true),
        code::DISTRIBUTION_NOT_DISABLED,
        [Enabled],
        "The distribution you are trying to delete has not been disabled."
    );
    tx.admit_settled(&distribution.id, code::DISTRIBUTION_NOT_DISABLED)?;
    tx.delete::<Distribution>(&distribution.id)?;
    Ok(())
}

fn no_monitoring(id: &str) -> Error {
    error!(
        code::NO_SUCH_MONITORING_SUBSCRIPTION,
        [DistributionId],
        "The distribution {id} has no monitoring subscription."
    )
}

pub fn create_monitoring_subscription(
    tx: &mut Tx,
    input: api::CreateMonitoringSubscriptionInput,
) -> Result<api::CreateMonitoringSubscriptionOutput> {
    let distribution =
        tx.update::<Distribution>(&input.distribution_id, |it| it.monitoring = Some(input.monitoring_subscription))?;
    Ok(api::CreateMonitoringSubscriptionOutput { monitoring_subscription: distribution.monitoring.clone() })
}

pub fn get_monitoring_subscription(
    cx: &Snapshot,
    input: api::GetMonitoringSubscriptionInput,
) -> Result<api::GetMonitoringSubscriptionOutput> {
    let monitoring = cx.get::<Distribution>(&input.distribution_id)?.monitoring.clone();
    let monitoring = monitoring.ok_or_else(|| no_monitoring(&input.distribution_id))?;
    Ok(api::GetMonitoringSubscriptionOutput { monitoring_subscription: Some(monitoring) })
}

pub fn delete_monitoring_subscription(
    tx: &mut Tx,
    input: api::DeleteMonitoringSubscriptionInput,
) -> Result<api::DeleteMonitoringSubscriptionOutput> {
    let mut distribution = tx.edit::<Distribution>(&input.distribution_id)?;
    distribution.monitoring.take().ok_or_else(|| no_monitoring(&input.distribution_id))?;
    tx.put(distribution);
    Ok(api::DeleteMonitoringSubscriptionOutput {})
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_distribution_changes_from_its_etag_and_goes_only_when_disabled() {
        let aws = Aws::start();
        let enabled = distribution(json!({"Enabled": true}), json!({}), json!({}));
        let tagged = with(enabled, json!({"Tags": {"Items": [{"Key": "a", "Value": "1"}]}}));
        let created = aws.ok("CreateDistributionWithTags", json!({"DistributionConfigWithTags": tagged}));
        let (id, arn) =
            (json!({"Id": created["Distribution"]["Id"]}), json!({"Resource": created["Distribution"]["ARN"]}));
        aws.ok("cloudfront:TagResource", with(arn.clone(), json!({"Tags": {"Items": [{"Key": "b", "Value": "2"}]}})));
        aws.ok("cloudfront:UntagResource", with(arn.clone(), json!({"TagKeys": {"Items": ["a"]}})));
        assert_eq!(each(&aws.ok("cloudfront:ListTagsForResource", arn)["Tags"]["Items"], "Key"), ["b"]);

        let first = with(id.clone(), json!({"IfMatch": aws.ok("GetDistributionConfig", id.clone())["ETag"]}));
        aws.refused("DeleteDistribution", first.clone(), "DistributionNotDisabled");
        aws.ok("UpdateDistribution", with(first.clone(), distribution(json!({}), json!({}), json!({}))));
        aws.refused("DeleteDistribution", first, "PreconditionFailed");
        assert_eq!(aws.ok("ListDistributions", json!({}))["DistributionList"]["Items"][0]["Enabled"], false);
        aws.ok("DeleteDistribution", with(id.clone(), json!({"IfMatch": aws.ok("GetDistribution", id)["ETag"]})));
    }

    #[test]
    fn monitoring_and_invalidations_read_back() {
        let aws = Aws::start();
        let created = aws.ok("CreateDistribution", distribution(json!({}), json!({}), json!({})));
        let id = json!({"DistributionId": created["Distribution"]["Id"]});
        let on = json!({"MonitoringSubscription": {"RealtimeMetricsSubscriptionConfig": {"RealtimeMetricsSubscriptionStatus": "Enabled"}}});
        aws.ok("CreateMonitoringSubscription", with(id.clone(), on.clone()));
        assert_eq!(aws.ok("GetMonitoringSubscription", id.clone()), on);
        aws.ok("DeleteMonitoringSubscription", id.clone());
        let batch =
            json!({"InvalidationBatch": {"CallerReference": "one", "Paths": list(json!(["/*", "#product:lamp"]))}});
        let invalidation = aws.ok("CreateInvalidation", with(id.clone(), batch))["Invalidation"]["Id"].clone();
        assert_eq!(
            aws.ok("GetInvalidation", with(id, json!({"Id": invalidation})))["Invalidation"]["Status"],
            "Completed"
        );
    }

    #[test]
    fn a_log_bucket_is_named_by_its_domain_and_has_acls() {
        let aws = Aws::start();
        let logging =
            |bucket: &str| distribution(json!({"Logging": {"Enabled": true, "Bucket": bucket}}), json!({}), json!({}));
        aws.ok("CreateBucket", json!({"Bucket": "plain"}));
        aws.ok("CreateBucket", json!({"Bucket": "logs", "ObjectOwnership": "BucketOwnerPreferred"}));
        for (bucket, reason) in
            [("logs", "valid S3 bucket"), ("none.s3.amazonaws.com", "doesn't exist"), ("plain.s3.amazonaws.com", "ACL")]
        {
            assert!(aws.refused("CreateDistribution", logging(bucket), INVALID).contains(reason), "{bucket}");
        }
        aws.ok("CreateDistribution", logging("logs.s3.amazonaws.com"));
    }
}
