- id: endpoint-name-with-a-dot-for-a-hyphen
  rule: A service's name has its own punctuation.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-vpc/issues/481
  given: [vpc]
  steps:
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface,
             ServiceName: com.amazonaws.us-east-1.elasticbeanstalk.health}
      fails: InvalidServiceName

- id: endpoint-name-with-a-hyphen-for-a-dot
  rule: ECR's registry is ecr.dkr.
  basis: report
  source: https://github.com/aws-samples/aws-vpc-builder-cdk/pull/30
  given: [vpc]
  steps:
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface, ServiceName: com.amazonaws.us-east-1.ecr-dkr}
      fails: InvalidServiceName

- id: endpoint-name-of-the-product
  rule: CloudWatch's service is called monitoring.
  basis: recall
  given: [vpc]
  steps:
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface, ServiceName: com.amazonaws.us-east-1.cloudwatch}
      fails: InvalidServiceName

- id: endpoint-names-that-both-exist
  rule: Transfer has two services.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-vpc/issues/334
  given: [vpc]
  steps:
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface, ServiceName: com.amazonaws.us-east-1.transfer}
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface, ServiceName: com.amazonaws.us-east-1.transfer.server}

- id: endpoint-interface-with-route-tables
  rule: Only a gateway endpoint takes route tables.
  basis: report
  source: https://github.com/ansible-collections/amazon.aws/issues/576
  given: [route_table]
  steps:
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface, ServiceName: com.amazonaws.us-east-1.sqs,
             RouteTableIds: ["${route_table}"]}
      fails: InvalidParameter

- id: endpoint-type-left-out
  rule: An endpoint is a gateway unless it says otherwise.
  basis: report
  source: https://github.com/nanlabs/terraform-aws-starter/issues/18
  given: [subnet_a]
  steps:
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", ServiceName: com.amazonaws.us-east-1.secretsmanager, SubnetIds: ["${subnet_a}"]}
      fails: InvalidParameter

- id: endpoint-policy-for-a-private-service
  rule: An account's own service takes only the full-access policy.
  basis: report
  source: https://github.com/pulumi/pulumi-aws-native/issues/1711
  given: [subnet_a]
  steps:
    - call: elbv2.CreateLoadBalancer
      with: {Name: n, Type: network, Scheme: internal, Subnets: ["${subnet_a}"]}
      keep: {lb: "LoadBalancers[0].LoadBalancerArn"}
    - call: ec2.CreateVpcEndpointServiceConfiguration
      with: {NetworkLoadBalancerArns: ["${lb}"]}
      keep: {name: "ServiceConfiguration.ServiceName"}
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface, ServiceName: "${name}",
             PolicyDocument: '{"Statement":[{"Effect":"Deny","Principal":"*","Action":"*","Resource":"*"}]}'}
      fails: InvalidParameter

- id: endpoint-policy-not-json
  rule: A policy is JSON.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateVpcEndpoint in the model of EC2
  given: [vpc]
  steps:
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", ServiceName: com.amazonaws.us-east-1.s3, PolicyDocument: policy.json}
      fails: InvalidPolicyDocument

- id: endpoint-without-subnets-has-no-names
  rule: An interface endpoint gets DNS entries with its first subnet.
  basis: peer-test
  source: terraform-provider-aws at 1a5174b137, TestAccVPCEndpoint_interfacePrivateDNSNoGateway
  given: [vpc]
  steps:
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface, ServiceName: com.amazonaws.us-east-1.sqs}
    - call: ec2.DescribeVpcEndpoints
      expect: {"length(VpcEndpoints[0].DnsEntries)": 0}

- id: endpoint-s3-private-dns-beside-a-gateway
  rule: A gateway endpoint lets S3's interface endpoint have private DNS.
  basis: report
  source: https://github.com/marcincuber/eks/issues/15
  given: [subnet_a]
  steps:
    - call: ec2.ModifyVpcAttribute
      with: {VpcId: "${vpc}", EnableDnsHostnames: {Value: true}}
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", ServiceName: com.amazonaws.us-east-1.s3}
    - call: ec2.CreateVpcEndpoint
      with: {VpcId: "${vpc}", VpcEndpointType: Interface, ServiceName: com.amazonaws.us-east-1.s3,
             SubnetIds: ["${subnet_a}"], PrivateDnsEnabled: true}

- id: balancer-leaves-a-subnet
  rule: A subnet that a load balancer has left can be deleted.
  basis: recall
  given: [subnet_a, subnet_b]
  steps:
    - call: ec2.CreateSubnet
      with: {VpcId: "${vpc}", CidrBlock: 10.0.3.0/24, AvailabilityZone: us-east-1c}
      keep: {c: "Subnet.SubnetId"}
    - call: elbv2.CreateLoadBalancer
      with: {Name: web, Scheme: internal, Subnets: ["${subnet_a}", "${subnet_b}", "${c}"]}
      keep: {lb: "LoadBalancers[0].LoadBalancerArn"}
    - call: elbv2.SetSubnets
      with: {LoadBalancerArn: "${lb}", Subnets: ["${subnet_a}", "${subnet_b}"]}
    - call: ec2.DeleteSubnet
      with: {SubnetId: "${c}"}

- id: target-group-sticky-and-random
  rule: The weighted random algorithm has no sticky sessions.
  basis: recall
  given: [vpc]
  steps:
    - call: elbv2.CreateTargetGroup
      with: {Name: web, Protocol: HTTP, Port: 80, VpcId: "${vpc}"}
      keep: {tg: "TargetGroups[0].TargetGroupArn"}
    - call: elbv2.ModifyTargetGroupAttributes
      with: {TargetGroupArn: "${tg}", Attributes: [{Key: stickiness.enabled, Value: "true"},
             {Key: load_balancing.algorithm.type, Value: weighted_random}]}
      fails: InvalidConfigurationRequest

- id: route-own-range-to-a-peering
  rule: The VPC's own range leads only to an interface.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/13896
  given: [route_table, other_vpc]
  steps:
    - call: ec2.CreateVpcPeeringConnection
      with: {VpcId: "${vpc}", PeerVpcId: "${other_vpc}"}
      keep: {pcx: "VpcPeeringConnection.VpcPeeringConnectionId"}
    - call: ec2.CreateRoute
      with: {RouteTableId: "${route_table}", DestinationCidrBlock: 10.0.0.0/16, VpcPeeringConnectionId: "${pcx}"}
      fails: InvalidParameterValue

- id: route-ipv6-in-the-ipv4-parameter
  rule: Each family has its own parameter.
  basis: report
  source: https://github.com/ansible-collections/amazon.aws/issues/477
  given: [route_table, gateway]
  steps:
    - call: ec2.CreateRoute
      with: {RouteTableId: "${route_table}", DestinationCidrBlock: "::/0", GatewayId: "${gateway}"}
      fails: InvalidParameterValue

