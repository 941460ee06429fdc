//! The ways to the internet and from it.

use crate::fixtures::*;

const NO_ROUTE: &str = "NO_ROUTE_TO_DESTINATION";

impl Aws {
    fn interface_of(&self, machine: &str) -> String {
        let pointer = "/Reservations/0/Instances/0/NetworkInterfaces/0/NetworkInterfaceId";
        self.make("DescribeInstances", json!({"InstanceIds": [machine]}), pointer)
    }

    /// A public site with a NAT gateway, and a private one that uses it.
    fn behind_nat(&self) -> (Site, Site, String) {
        let (public, gateway) = self.public_site(1);
        let private = self.site_in(&public.vpc, "10.1.1.0/24");
        self.route(&private.table, ANYWHERE, &self.nat_gateway(&public.subnet));
        self.assert_open(&private.machine, "internet", "443");
        (public, private, gateway)
    }

    /// Its machine has an IPv6 address too.
    fn dual_stack_site(&self) -> Site {
        let site = self.site(1);
        let request = json!({"VpcId": site.vpc, "AmazonProvidedIpv6CidrBlock": true});
        self.ok("AssociateVpcCidrBlock", request);
        let block = self.make(
            "DescribeVpcs",
            json!({"VpcIds": [site.vpc]}),
            "/Vpcs/0/Ipv6CidrBlockAssociationSet/0/Ipv6CidrBlock",
        );
        self.ok(
            "AssociateSubnetCidrBlock",
            json!({"SubnetId": site.subnet, "Ipv6CidrBlock": block.replace("/56", "/64")}),
        );
        self.ok(
            "AssignIpv6Addresses",
            json!({"NetworkInterfaceId": self.interface_of(&site.machine), "Ipv6AddressCount": 1}),
        );
        site
    }
}

#[test]
fn a_machine_needs_a_public_address() {
    let aws = Aws::start();
    let (site, gateway) = aws.public_site(1);
    assert!(passes(&aws.assert_open("internet", &site.machine, "22"), &gateway));
    aws.assert_open(&site.machine, "internet", "443");
    let other = aws.machine(&site.subnet, &site.group);
    let interface = aws.interface_of(&other);
    aws.assert_blocked("internet", &other, "22", &interface, "IGW_PRIVATE_IP_ASSOCIATION_FOR_INGRESS");
    aws.assert_blocked(&other, "internet", "443", &interface, "IGW_PUBLIC_IP_ASSOCIATION_FOR_EGRESS");
}

#[test]
fn a_public_address_needs_a_route_to_the_gateway() {
    let aws = Aws::start();
    let (site, _) = aws.public_site(1);
    aws.unroute(&site.table, ANYWHERE);
    let text = aws.assert_blocked("internet", &site.machine, "22", &site.table, NO_ROUTE);
    assert_eq!(text, "has no route back to the internet");
    assert_eq!(aws.exposed(), [""; 0]);
}

#[test]
fn a_nat_gateway_lets_only_out_and_needs_a_route_of_its_own() {
    let aws = Aws::start();
    let (public, private, _) = aws.behind_nat();
    assert_eq!(aws.reach("internet", &private.machine, "22")["verdict"], "blocked");
    aws.unroute(&public.table, ANYWHERE);
    aws.assert_blocked(&private.machine, "internet", "443", &public.table, NO_ROUTE);
}

#[test]
fn the_internet_sees_the_nat_gateway() {
    let aws = Aws::start();
    let (_, client, _) = aws.behind_nat();
    let (server, _) = aws.public_site(2);
    let address = aws.make("DescribeNatGateways", json!({}), "/NatGateways/0/NatGatewayAddresses/0/PublicIp");
    aws.close(&server.group);
    aws.allow_in(&server.group, tcp(22, 22), from("10.0.0.0/8"));
    aws.allow_in(&server.group, tcp(443, 443), from(&format!("{address}/32")));
    assert_eq!(aws.assert_open(&client.machine, &server.machine, "")["ports"], "tcp/443");
}

