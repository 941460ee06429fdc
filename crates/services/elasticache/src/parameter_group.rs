//! Parameter groups. They hold only what their user has set, and the default ones are not stored.

use std::collections::BTreeMap;

use mocklord_core::prelude::*;

use super::cluster::Cluster;
use super::code::{self, INVALID_PARAMETER_VALUE as INVALID};
use super::engine::{self, Release};
use super::group::ReplicationGroup;
use super::tags::TAGS;
use super::{api, new_id, page, rules};

const CLUSTER_ENABLED: &str = "cluster-enabled";
const CLUSTERED_SUFFIX: &str = ".cluster.on";
/// What the node type decides.
const FIXED: [&str; 2] = ["maxclients", "maxmemory"];
/// The parameters of Redis and Valkey that take one of a few words.
const CHOICES: [(&str, &str); 3] = [
    ("activerehashing", "yes no"),
    (CLUSTER_ENABLED, "yes no"),
    (
        "maxmemory-policy",
        "volatile-lru allkeys-lru volatile-lfu allkeys-lfu volatile-random allkeys-random volatile-ttl noeviction",
    ),
];

#[derive(Debug, Clone)]
pub struct ParameterGroup {
    pub name: Id<Self>,
    pub family: String,
    description: String,
    values: BTreeMap<String, String>,
    /// Whether AWS has made it for a member of a global datastore.
    is_global: bool,
}

impl Resource for ParameterGroup {
    const KIND: &Kind = &Kind::new(
        "elasticache:parametergroup",
        code::CACHE_PARAMETER_GROUP_NOT_FOUND,
        "CacheParameterGroup not found: {}",
    )
    .arn("elasticache:{region}:{account}:parametergroup:{id}")
    .terraform(&["aws_elasticache_parameter_group"])
    .holds_no_data()
    .ignoring_case()
    .in_use(
        code::INVALID_CACHE_PARAMETER_GROUP_STATE,
        "One or more cache clusters are still members of this parameter group {}, so the group cannot be deleted.",
    );

    type Description = api::CacheParameterGroup;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::CacheParameterGroup {
        api::CacheParameterGroup {
            cache_parameter_group_name: self.name.shown(),
            cache_parameter_group_family: Some(self.family.clone()),
            description: Some(self.description.clone()),
            is_global: Some(self.is_global),
            arn: cx.arn(&self.name),
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.map("Parameters", &self.values);
    }

    fn ownership(&self) -> Ownership {
        if self.is_global { Ownership::Provided } else { Ownership::Owned }
    }
}

impl ParameterGroup {
    fn provided(family: &str, is_clustered: bool) -> Self {
        Self {
            name: Id::new(format!("default.{family}{}", if is_clustered { CLUSTERED_SUFFIX } else { "" })),
            family: family.into(),
            description: format!("Default parameter group for {family}"),
            values: is_clustered.then(|| (CLUSTER_ENABLED.into(), "yes".into())).into_iter().collect(),
            is_global: false,
        }
    }

    pub fn default_for(release: &Release, is_clustered: bool) -> Id<Self> {
        Self::provided(&release.family(), is_clustered).name
    }

    pub fn is_default(name: &str) -> bool {
        name.starts_with("default.")
    }

    pub fn named(cx: &Snapshot, name: &str) -> Result<Arc<Self>> {
        let Some(rest) = name.strip_prefix("default.") else { return cx.get(name) };
        let family = rest.strip_suffix(CLUSTERED_SUFFIX).unwrap_or(rest);
        let found = if engine::may_have_family(cx, family) { Ok(()) } else { Err(Self::KIND.not_found(name)) };
        cx.admit(rules::OFFER, found)?;
        Ok(Arc::new(Self::provided(family, family != rest)))
    }

    pub fn is_clustered(&self) -> bool {
        self.values.get(CLUSTER_ENABLED).is_some_and(|value| value == "yes")
    }

    /// Stores the copy that a member of a global datastore runs with.
    pub fn copy_for(&self, tx: &mut Tx, datastore: &str) -> Result<Id<Self>> {
        let name =
            tx.generate("parameter-group-name", |entropy| format!("global-datastore-{datastore}-{}", entropy.hex(6)))?;
        Ok(tx.put(Self { name: Id::new(name), is_global: true, ..self.clone() }).name.clone())
    }

