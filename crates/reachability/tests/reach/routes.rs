//! Route tables, peering and transit gateways.

use crate::fixtures::*;

const NO_ROUTE: &str = "NO_ROUTE_TO_DESTINATION";

fn peered() -> (Aws, Site, Site, String) {
    let aws = Aws::start();
    let (client, server) = (aws.site(1), aws.site(2));
    let peering = aws.peering(&client.vpc, &server.vpc);
    aws.route(&client.table, "10.0.0.0/8", &peering);
    aws.route(&server.table, "10.1.0.0/16", &peering);
    assert!(passes(&aws.assert_open(&client.machine, &server.machine, "443"), &peering));
    (aws, client, server, peering)
}

#[test]
fn a_route_is_needed_there_and_back() {
    let (aws, client, server, _) = peered();
    aws.unroute(&server.table, "10.1.0.0/16");
    let text = aws.assert_blocked(&client.machine, &server.machine, "443", &server.table, NO_ROUTE);
    assert!(text.starts_with("has no route back to 10.1.0."), "{text}");
    let text = aws.assert_blocked(&server.machine, &client.machine, "443", &server.table, NO_ROUTE);
    assert!(text.starts_with("has no route to 10.1.0."), "{text}");
}

#[test]
fn the_longest_prefix_wins() {
    let (aws, client, server, peering) = peered();
    aws.route(&client.table, "10.2.0.0/16", &aws.internet_gateway(&client.vpc));
    aws.assert_blocked(&client.machine, &server.machine, "443", &client.table, NO_ROUTE);
    aws.route(&client.table, "10.2.0.0/24", &peering);
    aws.assert_open(&client.machine, &server.machine, "443");
}

#[test]
fn a_blackhole_drops_what_a_wider_route_would_carry() {
    let (aws, client, server, _) = peered();
    let other = aws.peering(&client.vpc, &aws.vpc("10.3.0.0/16"));
    aws.route(&client.table, "10.2.0.0/16", &other);
    aws.ok("DeleteVpcPeeringConnection", json!({"VpcPeeringConnectionId": other}));
    aws.assert_blocked(&client.machine, &server.machine, "443", &client.table, "BAD_STATE_ROUTE");
}

#[test]
fn peering_is_not_transitive() {
    let (aws, client, middle, first) = peered();
    let server = aws.site(3);
    let second = aws.peering(&middle.vpc, &server.vpc);
    aws.route(&middle.table, "10.3.0.0/16", &second);
    aws.route(&server.table, "10.2.0.0/16", &second);
    aws.route(&server.table, "10.1.0.0/16", &aws.peering(&client.vpc, &server.vpc));
    aws.assert_open(&middle.machine, &server.machine, "443");
    aws.assert_blocked(&client.machine, &server.machine, "443", &first, "PCX_REQUIRES_ADDRESS_IN_VPC_CIDR");
}

#[test]
fn peering_crosses_accounts_and_regions() {
    let aws = Aws::start();
    let far = aws.signed_by("111122223333").in_region("eu-west-1");
    let (client, server) = (aws.site(1), far.site(2));
    let request =
        json!({"VpcId": client.vpc, "PeerVpcId": server.vpc, "PeerOwnerId": "111122223333", "PeerRegion": "eu-west-1"});
    let peering = aws.make("CreateVpcPeeringConnection", request, "/VpcPeeringConnection/VpcPeeringConnectionId");
    far.ok("AcceptVpcPeeringConnection", json!({"VpcPeeringConnectionId": peering}));
    aws.route(&client.table, "10.2.0.0/16", &peering);
    aws.assert_blocked(&client.machine, &server.machine, "443", &server.table, NO_ROUTE);
    far.route(&server.table, "10.1.0.0/16", &peering);
    aws.assert_open(&client.machine, &server.machine, "443");
}

struct Hub {
    aws: Aws,
    client: Site,
    server: Site,
    gateway: String,
    table: String,
    /// The client's and the server's.
    attachments: [String; 2],
}

fn hub() -> Hub {
    let aws = Aws::start();
    let (client, server) = (aws.site(1), aws.site(2));
    let (gateway, table) = aws.transit_gateway();
    let attachments = [&client, &server].map(|site| {
        let attachment = aws.attach(&gateway, &site.vpc, &site.subnet);
        aws.route(&site.table, "10.0.0.0/8", &gateway);
        attachment
    });
    assert!(passes(&aws.assert_open(&client.machine, &server.machine, "443"), &table));
    Hub { aws, client, server, gateway, table, attachments }
}

#[test]
fn a_transit_gateway_needs_a_route() {
    let Hub { aws, client, server, table, attachments, .. } = hub();
    let propagation = json!({"TransitGatewayRouteTableId": table, "TransitGatewayAttachmentId": attachments[0]});
    aws.ok("DisableTransitGatewayRouteTablePropagation", propagation);
    aws.assert_blocked(&client.machine, &server.machine, "443", &table, "TGW_RTB_NO_ROUTE_TO_TGW_ATTACHMENT");
}

#[test]
fn a_transit_gateway_has_blackholes() {
    let Hub { aws, client, server, table, .. } = hub();
    let route = json!({"TransitGatewayRouteTableId": table, "DestinationCidrBlock": "10.2.0.0/24", "Blackhole": true});
    aws.ok("CreateTransitGatewayRoute", route);
    aws.assert_blocked(&client.machine, &server.machine, "443", &table, "TGW_RTB_BAD_STATE_ROUTE");
}

