//! What Route 53 asks of a record set, once its batch has been applied.

use std::net::{Ipv4Addr, Ipv6Addr};

use mocklord_core::prelude::*;

use super::health_check::HealthCheck;
use super::record::Record;
use super::zone::Zone;
use super::{api, bare, code, name};

pub fn check(cx: &Snapshot, zone: &Zone, record: &Record) -> Result<()> {
    let set = &record.set;
    let is_plain = set.ttl.is_some() && !set.resource_records.is_empty();
    let is_alias = set.alias_target.is_some() && set.ttl.is_none() && set.resource_records.is_empty();
    ensure!(
        is_alias || (is_plain && set.alias_target.is_none()),
        code::INVALID_INPUT,
        [AliasTarget, TTL, ResourceRecords],
        "Invalid request: Expected exactly one of [AliasTarget, all of [TTL, and ResourceRecords], or TrafficPolicyInstanceId] in Change with [Name={}, Type={}]",
        record.name(),
        record.kind()
    );
    ensure!(
        routings(set).count() == usize::from(set.set_identifier.is_some()),
        code::INVALID_INPUT,
        [SetIdentifier],
        "Invalid request: Expected a SetIdentifier with exactly one of [Weight, Region, Failover, GeoLocation, MultiValueAnswer, GeoProximityLocation, or CidrRoutingConfig] in Change with [Name={}, Type={}]",
        record.name(),
        record.kind()
    );
    if let Some(id) = &set.health_check_id {
        ensure!(
            cx.find::<HealthCheck>(id).is_some(),
            code::INVALID_CHANGE_BATCH,
            [HealthCheckId, HealthCheck::KIND.missing(id)],
            "[Invalid health check ID: {id}]"
        );
    }
    let mut seen = std::collections::BTreeSet::new();
    for value in set.resource_records.iter().filter_map(|it| it.value.as_deref()) {
        ensure!(seen.insert(value), code::INVALID_CHANGE_BATCH, [Value], "[Duplicate Resource Record: '{value}']");
        if let Some(fault) = value_fault(record.kind(), value) {
            refuse!(
                code::INVALID_CHANGE_BATCH,
                [Value, Type],
                "[Invalid Resource Record: 'FATAL problem: {fault} encountered with '{value}'']"
            );
        }
    }
    set.alias_target.iter().try_for_each(|target| check_alias(cx, zone, record, target))?;
    check_neighbours(cx, zone, record)
}

fn routings(set: &api::ResourceRecordSet) -> impl Iterator<Item = &'static str> {
    let routings = [
        ("weighted", set.weight.is_some()),
        ("latency", set.region.is_some()),
        ("failover", set.failover.is_some()),
        ("geolocation", set.geo_location.is_some()),
        ("multivalue", set.multi_value_answer == Some(true)),
        ("geoproximity", set.geo_proximity_location.is_some()),
        ("CIDR", set.cidr_routing_config.is_some()),
        ("affinity", set.az_affinity.is_some()),
    ];
    routings.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
}

fn value_fault(kind: &str, value: &str) -> Option<&'static str> {
    let fields = value.split_whitespace().count();
    match kind {
        "A" if value.parse::<Ipv4Addr>().is_err() => {
            Some("ARRDATAIllegalIPv4Address (Value is not a valid IPv4 address)")
        }
        "AAAA" if value.parse::<Ipv6Addr>().is_err() => {
            Some("AAAARRDATAIllegalIPv6Address (Value is not a valid IPv6 address)")
        }
        "MX" if fields != 2 => Some("MXRRDATANotTwoFields (MX record doesn't have 2 fields)"),
        "SRV" if fields != 4 => Some("SRVRRDATANotFourFields (SRV record doesn't have 4 fields)"),
        "CAA" if fields < 3 => Some("CAARRDATANotThreeFields (CAA record doesn't have 3 fields)"),
        "CNAME" | "NS" | "PTR" if value != "." => name::fault(value),
        "TXT" | "SPF" => text_fault(value.trim()),
        _ => None,
    }
}

/// A text is quoted strings, in which a backslash escapes a character or starts three octal digits.
fn text_fault(value: &str) -> Option<&'static str> {
    let unquoted = Some("InvalidCharacterString (Value should be enclosed in quotation marks)");
    let mut open: Option<usize> = None;
    let mut bytes = value.bytes();
    while let Some(byte) = bytes.next() {
        open = match (open, byte) {
            (None, b'"') => Some(0),
            (None, b' ') | (Some(_), b'"') => None,
            (None, _) => return unquoted,
            (Some(255), _) => return Some("CharacterStringTooLong (Value is too long)"),
            (Some(length), _) => {
                if byte == b'\\' && bytes.next().is_some_and(|next| next.is_ascii_digit()) {
                    bytes.nth(1);
                }
                Some(length + 1)
            }
        };
    }
    open.and(unquoted)
}

