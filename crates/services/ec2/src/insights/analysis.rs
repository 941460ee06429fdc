//! An analysis answers a path's question for the network as it is when the analysis starts.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;
use mocklord_reachability::{Analysis, End, Path, Ports, Protocol, Question, Selector, Verdict};

use super::InsightsPath;
use super::components::Describer;
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct InsightsAnalysis {
    id: Id<Self>,
    path: Id<InsightsPath>,
    /// As it is while it runs.
    started: api::NetworkInsightsAnalysis,
    finding: Finding,
}

#[derive(Debug, Clone)]
enum Finding {
    Reachable {
        forward: Vec<api::PathComponent>,
        back: Vec<api::PathComponent>,
    },
    Unreachable(Vec<api::Explanation>),
    /// With the reason. AWS has no such answer, so it is shown as a warning without a result.
    Unknown(String),
}

impl Resource for InsightsAnalysis {
    const KIND: &Kind = &Kind::new(
        "ec2:network-insights-analysis",
        code::INVALID_NETWORK_INSIGHTS_ANALYSIS_ID_NOT_FOUND,
        "The network insights analysis ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:network-insights-analysis/{id}")
    .terraform(&["aws_ec2_network_insights_analysis"])
    .holds_no_data()
    .takes_seconds(30)
    .prefix("nia");

    id_and_description!(api::NetworkInsightsAnalysis);

    fn links(&self, links: &mut Links) {
        links.holds(&self.path);
    }

    fn describe(&self, cx: &Snapshot) -> api::NetworkInsightsAnalysis {
        let mut shown = self.started.clone();
        shown.status = cx.state_of(&self.id, api::AnalysisStatus::Succeeded);
        shown.tags = tags::shown(cx, &self.id);
        match self.finding.clone() {
            _ if shown.status == Some(api::AnalysisStatus::Running) => {}
            Finding::Reachable { forward, back } => {
                shown.network_path_found = Some(true);
                shown.forward_path_components = forward;
                shown.return_path_components = back;
            }
            Finding::Unreachable(explanations) => {
                shown.network_path_found = Some(false);
                shown.explanations = explanations;
            }
            Finding::Unknown(reason) => shown.warning_message = Some(format!("Mocklord cannot tell: {reason}")),
        }
        shown
    }
}

impl Filterable for InsightsAnalysis {
    const FILTERS: Filters<api::NetworkInsightsAnalysis> = filters! {
        tags: tags;
        "path-found" => network_path_found, "status" => status,
    };
}

/// What a path says of the packets. Like AWS's, an analysis is about IPv4.
struct Headers {
    source: Option<IpNet>,
    destination: Option<IpNet>,
    question: Question,
}

impl Headers {
    fn of(path: &api::NetworkInsightsPath) -> Self {
        let at_source = path.filter_at_source.clone().unwrap_or_default();
        let at_destination = path.filter_at_destination.clone().unwrap_or_default();
        let address = |texts: [&Option<String>; 3]| {
            texts.into_iter().find_map(|text| text.as_ref()?.parse::<IpAddr>().ok()).map(IpNet::from)
        };
        let port =
            path.destination_port.map(|port| api::FilterPortRange { from_port: Some(port), to_port: Some(port) });
        let ports = range(port.or(at_destination.destination_port_range).or(at_source.destination_port_range));
        let protocol = if path.protocol == Some(api::Ec2Protocol::Udp) { Protocol::Udp } else { Protocol::Tcp };
        Self {
            source: address([&path.source_ip, &at_source.source_address, &at_destination.source_address]),
            destination: address([
                &path.destination_ip,
                &at_destination.destination_address,
                &at_source.destination_address,
            ]),
            question: Question {
                client_ports: range(at_source.source_port_range.or(at_destination.source_port_range)),
                ..Question::new(Some(Ports::new(protocol, ports)))
            },
        }
    }
}

fn range(ports: Option<api::FilterPortRange>) -> RangeInclusive<u16> {
    let api::FilterPortRange { from_port, to_port } = ports.unwrap_or_default();
    let first = from_port.and_then(|port| port.try_into().ok()).unwrap_or(0);
    let last = to_port.and_then(|port| port.try_into().ok()).unwrap_or(u16::MAX);
    first.min(last)..=first.max(last)
}

/// A path without a destination leads to its address, or else to the internet.
fn ends<'a>(analysis: &Analysis<'a>, arn: Option<&str>, address: Option<IpNet>) -> Result<Vec<End<'a>>, String> {
    let ends = match arn {
        Some(arn) => analysis.select_where(&|component| component.has_arn(arn)),
        None => analysis.select(&address.map_or(Selector::Internet, Selector::Block)),
    };
    let ends = ends.map_err(|_| format!("{} is not a part of the network that it follows", arn.unwrap_or_default()))?;
    let block = address.filter(|_| arn.is_some()).unwrap_or(IpNet::V4(Default::default()));
    Ok(ends.into_iter().map(|end| end.within(block)).collect())
}

