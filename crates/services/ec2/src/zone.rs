//! Regions and availability zones.

use std::fmt;
use std::str::FromStr;

use mocklord_catalog::{self as catalog, UnknownName};
use smol_str::SmolStr;

use super::prelude::*;

/// An availability zone, as a resource remembers it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Zone {
    pub name: SmolStr,
    pub id: SmolStr,
}

impl From<&catalog::Zone> for Zone {
    fn from(zone: &catalog::Zone) -> Self {
        Self { name: zone.name.as_str().into(), id: zone.id.as_str().into() }
    }
}

/// As a recording has it: `us-east-1a/use1-az6`.
impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.name, self.id)
    }
}

impl FromStr for Zone {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        text.rsplit_once('/').map(|(name, id)| Self { name: name.into(), id: id.into() }).ok_or(UnknownName)
    }
}

impl Zone {
    /// The zones that an account is shown. A region that the catalog lacks has three.
    pub fn all(cx: &Snapshot) -> Vec<Self> {
        match cx.catalog().region(cx.region()) {
            Some(region) => region.zones.iter().map(Self::from).collect(),
            None => ["a", "b", "c"].map(|letter| Self::placeholder(&format!("{}{letter}", cx.region()))).into(),
        }
    }

    /// The zone of this name. `refusal` words the error, which differs between actions.
    pub fn named(cx: &Snapshot, name: &str, refusal: impl FnOnce() -> Error) -> Result<Self> {
        let known = cx.catalog().region(cx.region()).and_then(|region| region.zone(name).map(Self::from));
        Ok(cx.admit(rules::ZONE, known.ok_or_else(refusal))?.unwrap_or_else(|| Self::placeholder(name)))
    }

    /// The zone that a request names by name or by ID, if it does. `refusal` is given the parameter and its value.
    pub fn requested(
        tx: &mut Tx,
        name: &Option<String>,
        id: &Option<String>,
        refusal: impl Fn(&Snapshot, &str, &str) -> Error,
    ) -> Result<Option<Self>> {
        let zone = match (given(name), given(id)) {
            (None, None) => return Ok(None),
            (Some(name), id) => {
                admit!(
                    tx,
                    rules::COMBINATION,
                    id.is_none(),
                    code::INVALID_PARAMETER_COMBINATION,
                    "The parameters availabilityZone and availabilityZoneId cannot be used together"
                );
                tx.recorded_choice("zone", |cx| Self::named(cx, name, || refusal(cx, "availabilityZone", name)))
            }
            (None, Some(id)) => tx.recorded_choice("zone", |cx| {
                let known = cx.catalog().region(cx.region()).and_then(|region| region.zone_by_id(id).map(Self::from));
                let known = cx.admit(rules::ZONE, known.ok_or_else(|| refusal(cx, "availabilityZoneId", id)))?;
                Ok(known.unwrap_or_else(|| Self::placeholder(id)))
            }),
        };
        zone.map(Some)
    }

    /// The zone for a request that leaves the choice to AWS.
    pub fn any(tx: &mut Tx) -> Result<Self> {
        tx.recorded_choice("zone", |cx| {
            Ok(Self::all(cx).into_iter().next().unwrap_or_else(|| Self::placeholder(cx.region())))
        })
    }

    fn placeholder(name: &str) -> Self {
        Self { name: name.into(), id: name.replace('/', "-").into() }
    }
}

const ZONE_FILTERS: Filters<api::AvailabilityZone> = filters! {
    "group-long-name" => group_long_name,
    "group-name" => group_name,
    "message" => messages.message,
    "network-border-group" => network_border_group,
    "opt-in-status" => opt_in_status,
    "parent-zone-id" => parent_zone_id,
    "parent-zone-name" => parent_zone_name,
    "region-name" => region_name,
    "state" => state,
    "zone-id" => zone_id,
    "zone-name" => zone_name,
    "zone-type" => zone_type,
};

