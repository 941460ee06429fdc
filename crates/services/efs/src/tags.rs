//! The tags of file systems and access points.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, paged};

use super::access_point::AccessPoint;
use super::file_system::FileSystem;
use super::{api, code, id_of, paging};

pub const TAGS: TagRules = TagRules { invalid: code::BAD_REQUEST, too_many: code::BAD_REQUEST, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, reference: &str) -> Result<Location> {
    let is_access_point = reference.contains("fsap-");
    let kind = if is_access_point { AccessPoint::KIND } else { FileSystem::KIND };
    cx.location(kind, id_of(cx, kind, reference)?).ok_or_else(|| kind.not_found(reference))
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_id)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| {
        let (tags, next_token) = paged(&tags, &paging(input.max_results, input.next_token))?;
        api::ListTagsForResourceOutput { tags, next_token }
    };
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_file_system_is_named_by_its_id_or_its_own_arn() {
        let aws = Aws::start();
        let system = aws.ok("CreateFileSystem", json!({"CreationToken": "t"}));
        let tag = |reference: Json| json!({"ResourceId": reference, "Tags": [{"Key": "team", "Value": "web"}]});
        let id = system["FileSystemId"].as_str().unwrap();
        aws.ok("elasticfilesystem:TagResource", tag(system["FileSystemId"].clone()));
        aws.ok("elasticfilesystem:TagResource", tag(system["FileSystemArn"].clone()));
        for arn in [
            format!("arn:aws:s3:eu-west-1:111122223333:bucket/{id}"),
            format!("arn:aws:elasticfilesystem:us-east-1:111122223333:file-system/{id}"),
        ] {
            aws.refused("elasticfilesystem:TagResource", tag(json!(arn)), "FileSystemNotFound");
        }
    }
}