#[test]
fn an_attachment_needs_a_route_table() {
    let Hub { aws, client, server, table, attachments: [attachment, _], .. } = hub();
    let association = json!({"TransitGatewayRouteTableId": table, "TransitGatewayAttachmentId": attachment});
    aws.ok("DisassociateTransitGatewayRouteTable", association);
    aws.assert_blocked(&client.machine, &server.machine, "443", &attachment, "TGW_ATTACH_MISSING_TGW_RTB_ASSOCIATION");
}

#[test]
fn an_attachment_serves_only_its_zones() {
    let Hub { aws, client, server, gateway, attachments: [attachment, _], .. } = hub();
    let subnet = aws.subnet(&client.vpc, "10.1.5.0/24", "us-east-1b");
    aws.route(&aws.table(&client.vpc, &subnet), "10.0.0.0/8", &gateway);
    aws.assert_blocked(
        &aws.machine(&subnet, &client.group),
        &server.machine,
        "443",
        &attachment,
        "TGW_ROUTE_AZ_RESTRICTION",
    );
}

#[test]
fn transit_gateways_are_peered_across_regions() {
    let Hub { aws, client, gateway, table, .. } = hub();
    let far = aws.in_region("eu-west-1");
    let server = far.site(3);
    let (far_gateway, far_table) = far.transit_gateway();
    far.attach(&far_gateway, &server.vpc, &server.subnet);
    far.route(&server.table, "10.0.0.0/8", &far_gateway);
    let request = json!({"TransitGatewayId": gateway, "PeerTransitGatewayId": far_gateway, "PeerAccountId": "123456789012", "PeerRegion": "eu-west-1"});
    let id = "/TransitGatewayPeeringAttachment/TransitGatewayAttachmentId";
    let link = aws.make("CreateTransitGatewayPeeringAttachment", request, id);
    far.ok("AcceptTransitGatewayPeeringAttachment", json!({"TransitGatewayAttachmentId": link}));
    let route = |table: &str, block| json!({"TransitGatewayRouteTableId": table, "DestinationCidrBlock": block, "TransitGatewayAttachmentId": link});
    aws.ok("CreateTransitGatewayRoute", route(&table, "10.3.0.0/16"));
    aws.assert_blocked(&client.machine, &server.machine, "443", &far_table, "TGW_RTB_NO_ROUTE_TO_TGW_ATTACHMENT");
    far.ok("CreateTransitGatewayRoute", route(&far_table, "10.1.0.0/16"));
    aws.assert_open(&client.machine, &server.machine, "443");
}

#[test]
fn another_account_uses_a_shared_gateway_and_subnet() {
    let Hub { aws, client, server, gateway, .. } = hub();
    let guest = aws.signed_by("999999999999");
    let arns = [format!("transit-gateway/{gateway}"), format!("subnet/{}", server.subnet)];
    let arns = arns.map(|resource| format!("arn:aws:ec2:us-east-1:123456789012:{resource}"));
    aws.ok("CreateResourceShare", json!({"name": "hub", "resourceArns": arns, "principals": ["999999999999"]}));
    let pointer = "/resourceShareInvitations/0/resourceShareInvitationArn";
    let invitation = guest.make("GetResourceShareInvitations", json!({}), pointer);
    guest.ok("AcceptResourceShareInvitation", json!({"resourceShareInvitationArn": invitation}));

    let spoke = guest.site(3);
    let attachment = guest.attach(&gateway, &spoke.vpc, &spoke.subnet);
    aws.ok("AcceptTransitGatewayVpcAttachment", json!({"TransitGatewayAttachmentId": attachment}));
    guest.route(&spoke.table, "10.0.0.0/8", &gateway);
    aws.assert_open(&spoke.machine, &client.machine, "443");
    let group = guest.group(&server.vpc, "guest");
    let machine = guest.machine(&server.subnet, &group);
    aws.assert_blocked(&spoke.machine, &machine, "443", &group, "ENI_SG_RULES_MISMATCH");
}

#[test]
fn what_an_appliance_does_is_unknown() {
    let (aws, client, server, _) = peered();
    let appliance = aws.site_in(&client.vpc, "10.1.9.0/24");
    aws.route(&client.table, "10.2.0.0/16", &appliance.machine);
    aws.assert_unknown(&client.machine, &server.machine, "443");
    aws.change_group("RevokeSecurityGroupEgress", &client.group, everything(), from(ANYWHERE));
    aws.assert_blocked(&client.machine, &server.machine, "443", &client.group, "ENI_SG_RULES_MISMATCH");
}

#[test]
fn a_vpn_gateway_leads_to_a_block_outside() {
    let aws = Aws::start();
    let site = aws.site(1);
    let gateway = aws.make("CreateVpnGateway", json!({"Type": "ipsec.1"}), "/VpnGateway/VpnGatewayId");
    aws.ok("AttachVpnGateway", json!({"VpnGatewayId": gateway, "VpcId": site.vpc}));
    aws.assert_blocked("192.168.0.0/24", &site.machine, "22", &site.table, NO_ROUTE);
    aws.ok("EnableVgwRoutePropagation", json!({"GatewayId": gateway, "RouteTableId": site.table}));
    aws.assert_unknown("192.168.0.0/24", &site.machine, "22");
    aws.route(&site.table, "192.168.0.0/16", &gateway);
    assert!(passes(&aws.assert_open("192.168.0.0/24", &site.machine, "22"), &gateway));
}
