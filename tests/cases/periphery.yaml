# Fleets, IPAM, Client VPN and other resources beside the core, and limits and defaults.

- id: fleet-defaults
  rule: A fleet is of type maintain, and terminates excess capacity.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/ec2/ec2_fleet_test.go
  given: [image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: "${image}", InstanceType: t3.micro}}
    - call: ec2.CreateFleet
      with: {LaunchTemplateConfigs: [{LaunchTemplateSpecification: {LaunchTemplateName: web, Version: "1"}}],
             TargetCapacitySpecification: {TotalTargetCapacity: 0, DefaultTargetCapacityType: spot}}
    - call: ec2.DescribeFleets
      expect: {"Fleets[0].Type": maintain, "Fleets[0].ExcessCapacityTerminationPolicy": termination}

- id: instant-fleet-lists-its-instances
  rule: An instant fleet shows the instances that it launched.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/ec2/ec2_fleet_test.go
  given: [image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: "${image}", InstanceType: t3.micro}}
    - call: ec2.CreateFleet
      with: {LaunchTemplateConfigs: [{LaunchTemplateSpecification: {LaunchTemplateName: web, Version: "1"}}],
             TargetCapacitySpecification: {TotalTargetCapacity: 2, DefaultTargetCapacityType: spot}, Type: instant}
    - call: ec2.DescribeFleets
      expect: {"length(Fleets[0].Instances[0].InstanceIds)": 2}

- id: fleet-takes-an-existing-interface
  rule: A fleet accepts a template that asks to delete an existing interface on termination.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/ec2/ec2_fleet_test.go
  given: [image, subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}"}
      keep: {interface: NetworkInterface.NetworkInterfaceId}
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: "${image}", InstanceType: t3.micro,
             NetworkInterfaces: [{DeviceIndex: 0, NetworkInterfaceId: "${interface}", DeleteOnTermination: true}]}}
    - call: ec2.CreateFleet
      with: {LaunchTemplateConfigs: [{LaunchTemplateSpecification: {LaunchTemplateName: web, Version: "1"}}],
             TargetCapacitySpecification: {TotalTargetCapacity: 1, DefaultTargetCapacityType: spot}}
    - call: ec2.DescribeFleets
      expect: {"Fleets[0].FleetState": active}

- id: fleet-needs-its-template
  rule: A fleet's launch template exists.
  basis: recall
  steps:
    - call: ec2.CreateFleet
      with: {LaunchTemplateConfigs: [{LaunchTemplateSpecification: {LaunchTemplateName: web, Version: "1"}}],
             TargetCapacitySpecification: {TotalTargetCapacity: 0, DefaultTargetCapacityType: spot}}
      fails: InvalidLaunchTemplateName.NotFoundException

- id: fleet-tags-its-instances
  rule: The instances of a fleet have a tag that names it.
  basis: recall
  given: [image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: "${image}", InstanceType: t3.micro}}
    - call: ec2.CreateFleet
      with: {LaunchTemplateConfigs: [{LaunchTemplateSpecification: {LaunchTemplateName: web, Version: "1"}}],
             TargetCapacitySpecification: {TotalTargetCapacity: 1, DefaultTargetCapacityType: spot}}
    - call: ec2.DescribeInstances
      with: {Filters: [{Name: tag-key, Values: ["aws:ec2:fleet-id"]}]}
      expect: {"Reservations[].Instances[].InstanceLifecycle": [spot]}

- id: only-a-maintained-fleet-changes
  rule: A fleet of type request cannot be modified.
  basis: recall
  given: [image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: "${image}", InstanceType: t3.micro}}
    - call: ec2.CreateFleet
      with: {LaunchTemplateConfigs: [{LaunchTemplateSpecification: {LaunchTemplateName: web, Version: "1"}}],
             TargetCapacitySpecification: {TotalTargetCapacity: 0, DefaultTargetCapacityType: spot}, Type: request}
      keep: {fleet: FleetId}
    - call: ec2.ModifyFleet
      with: {FleetId: "${fleet}", TargetCapacitySpecification: {TotalTargetCapacity: 1}}
      fails: Unsupported