#[test]
fn block_public_access_closes_the_gateway() {
    const BLOCKED: &str = "VPC_BLOCK_PUBLIC_ACCESS_ENABLED";
    let aws = Aws::start();
    let (public, private, gateway) = aws.behind_nat();
    aws.ok("ModifyVpcBlockPublicAccessOptions", json!({"InternetGatewayBlockMode": "block-ingress"}));
    aws.assert_blocked("internet", &public.machine, "22", &gateway, BLOCKED);
    aws.assert_open(&private.machine, "internet", "443");
    aws.ok("ModifyVpcBlockPublicAccessOptions", json!({"InternetGatewayBlockMode": "block-bidirectional"}));
    aws.assert_blocked(&private.machine, "internet", "443", &gateway, BLOCKED);
    let exclusion = json!({"SubnetId": public.subnet, "InternetGatewayExclusionMode": "allow-bidirectional"});
    aws.ok("CreateVpcBlockPublicAccessExclusion", exclusion);
    aws.assert_open("internet", &public.machine, "22");
}

#[test]
fn an_egress_only_gateway_lets_ipv6_out_and_not_in() {
    let aws = Aws::start();
    let site = aws.dual_stack_site();
    let id = "/EgressOnlyInternetGateway/EgressOnlyInternetGatewayId";
    let gateway = aws.make("CreateEgressOnlyInternetGateway", json!({"VpcId": site.vpc}), id);
    aws.route(&site.table, "::/0", &gateway);
    aws.allow_in(&site.group, everything(), from("::/0"));
    aws.change_group("AuthorizeSecurityGroupEgress", &site.group, tcp(443, 443), from("::/0"));
    assert!(passes(&aws.assert_open(&site.machine, "internet", "443"), &gateway));
    aws.internet_gateway(&site.vpc);
    aws.assert_blocked("::/0", &site.machine, "22", &site.table, NO_ROUTE);
}

#[test]
fn ipv6_needs_no_public_address_but_rules_of_its_own() {
    let aws = Aws::start();
    let site = aws.dual_stack_site();
    aws.route(&site.table, "::/0", &aws.internet_gateway(&site.vpc));
    aws.assert_blocked("::/0", &site.machine, "22", &site.group, "ENI_SG_RULES_MISMATCH");
    aws.allow_in(&site.group, tcp(22, 22), from("::/0"));
    assert_eq!(aws.exposed(), [format!("{} tcp/22 from ::/0", site.machine)]);
}

#[test]
fn a_database_is_exposed_only_if_it_is_public() {
    for is_public in [true, false] {
        let aws = Aws::start();
        let (site, _) = aws.public_site(1);
        aws.database(&site, is_public);
        assert_eq!(aws.exposed().contains(&"orders tcp/5432 from 0.0.0.0/0".into()), is_public);
    }
}

#[test]
fn what_is_exposed_is_listed_with_its_ports_and_clients() {
    let aws = Aws::start();
    let (site, _, _) = aws.behind_nat();
    aws.close(&site.group);
    aws.allow_in(&site.group, tcp(80, 443), from(ANYWHERE));
    aws.allow_in(&site.group, tcp(22, 22), from("198.51.100.0/24"));
    aws.allow_in(&site.group, tcp(9000, 9000), from("10.0.0.0/8"));
    let acl = aws.acl(&site.vpc, &site.subnet);
    aws.entry(&acl, 10, json!({"RuleAction": "deny", "Protocol": "6", "PortRange": {"From": 81, "To": 442}}));
    aws.entry(&acl, 20, json!({}));
    aws.entry(&acl, 20, json!({"Egress": true}));
    let expected = ["tcp/22 from 198.51.100.0/24", "tcp/80 tcp/443 from 0.0.0.0/0"];
    assert_eq!(aws.exposed(), expected.map(|rest| format!("{} {rest}", site.machine)));
}

#[test]
fn a_gateway_endpoint_needs_its_route() {
    let aws = Aws::start();
    let site = aws.site(1);
    let request = json!({"VpcId": site.vpc, "ServiceName": "com.amazonaws.us-east-1.s3"});
    let endpoint = aws.make("CreateVpcEndpoint", request, "/VpcEndpoint/VpcEndpointId");
    aws.assert_blocked(&site.machine, &endpoint, "443", &site.table, NO_ROUTE);
    aws.ok("ModifyVpcEndpoint", json!({"VpcEndpointId": endpoint, "AddRouteTableIds": [site.table]}));
    aws.assert_open(&site.machine, &endpoint, "443");
}
