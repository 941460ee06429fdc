//! The two ways in which CloudFront proves itself to an origin: access controls, and the older identities.

use mocklord_core::assume::{Assumption, Finds, Json, LookUp, WhenNamed, json};
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::store::Quota;
use mocklord_wire::model::reshape;

use super::api::{
    self, CloudFrontOriginAccessIdentityConfig as IdentityConfig, OriginAccessControlConfig as ControlConfig,
};
use super::cache_policy::check_comment;
use super::item::{Assumed, Config, Item, item_actions};
use super::{code, list, paging, quota, revision, rules};

pub type Control = Item<ControlConfig>;
pub type Identity = Item<IdentityConfig>;

static CONTROL: Assumption = Assumption::new(
    ControlConfig::assume,
    WhenNamed::Assume,
    &[LookUp::new(
        "aws_cloudfront_origin_access_control",
        "an origin access control",
        Finds::Otherwise(ControlConfig::look_up),
    )],
);

static IDENTITY: Assumption = Assumption::new(
    IdentityConfig::assume,
    WhenNamed::Assume,
    &[LookUp::new(
        "aws_cloudfront_origin_access_identity",
        "an origin access identity",
        Finds::Otherwise(IdentityConfig::look_up),
    )],
);

impl Config for ControlConfig {
    const KIND: &Kind = &Kind::new(
        "cloudfront:origin-access-control",
        code::NO_SUCH_ORIGIN_ACCESS_CONTROL,
        "The specified origin access control does not exist: {}",
    )
    .arn("cloudfront::{account}:origin-access-control/{id}")
    .terraform(&["aws_cloudfront_origin_access_control"])
    .holds_no_data()
    .global()
    .in_use(code::ORIGIN_ACCESS_CONTROL_IN_USE, "The origin access control {} is in use, and cannot be deleted.")
    .assumed(&CONTROL);
    const EXISTS: Code = code::ORIGIN_ACCESS_CONTROL_ALREADY_EXISTS;
    const QUOTA: Option<(Quota, Code)> = Some((quota::ACCESS_CONTROLS, code::TOO_MANY_ORIGIN_ACCESS_CONTROLS));

    type Description = api::OriginAccessControl;

    fn describe(item: &Control, _: &Snapshot) -> api::OriginAccessControl {
        api::OriginAccessControl { id: item.id.shown(), origin_access_control_config: Some(item.config.clone()) }
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn new_id(entropy: &mut Entropy) -> String {
        revision::token(entropy, 'E')
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        let is_short = self.name.iter().all(|name| name.chars().count() <= 64);
        admit!(cx, rules::POLICY, is_short, code::INVALID_ARGUMENT, [Name], "The parameter Name is too big.");
        Ok(())
    }
}

impl Assumed for ControlConfig {
    fn request(name: &str) -> (&'static str, Json) {
        let config = json!({"Name": name, "OriginAccessControlOriginType": "s3", "SigningBehavior": "always", "SigningProtocol": "sigv4"});
        ("cloudfront:CreateOriginAccessControl", json!({"OriginAccessControlConfig": config}))
    }
}

impl Config for IdentityConfig {
    const KIND: &Kind = &Kind::new(
        "cloudfront:origin-access-identity",
        code::NO_SUCH_CLOUD_FRONT_ORIGIN_ACCESS_IDENTITY,
        "The specified origin access identity does not exist: {}",
    )
    .arn("cloudfront::{account}:origin-access-identity/{id}")
    .terraform(&["aws_cloudfront_origin_access_identity"])
    .holds_no_data()
    .global()
    .in_use(
        code::CLOUD_FRONT_ORIGIN_ACCESS_IDENTITY_IN_USE,
        "The origin access identity {} is in use, and cannot be deleted.",
    )
    .assumed(&IDENTITY);
    const EXISTS: Code = code::CLOUD_FRONT_ORIGIN_ACCESS_IDENTITY_ALREADY_EXISTS;

    type Description = api::CloudFrontOriginAccessIdentity;

    fn describe(item: &Identity, _: &Snapshot) -> api::CloudFrontOriginAccessIdentity {
        api::CloudFrontOriginAccessIdentity {
            id: item.id.shown(),
            s3_canonical_user_id: Some(Entropy::keyed(&[item.id.as_str().as_bytes()]).hex(96)),
            cloud_front_origin_access_identity_config: Some(item.config.clone()),
        }
    }

    fn name(&self) -> Option<&str> {
        None
    }