- id: spot-fleet-role-is-an-arn
  rule: A Spot Fleet's role is given by its ARN.
  basis: recall
  given: [image]
  steps:
    - call: ec2.RequestSpotFleet
      with: {SpotFleetRequestConfig: {IamFleetRole: fleet, TargetCapacity: 1, LaunchSpecifications: [{ImageId: "${image}"}]}}
      fails: InvalidSpotFleetRequestConfig

- id: ipam-pool-has-no-locale
  rule: A pool that names no locale shows None, and does not import.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/ec2/ipam_pool_test.go
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4}
      expect: {IpamPool.Locale: None, IpamPool.AutoImport: false}

- id: ipam-pool-says-that-it-was-modified
  rule: A modified pool stays in the state modify-complete.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/ec2/ipam_pool_test.go
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4}
      keep: {pool: IpamPool.IpamPoolId}
    - call: ec2.ModifyIpamPool
      with: {IpamPoolId: "${pool}", Description: x}
    - call: ec2.DescribeIpamPools
      expect: {"IpamPools[0].State": modify-complete}

- id: one-ipam-in-a-region
  rule: A region has one IPAM.
  basis: recall
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      fails: ResourceLimitExceeded

- id: ipam-locale-is-operated
  rule: A pool's locale is an operating region of its IPAM.
  basis: recall
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4, Locale: eu-west-1}
      fails: InvalidParameterValue

- id: ipam-with-pools-needs-cascade
  rule: An IPAM with pools is deleted only with Cascade.
  basis: recall
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4}
      keep: {pool: IpamPool.IpamPoolId}
    - call: ec2.DeleteIpam
      with: {IpamId: "${ipam}"}
      fails: DependencyViolation
    - call: ec2.DeleteIpam
      with: {IpamId: "${ipam}", Cascade: true}
    - call: ec2.DescribeIpamPools
      expect: {IpamPools: []}

- id: ipam-allocations-do-not-overlap
  rule: A block is allocated once.
  basis: recall
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4}
      keep: {pool: IpamPool.IpamPoolId}
    - call: ec2.ProvisionIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 172.2.0.0/16}
    - call: ec2.AllocateIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 172.2.0.0/24}
    - call: ec2.AllocateIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 172.2.0.0/28}
      fails: InvalidParameterValue

- id: ipam-allocation-is-in-the-pool
  rule: An allocation lies in the pool's blocks.
  basis: recall
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4}
      keep: {pool: IpamPool.IpamPoolId}
    - call: ec2.ProvisionIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 172.2.0.0/16}
    - call: ec2.AllocateIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 10.0.0.0/24}
      fails: InvalidParameterValue

- id: ipam-allocation-size
  rule: An allocation keeps to the pool's netmask lengths.
  basis: recall
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4, AllocationMinNetmaskLength: 24}
      keep: {pool: IpamPool.IpamPoolId}
    - call: ec2.ProvisionIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 172.2.0.0/16}
    - call: ec2.AllocateIpamPoolCidr
      with: {IpamPoolId: "${pool}", NetmaskLength: 20}
      fails: InvalidParameterValue

- id: ipam-preview-takes-nothing
  rule: A preview leaves its block free.
  basis: recall
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId, ipam: Ipam.IpamId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4}
      keep: {pool: IpamPool.IpamPoolId}
    - call: ec2.ProvisionIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 172.2.0.0/16}
    - call: ec2.AllocateIpamPoolCidr
      with: {IpamPoolId: "${pool}", NetmaskLength: 28, PreviewNextCidr: true}
    - call: ec2.AllocateIpamPoolCidr
      with: {IpamPoolId: "${pool}", NetmaskLength: 28}
      expect: {IpamPoolAllocation.Cidr: 172.2.0.0/28}

- id: client-vpn-defaults
  rule: A Client VPN endpoint listens on UDP 443, with sessions of 24 hours.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/ec2/vpnclient_endpoint_test.go
  given: [certificate]
  steps:
    - call: ec2.CreateClientVpnEndpoint
      with: {ClientCidrBlock: 10.8.0.0/22, ServerCertificateArn: "${certificate}", ConnectionLogOptions: {Enabled: false},
             AuthenticationOptions: [{Type: directory-service-authentication, ActiveDirectory: {DirectoryId: d-1234567890}}]}
      keep: {vpn: ClientVpnEndpointId}
    - call: ec2.DescribeClientVpnEndpoints
      expect: {"ClientVpnEndpoints[0].[TransportProtocol, VpnPort, SessionTimeoutHours]": [udp, 443, 24]}