- id: route-without-a-destination
  rule: A route names one destination.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/15274
  given: [route_table, gateway]
  steps:
    - call: ec2.CreateRoute
      with: {RouteTableId: "${route_table}", GatewayId: "${gateway}"}
      fails: MissingParameter

- id: prefix-list-larger-than-allowed
  rule: A list has at most 1000 entries.
  basis: report
  source: https://github.com/aws-samples/update-aws-ip-ranges/issues/1
  steps:
    - call: ec2.CreateManagedPrefixList
      with: {PrefixListName: sites, AddressFamily: IPv4, MaxEntries: 1001}
      fails: InvalidParameterValue

- id: prefix-list-at-the-limit
  rule: A list may be sized for 1000 entries.
  basis: report
  source: https://github.com/awsdocs/aws-cloudformation-user-guide/pull/1003
  steps:
    - call: ec2.CreateManagedPrefixList
      with: {PrefixListName: sites, AddressFamily: IPv4, MaxEntries: 1000}
      expect: {"PrefixList.MaxEntries": 1000}

- id: prefix-list-too-many-entries-at-once
  rule: A request has at most 100 entries.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/35371
  steps:
    - call: ec2.CreateManagedPrefixList
      with: {PrefixListName: sites, AddressFamily: IPv4, MaxEntries: 200, Entries: [{Cidr: 10.0.0.0/24},
             {Cidr: 10.0.1.0/24}, {Cidr: 10.0.2.0/24}, {Cidr: 10.0.3.0/24}, {Cidr: 10.0.4.0/24}, {Cidr: 10.0.5.0/24},
             {Cidr: 10.0.6.0/24}, {Cidr: 10.0.7.0/24}, {Cidr: 10.0.8.0/24}, {Cidr: 10.0.9.0/24}, {Cidr: 10.0.10.0/24},
             {Cidr: 10.0.11.0/24}, {Cidr: 10.0.12.0/24}, {Cidr: 10.0.13.0/24}, {Cidr: 10.0.14.0/24},
             {Cidr: 10.0.15.0/24}, {Cidr: 10.0.16.0/24}, {Cidr: 10.0.17.0/24}, {Cidr: 10.0.18.0/24},
             {Cidr: 10.0.19.0/24}, {Cidr: 10.0.20.0/24}, {Cidr: 10.0.21.0/24}, {Cidr: 10.0.22.0/24},
             {Cidr: 10.0.23.0/24}, {Cidr: 10.0.24.0/24}, {Cidr: 10.0.25.0/24}, {Cidr: 10.0.26.0/24},
             {Cidr: 10.0.27.0/24}, {Cidr: 10.0.28.0/24}, {Cidr: 10.0.29.0/24}, {Cidr: 10.0.30.0/24},
             {Cidr: 10.0.31.0/24}, {Cidr: 10.0.32.0/24}, {Cidr: 10.0.33.0/24}, {Cidr: 10.0.34.0/24},
             {Cidr: 10.0.35.0/24}, {Cidr: 10.0.36.0/24}, {Cidr: 10.0.37.0/24}, {Cidr: 10.0.38.0/24},
             {Cidr: 10.0.39.0/24}, {Cidr: 10.0.40.0/24}, {Cidr: 10.0.41.0/24}, {Cidr: 10.0.42.0/24},
             {Cidr: 10.0.43.0/24}, {Cidr: 10.0.44.0/24}, {Cidr: 10.0.45.0/24}, {Cidr: 10.0.46.0/24},
             {Cidr: 10.0.47.0/24}, {Cidr: 10.0.48.0/24}, {Cidr: 10.0.49.0/24}, {Cidr: 10.0.50.0/24},
             {Cidr: 10.0.51.0/24}, {Cidr: 10.0.52.0/24}, {Cidr: 10.0.53.0/24}, {Cidr: 10.0.54.0/24},
             {Cidr: 10.0.55.0/24}, {Cidr: 10.0.56.0/24}, {Cidr: 10.0.57.0/24}, {Cidr: 10.0.58.0/24},
             {Cidr: 10.0.59.0/24}, {Cidr: 10.0.60.0/24}, {Cidr: 10.0.61.0/24}, {Cidr: 10.0.62.0/24},
             {Cidr: 10.0.63.0/24}, {Cidr: 10.0.64.0/24}, {Cidr: 10.0.65.0/24}, {Cidr: 10.0.66.0/24},
             {Cidr: 10.0.67.0/24}, {Cidr: 10.0.68.0/24}, {Cidr: 10.0.69.0/24}, {Cidr: 10.0.70.0/24},
             {Cidr: 10.0.71.0/24}, {Cidr: 10.0.72.0/24}, {Cidr: 10.0.73.0/24}, {Cidr: 10.0.74.0/24},
             {Cidr: 10.0.75.0/24}, {Cidr: 10.0.76.0/24}, {Cidr: 10.0.77.0/24}, {Cidr: 10.0.78.0/24},
             {Cidr: 10.0.79.0/24}, {Cidr: 10.0.80.0/24}, {Cidr: 10.0.81.0/24}, {Cidr: 10.0.82.0/24},
             {Cidr: 10.0.83.0/24}, {Cidr: 10.0.84.0/24}, {Cidr: 10.0.85.0/24}, {Cidr: 10.0.86.0/24},
             {Cidr: 10.0.87.0/24}, {Cidr: 10.0.88.0/24}, {Cidr: 10.0.89.0/24}, {Cidr: 10.0.90.0/24},
             {Cidr: 10.0.91.0/24}, {Cidr: 10.0.92.0/24}, {Cidr: 10.0.93.0/24}, {Cidr: 10.0.94.0/24},
             {Cidr: 10.0.95.0/24}, {Cidr: 10.0.96.0/24}, {Cidr: 10.0.97.0/24}, {Cidr: 10.0.98.0/24},
             {Cidr: 10.0.99.0/24}, {Cidr: 10.0.100.0/24}]}
      fails: InvalidParameterValue

- id: empty-prefix-list-fills-a-group
  rule: An empty list counts as its size.
  basis: report
  source: https://github.com/awsdocs/amazon-vpc-user-guide/issues/72
  given: [group]
  steps:
    - call: ec2.CreateManagedPrefixList
      with: {PrefixListName: sites, AddressFamily: IPv4, MaxEntries: 100}
      keep: {pl: "PrefixList.PrefixListId"}
    - call: ec2.AuthorizeSecurityGroupIngress
      with: {GroupId: "${group}", IpPermissions: [{IpProtocol: "-1", PrefixListIds: [{PrefixListId: "${pl}"}]}]}
      fails: RulesPerSecurityGroupLimitExceeded

