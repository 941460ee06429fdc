//! Placement groups.

use api::PlacementStrategy as Strategy;

use super::instance::{Instance, State};
use super::prelude::*;

const NAME: Alias<PlacementGroup> = Alias::new("placement-group-name");

/// The most partitions of a group, and the most running instances that a spread group has in a zone.
const RACKS: i32 = 7;

#[derive(Debug, Clone)]
pub struct PlacementGroup {
    pub id: Id<Self>,
    pub name: String,
    strategy: Strategy,
    partitions: Option<i32>,
    spread_level: Option<api::SpreadLevel>,
}

impl Resource for PlacementGroup {
    const KIND: &Kind = &Kind::new(
        "ec2:placement-group",
        code::INVALID_PLACEMENT_GROUP_UNKNOWN,
        "The placement group '{}' is unknown.",
    )
    .arn("ec2:{region}:{account}:placement-group/*")
    .terraform(&["aws_placement_group"])
    .holds_no_data()
    .prefix("pg")
    .named_by("GroupName")
    .in_use(code::INVALID_PLACEMENT_GROUP_IN_USE, "The placement group '{}' is in use and may not be deleted.");

    id_and_description!(api::PlacementGroup);

    fn describe(&self, cx: &Snapshot) -> api::PlacementGroup {
        api::PlacementGroup {
            group_id: self.id.shown(),
            group_name: text(&self.name),
            group_arn: Some(cx.scope().arn("ec2", format_args!("placement-group/{}", self.name))),
            state: Some(api::PlacementGroupState::Available),
            strategy: Some(self.strategy.clone()),
            partition_count: self.partitions,
            spread_level: self.spread_level.clone(),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&NAME, &self.name);
    }
}

impl Filterable for PlacementGroup {
    const FILTERS: Filters<api::PlacementGroup> = filters! {
        tags: tags;
        "group-arn" => group_arn,
        "group-name" => group_name,
        "spread-level" => spread_level,
        "state" => state,
        "strategy" => strategy,
    };
}

impl PlacementGroup {
    fn named(cx: &Snapshot, name: &str) -> Result<Arc<Self>> {
        cx.find_by(&NAME, name).ok_or_else(|| Self::KIND.not_found(name))
    }

    /// Puts an instance into the group that a request names, or into none.
    pub fn assign(cx: &Snapshot, instance: &mut Instance, wanted: &api::Placement) -> Result<()> {
        let group = match (given(&wanted.group_id), given(&wanted.group_name)) {
            (Some(id), _) => Some(cx.get::<Self>(id)?),
            (None, name) => name.map(|name| Self::named(cx, name)).transpose()?,
        };
        instance.placement_group = group.as_ref().map(|group| group.id.clone());
        instance.partition = None;
        let Some(group) = group else { return Ok(()) };
        if let Some(partitions) = group.partitions {
            let in_turn = i32::try_from(cx.count_linked::<Instance, _>(&group.id)).unwrap_or(0) % partitions + 1;
            let number = *instance.partition.insert(wanted.partition_number.unwrap_or(in_turn));
            ensure!(
                (1..=partitions).contains(&number),
                code::INVALID_PARAMETER_VALUE,
                [PartitionNumber, PartitionCount],
                "The partition number {number} is not valid for placement group '{}'.",
                group.name
            );
        }
        cx.admit(rules::PLACEMENT_GROUP, group.check(cx, instance))?;
        Ok(())
    }

    fn check(&self, cx: &Snapshot, instance: &Instance) -> Result<()> {
        let (name, strategy) = (&self.name, &self.strategy);
        if let Some(facts) = instance.type_facts(cx).filter(|_| *strategy == Strategy::Cluster) {
            ensure!(
                facts.placement_strategies.contains(&mocklord_catalog::PlacementStrategy::Cluster),
                code::INVALID_PARAMETER_COMBINATION,
                [InstanceType, Strategy],
                "Cluster placement groups are not supported by the '{}' instance type. Specify a supported instance \
                 type or change the placement group strategy, and try again.",
                facts.name
            );
        }
        let mut others =
            cx.linked::<Instance, _>(&self.id).filter(|other| other.id != instance.id && other.state == State::Running);
        match strategy {
            Strategy::Cluster => ensure!(
                others.next().is_none_or(|other| other.zone == instance.zone),
                code::INVALID_PARAMETER_VALUE,
                [AvailabilityZone, SubnetId, Strategy],
                "The cluster placement group '{name}' has instances in another availability zone than {}.",
                instance.zone.name
            ),
            Strategy::Spread => ensure!(
                others.filter(|other| other.zone == instance.zone).count() < RACKS as usize,
                code::INSUFFICIENT_INSTANCE_CAPACITY,
                [MaxCount, Strategy],
                "The spread placement group '{name}' cannot have more than {RACKS} running instances in an \
                 availability zone."
            ),
            _ => {}
        }
        Ok(())
    }
}

