//! How caches and their groups are made for a stack that takes them from outside.

use mocklord_core::assume::{Adapted, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::prelude::*;

use super::rules;

const NODE_TYPE: &str = "cache.m7g.large";

pub static CLUSTER: Assumption = Assumption::new(
    |assumer, name, _| {
        let cluster =
            json!({"CacheClusterId": name, "Engine": "redis", "CacheNodeType": NODE_TYPE, "NumCacheNodes": 1});
        assumer.call("elasticache:CreateCacheCluster", cluster)
    },
    WhenNamed::Refuse,
    &[LookUp::new("aws_elasticache_cluster", "a cache", Finds::ByName("cluster_id"))],
);

pub static REPLICATION_GROUP: Assumption = Assumption::new(
    |assumer, name, _| {
        let group =
            json!({"ReplicationGroupId": name, "ReplicationGroupDescription": name, "CacheNodeType": NODE_TYPE});
        assumer.call("elasticache:CreateReplicationGroup", group)
    },
    WhenNamed::Refuse,
    &[LookUp::new("aws_elasticache_replication_group", "a cache", Finds::ByName("replication_group_id"))],
);

pub static SERVERLESS_CACHE: Assumption = Assumption::new(
    |assumer, name, _| {
        assumer.call("elasticache:CreateServerlessCache", json!({"ServerlessCacheName": name, "Engine": "valkey"}))
    },
    WhenNamed::Refuse,
    &[LookUp::new("aws_elasticache_serverless_cache", "a cache", Finds::ByName("name"))],
);

/// Its real VPC and zones are not known, so what rests on those is not judged.
pub static SUBNET_GROUP: Assumption = Assumption::new(
    subnet_group,
    WhenNamed::Assume,
    &[LookUp::new("aws_elasticache_subnet_group", "a subnet group", Finds::ByName("name"))],
)
.adapting(|_, _, _, error| (error.rule() == Some(rules::FIT.name)).then_some(Adapted::BeyondRule));

pub static USER: Assumption = Assumption::new(
    |assumer, id, _| {
        let user = json!({"UserId": id, "UserName": id, "Engine": "redis", "AccessString": "off -@all", "NoPasswordRequired": true});
        assumer.call("elasticache:CreateUser", user)
    },
    WhenNamed::Refuse,
    &[LookUp::new("aws_elasticache_user", "a user", Finds::ByName("user_id"))],
);

fn subnet_group(assumer: &mut dyn Assumer, name: &str, wanted: &Wanted) -> Result<()> {
    let subnets = assumer.several(known::SUBNET.name, "subnet", 2, wanted);
    let group = json!({"CacheSubnetGroupName": name, "CacheSubnetGroupDescription": name, "SubnetIds": subnets});
    assumer.call("elasticache:CreateCacheSubnetGroup", group)
}
