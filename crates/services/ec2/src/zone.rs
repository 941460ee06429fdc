//! Regions and availability zones.

use std::fmt;
use std::str::FromStr;

use mocklord_catalog::{self as catalog, UnknownName};
use smol_str::SmolStr;

use super::account::Settings;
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
        let known = known.or_else(|| opted_in(cx).find(|it| it.zone.name == name).map(|it| Self::from(&it.zone)));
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
                    [AvailabilityZone, AvailabilityZoneId],
                    "The parameters availabilityZone and availabilityZoneId cannot be used together"
                );
                tx.recorded_choice("zone", |cx| Self::named(cx, name, || refusal(cx, "availabilityZone", name)))
            }
            (None, Some(id)) => tx.recorded_choice("zone", |cx| {
                let known = cx.catalog().region(cx.region()).and_then(|region| region.zone_by_id(id).map(Self::from));
                let known = known.or_else(|| opted_in(cx).find(|it| it.zone.id == id).map(|it| Self::from(&it.zone)));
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

fn opted_in(cx: &Snapshot) -> impl Iterator<Item = catalog::EdgeZone> {
    let settings = Settings::of(cx);
    cx.catalog().edge_zones(cx.region()).into_iter().filter(move |it| settings.zone_groups.contains(it.group))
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
    let is_listing = input.zone_names.is_empty() && input.zone_ids.is_empty();
    let unlisted = region.iter().filter(|_| !is_listing).flat_map(|region| &region.unlisted_zones).map(Zone::from);
    let show = |zone: Zone| api::AvailabilityZone {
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
    };
    let mut shown = Vec::from_iter(Zone::all(cx).into_iter().chain(unlisted).map(show));
    let parent = shown.first().cloned().unwrap_or_default();
    for edge in cx.catalog().edge_zones(cx.region()) {
        let is_opted_in = Settings::of(cx).zone_groups.contains(edge.group);
        if is_opted_in || input.all_availability_zones == Some(true) {
            shown.push(api::AvailabilityZone {
                zone_type: text(if edge.is_wavelength() { "wavelength-zone" } else { "local-zone" }),
                opt_in_status: Some(if is_opted_in { "opted-in" } else { "not-opted-in" }.into()),
                network_border_group: text(edge.border_group()),
                group_name: text(edge.group),
                group_long_name: None,
                parent_zone_name: parent.zone_name.clone(),
                parent_zone_id: parent.zone_id.clone(),
                ..show(Zone::from(&edge.zone))
            });
        }
    }
    if let Some(name) = input.zone_names.iter().find(|&name| shown.iter().all(|it| it.zone_name.as_ref() != Some(name)))
    {
        refuse!(code::INVALID_PARAMETER_VALUE, [ZoneNames], "Invalid availability zone: [{name}]");
    }
    if let Some(id) = input.zone_ids.iter().find(|&id| shown.iter().all(|it| it.zone_id.as_ref() != Some(id))) {
        refuse!(code::INVALID_PARAMETER_VALUE, [ZoneIds], "Invalid availability zone-id: [{id}]");
    }
    let is_among = |wanted: &[String], own: &Option<String>| own.as_ref().is_some_and(|own| wanted.contains(own));
    shown.retain(|it| {
        is_listing || is_among(&input.zone_names, &it.zone_name) || is_among(&input.zone_ids, &it.zone_id)
    });
    Ok(api::DescribeAvailabilityZonesOutput { availability_zones: ZONE_FILTERS.apply(cx, &input.filters, shown)? })
}

pub fn modify_availability_zone_group(
    tx: &mut Tx,
    input: api::ModifyAvailabilityZoneGroupInput,
) -> Result<api::ModifyAvailabilityZoneGroupOutput> {
    let group = input.group_name;
    admit!(
        tx,
        rules::ZONE,
        tx.catalog().edge_zones(tx.region()).iter().any(|it| it.group == group),
        code::INVALID_AVAILABILITY_ZONE_GROUP,
        [GroupName],
        "Invalid availability zone group: [{group}]"
    );
    ensure!(
        input.opt_in_status == api::ModifyAvailabilityZoneOptInStatus::OptedIn,
        code::INVALID_OPT_IN_STATUS,
        [OptInStatus],
        "To opt out of the zone group {group}, contact AWS Support."
    );
    Settings::change(tx, |settings| settings.zone_groups.extend([group]));
    Ok(api::ModifyAvailabilityZoneGroupOutput { r#return: Some(true) })
}

/// Every region of the partition can be used here, so those that need it count as opted in.
pub fn describe_regions(cx: &Snapshot, input: api::DescribeRegionsInput) -> Result<api::DescribeRegionsOutput> {
    if let Some(name) = input.region_names.iter().find(|name| !name.is_empty() && !cx.catalog().has_region(name)) {
        refuse!(code::INVALID_PARAMETER_VALUE, [RegionNames], "Invalid region: [{name}]");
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

/// A network border group is the region, or that of a zone which the account has opted in to.
pub fn admit_border_group(cx: &Snapshot, group: &Option<String>) -> Result<()> {
    let group = given(group).unwrap_or(cx.region());
    admit!(
        cx,
        rules::ZONE,
        group == cx.region() || opted_in(cx).any(|it| it.border_group() == group),
        code::INVALID_PARAMETER_VALUE,
        [NetworkBorderGroup, Ipv6CidrBlockNetworkBorderGroup],
        "The network border group '{group}' is not valid"
    );
    Ok(())
}

/// The usual refusal of a zone, for [`Zone::requested`].
pub fn invalid_zone(_: &Snapshot, _parameter: &str, value: &str) -> Error {
    error!(
        code::INVALID_PARAMETER_VALUE,
        [AvailabilityZone, AvailabilityZoneId],
        "Invalid availability zone: [{value}]"
    )
}