fn analyse(cx: &Snapshot, path: &InsightsPath, request: &api::NetworkInsightsAnalysis) -> Result<Finding, String> {
    let network = view::Network::of(cx);
    let analysis = Analysis::new(&network);
    let headers = Headers::of(&path.shown);
    let sources = ends(&analysis, path.shown.source_arn.as_deref(), headers.source)?;
    let destinations = ends(&analysis, path.shown.destination_arn.as_deref(), headers.destination)?;
    let pairs = End::pairs(&sources, &destinations).map_err(|error| error.to_string())?;
    let connection = analysis.connect_any(&pairs, &headers.question);

    let describer = Describer { network: &network };
    let is_wanted = |path: &&Path| {
        let passes = |arn: &String| describer.is_on(path, arn);
        request.filter_in_arns.iter().all(passes) && !request.filter_out_arns.iter().any(passes)
    };
    let doubt = connection.paths.iter().flat_map(|path| &path.hops).find(|hop| hop.verdict() == Verdict::Unknown);
    Ok(match (connection.verdict, connection.paths.iter().find(is_wanted)) {
        (Verdict::Open, Some(path)) => {
            Finding::Reachable { forward: describer.forward(path), back: describer.back(path) }
        }
        (Verdict::Open, None) => Finding::Unreachable(vec![api::Explanation {
            explanation_code: text("COMPONENT_FILTER_RESTRICTION"),
            ..Default::default()
        }]),
        (Verdict::Blocked, _) => {
            let obstacles = connection.paths.iter().take(1).flat_map(Path::obstacles);
            Finding::Unreachable(obstacles.map(|hop| describer.explanation(hop)).collect())
        }
        (Verdict::Unknown, _) => {
            Finding::Unknown(doubt.map(|hop| format!("{} {}", hop.component.id, hop.text())).unwrap_or_default())
        }
    })
}

pub fn start_network_insights_analysis(
    tx: &mut Tx,
    input: api::StartNetworkInsightsAnalysisInput,
) -> Result<api::StartNetworkInsightsAnalysisOutput> {
    let path = tx.get::<InsightsPath>(&input.network_insights_path_id)?;
    let tags = tags::requested::<InsightsAnalysis>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let started = api::NetworkInsightsAnalysis {
        network_insights_analysis_id: id.shown(),
        network_insights_analysis_arn: tx.arn(&id),
        network_insights_path_id: path.id.shown(),
        start_date: Some(tx.now()),
        additional_accounts: input.additional_accounts,
        filter_in_arns: input.filter_in_arns,
        filter_out_arns: input.filter_out_arns,
        ..Default::default()
    };
    let finding = analyse(tx, &path, &started).unwrap_or_else(Finding::Unknown);
    let analysis = tx.create(InsightsAnalysis { id, path: path.id.clone(), started, finding }, tags);
    Ok(api::StartNetworkInsightsAnalysisOutput {
        network_insights_analysis: Some(tx.shown_as(&*analysis, api::AnalysisStatus::Running)),
    })
}

pub fn describe_network_insights_analyses(
    cx: &Snapshot,
    input: api::DescribeNetworkInsightsAnalysesInput,
) -> Result<api::DescribeNetworkInsightsAnalysesOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let path = given(&input.network_insights_path_id).map(|id| cx.get::<InsightsPath>(id)).transpose()?;
    let is_wanted = move |analysis: &Arc<InsightsAnalysis>| {
        let time = analysis.started.start_date;
        path.as_ref().is_none_or(|path| path.id == analysis.path)
            && input.analysis_start_time.is_none_or(|earliest| time >= Some(earliest))
            && input.analysis_end_time.is_none_or(|latest| time <= Some(latest))
    };
    let analyses = named_or_all(cx, &input.network_insights_analysis_ids, &paging)?.filter(is_wanted);
    let (network_insights_analyses, next_token) = describe_these(cx, Box::new(analyses), &input.filters, paging)?;
    Ok(api::DescribeNetworkInsightsAnalysesOutput { network_insights_analyses, next_token })
}

pub fn delete_network_insights_analysis(
    tx: &mut Tx,
    input: api::DeleteNetworkInsightsAnalysisInput,
) -> Result<api::DeleteNetworkInsightsAnalysisOutput> {
    let analysis = tx.delete::<InsightsAnalysis>(&input.network_insights_analysis_id)?;
    Ok(api::DeleteNetworkInsightsAnalysisOutput { network_insights_analysis_id: analysis.id.shown() })
}