- id: acl-icmpv6-without-a-type
  rule: ICMPv6 with an IPv6 block needs a type and a code.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateNetworkAclEntry in the model of EC2
  given: [vpc]
  steps:
    - call: ec2.CreateNetworkAcl
      with: {VpcId: "${vpc}"}
      keep: {acl: "NetworkAcl.NetworkAclId"}
    - call: ec2.CreateNetworkAclEntry
      with: {NetworkAclId: "${acl}", RuleNumber: 10, RuleAction: allow, Egress: false, Protocol: "58",
             Ipv6CidrBlock: "::/0"}
      fails: MissingParameter

- id: acl-icmpv6-with-an-ipv4-block
  rule: With an IPv4 block, ICMPv6 needs no type.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateNetworkAclEntry in the model of EC2
  given: [vpc]
  steps:
    - call: ec2.CreateNetworkAcl
      with: {VpcId: "${vpc}"}
      keep: {acl: "NetworkAcl.NetworkAclId"}
    - call: ec2.CreateNetworkAclEntry
      with: {NetworkAclId: "${acl}", RuleNumber: 10, RuleAction: allow, Egress: false, Protocol: "58",
             CidrBlock: 0.0.0.0/0}

- id: flow-log-format-without-fields
  rule: A format has at least one field.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateFlowLogs in the model of EC2
  given: [vpc]
  steps:
    - call: ec2.CreateFlowLogs
      with: {ResourceIds: ["${vpc}"], ResourceType: VPC, TrafficType: ALL, LogGroupName: flows,
             DeliverLogsPermissionArn: "arn:aws:iam::123456789012:role/flows", LogFormat: srcaddr dstaddr}
      fails: InvalidParameter

- id: flow-log-every-minute
  rule: The interval may be 60 seconds.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateFlowLogs in the model of EC2
  given: [vpc]
  steps:
    - call: ec2.CreateFlowLogs
      with: {ResourceIds: ["${vpc}"], ResourceType: VPC, TrafficType: ALL, LogGroupName: flows,
             DeliverLogsPermissionArn: "arn:aws:iam::123456789012:role/flows", MaxAggregationInterval: 60}
    - call: ec2.DescribeFlowLogs
      expect: {"FlowLogs[0].MaxAggregationInterval": 60}

- id: flow-log-of-a-transit-gateway-every-ten-minutes
  rule: A transit gateway's interval is 60 seconds.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateFlowLogs in the model of EC2
  steps:
    - call: ec2.CreateTransitGateway
      keep: {tgw: "TransitGateway.TransitGatewayId"}
    - call: ec2.CreateFlowLogs
      with: {ResourceIds: ["${tgw}"], ResourceType: TransitGateway, LogGroupName: flows,
             DeliverLogsPermissionArn: "arn:aws:iam::123456789012:role/flows", MaxAggregationInterval: 600}
      fails: InvalidParameter

- id: nat-private-with-an-address
  rule: A private gateway has no Elastic IP.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateNatGateway in the model of EC2
  given: [subnet_a, address]
  steps:
    - call: ec2.CreateNatGateway
      with: {SubnetId: "${subnet_a}", ConnectivityType: private, AllocationId: "${address}"}
      fails: InvalidParameterCombination

- id: cgw-two-asns
  rule: Only one of the two ASN parameters is given.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateCustomerGateway in the model of EC2
  steps:
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, IpAddress: 198.51.100.1, BgpAsn: 65000, BgpAsnExtended: 4200000000}
      fails: InvalidParameterCombination

- id: cgw-large-asn
  rule: A large ASN goes in BgpAsnExtended.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateCustomerGateway in the model of EC2
  steps:
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, IpAddress: 198.51.100.1, BgpAsnExtended: 4200000000}
      expect: {"CustomerGateway.BgpAsnExtended": "4200000000"}

- id: vpn-without-a-gateway
  rule: A connection can wait for Cloud WAN.
  basis: peer-test
  source: terraform-provider-aws at 1a5174b137, TestAccSiteVPNConnection_withoutTGWorVGW
  steps:
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, IpAddress: 198.51.100.1, BgpAsn: 65000}
      keep: {cgw: "CustomerGateway.CustomerGatewayId"}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, CustomerGatewayId: "${cgw}"}
      expect: {"VpnConnection.VpnGatewayId": null}

- id: dhcp-options-id-of-another-form
  rule: Describing takes a malformed ID as unknown.
  basis: peer-test
  source: terraform-provider-aws at 1a5174b137, TestAccVPCDHCPOptionsDataSource_basic
  steps:
    - call: ec2.DescribeDhcpOptions
      with: {DhcpOptionsIds: [does-not-exist]}
      fails: InvalidDhcpOptionID.NotFound

- id: vpc-ipv6-blocks-keep-their-order
  rule: A disassociated block stays before a later one.
  basis: peer-test
  source: amazon.aws at 59c5d27, the target ec2_vpc_net
  given: [vpc]
  steps:
    - call: ec2.AssociateVpcCidrBlock
      with: {VpcId: "${vpc}", AmazonProvidedIpv6CidrBlock: true}
      keep: {first: "Ipv6CidrBlockAssociation.AssociationId"}
    - call: ec2.DisassociateVpcCidrBlock
      with: {AssociationId: "${first}"}
    - call: ec2.AssociateVpcCidrBlock
      with: {VpcId: "${vpc}", AmazonProvidedIpv6CidrBlock: true}
    - call: ec2.DescribeVpcs
      with: {VpcIds: ["${vpc}"]}
      expect: {"Vpcs[0].Ipv6CidrBlockAssociationSet[0].AssociationId": "${first}"}

- id: eni-tcp-timeout-too-short
  rule: An established connection is tracked for at least 60 seconds.
  basis: docs
  source: botocore 1.45.8, the documentation of RunInstances in the model of EC2
  given: [subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}", ConnectionTrackingSpecification: {TcpEstablishedTimeout: 30}}
      fails: InvalidParameterValue

- id: eni-shortest-timeouts
  rule: The lowest timeouts are allowed.
  basis: docs
  source: botocore 1.45.8, the documentation of RunInstances in the model of EC2
  given: [subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}", ConnectionTrackingSpecification: {TcpEstablishedTimeout: 60, UdpTimeout: 30}}
      expect: {"NetworkInterface.ConnectionTrackingConfiguration.UdpTimeout": 30}

- id: eni-prefixes-and-their-count
  rule: Prefixes are named or counted.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateNetworkInterface in the model of EC2
  given: [subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}", Ipv4PrefixCount: 1, Ipv4Prefixes: [{Ipv4Prefix: 10.0.1.16/28}]}
      fails: InvalidParameterCombination

