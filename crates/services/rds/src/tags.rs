//! Tags on every kind of RDS resource, which are set by ARN.

use mocklord_core::arn::Arn;
use mocklord_core::tag_shape;
use mocklord_core::tagging::{TagRules, listed, untag};

use super::automated_backup::AutomatedBackup;
use super::blue_green::Deployment;
use super::cluster::DbCluster;
use super::cluster_endpoint::CustomEndpoint;
use super::event_subscription::Subscription;
use super::global_cluster::GlobalCluster;
use super::instance::DbInstance;
use super::option_group::OptionGroup;
use super::parameter_group::ParameterGroup;
use super::prelude::*;
use super::proxy::{Proxy, ProxyEndpoint, TargetGroup};
use super::shard_group::ShardGroup;
use super::snapshot::DbSnapshot;
use super::subnet_group::DbSubnetGroup;

pub const TAGS: TagRules =
    TagRules { invalid: code::INVALID_PARAMETER_VALUE, too_many: code::INVALID_PARAMETER_VALUE, is_restricted: true };

tag_shape!(api::Tag { key, value });

/// A resource's tags as a member of a reply.
pub fn shown<T: Resource>(cx: &Snapshot, id: &Id<T>) -> Vec<api::Tag> {
    listed(&cx.tags(id))
}

/// A resource of any kind.
trait Tagged {
    fn list(&self, cx: &Snapshot) -> Vec<api::Tag>;
    fn add(&self, tx: &mut Tx, tags: &[api::Tag]) -> Result<()>;
    fn remove(&self, tx: &mut Tx, keys: &[String]);
}

impl<T: Resource> Tagged for T {
    fn list(&self, cx: &Snapshot) -> Vec<api::Tag> {
        shown(cx, self.id())
    }

    fn add(&self, tx: &mut Tx, tags: &[api::Tag]) -> Result<()> {
        TAGS.tag(tx, self.id(), tags)
    }

    fn remove(&self, tx: &mut Tx, keys: &[String]) {
        untag(tx, self.id(), keys);
    }
}

fn with_arn(cx: &Snapshot, text: &str) -> Result<Arc<dyn Tagged>> {
    let invalid = || error!(code::INVALID_PARAMETER_VALUE, "Invalid resource name: {text}");
    let arn = Arn::parse(text).filter(|arn| arn.service == "rds").ok_or_else(invalid)?;
    let is_local = arn.region.is_empty() || arn.region == cx.region();
    ensure!(
        is_local,
        code::INVALID_PARAMETER_VALUE,
        "The specified resource name does not match an RDS resource in this region."
    );
    let (kind, name) = arn.resource.split_once(':').ok_or_else(invalid)?;
    Ok(match kind {
        "auto-backup" => cx.get::<AutomatedBackup>(name)?,
        "cluster" => cx.get::<DbCluster>(name)?,
        "cluster-endpoint" => cx.get::<CustomEndpoint>(name)?,
        "cluster-pg" => ParameterGroup::<DbCluster>::named(cx, name)?,
        "cluster-snapshot" => cx.get::<DbSnapshot<DbCluster>>(name)?,
        "db" => cx.get::<DbInstance>(name)?,
        "db-proxy" => cx.get::<Proxy>(name)?,
        "db-proxy-endpoint" => cx.get::<ProxyEndpoint>(name)?,
        "deployment" => cx.get::<Deployment>(name)?,
        "es" => cx.get::<Subscription>(name)?,
        "global-cluster" => cx.get::<GlobalCluster>(name)?,
        "og" => OptionGroup::named(cx, name)?,
        "pg" => ParameterGroup::<DbInstance>::named(cx, name)?,
        "shard-group" => ShardGroup::with_resource_id(cx, name)?,
        "snapshot" => cx.get::<DbSnapshot<DbInstance>>(name)?,
        "subgrp" => cx.get::<DbSubnetGroup>(name)?,
        "target-group" => cx.get::<TargetGroup>(name)?,
        _ => return Err(invalid()),
    })
}

pub fn add_tags_to_resource(tx: &mut Tx, input: api::AddTagsToResourceInput) -> Result<()> {
    with_arn(tx, &input.resource_name)?.add(tx, &input.tags)
}

pub fn remove_tags_from_resource(tx: &mut Tx, input: api::RemoveTagsFromResourceInput) -> Result<()> {
    with_arn(tx, &input.resource_name).map(|resource| resource.remove(tx, &input.tag_keys))
}

pub fn list_tags_for_resource(
    cx: &Snapshot,
    input: api::ListTagsForResourceInput,
) -> Result<api::ListTagsForResourceOutput> {
    Ok(api::ListTagsForResourceOutput { tag_list: with_arn(cx, &input.resource_name)?.list(cx) })
}
