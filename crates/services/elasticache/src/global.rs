//! Global datastores, which tie replication groups of several regions together.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::scope::Scope;
use mocklord_core::text::given;
use mocklord_wire::model::reshape;

use super::code::{self, INVALID_PARAMETER_VALUE as INVALID};
use super::group::ReplicationGroup;
use super::parameter_group::ParameterGroup;
use super::settings::Wanted;
use super::tags::TAGS;
use super::{api, named_or_all, page, rules, shard};

const MOST_MEMBERS: usize = 3;

#[derive(Debug, Clone)]
pub struct Datastore {
    id: Id<Self>,
    suffix: String,
    description: String,
    /// The primary comes first.
    members: Vec<(Scope, Id<ReplicationGroup>)>,
}

impl Resource for Datastore {
    const KIND: &Kind = &Kind::new(
        "elasticache:globalreplicationgroup",
        code::GLOBAL_REPLICATION_GROUP_NOT_FOUND_FAULT,
        "Global replication group {} not found.",
    )
    .arn("elasticache::{account}:globalreplicationgroup:{id}")
    .terraform(&["aws_elasticache_global_replication_group"])
    .holds_no_data()
    .global()
    .ignoring_case();

    type Description = api::GlobalReplicationGroup;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::GlobalReplicationGroup {
        let member =
            |(position, (scope, id)): (usize, &(Scope, Id<ReplicationGroup>))| api::GlobalReplicationGroupMember {
                replication_group_id: id.shown(),
                replication_group_region: Some(scope.region.to_string()),
                role: Some(role(position).into()),
                automatic_failover: cx
                    .at(scope.clone())
                    .find::<ReplicationGroup>(id)
                    .map(|group| group.failover_status()),
                status: Some("associated".into()),
            };
        let own = api::GlobalReplicationGroup {
            global_replication_group_id: self.id.shown(),
            global_replication_group_description: Some(self.description.clone()),
            arn: cx.arn(&self.id),
            status: Some(if self.members.len() == 1 { "primary-only" } else { "available" }.into()),
            members: self.members.iter().enumerate().map(member).collect(),
            ..Default::default()
        };
        let Ok((_, primary)) = self.primary(cx) else { return own };
        let shards = primary.shards.iter().enumerate().filter(|_| primary.is_clustered());
        let shards = shards.map(|(position, shard)| api::GlobalNodeGroup {
            global_node_group_id: Some(format!("{}-{}", self.id, shard.id)),
            slots: Some(shard::slots(position, primary.shards.len())),
        });
        let settings = &primary.settings;
        api::GlobalReplicationGroup {
            engine: settings.release.engine.shown(),
            engine_version: Some(settings.release.version.clone()),
            cache_node_type: Some(settings.node_type.clone()),
            cluster_enabled: Some(primary.is_clustered()),
            global_node_groups: shards.collect(),
            at_rest_encryption_enabled: Some(settings.is_encrypted_at_rest),
            transit_encryption_enabled: Some(settings.transit.is_some()),
            auth_token_enabled: Some(settings.has_token),
            ..own
        }
    }

    fn links(&self, links: &mut Links) {
        self.members.iter().for_each(|(scope, id)| links.to_other(scope, id, Relation::Mentions));
    }
}

fn role(position: usize) -> &'static str {
    if position == 0 { "PRIMARY" } else { "SECONDARY" }
}

pub fn membership(cx: &Snapshot, group: &ReplicationGroup) -> api::GlobalReplicationGroupInfo {
    let datastore = group.datastore.as_ref().and_then(|id| cx.find::<Datastore>(id));
    let position = datastore.and_then(|it| it.members.iter().position(|(scope, _)| scope == cx.scope()));
    api::GlobalReplicationGroupInfo {
        global_replication_group_id: group.datastore.as_ref().and_then(Id::shown),
        global_replication_group_member_role: position.map(|position| role(position).into()),
    }
}