- id: client-vpn-block-size
  rule: The block of the clients is from /12 to /22.
  basis: recall
  given: [certificate]
  steps:
    - call: ec2.CreateClientVpnEndpoint
      with: {ClientCidrBlock: 10.8.0.0/24, ServerCertificateArn: "${certificate}", ConnectionLogOptions: {Enabled: false},
             AuthenticationOptions: [{Type: directory-service-authentication, ActiveDirectory: {DirectoryId: d-1234567890}}]}
      fails: InvalidParameterValue

- id: client-vpn-groups-need-a-vpc
  rule: Security groups are named together with their VPC.
  basis: recall
  given: [certificate, group]
  steps:
    - call: ec2.CreateClientVpnEndpoint
      with: {ClientCidrBlock: 10.8.0.0/22, ServerCertificateArn: "${certificate}", ConnectionLogOptions: {Enabled: false},
             AuthenticationOptions: [{Type: directory-service-authentication, ActiveDirectory: {DirectoryId: d-1234567890}}], SecurityGroupIds: ["${group}"]}
      fails: InvalidParameterValue

- id: client-vpn-has-one-vpc
  rule: The target networks of an endpoint are in one VPC.
  basis: recall
  given: [certificate, subnet_a, other_subnet]
  steps:
    - call: ec2.CreateClientVpnEndpoint
      with: {ClientCidrBlock: 10.8.0.0/22, ServerCertificateArn: "${certificate}", ConnectionLogOptions: {Enabled: false},
             AuthenticationOptions: [{Type: directory-service-authentication, ActiveDirectory: {DirectoryId: d-1234567890}}]}
      keep: {vpn: ClientVpnEndpointId}
    - call: ec2.AssociateClientVpnTargetNetwork
      with: {ClientVpnEndpointId: "${vpn}", SubnetId: "${subnet_a}"}
    - call: ec2.AssociateClientVpnTargetNetwork
      with: {ClientVpnEndpointId: "${vpn}", SubnetId: "${other_subnet}"}
      fails: InvalidParameterValue

- id: client-vpn-holds-its-subnet
  rule: A target network cannot be deleted.
  basis: recall
  given: [certificate, subnet_a]
  steps:
    - call: ec2.CreateClientVpnEndpoint
      with: {ClientCidrBlock: 10.8.0.0/22, ServerCertificateArn: "${certificate}", ConnectionLogOptions: {Enabled: false},
             AuthenticationOptions: [{Type: directory-service-authentication, ActiveDirectory: {DirectoryId: d-1234567890}}]}
      keep: {vpn: ClientVpnEndpointId}
    - call: ec2.AssociateClientVpnTargetNetwork
      with: {ClientVpnEndpointId: "${vpn}", SubnetId: "${subnet_a}"}
    - call: ec2.DeleteSubnet
      with: {SubnetId: "${subnet_a}"}
      fails: DependencyViolation

- id: multicast-needs-support
  rule: A multicast domain's gateway has multicast support.
  basis: recall
  steps:
    - call: ec2.CreateTransitGateway
      keep: {tgw: TransitGateway.TransitGatewayId}
    - call: ec2.CreateTransitGatewayMulticastDomain
      with: {TransitGatewayId: "${tgw}"}
      fails: IncorrectState

- id: host-has-a-type-or-a-family
  rule: A Dedicated Host is for a type or a family, not both.
  basis: recall
  steps:
    - call: ec2.AllocateHosts
      with: {AvailabilityZone: us-east-1a, Quantity: 1, InstanceType: c5.large, InstanceFamily: c5}
      fails: InvalidParameterCombination

- id: local-zones-are-listed-on-request
  rule: A Local Zone that is not opted in to is listed only with AllAvailabilityZones.
  basis: recall
  steps:
    - call: ec2.DescribeAvailabilityZones
      with: {Filters: [{Name: zone-type, Values: [local-zone]}]}
      expect: {AvailabilityZones: []}
    - call: ec2.DescribeAvailabilityZones
      with: {AllAvailabilityZones: true, ZoneNames: [us-east-1-bos-1a]}
      expect: {"AvailabilityZones[0].OptInStatus": not-opted-in}

