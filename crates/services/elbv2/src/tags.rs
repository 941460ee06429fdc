//! Tags, by ARN.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::store::Key;
use mocklord_core::tagging::{TagRules, TagShape, listed};

use super::balancer::Balancer;
use super::listener::Listener;
use super::rule::Rule;
use super::target_group::TargetGroup;
use super::trust_store::TrustStore;
use super::{api, code};

pub const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_ERROR, too_many: code::TOO_MANY_TAGS, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, arn: &str) -> Result<(Key, Tags)> {
    let (name, id) = Arn::parse(arn).and_then(|arn| arn.resource.split_once('/')).unwrap_or_default();
    let kind = [Balancer::KIND, Listener::KIND, Rule::KIND, TargetGroup::KIND, TrustStore::KIND]
        .into_iter()
        .find(|kind| kind.type_name() == name);
    let kind = kind.ok_or_else(|| error!(code::VALIDATION_ERROR, "'{arn}' must be in ARN format"))?;
    let key = Key::new(kind, id);
    let tags = cx.entry(&key).ok_or_else(|| kind.not_found(arn))?.tags.clone();
    Ok((key, tags))
}

pub fn add_tags(tx: &mut Tx, input: api::AddTagsInput) -> Result<api::AddTagsOutput> {
    for arn in &input.resource_arns {
        let (key, tags) = tagged(tx, arn)?;
        let tags = TAGS.add(tx, tags, input.tags.iter().map(TagShape::pair))?;
        tx.set_tags_of_any(key, tags);
    }
    Ok(api::AddTagsOutput::default())
}

pub fn remove_tags(tx: &mut Tx, input: api::RemoveTagsInput) -> Result<api::RemoveTagsOutput> {
    for arn in &input.resource_arns {
        let (key, mut tags) = tagged(tx, arn)?;
        input.tag_keys.iter().for_each(|key| tags.remove(key));
        tx.set_tags_of_any(key, tags);
    }
    Ok(api::RemoveTagsOutput::default())
}

pub fn describe_tags(cx: &Snapshot, input: api::DescribeTagsInput) -> Result<api::DescribeTagsOutput> {
    let describe =
        |arn: String| Ok(api::TagDescription { tags: listed(&tagged(cx, &arn)?.1), resource_arn: Some(arn) });
    Ok(api::DescribeTagsOutput {
        tag_descriptions: input.resource_arns.into_iter().map(describe).collect::<Result<_>>()?,
    })
}