pub fn create_placement_group(
    tx: &mut Tx,
    input: api::CreatePlacementGroupInput,
) -> Result<api::CreatePlacementGroupOutput> {
    let name = required(given(&input.group_name), "groupName")?.to_owned();
    let strategy = input.strategy.unwrap_or(Strategy::Cluster);
    ensure!(
        PlacementGroup::named(tx, &name).is_err(),
        code::INVALID_PLACEMENT_GROUP_DUPLICATE,
        [GroupName],
        "The placement group '{name}' already exists."
    );
    let (is_partition, is_spread) = (strategy == Strategy::Partition, strategy == Strategy::Spread);
    admit!(
        tx,
        rules::COMBINATION,
        is_partition || input.partition_count.is_none(),
        code::INVALID_PARAMETER_COMBINATION,
        [PartitionCount, Strategy],
        "The partition count is only valid for the partition strategy."
    );
    admit!(
        tx,
        rules::COMBINATION,
        is_spread || is_partition || input.spread_level.is_none(),
        code::INVALID_PARAMETER_COMBINATION,
        [SpreadLevel, Strategy],
        "spread-level is only available with the 'spread' or 'partition' strategy."
    );
    let partitions = is_partition.then(|| input.partition_count.unwrap_or(2));
    if let Some(count) = partitions.filter(|count| !(1..=RACKS).contains(count)) {
        return Err(invalid("partitionCount", count, &format!("It must be from 1 to {RACKS}.")));
    }
    let spread_level = input.spread_level.or(is_spread.then_some(api::SpreadLevel::Rack));
    let (tags, id) = (tags::requested::<PlacementGroup>(tx, &input.tag_specifications)?, tx.new_id()?);
    let group = tx.create(PlacementGroup { id, name, strategy, partitions, spread_level }, tags);
    Ok(api::CreatePlacementGroupOutput { placement_group: Some(group.describe(tx)) })
}

pub fn describe_placement_groups(
    cx: &Snapshot,
    input: api::DescribePlacementGroupsInput,
) -> Result<api::DescribePlacementGroupsOutput> {
    let ids = with_named(input.group_ids, &input.group_names, |name| PlacementGroup::named(cx, name))?;
    Ok(api::DescribePlacementGroupsOutput {
        placement_groups: describe::<PlacementGroup>(cx, &ids, &input.filters, Paging::none())?.0,
    })
}

pub fn delete_placement_group(tx: &mut Tx, input: api::DeletePlacementGroupInput) -> Result<()> {
    let group = PlacementGroup::named(tx, &input.group_name)?;
    tx.delete::<PlacementGroup>(&group.id)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_group_is_in_use_until_its_instances_are_terminated() {
        let network = Network::start();
        let (aws, name) = (&network.aws, json!({"GroupName": "nodes"}));
        aws.refused("RunInstances", network.launch(json!({"Placement": name})), "InvalidPlacementGroup.Unknown");
        aws.ok("CreatePlacementGroup", json!({"GroupName": "nodes", "Strategy": "partition"}));
        let instance = network.instance(json!({"Placement": name}));
        assert_eq!(network.shown(&instance)["Placement"]["PartitionNumber"], 1);
        aws.refused("DeletePlacementGroup", name.clone(), "InvalidPlacementGroup.InUse");
        aws.ok("TerminateInstances", json!({"InstanceIds": [instance]}));
        aws.ok("DeletePlacementGroup", name);
    }

    #[test]
    fn only_a_cluster_group_has_no_spread_level() {
        let aws = Aws::start();
        let group = |strategy: &str| json!({"GroupName": strategy, "Strategy": strategy, "SpreadLevel": "rack"});
        aws.refused("CreatePlacementGroup", group("cluster"), "InvalidParameterCombination");
        assert_eq!(aws.ok("CreatePlacementGroup", group("partition"))["PlacementGroup"]["SpreadLevel"], "rack");
    }
}