impl Datastore {
    /// The primary, and the cloud as it is seen from its region.
    fn primary(&self, cx: &Snapshot) -> Result<(Snapshot, Arc<ReplicationGroup>)> {
        let (scope, id) = self.members.first().ok_or_else(|| Self::KIND.not_found(self.id.as_str()))?;
        let home = cx.at(scope.clone());
        let group = home.get::<ReplicationGroup>(id)?;
        Ok((home, group))
    }

    /// The request for a new member, with all that it takes over from the primary.
    pub fn secondary(&self, tx: &mut Tx, wanted: Wanted) -> Result<Wanted> {
        ensure!(
            self.members.len() < MOST_MEMBERS && self.members.iter().all(|(scope, _)| scope != tx.scope()),
            INVALID,
            [GlobalReplicationGroupId, About::Region],
            "A global replication group has one member in each of at most {MOST_MEMBERS} regions."
        );
        let (home, primary) = self.primary(tx)?;
        let (settings, shown) = (&primary.settings, primary.describe(&home));
        Ok(Wanted {
            engine: shown.engine,
            engine_version: Some(settings.release.version.clone()),
            cache_node_type: shown.cache_node_type,
            cache_parameter_group_name: ParameterGroup::default_for(&settings.release, primary.is_clustered()).shown(),
            num_node_groups: primary.shards.len().try_into().ok(),
            at_rest_encryption_enabled: shown.at_rest_encryption_enabled,
            transit_encryption_enabled: shown.transit_encryption_enabled,
            data_tiering_enabled: Some(shown.data_tiering == Some(api::DataTieringStatus::Enabled)),
            ..wanted
        })
    }

    /// Takes a group of this region in, which gets a copy of the primary's parameters.
    pub fn join(mut self, tx: &mut Tx, group: &mut ReplicationGroup) -> Result<Arc<Self>> {
        admit!(
            tx,
            rules::FIT,
            !group.settings.node_type.starts_with("cache.t"),
            INVALID,
            [CacheNodeType, PrimaryReplicationGroupId],
            "The node type {} is not supported in a global replication group.",
            group.settings.node_type
        );
        let parameters = match self.primary(tx) {
            Ok((home, primary)) => primary.settings.parameters(&home)?,
            Err(_) => group.settings.parameters(tx)?,
        };
        group.settings.parameter_group = parameters.copy_for(tx, &self.suffix)?;
        group.datastore = Some(self.id.clone());
        self.members.push((tx.scope().clone(), group.id.clone()));
        Ok(tx.put(self))
    }

    /// Changes each member in its region, and describes the outcome.
    fn change_members(
        &self,
        tx: &mut Tx,
        mut change: impl FnMut(&mut Tx, &mut ReplicationGroup) -> Result<()>,
    ) -> Result<Option<api::GlobalReplicationGroup>> {
        for (scope, id) in &self.members {
            tx.within(scope.clone(), |tx| {
                let mut group = tx.edit::<ReplicationGroup>(id)?;
                change(tx, &mut group)?;
                group.save(tx)
            })?;
        }
        Ok(Some(self.describe(tx)))
    }
}

pub fn create_global_replication_group(
    tx: &mut Tx,
    input: api::CreateGlobalReplicationGroupInput,
) -> Result<api::CreateGlobalReplicationGroupOutput> {
    let mut primary = ReplicationGroup::edit(tx, &input.primary_replication_group_id)?;
    let suffix = input.global_replication_group_id_suffix.to_lowercase();
    let prefix = Entropy::keyed(&[tx.region().as_bytes()]).text("abcdefghijklmnopqrstuvwxyz", 5);
    let id = Id::<Datastore>::new(format!("{prefix}-{suffix}"));
    ensure!(
        tx.find::<Datastore>(&id).is_none(),
        code::GLOBAL_REPLICATION_GROUP_ALREADY_EXISTS_FAULT,
        [GlobalReplicationGroupIdSuffix, id.conflict()],
        "Global replication group {id} already exists."
    );
    ensure!(
        primary.datastore.is_none(),
        code::INVALID_REPLICATION_GROUP_STATE,
        [PrimaryReplicationGroupId],
        "Replication group {} already belongs to a global replication group.",
        primary.id
    );
    let description = given(input.global_replication_group_description).unwrap_or_else(|| " ".into());
    let datastore = Datastore { id, suffix, description, members: Vec::new() }.join(tx, &mut primary)?;
    primary.save(tx)?;
    TAGS.tag(tx, &datastore, &input.tags)?;
    Ok(api::CreateGlobalReplicationGroupOutput { global_replication_group: Some(datastore.describe(tx)) })
}

