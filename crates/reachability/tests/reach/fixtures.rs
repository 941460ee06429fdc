//! Short ways to build a network, and to ask about it.

mocklord_testing::fixtures!(mocklord_services::SERVICES);

pub const ZONE: &str = "us-east-1a";
pub const ANYWHERE: &str = "0.0.0.0/0";
const IMAGE: &str = "resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64";

/// A VPC of `10.N.0.0/16`, with a machine in its first subnet whose group lets everything in and out.
pub struct Site {
    pub vpc: String,
    pub subnet: String,
    pub table: String,
    pub group: String,
    pub machine: String,
}

impl Aws {
    /// The text at a pointer into the reply.
    #[track_caller]
    pub fn make(&self, action: &str, parameters: Json, pointer: &str) -> String {
        self.ok(action, parameters).pointer(pointer).and_then(Json::as_str).unwrap().to_owned()
    }

    pub fn site(&self, number: u8) -> Site {
        let vpc = self.vpc(&format!("10.{number}.0.0/16"));
        self.site_in(&vpc, &format!("10.{number}.0.0/24"))
    }

    /// Another subnet of a VPC, in the region's first zone.
    pub fn site_in(&self, vpc: &str, block: &str) -> Site {
        let zone = self.make("DescribeAvailabilityZones", json!({}), "/AvailabilityZones/0/ZoneName");
        let subnet = self.subnet(vpc, block, &zone);
        let table = self.table(vpc, &subnet);
        let group = self.group(vpc, block);
        self.allow_in(&group, everything(), from(ANYWHERE));
        Site { machine: self.machine(&subnet, &group), vpc: vpc.into(), subnet, table, group }
    }

    pub fn vpc(&self, block: &str) -> String {
        self.make("CreateVpc", json!({"CidrBlock": block}), "/Vpc/VpcId")
    }

    pub fn subnet(&self, vpc: &str, block: &str, zone: &str) -> String {
        self.make(
            "CreateSubnet",
            json!({"VpcId": vpc, "CidrBlock": block, "AvailabilityZone": zone}),
            "/Subnet/SubnetId",
        )
    }

    pub fn table(&self, vpc: &str, subnet: &str) -> String {
        let table = self.make("CreateRouteTable", json!({"VpcId": vpc}), "/RouteTable/RouteTableId");
        self.ok("AssociateRouteTable", json!({"RouteTableId": table, "SubnetId": subnet}));
        table
    }

    pub fn route(&self, table: &str, block: &str, target: &str) {
        let member = match target.split('-').next().unwrap() {
            "eigw" => "EgressOnlyInternetGatewayId",
            "i" => "InstanceId",
            "nat" => "NatGatewayId",
            "pcx" => "VpcPeeringConnectionId",
            "tgw" => "TransitGatewayId",
            _ => "GatewayId",
        };
        self.ok("CreateRoute", json!({"RouteTableId": table, destination(block): block, member: target}));
    }

    pub fn unroute(&self, table: &str, block: &str) {
        self.ok("DeleteRoute", json!({"RouteTableId": table, destination(block): block}));
    }

    /// One that lets nothing in, and everything out.
    pub fn group(&self, vpc: &str, name: &str) -> String {
        self.make(
            "ec2:CreateSecurityGroup",
            json!({"VpcId": vpc, "GroupName": name, "Description": "test"}),
            "/GroupId",
        )
    }

    pub fn allow_in(&self, group: &str, traffic: Json, peer: Json) {
        self.change_group("AuthorizeSecurityGroupIngress", group, traffic, peer);
    }

    pub fn close(&self, group: &str) {
        self.change_group("RevokeSecurityGroupIngress", group, everything(), from(ANYWHERE));
    }

    pub fn change_group(&self, action: &str, group: &str, traffic: Json, peer: Json) {
        self.ok(action, json!({"GroupId": group, "IpPermissions": [with(traffic, peer)]}));
    }

    pub fn machine(&self, subnet: &str, group: &str) -> String {
        let launch = json!({"ImageId": IMAGE, "InstanceType": "t3.micro", "MinCount": 1, "MaxCount": 1});
        self.make(
            "RunInstances",
            with(launch, json!({"SubnetId": subnet, "SecurityGroupIds": [group]})),
            "/Instances/0/InstanceId",
        )
    }

