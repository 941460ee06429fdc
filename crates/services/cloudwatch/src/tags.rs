//! The tags of alarms and dashboards.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed};

use super::{SERVICE, api, code};

pub const TAGS: TagRules =
    TagRules { invalid: code::INVALID_PARAMETER_VALUE, too_many: code::INVALID_PARAMETER_VALUE, is_restricted: false };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    let unfit = || error!(code::RESOURCE_NOT_FOUND_EXCEPTION, [ResourceARN], "The resource {arn} does not exist");
    cx.resolve(SERVICE.kinds, arn, &unfit).map_err(|error| error.with_code(code::RESOURCE_NOT_FOUND_EXCEPTION))
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_arn)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| api::ListTagsForResourceOutput { tags: listed(&tags) };
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn only_its_own_arn_names_an_alarm() {
        let tag = |arn: &str| json!({"ResourceARN": arn, "Tags": [{"Key": "team", "Value": "web"}]});
        let with_alarm = |aws: Aws| {
            aws.ok("PutCompositeAlarm", json!({"AlarmName": "a", "AlarmRule": "TRUE"}));
            aws
        };
        let aws = with_alarm(Aws::start());
        aws.ok("cloudwatch:TagResource", tag("arn:aws:cloudwatch:us-east-1:123456789012:alarm:a"));
        for arn in [
            "nonsense:alarm:a",
            "arn:aws:sns:us-east-1:123456789012:alarm:a",
            "arn:aws:cloudwatch:eu-west-1:123456789012:alarm:a",
            "arn:aws:cloudwatch:us-east-1:111122223333:alarm:a",
            "arn:aws-cn:cloudwatch:us-east-1:123456789012:alarm:a",
            "arn:aws:cloudwatch:us-east-1:123456789012:alarm:b",
        ] {
            aws.refused("cloudwatch:TagResource", tag(arn), "ResourceNotFoundException");
        }
        with_alarm(Aws::with(Config::default().skip_rule("arn"))).ok("cloudwatch:TagResource", tag("nonsense:alarm:a"));
    }
}