pub fn describe_global_replication_groups(
    cx: &Snapshot,
    input: api::DescribeGlobalReplicationGroupsInput,
) -> Result<api::DescribeGlobalReplicationGroupsOutput> {
    let paging = page(input.max_records, input.marker);
    let datastores = named_or_all::<Datastore>(cx, input.global_replication_group_id, &paging)?;
    let (mut global_replication_groups, marker) = paging.described(cx, datastores)?;
    if input.show_member_info != Some(true) {
        global_replication_groups.iter_mut().for_each(|datastore| datastore.members.clear());
    }
    Ok(api::DescribeGlobalReplicationGroupsOutput { global_replication_groups, marker })
}

pub fn modify_global_replication_group(
    tx: &mut Tx,
    input: api::ModifyGlobalReplicationGroupInput,
) -> Result<api::ModifyGlobalReplicationGroupOutput> {
    let id = input.global_replication_group_id.as_deref().unwrap_or_default();
    let description = input.global_replication_group_description.clone();
    let datastore = tx.update::<Datastore>(id, |datastore| set(&mut datastore.description, description))?;
    let mut wanted: Wanted = reshape(&input);
    let parameters =
        given(wanted.cache_parameter_group_name.take()).map(|name| ParameterGroup::named(tx, &name)).transpose()?;
    let global_replication_group = datastore.change_members(tx, |tx, group| {
        if let Some(parameters) = &parameters {
            group.settings.parameter_group = parameters.copy_for(tx, &datastore.suffix)?;
        }
        set(&mut group.fails_over, wanted.automatic_failover_enabled);
        group.settings.change(tx, &wanted)
    })?;
    Ok(api::ModifyGlobalReplicationGroupOutput { global_replication_group })
}

pub fn increase_node_groups_in_global_replication_group(
    tx: &mut Tx,
    input: api::IncreaseNodeGroupsInGlobalReplicationGroupInput,
) -> Result<api::IncreaseNodeGroupsInGlobalReplicationGroupOutput> {
    let datastore = tx.get::<Datastore>(&input.global_replication_group_id)?;
    let global_replication_group =
        datastore.change_members(tx, |tx, group| group.reshard(tx, input.node_group_count, |_| true))?;
    Ok(api::IncreaseNodeGroupsInGlobalReplicationGroupOutput { global_replication_group })
}

pub fn decrease_node_groups_in_global_replication_group(
    tx: &mut Tx,
    input: api::DecreaseNodeGroupsInGlobalReplicationGroupInput,
) -> Result<api::DecreaseNodeGroupsInGlobalReplicationGroupOutput> {
    let datastore = tx.get::<Datastore>(&input.global_replication_group_id)?;
    let keeps = |id: &str| shard::is_kept(id, &input.global_node_groups_to_retain, &input.global_node_groups_to_remove);
    let global_replication_group =
        datastore.change_members(tx, |tx, group| group.reshard(tx, input.node_group_count, keeps))?;
    Ok(api::DecreaseNodeGroupsInGlobalReplicationGroupOutput { global_replication_group })
}

fn release(tx: &mut Tx, (scope, id): (Scope, Id<ReplicationGroup>)) -> Result<()> {
    tx.within(scope, |tx| tx.update::<ReplicationGroup>(&id, |group| group.datastore = None))?;
    Ok(())
}