- id: eni-two-primary-addresses
  rule: One address is the primary one.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateNetworkInterface in the model of EC2
  given: [subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}", PrivateIpAddress: 10.0.1.10, PrivateIpAddresses: [{PrivateIpAddress: 10.0.1.11,
             Primary: true}]}
      fails: InvalidParameterValue

- id: eni-counted-prefixes
  rule: A count gives that many prefixes.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateNetworkInterface in the model of EC2
  given: [subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}", Ipv4PrefixCount: 2}
      expect: {"length(NetworkInterface.Ipv4Prefixes)": 2}

- id: instance-efa-on-a-small-type
  rule: Few types take an Elastic Fabric Adapter.
  basis: report
  source: https://github.com/devopsacademyau/academy/pull/277
  given: [subnet_a, image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro,
             NetworkInterfaces: [{DeviceIndex: 0, SubnetId: "${subnet_a}", InterfaceType: efa}]}
      fails: [InvalidParameterValue, InvalidParameterCombination]

- id: instance-efa-on-a-large-type
  rule: c5n.18xlarge takes one.
  basis: report
  source: https://github.com/devopsacademyau/academy/pull/277
  given: [subnet_a, image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: c5n.18xlarge,
             NetworkInterfaces: [{DeviceIndex: 0, SubnetId: "${subnet_a}", InterfaceType: efa}]}

- id: instance-role-in-place-of-a-profile
  rule: A role's name is no instance profile.
  basis: report
  source: https://github.com/machulav/ec2-github-runner/issues/132
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro,
             IamInstanceProfile: {Name: runner}}
      fails: InvalidParameterValue

- id: instance-profile-without-a-role
  rule: A profile that has no role can be launched with.
  basis: report
  source: https://github.com/cattle-ops/terraform-aws-gitlab-runner/pull/609
  given: [image]
  steps:
    - call: iam.CreateInstanceProfile
      with: {InstanceProfileName: runner}
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro,
             IamInstanceProfile: {Name: runner}}

- id: instance-profile-arn-unknown
  rule: An association needs a profile that exists.
  basis: report
  source: https://github.com/lacework/go-sdk/pull/1045
  given: [instance]
  steps:
    - call: ec2.AssociateIamInstanceProfile
      with: {InstanceId: "${instance}",
             IamInstanceProfile: {Arn: "arn:aws:iam::123456789012:instance-profile/absent"}}
      fails: InvalidParameterValue

- id: instance-image-without-ena
  rule: A Nitro type needs an image with ENA.
  basis: report
  source: https://github.com/LeanerCloud/AutoSpotting/issues/314
  steps:
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8}
      keep: {vol: "VolumeId"}
    - call: ec2.CreateSnapshot
      with: {VolumeId: "${vol}"}
      keep: {snap: "SnapshotId"}
    - call: ec2.RegisterImage
      with: {Name: golden, RootDeviceName: /dev/xvda, BlockDeviceMappings: [{DeviceName: /dev/xvda,
             Ebs: {SnapshotId: "${snap}"}}], Architecture: x86_64, VirtualizationType: hvm}
      keep: {image: "ImageId"}
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro}
      fails: InvalidParameterCombination

- id: spot-one-time-that-stops
  rule: A one-time request cannot stop its instance.
  basis: report
  source: https://github.com/harmony-one/harmony-ops/issues/285
  given: [image]
  steps:
    - call: ec2.RequestSpotInstances
      with: {Type: one-time, InstanceInterruptionBehavior: stop, LaunchSpecification: {ImageId: "${image}",
             InstanceType: t3.micro}}
      fails: InvalidParameterCombination

- id: spot-persistent-that-terminates
  rule: RunInstances takes a persistent request only if it stops or hibernates.
  basis: docs
  source: botocore 1.45.8, the documentation of RunInstances in the model of EC2
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro,
             InstanceMarketOptions: {MarketType: spot, SpotOptions: {SpotInstanceType: persistent}}}
      fails: InvalidParameterCombination

- id: spot-persistent-that-stops
  rule: A persistent request may stop its instance.
  basis: report
  source: https://github.com/aws/aws-sdk-ruby/issues/1798
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro,
             InstanceMarketOptions: {MarketType: spot, SpotOptions: {SpotInstanceType: persistent,
             InstanceInterruptionBehavior: stop}}}

- id: spot-request-shows-a-price
  rule: A request that names no price shows one.
  basis: peer-test
  source: terraform-provider-aws at 1a5174b137, TestAccEC2Instance_basicWithSpot
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro,
             InstanceMarketOptions: {MarketType: spot}}
    - call: ec2.DescribeSpotInstanceRequests
      expect: {"type(SpotInstanceRequests[0].SpotPrice)": string}

- id: spot-instance-protected
  rule: A spot instance has no termination protection.
  basis: docs
  source: botocore 1.45.8, the documentation of ModifyInstanceAttribute in the model of EC2
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro,
             InstanceMarketOptions: {MarketType: spot}}
      keep: {i: "Instances[0].InstanceId"}
    - call: ec2.ModifyInstanceAttribute
      with: {InstanceId: "${i}", DisableApiTermination: {Value: true}}
      fails: UnsupportedOperation

- id: instance-hibernation-with-an-enclave
  rule: The two exclude each other.
  basis: docs
  source: botocore 1.45.8, the documentation of RunInstances in the model of EC2
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: m5.xlarge,
             HibernationOptions: {Configured: true}, EnclaveOptions: {Enabled: true}}
      fails: InvalidParameterCombination

- id: instance-subnet-beside-interfaces
  rule: With interfaces, the subnet is theirs to name.
  basis: docs
  source: botocore 1.45.8, the documentation of RunInstances in the model of EC2
  given: [subnet_a, image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro, SubnetId: "${subnet_a}",
             NetworkInterfaces: [{DeviceIndex: 0}]}
      fails: InvalidParameterCombination

- id: instance-public-address-with-two-interfaces
  rule: Only a lone interface gets a public address.
  basis: docs
  source: botocore 1.45.8, the documentation of RunInstances in the model of EC2
  given: [subnet_a, image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", MinCount: 1, MaxCount: 1, InstanceType: t3.micro,
             NetworkInterfaces: [{DeviceIndex: 0, SubnetId: "${subnet_a}", AssociatePublicIpAddress: true},
             {DeviceIndex: 1, SubnetId: "${subnet_a}"}]}
      fails: InvalidParameterCombination

- id: instances-with-one-address
  rule: An address is for one instance.
  basis: docs
  source: botocore 1.45.8, the documentation of RunInstances in the model of EC2
  given: [subnet_a, image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 2, MaxCount: 2, SubnetId: "${subnet_a}",
             PrivateIpAddress: 10.0.1.10}
      fails: InvalidParameterCombination