const REGION_FILTERS: Filters<api::Region> =
    filters! { "endpoint" => endpoint, "opt-in-status" => opt_in_status, "region-name" => region_name };

pub fn describe_availability_zones(
    cx: &Snapshot,
    input: api::DescribeAvailabilityZonesInput,
) -> Result<api::DescribeAvailabilityZonesOutput> {
    let region = cx.catalog().region(cx.region());
    let mut zones = if input.zone_names.is_empty() && input.zone_ids.is_empty() { Zone::all(cx) } else { Vec::new() };
    for name in &input.zone_names {
        let zone = region.as_ref().and_then(|region| region.zone(name));
        zones.push(
            zone.ok_or_else(|| error!(code::INVALID_PARAMETER_VALUE, "Invalid availability zone: [{name}]"))?.into(),
        );
    }
    for id in &input.zone_ids {
        let zone = region.as_ref().and_then(|region| region.zone_by_id(id));
        zones.push(
            zone.ok_or_else(|| error!(code::INVALID_PARAMETER_VALUE, "Invalid availability zone-id: [{id}]"))?.into(),
        );
    }
    zones.sort_by(|a, b| a.name.cmp(&b.name));
    zones.dedup();
    let shown = zones.iter().map(|zone| api::AvailabilityZone {
        zone_name: text(&zone.name),
        zone_id: text(&zone.id),
        zone_type: text("availability-zone"),
        state: Some(api::AvailabilityZoneState::Available),
        opt_in_status: Some(api::AvailabilityZoneOptInStatus::OptInNotRequired),
        region_name: text(cx.region()),
        network_border_group: text(cx.region()),
        group_name: Some(format!("{}-zg-1", cx.region())),
        group_long_name: region.as_ref().map(|region| format!("{} 1", region.long_name)),
        ..Default::default()
    });
    Ok(api::DescribeAvailabilityZonesOutput { availability_zones: ZONE_FILTERS.apply(cx, &input.filters, shown)? })
}

/// Every region of the partition can be used here, so those that need it count as opted in.
pub fn describe_regions(cx: &Snapshot, input: api::DescribeRegionsInput) -> Result<api::DescribeRegionsOutput> {
    if let Some(name) = input.region_names.iter().find(|name| !name.is_empty() && !cx.catalog().has_region(name)) {
        refuse!(code::INVALID_PARAMETER_VALUE, "Invalid region: [{name}]");
    }
    let is_wanted = |region: &catalog::Region| match input.region_names.iter().all(String::is_empty) {
        true => region.partition == cx.scope().partition(),
        false => input.region_names.contains(&region.name),
    };
    let shown = cx.catalog().regions().into_iter().filter(is_wanted).map(|region| api::Region {
        endpoint: Some(format!(
            "ec2.{}.amazonaws.com{}",
            region.name,
            if region.partition == "aws-cn" { ".cn" } else { "" }
        )),
        opt_in_status: text(if region.opt_in { "opted-in" } else { "opt-in-not-required" }),
        region_name: Some(region.name),
        geography: Vec::new(),
    });
    Ok(api::DescribeRegionsOutput { regions: REGION_FILTERS.apply(cx, &input.filters, shown)? })
}

/// A region is its only network border group, since there are no Local Zones here.
pub fn admit_border_group(cx: &Snapshot, group: &Option<String>) -> Result<()> {
    let group = given(group).unwrap_or(cx.region());
    admit!(
        cx,
        rules::ZONE,
        group == cx.region(),
        code::INVALID_PARAMETER_VALUE,
        "The network border group '{group}' is not valid"
    );
    Ok(())
}

/// The usual refusal of a zone, for [`Zone::requested`].
pub fn invalid_zone(_: &Snapshot, _parameter: &str, value: &str) -> Error {
    error!(code::INVALID_PARAMETER_VALUE, "Invalid availability zone: [{value}]")
}
