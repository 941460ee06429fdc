//! Tags, which both versions set by a resource's ARN.

use mocklord_core::store::Location;
use mocklord_core::tagging::TagRules;

use crate::prelude::*;
use crate::{rest, v2};

pub const TAGS: TagRules = TagRules { invalid: code::BAD_REQUEST, too_many: code::BAD_REQUEST, is_restricted: true };

pub fn tagged(cx: &Snapshot, text: &str) -> Result<Location> {
    let unfit =
        || error!(code::BAD_REQUEST, [resourceArn, ResourceArn], "Invalid ARN specified in the request: {text}");
    let arn = Arn::parse(text).filter(|arn| arn.service == "apigateway" && arn.region == cx.region());
    let path = arn.and_then(|arn| arn.resource.strip_prefix('/')?.split_once('/'));
    let (collection, id) = path.ok_or_else(unfit)?;
    let is_stage = id.contains("/stages/");
    let kind = match collection {
        "apikeys" => rest::Key::KIND,
        "apis" if is_stage => v2::Stage::KIND,
        "apis" => v2::Api::KIND,
        "clientcertificates" => rest::ClientCertificate::KIND,
        "domainnames" => crate::domain::Domain::KIND,
        "restapis" if is_stage => rest::Stage::KIND,
        "restapis" => rest::RestApi::KIND,
        "usageplans" => rest::Plan::KIND,
        "vpclinks" if cx.find::<v2::VpcLink>(id).is_some() => v2::VpcLink::KIND,
        "vpclinks" => rest::VpcLink::KIND,
        _ => return Err(unfit()),
    };
    cx.location(kind, id).ok_or_else(|| kind.not_found(id))
}