- id: instance-without-an-image
  rule: An image is named, here or in a template.
  basis: report
  source: https://github.com/open-duelyst/duelyst/issues/283
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {InstanceType: t3.micro}}
    - call: ec2.RunInstances
      with: {MinCount: 1, MaxCount: 1, LaunchTemplate: {LaunchTemplateName: web}}
      fails: MissingParameter

- id: instance-stop-protection-bars-termination
  rule: Stop protection also bars termination.
  basis: peer-test
  source: https://github.com/cloud-custodian/cloud-custodian/tree/df800e9e94d0860e0d8fbfebd9bc5b9b2d50367d/tests/data/placebo/test_ec2_stop_with_protection_enabled_ephemeral
  given: [instance]
  steps:
    - call: ec2.ModifyInstanceAttribute
      with: {InstanceId: "${instance}", DisableApiStop: {Value: true}}
    - call: ec2.TerminateInstances
      with: {InstanceIds: ["${instance}"]}
      fails: OperationNotPermitted

- id: instances-filtered-by-documented-names
  rule: Every documented filter is taken.
  basis: docs
  source: botocore 1.45.8, the documentation of DescribeInstances in the model of EC2
  given: [instance]
  steps:
    - call: ec2.DescribeInstances
      with: {Filters: [{Name: network-performance-options.bandwidth-weighting, Values: [default]},
             {Name: metadata-options.http-protocol-ipv4, Values: [enabled]}]}
      expect: {"length(Reservations)": 1}

- id: launch-template-without-data
  rule: A template has some data.
  basis: report
  source: https://github.com/awsdocs/aws-cloudformation-user-guide/pull/453
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {}}
      fails: MissingParameter

- id: launch-template-image-name-as-id
  rule: An image's ID is well formed.
  basis: recall
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: ubuntu-22.04}}
      fails: InvalidAMIID.Malformed

- id: launch-template-image-from-a-parameter
  rule: A template may name an SSM parameter.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateLaunchTemplate in the model of EC2
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: "resolve:ssm:/golden"}}

- id: launch-template-is-checked-at-launch
  rule: A device without a name passes in a template.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/10169
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {BlockDeviceMappings: [{Ebs: {VolumeSize: 10}}]}}

- id: launch-template-groups-beside-interfaces
  rule: The template is taken, though nothing can be launched from it.
  basis: report
  source: https://github.com/traveloka/terraform-aws-autoscaling/issues/38
  given: [group]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {SecurityGroupIds: ["${group}"],
             NetworkInterfaces: [{DeviceIndex: 0}]}}

- id: launch-template-type-and-requirements
  rule: A type and requirements exclude each other.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateLaunchTemplate in the model of EC2
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {InstanceType: t3.micro,
             InstanceRequirements: {VCpuCount: {Min: 1}, MemoryMiB: {Min: 512}}}}
      fails: InvalidParameterCombination

- id: launch-template-tagged-as-an-instance
  rule: The template's own tags have its type.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateLaunchTemplate in the model of EC2
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {InstanceType: t3.micro},
             TagSpecifications: [{ResourceType: instance, Tags: [{Key: a, Value: b}]}]}
      fails: InvalidParameterValue

- id: volume-initialized-too-slowly
  rule: The rate is from 100 to 300 MiB/s.
  basis: docs
  source: botocore 1.45.8, the documentation of RunInstances in the model of EC2
  steps:
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8}
      keep: {vol: "VolumeId"}
    - call: ec2.CreateSnapshot
      with: {VolumeId: "${vol}"}
      keep: {snap: "SnapshotId"}
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8, SnapshotId: "${snap}", VolumeInitializationRate: 50}
      fails: InvalidParameterValue

- id: volume-zone-by-name-and-id
  rule: A zone is named once.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateVolume in the model of EC2
  steps:
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8, AvailabilityZoneId: use1-az1}
      fails: InvalidParameterCombination

- id: volume-gp3-at-its-fastest
  rule: gp3 goes up to 80,000 IOPS and 2,000 MiB/s.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateVolume in the model of EC2
  steps:
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 200, VolumeType: gp3, Iops: 80000, Throughput: 2000}

- id: volume-gp3-too-fast
  rule: Throughput ends at 2,000 MiB/s.
  basis: docs
  source: botocore 1.45.8, the documentation of CreateVolume in the model of EC2
  steps:
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 200, VolumeType: gp3, Iops: 80000, Throughput: 2001}
      fails: InvalidParameterValue

- id: image-with-the-default-key-shared
  rule: An image under AWS's key cannot be shared.
  basis: report
  source: https://github.com/DataDog/stratus-red-team/issues/109
  steps:
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8, Encrypted: true}
      keep: {vol: "VolumeId"}
    - call: ec2.CreateSnapshot
      with: {VolumeId: "${vol}"}
      keep: {snap: "SnapshotId"}
    - call: ec2.RegisterImage
      with: {Name: golden, RootDeviceName: /dev/xvda, BlockDeviceMappings: [{DeviceName: /dev/xvda,
             Ebs: {SnapshotId: "${snap}"}}]}
      keep: {image: "ImageId"}
    - call: ec2.ModifyImageAttribute
      with: {ImageId: "${image}", LaunchPermission: {Add: [{UserId: "111122223333"}]}}
      fails: InvalidParameter

- id: image-encrypted-made-public
  rule: An encrypted image cannot be public.
  basis: report
  source: https://github.com/opendevstack/ods-core/issues/1062
  steps:
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8, Encrypted: true}
      keep: {vol: "VolumeId"}
    - call: ec2.CreateSnapshot
      with: {VolumeId: "${vol}"}
      keep: {snap: "SnapshotId"}
    - call: ec2.RegisterImage
      with: {Name: golden, RootDeviceName: /dev/xvda, BlockDeviceMappings: [{DeviceName: /dev/xvda,
             Ebs: {SnapshotId: "${snap}"}}]}
      keep: {image: "ImageId"}
    - call: ec2.ModifyImageAttribute
      with: {ImageId: "${image}", LaunchPermission: {Add: [{Group: all}]}}
      fails: UnsupportedOperation

- id: image-with-its-own-key-shared
  rule: An image under the account's key can be shared.
  basis: report
  source: https://github.com/hashicorp/packer/pull/4023
  steps:
    - call: kms.CreateKey
      keep: {key: "KeyMetadata.Arn"}
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8, Encrypted: true, KmsKeyId: "${key}"}
      keep: {vol: "VolumeId"}
    - call: ec2.CreateSnapshot
      with: {VolumeId: "${vol}"}
      keep: {snap: "SnapshotId"}
    - call: ec2.RegisterImage
      with: {Name: golden, RootDeviceName: /dev/xvda, BlockDeviceMappings: [{DeviceName: /dev/xvda,
             Ebs: {SnapshotId: "${snap}"}}]}
      keep: {image: "ImageId"}
    - call: ec2.ModifyImageAttribute
      with: {ImageId: "${image}", LaunchPermission: {Add: [{UserId: "111122223333"}]}}

