//! The instances of a fleet of either kind, and the pools that they are launched from.

use api::{InstanceLifecycle as Market, TargetCapacityUnitType as Unit};

use super::requirements;
use crate::image::Image;
use crate::instance::{Instance, State, launch, lifecycle};
use crate::prelude::*;
use crate::sharing::Shared;
use crate::subnet::Subnet;
use crate::{instance_type, launch_template};

/// One way to launch a fleet's instances.
pub struct Pool {
    request: api::RunInstancesInput,
    origin: api::LaunchTemplateAndOverridesResponse,
    template_tags: Vec<(&'static str, String)>,
}

impl Pool {
    pub fn of_specification(specification: &api::SpotFleetLaunchSpecification) -> Self {
        let groups = specification.security_groups.iter().filter_map(|group| group.group_id.clone());
        let mut request = api::RunInstancesInput {
            security_group_ids: groups.collect(),
            security_groups: Vec::new(),
            ..reshape(specification)
        };
        // A specification may list several subnets or zones, with commas between them.
        let first = |list: &Option<String>| text(given(list)?.split(',').next()?.trim());
        request.subnet_id = first(&request.subnet_id);
        request.placement.iter_mut().for_each(|it| it.availability_zone = first(&it.availability_zone));
        let origin = api::LaunchTemplateAndOverridesResponse {
            launch_template_specification: None,
            overrides: Some(reshape(specification)),
        };
        Self { request, origin, template_tags: Vec::new() }
    }

    /// A pool for each override, those of the highest priority first.
    pub fn of_templates(cx: &Snapshot, configs: &[api::FleetLaunchTemplateConfig]) -> Result<Vec<Self>> {
        let mut pools = Vec::new();
        for config in configs {
            let template = required(config.launch_template_specification.as_ref(), "LaunchTemplateSpecification")?;
            let plain = config.overrides.is_empty().then(api::FleetLaunchTemplateOverrides::default);
            for overrides in config.overrides.iter().cloned().chain(plain) {
                pools.push(Self::of_template(cx, template, overrides)?);
                bounded(pools.len() as i32, "Overrides")?;
            }
        }
        let priority = |pool: &Self| pool.overrides().priority.unwrap_or(f64::MAX);
        pools.sort_by(|a, b| priority(a).total_cmp(&priority(b)));
        Ok(pools)
    }

    fn of_template(
        cx: &Snapshot,
        template: &api::FleetLaunchTemplateSpecification,
        mut overrides: api::FleetLaunchTemplateOverrides,
    ) -> Result<Self> {
        admit!(
            cx,
            rules::COMBINATION,
            given(&overrides.instance_type).is_none() || overrides.instance_requirements.is_none(),
            code::INVALID_PARAMETER_COMBINATION,
            [InstanceType, InstanceRequirements],
            "Either InstanceType or InstanceRequirements can be specified in an override, but not both."
        );
        overrides.instance_requirements.iter().try_for_each(|wanted| requirements::admit(cx, wanted))?;
        let mut wanted: api::LaunchTemplateSpecification = reshape(template);
        wanted.launch_template_name.take_if(|_| given(&wanted.launch_template_id).is_some());
        if given(&overrides.instance_type).is_none() && overrides.instance_requirements.is_none() {
            overrides.instance_requirements = launch_template::data(cx, &wanted)?.instance_requirements;
        }
        let mut request = api::RunInstancesInput { launch_template: Some(wanted), ..reshape(&overrides) };
        let template_tags = launch_template::apply(cx, &mut request)?;
        if let Some(zone) = given(&overrides.availability_zone) {
            request.placement.get_or_insert_default().availability_zone = text(zone);
        }
        if !request.network_interfaces.is_empty()
            && let Some(subnet) = request.subnet_id.take()
        {
            request.network_interfaces.iter_mut().for_each(|it| it.subnet_id = text(&subnet));
        }
        // A fleet takes a template that asks to delete an existing interface, though RunInstances does not.
        for interface in request.network_interfaces.iter_mut().filter(|it| given(&it.network_interface_id).is_some()) {
            interface.delete_on_termination = None;
        }
        let origin = api::LaunchTemplateAndOverridesResponse {
            launch_template_specification: Some(template.clone()),
            overrides: Some(overrides),
        };
        Ok(Self { request, origin, template_tags })
    }

    fn overrides(&self) -> api::FleetLaunchTemplateOverrides {
        self.origin.overrides.clone().unwrap_or_default()
    }

