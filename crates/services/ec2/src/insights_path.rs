//! The paths of Reachability Analyzer. Analyses are not built.

use super::prelude::*;

#[derive(Debug, Clone)]
pub struct InsightsPath {
    id: Id<Self>,
    shown: api::NetworkInsightsPath,
}

impl Resource for InsightsPath {
    const KIND: &Kind = &Kind::new(
        "ec2:network-insights-path",
        code::INVALID_NETWORK_INSIGHTS_PATH_ID_NOT_FOUND,
        "The network insights path ID '{}' does not exist",
    )
    .prefix("nip");

    kept_as_shown!(NetworkInsightsPath);
}

impl Filterable for InsightsPath {
    const FILTERS: Filters<api::NetworkInsightsPath> = filters! {
        tags: tags;
        "destination" => destination, "destination-port" => destination_port, "protocol" => protocol, "source" => source,
    };
}

/// The ARN of the resource at one end of a path, which a request names by ID or by ARN.
fn end_arn(cx: &Snapshot, parameter: &str, name: &str) -> Result<String> {
    if name.starts_with("arn:") {
        return Ok(name.into());
    }
    let entry = cx.find_any("ec2", name).ok_or_else(|| invalid(parameter, name, "The resource does not exist."))?;
    Ok(cx.scope().arn("ec2", format_args!("{}/{name}", entry.record.kind().type_name())))
}

pub fn create_network_insights_path(
    tx: &mut Tx,
    input: api::CreateNetworkInsightsPathInput,
) -> Result<api::CreateNetworkInsightsPathOutput> {
    let tags = tags::requested::<InsightsPath>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let shown = api::NetworkInsightsPath {
        network_insights_path_id: id.shown(),
        network_insights_path_arn: arn(tx, &id),
        created_date: Some(tx.now()),
        source_arn: given(&input.source).map(|name| end_arn(tx, "Source", name)).transpose()?,
        destination_arn: given(&input.destination).map(|name| end_arn(tx, "Destination", name)).transpose()?,
        ..reshape(&input)
    };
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