- id: snapshot-encrypted-by-default-shared
  rule: Default encryption uses AWS's key, which cannot be shared.
  basis: report
  source: https://github.com/hashicorp/packer/issues/7499
  steps:
    - call: ec2.EnableEbsEncryptionByDefault
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8}
      keep: {vol: "VolumeId"}
    - call: ec2.CreateSnapshot
      with: {VolumeId: "${vol}"}
      keep: {snap: "SnapshotId"}
    - call: ec2.ModifySnapshotAttribute
      with: {SnapshotId: "${snap}", CreateVolumePermission: {Add: [{UserId: "111122223333"}]}}
      fails: OperationNotPermitted

- id: image-copy-key-without-encryption
  rule: A key needs Encrypted.
  basis: docs
  source: botocore 1.45.8, the documentation of CopyImage in the model of EC2
  given: [image]
  steps:
    - call: kms.CreateKey
      keep: {key: "KeyMetadata.Arn"}
    - call: ec2.CopyImage
      with: {Name: copy, SourceImageId: "${image}", SourceRegion: us-east-1, KmsKeyId: "${key}"}
      fails: InvalidParameterDependency

- id: share-has-its-defaults
  rule: A new share is active, and allows outside principals.
  basis: peer-test
  source: https://github.com/cloud-custodian/cloud-custodian, the recorded replies of ram.GetResourceShares
  steps:
    - call: ram.CreateResourceShare
      with: {name: network}
    - call: ram.GetResourceShares
      with: {resourceOwner: SELF}
      expect: {"resourceShares[0].status": ACTIVE, "resourceShares[0].featureSet": STANDARD, "resourceShares[0].allowExternalPrincipals": true, "resourceShares[0].tags": null}

- id: share-principal-leaves
  rule: The reply to a disassociation shows it under way.
  basis: peer-test
  source: https://github.com/cloud-custodian/cloud-custodian, the recorded replies of ram.DisassociateResourceShare
  steps:
    - call: ram.CreateResourceShare
      with: {name: network, principals: ["111122223333"]}
      keep: {share: "resourceShare.resourceShareArn"}
    - call: ram.DisassociateResourceShare
      with: {resourceShareArn: "${share}", principals: ["111122223333"]}
      expect: {"resourceShareAssociations[0].status": DISASSOCIATING}

- id: db-ceiling-equal-to-its-size
  rule: A new database's ceiling lies above its size.
  basis: report
  source: https://github.com/ministryofjustice/cloud-platform-environments/pull/7483
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, DBInstanceClass: db.t3.micro, AllocatedStorage: 20, MasterUsername: app,
             MasterUserPassword: long-enough-1, Engine: postgres, MaxAllocatedStorage: 20}
      fails: InvalidParameterCombination

- id: db-ceiling-barely-above-its-size
  rule: The ceiling is at least a tenth more.
  basis: report
  source: https://github.com/ministryofjustice/cloud-platform-environments/pull/24422
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, DBInstanceClass: db.t3.micro, AllocatedStorage: 20, MasterUsername: app,
             MasterUserPassword: long-enough-1, Engine: postgres, MaxAllocatedStorage: 21}
      fails: InvalidParameterCombination

- id: db-ceiling-a-tenth-above-its-size
  rule: A tenth more is enough.
  basis: report
  source: https://github.com/ministryofjustice/cloud-platform-environments/pull/15253
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, DBInstanceClass: db.t3.micro, AllocatedStorage: 20, MasterUsername: app,
             MasterUserPassword: long-enough-1, Engine: postgres, MaxAllocatedStorage: 22}
      expect: {"DBInstance.MaxAllocatedStorage": 22}

- id: db-small-gp3-modified-with-iops
  rule: Small gp3 storage takes no IOPS, even the baseline.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/pull/28243
  given: [db]
  steps:
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: "${db}", StorageType: gp3, AllocatedStorage: 30, Iops: 3000,
             ApplyImmediately: true}
      fails: InvalidParameterCombination

- id: db-small-gp3-grown
  rule: Small gp3 storage grows without them.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/pull/28243
  given: [db]
  steps:
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: "${db}", StorageType: gp3, AllocatedStorage: 30, ApplyImmediately: true}

- id: db-t2-with-mysql-8
  rule: db.t2.micro is withdrawn.
  basis: report
  source: https://github.com/elastic/beats/issues/38473
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, Engine: mysql, DBInstanceClass: db.t2.micro, AllocatedStorage: 20,
             MasterUsername: app, MasterUserPassword: long-enough-1}
      fails: InvalidParameterCombination

- id: db-downgraded
  rule: A version only goes up.
  basis: report
  source: https://github.com/ministryofjustice/cloud-platform-environments/pull/24893
  given: [db]
  steps:
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: "${db}", EngineVersion: "15", AllowMajorVersionUpgrade: true}
      fails: InvalidParameterCombination

- id: db-mysql-skips-a-major-version
  rule: MySQL 5.7 goes to 8.0 first.
  basis: recall
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, DBInstanceClass: db.t3.micro, AllocatedStorage: 20, MasterUsername: app,
             MasterUserPassword: long-enough-1, Engine: mysql, EngineVersion: "5.7"}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: x, EngineVersion: "8.4", AllowMajorVersionUpgrade: true}
      fails: InvalidParameterCombination

- id: db-orderable-options-of-an-unknown-version
  rule: The version has to exist.
  basis: report
  source: https://github.com/turbot/steampipe-plugin-aws/pull/2085
  steps:
    - call: rds.DescribeOrderableDBInstanceOptions
      with: {Engine: postgres, EngineVersion: "13.7"}
      fails: InvalidParameterCombination

- id: db-user-name-of-25-characters
  rule: The limit of 16 is not enforced.
  basis: report
  source: https://github.com/floci-io/floci/issues/3729
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, Engine: postgres, DBInstanceClass: db.t3.micro, AllocatedStorage: 20,
             MasterUsername: application_db_admin_user, MasterUserPassword: long-enough-1}

- id: db-name-with-an-underscore
  rule: A database's name may have underscores.
  basis: report
  source: https://github.com/aws-cloudformation/aws-cloudformation-resource-providers-rds/pull/46
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, DBInstanceClass: db.t3.micro, AllocatedStorage: 20, MasterUsername: app,
             MasterUserPassword: long-enough-1, Engine: mysql, DBName: my_app}

- id: db-name-a-word-of-sql
  rule: A reserved word is no name.
  basis: recall
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, DBInstanceClass: db.t3.micro, AllocatedStorage: 20, MasterUsername: app,
             MasterUserPassword: long-enough-1, Engine: postgres, DBName: check}
      fails: InvalidParameterValue