    /// The type that it launches, if one is on offer, and the capacity that each instance counts for.
    /// With no prices to go by, the smallest type that meets its requirements stands for the cheapest.
    fn choose(&self, cx: &Snapshot, unit: Option<&Unit>) -> Result<api::FleetLaunchTemplateOverrides> {
        let overrides = self.overrides();
        let subnet = given(&self.request.subnet_id).and_then(|id| Subnet::usable(cx, id).ok());
        let placed = self.request.placement.as_ref().and_then(|it| given(&it.availability_zone));
        let zone = subnet.as_ref().map(|it| it.zone.name.as_str()).or(placed);
        let is_offered =
            |name: &str| !cx.enforces(rules::INSTANCE_TYPE) || cx.catalog().offers(cx.region(), zone, name);
        let name = match &overrides.instance_requirements {
            Some(wanted) => {
                let image = given(&self.request.image_id).and_then(|id| Image::visible(cx, id).ok());
                let architecture = image
                    .and_then(|it| it.details.architecture.clone())
                    .unwrap_or(api::ArchitectureValues::from("x86_64"));
                let size = |info: &api::InstanceTypeInfo| {
                    (requirements::vcpus(info) as u64, requirements::memory_mib(info) as u64)
                };
                requirements::matching(cx, wanted)
                    .filter(|info| requirements::has_architecture(info, architecture.as_str()))
                    .filter(|info| info.instance_type.as_deref().is_some_and(is_offered))
                    .min_by_key(|info| (info.current_generation != Some(true), size(info)))
                    .and_then(|info| info.instance_type)
            }
            None => {
                let name = given(&self.request.instance_type).unwrap_or(launch::DEFAULT_TYPE);
                instance_type::admit_known(cx, name)?;
                text(name).filter(|name| is_offered(name))
            }
        };
        let info = name.as_ref().and_then(|name| requirements::details(cx, name));
        let weighted_capacity = match (unit, info) {
            (Some(Unit::Vcpu), Some(info)) => Some(requirements::vcpus(&info)),
            (Some(Unit::MemoryMib), Some(info)) => Some(requirements::memory_mib(&info)),
            _ => overrides.weighted_capacity,
        };
        Ok(api::FleetLaunchTemplateOverrides { instance_type: name, weighted_capacity, ..Default::default() })
    }
}

/// What a fleet is to have running.
pub struct Target {
    pub total: i32,
    pub on_demand: i32,
    pub unit: Option<Unit>,
    pub is_diversified: bool,
    pub terminates_excess: bool,
    /// The tag that names the fleet on its instances.
    pub tag: (&'static str, String),
    pub instance_tags: Vec<api::TagSpecification>,
}

/// The instances of one launch.
#[derive(Debug, Clone)]
struct Batch {
    instances: Vec<Id<Instance>>,
    instance_type: String,
    weight: f64,
    market: Market,
    origin: api::LaunchTemplateAndOverridesResponse,
}

#[derive(Debug, Clone, Default)]
pub struct Capacity {
    batches: Vec<Batch>,
}

fn live<'a>(cx: &'a Snapshot, ids: &'a [Id<Instance>]) -> impl Iterator<Item = Arc<Instance>> {
    ids.iter().filter_map(|id| cx.find::<Instance>(id)).filter(|it| it.state != State::Terminated)
}

fn terminate(tx: &mut Tx, id: &Id<Instance>) -> Result<()> {
    lifecycle::terminate_instances(
        tx,
        api::TerminateInstancesInput { instance_ids: vec![id.to_string()], ..Default::default() },
    )?;
    Ok(())
}

impl Capacity {
    fn in_market(&self, cx: &Snapshot, market: &Market) -> f64 {
        let batches = self.batches.iter().filter(|batch| batch.market == *market);
        batches.fold(0.0, |sum, batch| sum + batch.weight * live(cx, &batch.instances).count() as f64)
    }

    pub fn on_demand(&self, cx: &Snapshot) -> f64 {
        self.in_market(cx, &Market::OnDemand)
    }

    pub fn total(&self, cx: &Snapshot) -> f64 {
        self.on_demand(cx) + self.in_market(cx, &Market::Spot)
    }

