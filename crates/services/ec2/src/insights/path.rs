//! A path is a question: may this source connect to that destination?

use std::net::Ipv4Addr;

use mocklord_core::arn::Arn;

use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct InsightsPath {
    pub(super) id: Id<Self>,
    pub(super) shown: api::NetworkInsightsPath,
}

impl Resource for InsightsPath {
    const KIND: &Kind = &Kind::new(
        "ec2:network-insights-path",
        code::INVALID_NETWORK_INSIGHTS_PATH_ID_NOT_FOUND,
        "The network insights path ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:network-insights-path/{id}")
    .terraform(&["aws_ec2_network_insights_path"])
    .holds_no_data()
    .prefix("nip")
    .in_use(code::ANALYSIS_EXISTS_FOR_NETWORK_INSIGHTS_PATH, "The network insights path '{}' still has analyses");

    kept_as_shown!(NetworkInsightsPath);
}

impl Filterable for InsightsPath {
    const FILTERS: Filters<api::NetworkInsightsPath> = filters! {
        tags: tags;
        "destination" => destination, "destination-port" => destination_port, "protocol" => protocol, "source" => source,
        "filter-at-source.source-address" => filter_at_source.source_address,
        "filter-at-source.destination-address" => filter_at_source.destination_address,
        "filter-at-source.source-port-range" => (|it| range(&it.filter_at_source.as_ref()?.source_port_range)),
        "filter-at-source.destination-port-range" => (|it| range(&it.filter_at_source.as_ref()?.destination_port_range)),
        "filter-at-destination.source-address" => filter_at_destination.source_address,
        "filter-at-destination.destination-address" => filter_at_destination.destination_address,
        "filter-at-destination.source-port-range" => (|it| range(&it.filter_at_destination.as_ref()?.source_port_range)),
        "filter-at-destination.destination-port-range" =>
            (|it| range(&it.filter_at_destination.as_ref()?.destination_port_range)),
    };
}

fn range(ports: &Option<api::FilterPortRange>) -> Option<String> {
    ports.as_ref().and_then(|ports| Some(format!("{}-{}", ports.from_port?, ports.to_port?)))
}

/// The ID and the ARN of the resource at one end of a path, which a request names by either.
fn end(cx: &Snapshot, parameter: &str, name: Option<&str>) -> Result<(Option<String>, Option<String>)> {
    let Some(name) = name else { return Ok((None, None)) };
    if let Some(arn) = Arn::parse(name) {
        return Ok((arn.resource.rsplit('/').next().map(str::to_owned), text(name)));
    }
    let entry = cx.find_any("ec2", name).ok_or_else(|| invalid(parameter, name, "The resource does not exist."))?;
    Ok((text(name), entry.record.kind().arn.and_then(|arn| arn.fill(cx.scope(), name))))
}

fn admit_headers(cx: &Snapshot, path: &api::NetworkInsightsPath) -> Result<()> {
    let filters = [&path.filter_at_source, &path.filter_at_destination].into_iter().flatten();
    let filtered = filters.flat_map(|filter| [&filter.source_address, &filter.destination_address]);
    for address in [&path.source_ip, &path.destination_ip].into_iter().chain(filtered).filter_map(given) {
        admit!(
            cx,
            general_rules::PARAMETER_VALUE,
            address.parse::<Ipv4Addr>().is_ok(),
            code::INVALID_PARAMETER_VALUE,
            [SourceAddress, DestinationAddress, SourceIp, DestinationIp],
            "'{address}' is not an IPv4 address"
        );
    }
    let exclusions = [
        ("FilterAtSource", &path.filter_at_source, "SourceIp", given(&path.source_ip).is_some()),
        ("FilterAtSource", &path.filter_at_source, "DestinationPort", path.destination_port.is_some()),
        ("FilterAtDestination", &path.filter_at_destination, "DestinationIp", given(&path.destination_ip).is_some()),
    ];
    for (name, filter, other, is_given) in exclusions {
        admit!(
            cx,
            rules::COMBINATION,
            filter.is_none() || !is_given,
            code::INVALID_PARAMETER_COMBINATION,
            [About::parameter(name), About::parameter(other)],
            "The parameter {name} cannot be used with the parameter {other}"
        );
    }
    Ok(())
}

pub fn create_network_insights_path(
    tx: &mut Tx,
    input: api::CreateNetworkInsightsPathInput,
) -> Result<api::CreateNetworkInsightsPathOutput> {
    let tags = tags::requested::<InsightsPath>(tx, &input.tag_specifications)?;
    let (source, source_arn) = end(tx, "Source", given(&input.source))?;
    let (destination, destination_arn) = end(tx, "Destination", given(&input.destination))?;
    let id = tx.new_id()?;
    let shown = api::NetworkInsightsPath {
        network_insights_path_id: id.shown(),
        network_insights_path_arn: tx.arn(&id),
        created_date: Some(tx.now()),
        source,
        source_arn,
        destination,
        destination_arn,
        ..reshape(&input)
    };
    admit_headers(tx, &shown)?;
    Ok(api::CreateNetworkInsightsPathOutput {
        network_insights_path: Some(tx.create(InsightsPath { id, shown }, tags).describe(tx)),
    })
}

describe_action!(
    describe_network_insights_paths: InsightsPath,
    DescribeNetworkInsightsPathsInput.network_insights_path_ids
        => DescribeNetworkInsightsPathsOutput.network_insights_paths
);

pub fn delete_network_insights_path(
    tx: &mut Tx,
    input: api::DeleteNetworkInsightsPathInput,
) -> Result<api::DeleteNetworkInsightsPathOutput> {
    Ok(api::DeleteNetworkInsightsPathOutput {
        network_insights_path_id: tx.delete::<InsightsPath>(&input.network_insights_path_id)?.id.shown(),
    })
}