- id: cluster-user-admin-on-postgresql
  rule: PostgreSQL reserves admin.
  basis: report
  source: https://github.com/aws-cloudformation/cfn-lint/pull/4425
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, Engine: aurora-postgresql, MasterUsername: admin,
             MasterUserPassword: long-enough-1}
      fails: InvalidParameterValue

- id: cluster-user-admin-on-mysql
  rule: MySQL does not.
  basis: report
  source: https://github.com/aws-cloudformation/cfn-lint/pull/4425
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, Engine: aurora-mysql, MasterUsername: admin, MasterUserPassword: long-enough-1}

- id: cluster-user-rdsadmin
  rule: RDS reserves rdsadmin on every engine.
  basis: report
  source: https://github.com/aws-cloudformation/cfn-lint/pull/4425
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, Engine: aurora-mysql, MasterUsername: rdsadmin,
             MasterUserPassword: long-enough-1}
      fails: InvalidParameterValue

- id: cluster-user-postgres
  rule: The name postgres is free.
  basis: report
  source: https://github.com/aws-cloudformation/cfn-lint/pull/4425
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, Engine: aurora-postgresql, MasterUsername: postgres,
             MasterUserPassword: long-enough-1}

- id: cluster-without-a-user
  rule: A cluster has a master user.
  basis: report
  source: https://github.com/aws-cloudformation/cfn-lint/issues/4070
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, Engine: aurora-postgresql, MasterUserPassword: long-enough-1}
      fails: InvalidParameterValue

- id: cluster-member-encrypted-alone
  rule: A member is encrypted only if its cluster is.
  basis: report
  source: https://github.com/aws-cloudformation/cfn-lint/issues/4070
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: aurora-postgresql}
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: one, DBClusterIdentifier: c, Engine: aurora-postgresql,
             DBInstanceClass: db.r6g.large, StorageEncrypted: true}
      fails: [InvalidParameterValue, InvalidParameterCombination]

- id: cluster-member-encrypted-too
  rule: A member may repeat its cluster's encryption.
  basis: report
  source: https://github.com/aws-cloudformation/cfn-lint/issues/4070
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: aurora-postgresql, StorageEncrypted: true}
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: one, DBClusterIdentifier: c, Engine: aurora-postgresql,
             DBInstanceClass: db.r6g.large, StorageEncrypted: true}

- id: cluster-aurora-with-a-class
  rule: Aurora's instances have the class.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/30596
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: aurora-postgresql, DBClusterInstanceClass: db.r6g.large}
      fails: InvalidParameterCombination

- id: cluster-multi-az-with-an-instance
  rule: A Multi-AZ DB cluster makes its own instances.
  basis: report
  source: https://github.com/cloudposse/terraform-aws-rds-cluster/issues/206
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1, Engine: postgres,
             DBClusterInstanceClass: db.m5d.large, AllocatedStorage: 100, StorageType: io1, Iops: 1000}
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: one, DBClusterIdentifier: c, Engine: postgres, DBInstanceClass: db.m5d.large}
      fails: InvalidParameterValue

- id: cluster-serverless-v1
  rule: Serverless v1 is withdrawn.
  basis: report
  source: https://github.com/cloudposse/terraform-aws-rds-cluster/issues/68
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1, Engine: aurora-mysql,
             EngineMode: serverless}
      fails: InvalidParameterValue

- id: cluster-multimaster
  rule: Multi-master is withdrawn.
  basis: report
  source: https://github.com/hashicorp/terraform/issues/25268
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: aurora-postgresql, EngineMode: multimaster}
      fails: InvalidParameterValue

- id: cluster-member-backups-changed
  rule: Backups are the cluster's to change.
  basis: report
  source: https://github.com/Optum/dce/issues/244
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: aurora-postgresql}
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: one, DBClusterIdentifier: c, Engine: aurora-postgresql,
             DBInstanceClass: db.r6g.large}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: one, BackupRetentionPeriod: 0}
      fails: InvalidParameterCombination

- id: cluster-backtrack-too-long
  rule: Backtrack reaches 72 hours.
  basis: docs
  source: botocore 1.45.8, the documentation of ModifyDBCluster in the model of RDS
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1, Engine: aurora-mysql,
             BacktrackWindow: 259201}
      fails: InvalidParameterValue

- id: cluster-backtrack-at-the-limit
  rule: 72 hours are allowed.
  basis: docs
  source: botocore 1.45.8, the documentation of ModifyDBCluster in the model of RDS
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1, Engine: aurora-mysql,
             BacktrackWindow: 259200}
      expect: {"DBCluster.BacktrackWindow": 259200}

- id: cluster-rotation-left-pending
  rule: A rotation is applied at once.
  basis: docs
  source: botocore 1.45.8, the documentation of ModifyDBCluster in the model of RDS
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, Engine: aurora-postgresql, MasterUsername: app, ManageMasterUserPassword: true}
    - call: rds.ModifyDBCluster
      with: {DBClusterIdentifier: c, RotateMasterUserPassword: true}
      fails: [InvalidParameterValue, InvalidParameterCombination]

- id: cluster-advanced-insights-alone
  rule: The advanced mode needs Performance Insights.
  basis: docs
  source: botocore 1.45.8, the documentation of ModifyDBCluster in the model of RDS
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: aurora-postgresql}
    - call: rds.ModifyDBCluster
      with: {DBClusterIdentifier: c, DatabaseInsightsMode: advanced}
      fails: InvalidParameterCombination

- id: cluster-advanced-insights
  rule: It needs them for 465 days.
  basis: docs
  source: botocore 1.45.8, the documentation of ModifyDBCluster in the model of RDS
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: aurora-postgresql}
    - call: rds.ModifyDBCluster
      with: {DBClusterIdentifier: c, DatabaseInsightsMode: advanced, EnablePerformanceInsights: true,
             PerformanceInsightsRetentionPeriod: 465}

- id: cluster-dual-stack-in-ipv4-subnets
  rule: DUAL needs subnets with both families.
  basis: docs
  source: botocore 1.45.8, the documentation of ModifyDBCluster in the model of RDS
  given: [db_subnets]
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: c, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: aurora-postgresql, DBSubnetGroupName: "${db_subnets}", NetworkType: DUAL}
      fails: NetworkTypeNotSupported

- id: db-mirrored-without-backups
  rule: SQL Server's Multi-AZ needs backups.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/pull/5613
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, Engine: sqlserver-se, LicenseModel: license-included,
             DBInstanceClass: db.m5.large, AllocatedStorage: 20, MasterUsername: app,
             MasterUserPassword: long-enough-1, MultiAZ: true, BackupRetentionPeriod: 0}
      fails: InvalidParameterValue