    fn new_id(entropy: &mut Entropy) -> String {
        revision::token(entropy, 'E')
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        cx.admit(rules::POLICY, check_comment(&self.comment))?;
        Ok(())
    }
}

impl Assumed for IdentityConfig {
    fn request(name: &str) -> (&'static str, Json) {
        let config = json!({"CallerReference": name, "Comment": name});
        ("cloudfront:CreateCloudFrontOriginAccessIdentity", json!({"CloudFrontOriginAccessIdentityConfig": config}))
    }
}

item_actions! {
    origin_access_control_config: OriginAccessControlConfig => origin_access_control;
    create_origin_access_control(CreateOriginAccessControlInput),
    update_origin_access_control(UpdateOriginAccessControlInput),
    delete_origin_access_control(DeleteOriginAccessControlInput),
    get_origin_access_control(GetOriginAccessControlInput)
}

item_actions! {
    cloud_front_origin_access_identity_config: CloudFrontOriginAccessIdentityConfig => cloud_front_origin_access_identity;
    create_cloud_front_origin_access_identity(CreateCloudFrontOriginAccessIdentityInput),
    update_cloud_front_origin_access_identity(UpdateCloudFrontOriginAccessIdentityInput),
    delete_cloud_front_origin_access_identity(DeleteCloudFrontOriginAccessIdentityInput),
    get_cloud_front_origin_access_identity(GetCloudFrontOriginAccessIdentityInput)
}

pub fn list_origin_access_controls(
    cx: &Snapshot,
    input: api::ListOriginAccessControlsInput,
) -> Result<api::ListOriginAccessControlsOutput> {
    let (controls, next_marker) = Control::page(cx, &paging(input.max_items, input.marker.clone()), None)?;
    let summary =
        |control: Arc<Control>| api::OriginAccessControlSummary { id: control.id.shown(), ..reshape(&control.config) };
    let items = controls.into_iter().map(summary);
    Ok(api::ListOriginAccessControlsOutput {
        origin_access_control_list: list!(OriginAccessControlList, items, next_marker, input.marker),
    })
}

pub fn list_cloud_front_origin_access_identities(
    cx: &Snapshot,
    input: api::ListCloudFrontOriginAccessIdentitiesInput,
) -> Result<api::ListCloudFrontOriginAccessIdentitiesOutput> {
    let (identities, next_marker) = Identity::page(cx, &paging(input.max_items, input.marker.clone()), None)?;
    let summary = |identity: Arc<Identity>| api::CloudFrontOriginAccessIdentitySummary {
        comment: identity.config.comment.clone(),
        ..reshape(&identity.describe(cx))
    };
    let items = identities.into_iter().map(summary);
    Ok(api::ListCloudFrontOriginAccessIdentitiesOutput {
        cloud_front_origin_access_identity_list: list!(
            CloudFrontOriginAccessIdentityList,
            items,
            next_marker,
            input.marker
        ),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_origin_has_a_control_of_its_type_or_an_identity() {
        let aws = Aws::start();
        let config = json!({"Name": "site", "OriginAccessControlOriginType": "s3", "SigningBehavior": "always", "SigningProtocol": "sigv4"});
        let control = create_and_change(
            &aws,
            "OriginAccessControl",
            "OriginAccessControl",
            config,
            json!({"OriginAccessControlOriginType": "lambda"}),
        );
        let noun = "CloudFrontOriginAccessIdentity";
        let identity = create_and_change(
            &aws,
            noun,
            noun,
            json!({"CallerReference": "site", "Comment": ""}),
            json!({"Comment": "site"}),
        );
        let by_control = json!({"OriginAccessControlId": control["Id"]});
        let path = format!("origin-access-identity/cloudfront/{}", identity["Id"].as_str().unwrap());
        for origin in [by_control.clone(), with(by_control, json!({"S3OriginConfig": {"OriginAccessIdentity": path}}))]
        {
            aws.refused(
                "CreateDistribution",
                distribution(json!({}), origin, json!({})),
                "IllegalOriginAccessConfiguration",
            );
        }
        assert_eq!(
            aws.ok("ListOriginAccessControls", json!({}))["OriginAccessControlList"]["Items"][0]["Name"],
            "site"
        );
        assert_eq!(
            aws.ok("ListCloudFrontOriginAccessIdentities", json!({}))["CloudFrontOriginAccessIdentityList"]["Items"][0]
                ["Comment"],
            "site"
        );
        aws.ok("DeleteOriginAccessControl", control);
        aws.ok("DeleteCloudFrontOriginAccessIdentity", identity);
    }
}