    fn edit(cx: &Snapshot, name: &str) -> Result<Self> {
        ensure!(
            !Self::is_default(name),
            INVALID,
            [CacheParameterGroupName],
            "Default parameter groups cannot be modified or deleted."
        );
        cx.get::<Self>(name).map(Arc::unwrap_or_clone)
    }

    fn save(self, tx: &mut Tx) -> Result<Option<String>> {
        let is_used =
            tx.count_linked::<Cluster, _>(&self.name) + tx.count_linked::<ReplicationGroup, _>(&self.name) > 0;
        admit!(
            tx,
            rules::CHANGE,
            !is_used || tx.get::<Self>(&self.name)?.is_clustered() == self.is_clustered(),
            INVALID,
            [ParameterName, About::value(CLUSTER_ENABLED)],
            "The parameter cluster-enabled cannot be modified while the parameter group is in use."
        );
        Ok(tx.put(self).name.shown())
    }
}

pub fn create_cache_parameter_group(
    tx: &mut Tx,
    input: api::CreateCacheParameterGroupInput,
) -> Result<api::CreateCacheParameterGroupOutput> {
    let (name, family) = (input.cache_parameter_group_name, input.cache_parameter_group_family.to_lowercase());
    let name = new_id(tx, "CacheParameterGroupName", &name, 255, code::CACHE_PARAMETER_GROUP_ALREADY_EXISTS)?;
    admit!(
        tx,
        rules::OFFER,
        engine::may_have_family(tx, &family),
        INVALID,
        [CacheParameterGroupFamily],
        "CacheParameterGroupFamily {family} is not a valid parameter group family."
    );
    let group =
        ParameterGroup { name, family, description: input.description, values: BTreeMap::new(), is_global: false };
    let tags = TAGS.requested(tx, &input.tags)?;
    Ok(api::CreateCacheParameterGroupOutput { cache_parameter_group: Some(tx.create(group, tags).describe(tx)) })
}

pub fn describe_cache_parameter_groups(
    cx: &Snapshot,
    input: api::DescribeCacheParameterGroupsInput,
) -> Result<api::DescribeCacheParameterGroupsOutput> {
    let paging = page(input.max_records, input.marker);
    let groups = match input.cache_parameter_group_name {
        Some(name) => paging::in_order([ParameterGroup::named(cx, &name)?]),
        None => {
            let can_cluster = |family: &str| !family.starts_with("memcached") && !family.starts_with("redis2");
            let provided = |family: String| {
                let clustered = can_cluster(&family).then(|| ParameterGroup::provided(&family, true));
                clustered.into_iter().chain([ParameterGroup::provided(&family, false)])
            };
            paging.records_with(cx, engine::families(cx).into_iter().flat_map(provided).map(Arc::new))
        }
    };
    let (cache_parameter_groups, marker) = paging.described(cx, groups)?;
    Ok(api::DescribeCacheParameterGroupsOutput { cache_parameter_groups, marker })
}

pub fn describe_cache_parameters(
    cx: &Snapshot,
    input: api::DescribeCacheParametersInput,
) -> Result<api::DescribeCacheParametersOutput> {
    let group = ParameterGroup::named(cx, &input.cache_parameter_group_name)?;
    let source = if ParameterGroup::is_default(group.name.as_str()) { "system" } else { "user" };
    let shown = |(name, value): (&String, &String)| api::Parameter {
        parameter_name: Some(name.clone()),
        parameter_value: Some(value.clone()),
        source: Some(source.into()),
        is_modifiable: Some(true),
        ..Default::default()
    };
    let values = group.values.iter().filter(|_| input.source.iter().all(|wanted| wanted == source));
    let (parameters, marker) =
        page(input.max_records, input.marker.clone()).by_key(values.map(|it| (it.0, shown(it))))?;
    Ok(api::DescribeCacheParametersOutput { parameters, marker, ..Default::default() })
}

fn admit_parameter(cx: &Snapshot, family: &str, name: &str, value: &str) -> Result<()> {
    admit!(
        cx,
        rules::CACHE,
        !FIXED.contains(&name),
        INVALID,
        [ParameterName, About::value(name)],
        "The parameter {name} cannot be modified."
    );
    match CHOICES.into_iter().find(|(known, _)| *known == name) {
        Some((_, words)) => admit!(
            cx,
            rules::CACHE,
            words.split(' ').any(|word| word.eq_ignore_ascii_case(value)),
            INVALID,
            [ParameterValue, About::value(value)],
            "Invalid parameter value: {value} for: {name}. Allowed values are: {words}"
        ),
        None => cx.note_gap(format_args!("the cache parameter {name} of {family}")),
    }
    Ok(())
}

pub fn modify_cache_parameter_group(
    tx: &mut Tx,
    input: api::ModifyCacheParameterGroupInput,
) -> Result<api::ModifyCacheParameterGroupOutput> {
    let mut group = ParameterGroup::edit(tx, &input.cache_parameter_group_name)?;
    ensure!(
        (1..=20).contains(&input.parameter_name_values.len()),
        INVALID,
        [ParameterNameValues],
        "A request modifies 1 to 20 parameters."
    );
    for parameter in input.parameter_name_values {
        let (name, value) =
            (parameter.parameter_name.unwrap_or_default(), parameter.parameter_value.unwrap_or_default());
        admit_parameter(tx, &group.family, &name, &value)?;
        group.values.insert(name, value);
    }
    Ok(api::ModifyCacheParameterGroupOutput { cache_parameter_group_name: group.save(tx)? })
}

pub fn reset_cache_parameter_group(
    tx: &mut Tx,
    input: api::ResetCacheParameterGroupInput,
) -> Result<api::ResetCacheParameterGroupOutput> {
    let mut group = ParameterGroup::edit(tx, &input.cache_parameter_group_name)?;
    if input.reset_all_parameters == Some(true) {
        group.values.clear();
    }
    for name in input.parameter_name_values.into_iter().filter_map(|parameter| parameter.parameter_name) {
        group.values.remove(&name);
    }
    Ok(api::ResetCacheParameterGroupOutput { cache_parameter_group_name: group.save(tx)? })
}

pub fn delete_cache_parameter_group(tx: &mut Tx, input: api::DeleteCacheParameterGroupInput) -> Result<()> {
    tx.delete::<ParameterGroup>(&ParameterGroup::edit(tx, &input.cache_parameter_group_name)?.name)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_group_has_a_family_and_holds_what_was_set() {
        let aws = Aws::start();
        let named = json!({"CacheParameterGroupName": "tuned"});
        let create =
            |family: &str| with(named.clone(), json!({"CacheParameterGroupFamily": family, "Description": "tuned"}));
        let set = |name: &str, value: &str| {
            with(named.clone(), json!({"ParameterNameValues": [{"ParameterName": name, "ParameterValue": value}]}))
        };
        aws.refused("CreateCacheParameterGroup", create("redis7.x"), INVALID);
        aws.ok("CreateCacheParameterGroup", create("redis7"));
        aws.refused("ModifyCacheParameterGroup", set("maxmemory-policy", "lru"), INVALID);
        aws.ok("ModifyCacheParameterGroup", set("maxmemory-policy", "allkeys-lru"));
        assert_eq!(
            each(&aws.ok("DescribeCacheParameters", named.clone())["Parameters"], "ParameterValue"),
            ["allkeys-lru"]
        );
        aws.ok("ResetCacheParameterGroup", with(named.clone(), json!({"ResetAllParameters": true})));
        let names =
            each(&aws.ok("DescribeCacheParameterGroups", json!({}))["CacheParameterGroups"], "CacheParameterGroupName");
        assert!(names.contains(&json!("tuned")) && names.contains(&json!("default.redis7.cluster.on")));

        aws.ok("CreateReplicationGroup", new_group(named.clone()));
        aws.refused("ModifyCacheParameterGroup", set("cluster-enabled", "yes"), INVALID);
        aws.refused(
            "ModifyReplicationGroup",
            about_group(json!({"Engine": "valkey", "EngineVersion": "8.0"})),
            COMBINATION,
        );
        aws.refused("DeleteCacheParameterGroup", named.clone(), "InvalidCacheParameterGroupState");
        aws.ok("DeleteReplicationGroup", about_group(json!({})));
        aws.ok("DeleteCacheParameterGroup", named);
    }
}