    pub fn database(&self, site: &Site, is_public: bool) -> &'static str {
        let block = self
            .make("DescribeVpcs", json!({"VpcIds": [site.vpc]}), "/Vpcs/0/CidrBlock")
            .replace(".0.0/16", ".99.0/24");
        let subnets = [site.subnet.clone(), self.subnet(&site.vpc, &block, "us-east-1b")];
        self.ok("ModifyVpcAttribute", json!({"VpcId": site.vpc, "EnableDnsHostnames": {"Value": true}}));
        self.ok(
            "CreateDBSubnetGroup",
            json!({"DBSubnetGroupName": "data", "DBSubnetGroupDescription": "d", "SubnetIds": subnets}),
        );
        let database = json!({
            "DBInstanceIdentifier": "orders", "Engine": "postgres", "DBInstanceClass": "db.t3.micro", "AllocatedStorage": 20,
            "MasterUsername": "app", "MasterUserPassword": "long-enough-1", "DBSubnetGroupName": "data",
            "AvailabilityZone": ZONE, "VpcSecurityGroupIds": [site.group], "PubliclyAccessible": is_public,
        });
        self.ok("CreateDBInstance", database);
        "orders"
    }

    /// A new one for the subnet, which denies everything.
    pub fn acl(&self, vpc: &str, subnet: &str) -> String {
        let acl = self.make("CreateNetworkAcl", json!({"VpcId": vpc}), "/NetworkAcl/NetworkAclId");
        let old =
            self.ok("DescribeNetworkAcls", json!({"Filters": [{"Name": "association.subnet-id", "Values": [subnet]}]}));
        let associations = old["NetworkAcls"][0]["Associations"].as_array().unwrap();
        let id = &associations.iter().find(|it| it["SubnetId"] == subnet).unwrap()["NetworkAclAssociationId"];
        self.ok("ReplaceNetworkAclAssociation", json!({"AssociationId": id, "NetworkAclId": acl}));
        acl
    }

    /// By default it allows all that comes in.
    pub fn entry(&self, acl: &str, number: usize, changes: Json) {
        let usual = json!({"Egress": false, "RuleAction": "allow", "Protocol": "-1", "CidrBlock": ANYWHERE});
        let entry = with(with(usual, changes), json!({"NetworkAclId": acl, "RuleNumber": number}));
        self.ok("CreateNetworkAclEntry", entry);
    }

    pub fn internet_gateway(&self, vpc: &str) -> String {
        let gateway = self.make("CreateInternetGateway", json!({}), "/InternetGateway/InternetGatewayId");
        self.ok("AttachInternetGateway", json!({"InternetGatewayId": gateway, "VpcId": vpc}));
        gateway
    }

    /// With a route to an internet gateway, and a public address for its machine.
    pub fn public_site(&self, number: u8) -> (Site, String) {
        let site = self.site(number);
        let gateway = self.internet_gateway(&site.vpc);
        self.route(&site.table, ANYWHERE, &gateway);
        self.ok("AssociateAddress", json!({"AllocationId": self.allocation(), "InstanceId": site.machine}));
        (site, gateway)
    }

    pub fn allocation(&self) -> String {
        self.make("AllocateAddress", json!({}), "/AllocationId")
    }

    pub fn nat_gateway(&self, subnet: &str) -> String {
        self.make(
            "CreateNatGateway",
            json!({"SubnetId": subnet, "AllocationId": self.allocation()}),
            "/NatGateway/NatGatewayId",
        )
    }

    pub fn peering(&self, vpc: &str, peer: &str) -> String {
        let id = "/VpcPeeringConnection/VpcPeeringConnectionId";
        let peering = self.make("CreateVpcPeeringConnection", json!({"VpcId": vpc, "PeerVpcId": peer}), id);
        self.ok("AcceptVpcPeeringConnection", json!({"VpcPeeringConnectionId": peering}));
        peering
    }

    /// With its default route table.
    pub fn transit_gateway(&self) -> (String, String) {
        let gateway = self.ok("CreateTransitGateway", json!({}))["TransitGateway"].take();
        let text = |json: &Json| json.as_str().unwrap().to_owned();
        (text(&gateway["TransitGatewayId"]), text(&gateway["Options"]["AssociationDefaultRouteTableId"]))
    }

    pub fn attach(&self, gateway: &str, vpc: &str, subnet: &str) -> String {
        let request = json!({"TransitGatewayId": gateway, "VpcId": vpc, "SubnetIds": [subnet]});
        self.make(
            "CreateTransitGatewayVpcAttachment",
            request,
            "/TransitGatewayVpcAttachment/TransitGatewayAttachmentId",
        )
    }

    pub fn ask(&self, query: &str) -> Reply {
        self.http("GET", &format!("/moto-api/reach.json?{query}"), &[], b"")
    }

    /// The first of the connections.
    #[track_caller]
    pub fn reach(&self, from: &str, to: &str, port: &str) -> Json {
        let reply = self.ask(&format!("from={from}&to={to}&port={port}"));
        assert_eq!(reply.status, 200, "{}", reply.body);
        reply.json()["connections"][0].take()
    }

    #[track_caller]
    pub fn assert_open(&self, from: &str, to: &str, port: &str) -> Json {
        let connection = self.reach(from, to, port);
        assert_eq!(connection["verdict"], "open", "{connection:#}");
        connection
    }

    /// That one resource, and no other, stands in the way. Returns what is said of it.
    #[track_caller]
    pub fn assert_blocked(&self, from: &str, to: &str, port: &str, culprit: &str, code: &str) -> String {
        let connection = self.reach(from, to, port);
        let hops = connection["hops"].as_array().unwrap().iter();
        let obstacles: Vec<&Json> = hops.filter(|hop| hop["verdict"] == "blocked").collect();
        let found: Vec<_> = obstacles.iter().map(|hop| json!([hop["resource"]["id"], hop["code"]])).collect();
        assert_eq!(
            (&connection["verdict"], found),
            (&json!("blocked"), vec![json!([culprit, code])]),
            "{connection:#}"
        );
        obstacles[0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn assert_unknown(&self, from: &str, to: &str, port: &str) {
        let connection = self.reach(from, to, port);
        assert_eq!(connection["verdict"], "unknown", "{connection:#}");
    }

    /// Each as its resource's ID, its ports and its clients.
    pub fn exposed(&self) -> Vec<String> {
        let joined = |list: Vec<Json>| list.iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join(" ");
        let line = |it: &Json| {
            let clients = joined(it["from"].as_array().unwrap().clone());
            format!("{} {} from {clients}", it["resource"]["id"].as_str().unwrap(), joined(each(&it["ports"], "text")))
        };
        self.ask("from=internet").json()["exposed"].as_array().unwrap().iter().map(line).collect()
    }
}

fn destination(block: &str) -> &'static str {
    match block {
        _ if block.starts_with("pl-") => "DestinationPrefixListId",
        _ if block.contains(':') => "DestinationIpv6CidrBlock",
        _ => "DestinationCidrBlock",
    }
}

pub fn everything() -> Json {
    json!({"IpProtocol": "-1"})
}

pub fn tcp(first: u16, last: u16) -> Json {
    json!({"IpProtocol": "tcp", "FromPort": first, "ToPort": last})
}

/// A block, a security group or a prefix list, as the other end of a rule.
pub fn from(peer: &str) -> Json {
    match peer {
        _ if peer.starts_with("sg-") => json!({"UserIdGroupPairs": [{"GroupId": peer}]}),
        _ if peer.starts_with("pl-") => json!({"PrefixListIds": [{"PrefixListId": peer}]}),
        _ if peer.contains(':') => json!({"Ipv6Ranges": [{"CidrIpv6": peer}]}),
        _ => json!({"IpRanges": [{"CidrIp": peer}]}),
    }
}

/// Whether a connection's path has a hop at this resource.
pub fn passes(connection: &Json, id: &str) -> bool {
    connection["hops"].as_array().unwrap().iter().any(|hop| hop["resource"]["id"] == id)
}