- id: vpc-keeps-showing-a-disassociated-block
  rule: A VPC still lists a block that was taken from it.
  basis: recall
  given: [vpc]
  steps:
    - call: ec2.AssociateVpcCidrBlock
      with: {VpcId: "${vpc}", CidrBlock: 10.1.0.0/16}
      keep: {block: CidrBlockAssociation.AssociationId}
    - call: ec2.DisassociateVpcCidrBlock
      with: {AssociationId: "${block}"}
    - call: ec2.DescribeVpcs
      with: {VpcIds: ["${vpc}"]}
      expect: {"Vpcs[0].CidrBlockAssociationSet[].CidrBlockState.State": [associated, disassociated]}

- id: nat-gateway-has-two-addresses
  rule: A public NAT gateway has at most two Elastic IPs.
  basis: recall
  given: [subnet_a, gateway, address]
  steps:
    - call: ec2.AllocateAddress
      keep: {second: AllocationId}
    - call: ec2.AllocateAddress
      keep: {third: AllocationId}
    - call: ec2.CreateNatGateway
      with: {SubnetId: "${subnet_a}", AllocationId: "${address}", SecondaryAllocationIds: ["${second}"]}
      keep: {nat: NatGateway.NatGatewayId}
    - call: ec2.AssociateNatGatewayAddress
      with: {NatGatewayId: "${nat}", AllocationIds: ["${third}"]}
      fails: NatGatewayLimitExceeded

- id: template-credits-on-a-fixed-type
  rule: A template's credit specification is passed over for a type that is not burstable.
  basis: recall
  given: [image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: "${image}", CreditSpecification: {CpuCredits: standard}}}
    - call: ec2.RunInstances
      with: {LaunchTemplate: {LaunchTemplateName: web}, InstanceType: m5.large, MinCount: 1, MaxCount: 1}

- id: spot-requests-are-filtered-by-subnet
  rule: DescribeSpotInstanceRequests takes the filters of network interfaces.
  basis: recall
  steps:
    - call: ec2.DescribeSpotInstanceRequests
      with: {Filters: [{Name: network-interface.subnet-id, Values: [subnet-1]}]}
      expect: {SpotInstanceRequests: []}

- id: burstable-class-is-not-offered-globally
  rule: A class that global databases refuse is not listed for them.
  basis: recall
  steps:
    - call: rds.DescribeOrderableDBInstanceOptions
      with: {Engine: aurora-mysql, DBInstanceClass: db.t4g.medium}
      expect: {"OrderableDBInstanceOptions[0].SupportsGlobalDatabases": false}

- id: oracle-lists-its-character-sets
  rule: An Oracle version shows its character sets and features.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/rds/engine_version_data_source_test.go
  steps:
    - call: rds.DescribeDBEngineVersions
      with: {Engine: oracle-ee, ListSupportedCharacterSets: true}
      expect: {"type(DBEngineVersions[0].DefaultCharacterSet.CharacterSetName)": string, "length(DBEngineVersions[0].SupportedFeatureNames) > `0`": true}

- id: certificate-has-a-thumbprint
  rule: A certificate authority shows a thumbprint.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/rds/certificate_data_source_test.go
  steps:
    - call: rds.DescribeCertificates
      expect: {"type(Certificates[0].Thumbprint)": string}

- id: events-of-a-source-need-its-type
  rule: A source of events is named together with its type.
  basis: recall
  steps:
    - call: rds.DescribeEvents
      with: {SourceIdentifier: app}
      fails: InvalidParameterCombination

- id: blue-green-needs-backups
  rule: The source of a blue/green deployment has automated backups.
  basis: recall
  given: [db]
  steps:
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: "${db}", BackupRetentionPeriod: 0, ApplyImmediately: true}
    - call: rds.CreateBlueGreenDeployment
      with: {BlueGreenDeploymentName: next, Source: "${db_arn}"}
      fails: SourceDatabaseNotSupportedFault