/// The zone of every distribution, and so of the domains of edge APIs and of user pools.
const CLOUDFRONT_ZONE: &str = "Z2FDTNDATAQYW2";

/// Only a target in the record's own zone is looked for.
fn check_alias(cx: &Snapshot, zone: &Zone, record: &Record, target: &api::AliasTarget) -> Result<()> {
    let name = target.dns_name.as_deref().unwrap_or_default();
    let target_zone = bare(target.hosted_zone_id.as_deref().unwrap_or_default());
    let attempt = format!("Tried to create an alias that targets {name}, type {} in zone {target_zone}", record.kind());
    if target_zone == zone.id.as_str() {
        ensure!(
            name::is_within(name, &zone.name),
            code::INVALID_CHANGE_BATCH,
            [DNSName, HostedZoneId],
            "[{attempt}, but the alias target name does not lie within the target zone]"
        );
        let exists =
            Record::named(cx, &zone.id, name).any(|other| other.kind() == record.kind() && other.id() != record.id());
        ensure!(
            exists,
            code::INVALID_CHANGE_BATCH,
            [DNSName, HostedZoneId, Type],
            "[{attempt}, but that target was not found]"
        );
    } else if name.trim_end_matches('.').ends_with(".cloudfront.net") {
        ensure!(
            target_zone == CLOUDFRONT_ZONE,
            code::INVALID_CHANGE_BATCH,
            [DNSName, HostedZoneId],
            "[{attempt}, but the alias target name does not lie within the target zone]"
        );
        ensure!(
            matches!(record.kind(), "A" | "AAAA" | "HTTPS"),
            code::INVALID_CHANGE_BATCH,
            [Type],
            "[{attempt}, but that target was not found]"
        );
    } else if name.contains(".elb.") || name.contains(".execute-api.") {
        ensure!(
            matches!(record.kind(), "A" | "AAAA"),
            code::INVALID_CHANGE_BATCH,
            [Type],
            "[{attempt}, but that target was not found]"
        );
    }
    Ok(())
}

fn check_neighbours(cx: &Snapshot, zone: &Zone, record: &Record) -> Result<()> {
    let (name, kind) = (record.name(), record.kind());
    if kind == "CNAME" {
        ensure!(
            name != zone.name,
            code::INVALID_CHANGE_BATCH,
            [Name, Type, HostedZoneId],
            "[RRSet of type CNAME with DNS name {name} is not permitted at apex in zone {}]",
            zone.name
        );
        ensure!(
            record.set.resource_records.len() <= 1,
            code::INVALID_CHANGE_BATCH,
            [Type, ResourceRecords],
            "[RRSet of type CNAME with DNS name {name} does not contain exactly one resource record.]"
        );
    }
    for other in Record::named(cx, &zone.id, name).filter(|other| other.id() != record.id()) {
        if other.kind() != kind {
            ensure!(
                kind != "CNAME" && other.kind() != "CNAME",
                code::INVALID_CHANGE_BATCH,
                [Name, Type],
                "[RRSet of type {kind} with DNS name {name} is not permitted because a conflicting RRSet of type {} with the same DNS name already exists in zone {}]",
                other.kind(),
                zone.name
            );
            continue;
        }
        let (own, theirs) = (&record.set, &other.set);
        let is_rival = (own.failover.is_some() && own.failover == theirs.failover)
            || (own.region.is_some() && own.region == theirs.region)
            || (own.geo_location.is_some() && own.geo_location == theirs.geo_location);
        ensure!(
            routings(own).eq(routings(theirs)) && !is_rival,
            code::INVALID_CHANGE_BATCH,
            [Name, Type, SetIdentifier],
            "[RRSet with DNS name {name}, type {kind} cannot be created as a {} set exists with the same name and type.]",
            routings(theirs).next().unwrap_or("simple")
        );
        ensure!(
            own.weight.is_none() || own.ttl.zip(theirs.ttl).is_none_or(|(own, theirs)| own == theirs),
            code::INVALID_CHANGE_BATCH,
            [Name, Type, TTL],
            "[RRSet with DNS name {name}, type {kind} cannot be created as weighted sets must contain the same TTL.]"
        );
    }
    Ok(())
}
