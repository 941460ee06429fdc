//! The Reachability Analyzer's actions.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::fixtures::*;

fn with_token(request: Json) -> Json {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    with(request, json!({"ClientToken": CALLS.fetch_add(1, Ordering::Relaxed).to_string()}))
}

impl Aws {
    fn path(&self, source: &str, changes: Json) -> String {
        let request = with(json!({"Source": source, "Protocol": "tcp", "DestinationPort": 443}), changes);
        self.make("CreateNetworkInsightsPath", with_token(request), "/NetworkInsightsPath/NetworkInsightsPathId")
    }

    fn analysis(&self, path: &str, changes: Json) -> Json {
        let started =
            self.ok("StartNetworkInsightsAnalysis", with_token(with(json!({"NetworkInsightsPathId": path}), changes)));
        let started = &started["NetworkInsightsAnalysis"];
        assert_eq!((&started["Status"], &started["NetworkPathFound"]), (&json!("running"), &Json::Null));
        let ids = json!({"NetworkInsightsAnalysisIds": [started["NetworkInsightsAnalysisId"]]});
        let analysis = self.ok("DescribeNetworkInsightsAnalyses", ids)["NetworkInsightsAnalyses"][0].take();
        assert_eq!(analysis["Status"], "succeeded");
        analysis
    }
}

/// The prefixes of the components' IDs.
fn kinds(components: &Json) -> String {
    let ids = components.as_array().unwrap().iter().map(|it| it["Component"]["Id"].as_str().unwrap());
    ids.map(|id| id.split('-').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_path_that_is_found_has_its_components() {
    let aws = Aws::start();
    let client = aws.site(1);
    let server = aws.site_in(&client.vpc, "10.1.1.0/24");
    let analysis = aws.analysis(&aws.path(&client.machine, json!({"Destination": server.machine})), json!({}));
    assert_eq!(analysis["NetworkPathFound"], true);
    let (forward, back) = (&analysis["ForwardPathComponents"], &analysis["ReturnPathComponents"]);
    assert_eq!([kinds(forward), kinds(back)], ["i eni sg acl rtb acl sg eni i", "i eni acl rtb acl eni i"]);
    assert_eq!(forward[0]["OutboundHeader"]["DestinationPortRanges"], json!([{"From": 443, "To": 443}]));
    assert_eq!(forward[1]["AttachedTo"]["Id"], client.machine);
    assert_eq!(forward[4]["RouteTableRoute"]["GatewayId"], "local");
    assert_eq!(forward[6]["SecurityGroupRule"], json!({"Cidr": ANYWHERE, "Direction": "ingress", "Protocol": "all"}));
    assert_eq!(back[0]["Component"]["Id"], server.machine);
}

#[test]
fn what_blocks_a_path_is_explained_as_it_was_at_the_start() {
    let aws = Aws::start();
    let (site, gateway) = aws.public_site(1);
    aws.close(&site.group);
    aws.allow_in(&site.group, tcp(443, 443), from("198.51.100.0/24"));
    let path = |address: &str| aws.path(&gateway, json!({"Destination": site.machine, "SourceIp": address}));
    assert_eq!(aws.analysis(&path("198.51.100.7"), json!({}))["NetworkPathFound"], true);
    let blocked = path("8.8.8.8");
    let explanation = &aws.analysis(&blocked, json!({}))["Explanations"][0];
    assert_eq!([&explanation["ExplanationCode"], &explanation["Direction"]], ["ENI_SG_RULES_MISMATCH", "ingress"]);
    assert_eq!(each(&explanation["SecurityGroups"], "Id"), [site.group.as_str()]);

    aws.allow_in(&site.group, everything(), from(ANYWHERE));
    let found = |filter: Json| {
        each(&aws.ok("DescribeNetworkInsightsAnalyses", filter)["NetworkInsightsAnalyses"], "NetworkPathFound")
    };
    assert_eq!(found(json!({"NetworkInsightsPathId": blocked})), [false]);
    assert_eq!(found(json!({"Filters": [{"Name": "path-found", "Values": ["true"]}]})), [true]);
    assert!(found(json!({"AnalysisStartTime": "2999-01-01T00:00:00Z"})).is_empty());
}

#[test]
fn a_path_may_lead_to_an_address_and_be_held_to_components() {
    let aws = Aws::start();
    let (site, gateway) = aws.public_site(1);
    let path = aws.path(&site.machine, json!({"DestinationIp": "8.8.8.8"}));
    let arns = json!([format!("arn:aws:ec2:us-east-1:123456789012:internet-gateway/{gateway}")]);
    assert_eq!(aws.analysis(&path, json!({"FilterInArns": arns}))["NetworkPathFound"], true);
    let analysis = aws.analysis(&path, json!({"FilterOutArns": arns}));
    assert_eq!(each(&analysis["Explanations"], "ExplanationCode"), ["COMPONENT_FILTER_RESTRICTION"]);
}

#[test]
fn a_path_through_an_appliance_has_a_warning_and_no_result() {
    let aws = Aws::start();
    let site = aws.site(1);
    aws.route(&site.table, ANYWHERE, &aws.site_in(&site.vpc, "10.1.1.0/24").machine);
    let analysis = aws.analysis(&aws.path(&site.machine, json!({"DestinationIp": "8.8.8.8"})), json!({}));
    assert_eq!(analysis["NetworkPathFound"], Json::Null);
    assert!(analysis["WarningMessage"].as_str().unwrap().contains("is an appliance"));
}

#[test]
fn a_path_stays_while_it_has_analyses() {
    let aws = Aws::start();
    let site = aws.site(1);
    let path = aws.path(&format!("arn:aws:ec2:us-east-1:123456789012:instance/{}", site.machine), json!({}));
    assert_eq!(aws.ok("DescribeNetworkInsightsPaths", json!({}))["NetworkInsightsPaths"][0]["Source"], site.machine);
    let id = json!({"NetworkInsightsAnalysisId": aws.analysis(&path, json!({}))["NetworkInsightsAnalysisId"]});
    let path = json!({"NetworkInsightsPathId": path});
    aws.refused("DeleteNetworkInsightsPath", path.clone(), "AnalysisExistsForNetworkInsightsPath");
    aws.ok("DeleteNetworkInsightsAnalysis", id.clone());
    aws.refused("DeleteNetworkInsightsAnalysis", id, "InvalidNetworkInsightsAnalysisId.NotFound");
    aws.ok("DeleteNetworkInsightsPath", path);
    let both = json!({"Source": site.machine, "Protocol": "tcp", "DestinationPort": 1, "FilterAtSource": {"DestinationAddress": "8.8.8.8"}});
    aws.refused("CreateNetworkInsightsPath", with_token(both), "InvalidParameterCombination");
}