    /// Launches or terminates instances until the target is met, as far as the pools allow.
    pub fn scale(&mut self, tx: &mut Tx, pools: &[Pool], target: &Target) -> Result<()> {
        ensure!(
            (0..=target.total).contains(&target.on_demand),
            code::INVALID_PARAMETER_VALUE,
            [TargetCapacity, TotalTargetCapacity, OnDemandTargetCapacity],
            "The target capacity ({}) must be at least the On-Demand target capacity ({}), and neither can be negative.",
            target.total,
            target.on_demand
        );
        for (market, wanted) in [(Market::OnDemand, target.on_demand), (Market::Spot, target.total - target.on_demand)]
        {
            let missing = f64::from(wanted) - self.in_market(tx, &market);
            if missing > 0.0 {
                self.grow(tx, pools, target, &market, missing)?;
            } else if target.terminates_excess {
                self.shrink(tx, &market, -missing)?;
            }
        }
        Ok(())
    }

    fn grow(&mut self, tx: &mut Tx, pools: &[Pool], target: &Target, market: &Market, mut missing: f64) -> Result<()> {
        let mut usable = Vec::new();
        for pool in pools {
            let Recorded(choice) =
                tx.recorded_choice("fleet-pool", |cx| pool.choose(cx, target.unit.as_ref()).map(Recorded))?;
            let weight = choice.weighted_capacity.filter(|weight| *weight > 0.0).unwrap_or(1.0);
            bounded((missing / weight).ceil() as i32, "TargetCapacity")?;
            usable.extend(choice.instance_type.map(|name| (pool, name, weight)));
            if !usable.is_empty() && (!target.is_diversified || usable.len() as f64 >= missing) {
                break;
            }
        }
        for (pools_left, (pool, instance_type, weight)) in (1..=usable.len()).rev().zip(usable) {
            let count = (missing / pools_left as f64 / weight).ceil() as i32;
            if count < 1 {
                break;
            }
            let spot =
                api::InstanceMarketOptionsRequest { market_type: Some(api::MarketType::Spot), spot_options: None };
            let mut request = api::RunInstancesInput {
                instance_type: text(&instance_type),
                instance_market_options: (*market == Market::Spot).then_some(spot),
                min_count: count,
                max_count: count,
                ..pool.request.clone()
            };
            request.tag_specifications.extend(target.instance_tags.iter().cloned());
            let own_tags = [&pool.template_tags[..], std::slice::from_ref(&target.tag)].concat();
            let instances = launch::launch(tx, &request, &own_tags)?.iter().map(|it| it.id.clone()).collect();
            self.batches.push(Batch {
                instances,
                instance_type,
                weight,
                market: market.clone(),
                origin: pool.origin.clone(),
            });
            missing -= weight * f64::from(count);
        }
        Ok(())
    }

    fn shrink(&self, tx: &mut Tx, market: &Market, mut excess: f64) -> Result<()> {
        for batch in self.batches.iter().rev().filter(|batch| batch.market == *market) {
            let spare = Vec::from_iter(live(tx, &batch.instances).take((excess / batch.weight) as usize));
            excess -= batch.weight * spare.len() as f64;
            spare.iter().try_for_each(|instance| terminate(tx, &instance.id))?;
        }
        Ok(())
    }

    pub fn terminate_all(&self, tx: &mut Tx) -> Result<()> {
        self.batches.iter().flat_map(|batch| &batch.instances).try_for_each(|id| terminate(tx, id))
    }

    /// The instances that are not terminated, with their keys.
    pub fn active(&self, cx: &Snapshot) -> Vec<(String, api::ActiveInstance)> {
        let shown =
            self.batches.iter().flat_map(|batch| live(cx, &batch.instances)).map(|instance| api::ActiveInstance {
                instance_id: instance.id.shown(),
                instance_type: text(&instance.instance_type),
                spot_instance_request_id: instance.spot_request.as_ref().and_then(Id::shown),
                instance_health: Some(api::InstanceHealthStatus::Healthy),
            });
        paging::sorted(shown, |it| it.instance_id.clone().unwrap_or_default())
    }

    pub fn launches(&self) -> Vec<api::DescribeFleetsInstances> {
        let shown = self.batches.iter().map(|batch| api::DescribeFleetsInstances {
            launch_template_and_overrides: Some(batch.origin.clone()),
            lifecycle: Some(batch.market.clone()),
            instance_ids: batch.instances.iter().map(Id::to_string).collect(),
            instance_type: text(&batch.instance_type),
            platform: None,
        });
        shown.collect()
    }
}