- id: db-mirrored-with-backups
  rule: With backups it is allowed.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/pull/5613
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: x, Engine: sqlserver-se, LicenseModel: license-included,
             DBInstanceClass: db.m5.large, AllocatedStorage: 20, MasterUsername: app,
             MasterUserPassword: long-enough-1, MultiAZ: true, BackupRetentionPeriod: 1}

- id: db-multi-az-waits-for-the-window
  rule: Without ApplyImmediately the change is pending.
  basis: report
  source: https://github.com/hashicorp/terraform/issues/10487
  given: [db]
  steps:
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: "${db}", MultiAZ: true}
    - call: rds.DescribeDBInstances
      expect: {"DBInstances[0].MultiAZ": false, "DBInstances[0].PendingModifiedValues.MultiAZ": true}

- id: db-replica-with-a-parameter-group
  rule: A PostgreSQL replica gets its group later.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/pull/38227
  given: [db]
  steps:
    - call: rds.CreateDBInstanceReadReplica
      with: {DBInstanceIdentifier: copy, SourceDBInstanceIdentifier: "${db}",
             DBParameterGroupName: default.postgres17}
      fails: InvalidParameterCombination

- id: db-replica-with-a-final-snapshot
  rule: A replica has no final snapshot.
  basis: report
  source: https://github.com/cloud-custodian/cloud-custodian/issues/417
  given: [db]
  steps:
    - call: rds.CreateDBInstanceReadReplica
      with: {DBInstanceIdentifier: copy, SourceDBInstanceIdentifier: "${db}"}
    - call: rds.DeleteDBInstance
      with: {DBInstanceIdentifier: copy, FinalDBSnapshotIdentifier: last}
      fails: InvalidParameterCombination

- id: db-deployment-name-taken
  rule: A deployment's name is unique.
  basis: report
  source: https://github.com/crossplane-contrib/provider-upjet-aws/issues/1430
  given: [db]
  steps:
    - call: rds.CreateBlueGreenDeployment
      with: {BlueGreenDeploymentName: next, Source: "${db_arn}"}
    - call: rds.CreateBlueGreenDeployment
      with: {BlueGreenDeploymentName: next, Source: "${db_arn}"}
      fails: BlueGreenDeploymentAlreadyExistsFault

- id: db-snapshot-shows-its-target
  rule: A snapshot lies in the region.
  basis: peer-test
  source: https://github.com/cloud-custodian/cloud-custodian, the recorded replies of rds.DescribeDBSnapshots
  given: [db]
  steps:
    - call: rds.DescribeDBSnapshots
      expect: {"DBSnapshots[0].SnapshotTarget": region}

- id: db-default-parameter-group-changed
  rule: A default group is fixed.
  basis: report
  source: https://github.com/ankane/pghero/issues/66
  given: [db]
  steps:
    - call: rds.ModifyDBParameterGroup
      with: {DBParameterGroupName: default.postgres17, Parameters: [{ParameterName: work_mem, ParameterValue: "4096",
             ApplyMethod: immediate}]}
      fails: InvalidParameterValue

- id: db-mysql-parameter-in-a-postgresql-cluster-group
  rule: A parameter belongs to its family.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/522
  steps:
    - call: rds.CreateDBClusterParameterGroup
      with: {DBClusterParameterGroupName: pg, DBParameterGroupFamily: aurora-postgresql16, Description: pg}
    - call: rds.ModifyDBClusterParameterGroup
      with: {DBClusterParameterGroupName: pg, Parameters: [{ParameterName: character_set_server, ParameterValue: utf8,
             ApplyMethod: immediate}]}
      fails: InvalidParameterValue

- id: db-force-ssl-on-mysql
  rule: Only PostgreSQL and SQL Server have rds.force_ssl.
  basis: report
  source: https://github.com/hashicorp/terraform/issues/10514
  steps:
    - call: rds.CreateDBParameterGroup
      with: {DBParameterGroupName: pg, Description: pg, DBParameterGroupFamily: aurora-mysql8.0}
    - call: rds.ModifyDBParameterGroup
      with: {DBParameterGroupName: pg, Parameters: [{ParameterName: rds.force_ssl, ParameterValue: "1",
             ApplyMethod: pending-reboot}]}
      fails: InvalidParameterValue

- id: db-option-with-a-port-and-no-group
  rule: An option that listens needs a security group.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/33041
  steps:
    - call: rds.CreateOptionGroup
      with: {OptionGroupName: og, OptionGroupDescription: og, EngineName: sqlserver-se, MajorEngineVersion: "15.00"}
    - call: rds.ModifyOptionGroup
      with: {OptionGroupName: og, OptionsToInclude: [{OptionName: MSDTC, Port: 5000}]}
      fails: InvalidParameterValue

- id: db-option-with-a-port-and-a-group
  rule: With one it is taken.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/33041
  given: [group]
  steps:
    - call: rds.CreateOptionGroup
      with: {OptionGroupName: og, OptionGroupDescription: og, EngineName: sqlserver-se, MajorEngineVersion: "15.00"}
    - call: rds.ModifyOptionGroup
      with: {OptionGroupName: og, OptionsToInclude: [{OptionName: MSDTC, Port: 5000,
             VpcSecurityGroupMemberships: ["${group}"], OptionSettings: [{Name: AUTHENTICATION, Value: MUTUAL}]}]}

- id: db-option-without-its-version
  rule: OEM_AGENT needs a version.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/3841
  given: [group]
  steps:
    - call: rds.CreateOptionGroup
      with: {OptionGroupName: og, OptionGroupDescription: og, EngineName: oracle-ee, MajorEngineVersion: "19"}
    - call: rds.ModifyOptionGroup
      with: {OptionGroupName: og, OptionsToInclude: [{OptionName: OEM_AGENT, Port: 3872,
             VpcSecurityGroupMemberships: ["${group}"]}]}
      fails: InvalidParameterCombination

- id: db-option-setting-in-lower-case
  rule: A setting's name is in capitals.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/238
  steps:
    - call: rds.CreateOptionGroup
      with: {OptionGroupName: og, OptionGroupDescription: og, EngineName: sqlserver-ex, MajorEngineVersion: "15.00"}
    - call: rds.ModifyOptionGroup
      with: {OptionGroupName: og, OptionsToInclude: [{OptionName: SQLSERVER_BACKUP_RESTORE,
             OptionSettings: [{Name: iam_role_arn, Value: x}]}]}
      fails: InvalidParameterValue

- id: db-option-without-settings
  rule: The audit plugin needs no setting.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-rds/issues/63
  steps:
    - call: rds.CreateOptionGroup
      with: {OptionGroupName: og, OptionGroupDescription: og, EngineName: mysql, MajorEngineVersion: "8.0"}
    - call: rds.ModifyOptionGroup
      with: {OptionGroupName: og, OptionsToInclude: [{OptionName: MARIADB_AUDIT_PLUGIN}]}