- id: vpn-tunnel-block-suits-the-inside-version
  rule: A tunnel has an IPv6 inside block only if its connection carries IPv6.
  basis: report
  source: https://github.com/ansible-collections/amazon.aws/issues/2546
  steps:
    - {call: ec2.CreateVpnGateway, with: {Type: ipsec.1}, keep: {gateway: VpnGateway.VpnGatewayId}}
    - {call: ec2.CreateCustomerGateway, with: {Type: ipsec.1, BgpAsn: 65000, PublicIp: 198.51.100.1}, keep: {customer: CustomerGateway.CustomerGatewayId}}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, VpnGatewayId: "${gateway}", CustomerGatewayId: "${customer}", Options: {TunnelOptions: [{TunnelInsideIpv6Cidr: "fd00::/126"}]}}
      fails: InvalidParameterCombination

- id: option-group-takes-the-vpc-of-its-groups
  rule: An option group whose option has a security group shows that group's VPC.
  basis: peer-test
  source: https://github.com/ansible-collections/amazon.aws/blob/main/tests/integration/targets/rds_option_group/tasks/main.yml
  given: [group]
  steps:
    - {call: rds.CreateOptionGroup, with: {OptionGroupName: app, EngineName: mysql, MajorEngineVersion: "8.0", OptionGroupDescription: app}}
    - call: rds.ModifyOptionGroup
      with: {OptionGroupName: app, OptionsToInclude: [{OptionName: MEMCACHED, Port: 11211, VpcSecurityGroupMemberships: ["${group}"]}]}
      expect: {OptionGroup.VpcId: "${vpc}"}

- id: trust-policy-size
  rule: A trust policy has at most 2,048 characters.
  basis: recall
  steps:
    - call: iam.CreateRole
      with:
        RoleName: app
        AssumeRolePolicyDocument: >-
          {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": [
          "arn:aws:iam::100000000000:root", "arn:aws:iam::100000000001:root", "arn:aws:iam::100000000002:root", "arn:aws:iam::100000000003:root",
          "arn:aws:iam::100000000004:root", "arn:aws:iam::100000000005:root", "arn:aws:iam::100000000006:root", "arn:aws:iam::100000000007:root",
          "arn:aws:iam::100000000008:root", "arn:aws:iam::100000000009:root", "arn:aws:iam::100000000010:root", "arn:aws:iam::100000000011:root",
          "arn:aws:iam::100000000012:root", "arn:aws:iam::100000000013:root", "arn:aws:iam::100000000014:root", "arn:aws:iam::100000000015:root",
          "arn:aws:iam::100000000016:root", "arn:aws:iam::100000000017:root", "arn:aws:iam::100000000018:root", "arn:aws:iam::100000000019:root",
          "arn:aws:iam::100000000020:root", "arn:aws:iam::100000000021:root", "arn:aws:iam::100000000022:root", "arn:aws:iam::100000000023:root",
          "arn:aws:iam::100000000024:root", "arn:aws:iam::100000000025:root", "arn:aws:iam::100000000026:root", "arn:aws:iam::100000000027:root",
          "arn:aws:iam::100000000028:root", "arn:aws:iam::100000000029:root", "arn:aws:iam::100000000030:root", "arn:aws:iam::100000000031:root",
          "arn:aws:iam::100000000032:root", "arn:aws:iam::100000000033:root", "arn:aws:iam::100000000034:root", "arn:aws:iam::100000000035:root",
          "arn:aws:iam::100000000036:root", "arn:aws:iam::100000000037:root", "arn:aws:iam::100000000038:root", "arn:aws:iam::100000000039:root",
          "arn:aws:iam::100000000040:root", "arn:aws:iam::100000000041:root", "arn:aws:iam::100000000042:root", "arn:aws:iam::100000000043:root",
          "arn:aws:iam::100000000044:root", "arn:aws:iam::100000000045:root", "arn:aws:iam::100000000046:root", "arn:aws:iam::100000000047:root",
          "arn:aws:iam::100000000048:root", "arn:aws:iam::100000000049:root", "arn:aws:iam::100000000050:root", "arn:aws:iam::100000000051:root",
          "arn:aws:iam::100000000052:root", "arn:aws:iam::100000000053:root", "arn:aws:iam::100000000054:root", "arn:aws:iam::100000000055:root",
          "arn:aws:iam::100000000056:root", "arn:aws:iam::100000000057:root", "arn:aws:iam::100000000058:root", "arn:aws:iam::100000000059:root",
          "arn:aws:iam::100000000060:root", "arn:aws:iam::100000000061:root"]}}]}
      fails: LimitExceeded