pub fn disassociate_global_replication_group(
    tx: &mut Tx,
    input: api::DisassociateGlobalReplicationGroupInput,
) -> Result<api::DisassociateGlobalReplicationGroupOutput> {
    let mut datastore = tx.edit::<Datastore>(&input.global_replication_group_id)?;
    let (name, region) = (input.replication_group_id, input.replication_group_region);
    let position = datastore.members.iter().position(|(scope, id)| scope.region == region && id.as_str() == name);
    let position = position.ok_or_else(|| {
        error!(
            INVALID,
            [ReplicationGroupId],
            "Replication Group {name} is not associated with Global Replication Group {}",
            datastore.id
        )
    })?;
    ensure!(
        position > 0,
        INVALID,
        [ReplicationGroupId],
        "The primary member {name} cannot leave its global replication group."
    );
    release(tx, datastore.members.remove(position))?;
    Ok(api::DisassociateGlobalReplicationGroupOutput { global_replication_group: Some(tx.put(datastore).describe(tx)) })
}

pub fn delete_global_replication_group(
    tx: &mut Tx,
    input: api::DeleteGlobalReplicationGroupInput,
) -> Result<api::DeleteGlobalReplicationGroupOutput> {
    let datastore = tx.get::<Datastore>(&input.global_replication_group_id)?;
    if let Some((_, secondary)) = datastore.members.get(1) {
        refuse!(
            code::INVALID_GLOBAL_REPLICATION_GROUP_STATE,
            [secondary.conflict()],
            "Global replication group {} still has secondary members.",
            datastore.id
        );
    }
    ensure!(
        input.retain_primary_replication_group,
        INVALID,
        [RetainPrimaryReplicationGroup],
        "The primary replication group has to be retained."
    );
    let shown = api::GlobalReplicationGroup { status: Some("deleting".into()), ..datastore.describe(tx) };
    tx.delete::<Datastore>(&datastore.id)?;
    datastore.members.iter().try_for_each(|member| release(tx, member.clone()))?;
    Ok(api::DeleteGlobalReplicationGroupOutput { global_replication_group: Some(shown) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn members_change_together() {
        let aws = Aws::start();
        let ireland = aws.in_region("eu-west-1");
        aws.ok("CreateReplicationGroup", new_group(json!({"NumNodeGroups": 2, "AutomaticFailoverEnabled": true})));
        let created = aws.ok(
            "CreateGlobalReplicationGroup",
            json!({"GlobalReplicationGroupIdSuffix": "world", "PrimaryReplicationGroupId": "cache"}),
        );
        let world = json!({"GlobalReplicationGroupId": created["GlobalReplicationGroup"]["GlobalReplicationGroupId"]});
        let change = |change: Json| with(world.clone(), with(change, json!({"ApplyImmediately": true})));
        ireland.ok(
            "CreateReplicationGroup",
            about_group(with(world.clone(), json!({"ReplicationGroupDescription": "copy"}))),
        );

        let larger = json!({"CacheNodeType": "cache.m7g.xlarge"});
        aws.refused("ModifyReplicationGroup", about_group(larger.clone()), INVALID);
        aws.ok("ModifyGlobalReplicationGroup", change(larger));
        aws.ok("IncreaseNodeGroupsInGlobalReplicationGroup", change(json!({"NodeGroupCount": 4})));
        aws.ok(
            "DecreaseNodeGroupsInGlobalReplicationGroup",
            change(json!({"NodeGroupCount": 3, "GlobalNodeGroupsToRemove": ["0001"]})),
        );
        let copy = shown_group(&ireland);
        assert_eq!(copy["CacheNodeType"], "cache.m7g.xlarge");
        assert_eq!(each(&copy["NodeGroups"], "NodeGroupId"), ["0002", "0003", "0004"]);

        let delete = with(world.clone(), json!({"RetainPrimaryReplicationGroup": true}));
        aws.refused("DeleteGlobalReplicationGroup", delete.clone(), "InvalidGlobalReplicationGroupState");
        ireland.ok(
            "DisassociateGlobalReplicationGroup",
            about_group(with(world.clone(), json!({"ReplicationGroupRegion": "eu-west-1"}))),
        );
        assert_eq!(
            aws.ok("DescribeGlobalReplicationGroups", world)["GlobalReplicationGroups"][0]["Status"],
            "primary-only"
        );
        aws.ok("DeleteGlobalReplicationGroup", delete);
    }
}
