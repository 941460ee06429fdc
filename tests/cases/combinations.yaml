# Parameters that depend on each other, or on what is stored.

- id: tag-key-twice-at-launch
  rule: A tag specification names a key once.
  basis: report
  source: https://github.com/scylladb/scylla-cluster-tests/issues/1532
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             TagSpecifications: [{ResourceType: instance, Tags: [{Key: keep, Value: x}, {Key: keep, Value: x}]}]}
      fails: InvalidParameterValue
      mentions: keep

- id: tag-type-twice-at-launch
  rule: A request has one tag specification for each type.
  basis: report
  source: https://github.com/skypilot-org/skypilot/pull/10627
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             TagSpecifications: [{ResourceType: instance, Tags: [{Key: a, Value: x}]}, {ResourceType: instance,
             Tags: [{Key: b, Value: x}]}]}
      fails: InvalidParameterValue

- id: tag-key-for-two-types
  rule: Two types may have the same key.
  basis: report
  source: https://github.com/skypilot-org/skypilot/pull/10627
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             TagSpecifications: [{ResourceType: instance, Tags: [{Key: a, Value: x}]}, {ResourceType: volume,
             Tags: [{Key: a, Value: x}]}]}

- id: tag-key-in-a-template-and-its-launch
  rule: A launch's tags are merged with its template's.
  basis: recall
  given: [image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {TagSpecifications: [{ResourceType: instance, Tags: [{Key: a,
             Value: x}]}]}}
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             LaunchTemplate: {LaunchTemplateName: web}, TagSpecifications: [{ResourceType: instance, Tags: [{Key: a,
             Value: x}]}]}

- id: spot-tags-on-demand
  rule: Only a spot launch has tags for a spot request.
  basis: report
  source: https://github.com/github-aws-runners/terraform-aws-github-runner/issues/4561
  given: [image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {TagSpecifications: [{ResourceType: spot-instances-request,
             Tags: [{Key: a, Value: x}]}]}}
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             LaunchTemplate: {LaunchTemplateName: web}}
      fails: InvalidParameterValue
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             LaunchTemplate: {LaunchTemplateName: web}, InstanceMarketOptions: {MarketType: spot}}

- id: instance-deletes-an-existing-interface
  rule: An interface that exists outlives its instance.
  basis: report
  source: https://github.com/hashicorp/terraform/pull/12933
  given: [image, subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}"}
      keep: {eni: NetworkInterface.NetworkInterfaceId}
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             NetworkInterfaces: [{DeviceIndex: 0, NetworkInterfaceId: "${eni}", DeleteOnTermination: true}]}
      fails: InvalidParameterCombination

- id: instance-existing-interface-with-a-subnet
  rule: An interface that exists has its subnet already.
  basis: recall
  given: [image, subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}"}
      keep: {eni: NetworkInterface.NetworkInterfaceId}
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             NetworkInterfaces: [{DeviceIndex: 0, NetworkInterfaceId: "${eni}", SubnetId: "${subnet_a}"}]}
      fails: InvalidParameterCombination

- id: instance-keeps-an-existing-interface
  rule: An interface that exists may be said to stay.
  basis: peer-test
  source: hashicorp/terraform-provider-aws, the acceptance test TestAccEC2Instance_primaryNetworkInterface
  given: [image, subnet_a]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}"}
      keep: {eni: NetworkInterface.NetworkInterfaceId}
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             NetworkInterfaces: [{DeviceIndex: 0, NetworkInterfaceId: "${eni}", DeleteOnTermination: false}]}

- id: spot-instance-shutdown-changed
  rule: A spot instance's shutdown behaviour is fixed.
  basis: recall
  given: [image]
  steps:
    - call: ec2.RunInstances
      with: {ImageId: "${image}", InstanceType: t3.micro, MinCount: 1, MaxCount: 1,
             InstanceMarketOptions: {MarketType: spot}}
      keep: {spot: "Instances[0].InstanceId"}
    - call: ec2.ModifyInstanceAttribute
      with: {InstanceId: "${spot}", InstanceInitiatedShutdownBehavior: {Value: terminate}}
      fails: UnsupportedOperation

- id: launch-template-tags-for-a-vpc
  rule: A template has tags only for what a launch creates.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateLaunchTemplate in the model of EC2
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {TagSpecifications: [{ResourceType: vpc, Tags: [{Key: a,
             Value: x}]}]}}
      fails: [InvalidTagSpecification.Malformed, InvalidParameterValue]

- id: launch-template-types-allowed-and-excluded
  rule: Requirements allow types or exclude them.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateLaunchTemplate in the model of EC2
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {InstanceRequirements: {VCpuCount: {Min: 1},
             MemoryMiB: {Min: 1}, AllowedInstanceTypes: ["m5.*"], ExcludedInstanceTypes: ["t2.*"]}}}
      fails: [InvalidParameterValue, InvalidParameterCombination]

- id: fleet-minimum-across-pools
  rule: A minimum capacity needs one type or one zone.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateFleet in the model of EC2
  given: [image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: web, LaunchTemplateData: {ImageId: "${image}", InstanceType: t3.micro}}
    - call: ec2.CreateFleet
      with: {Type: instant, LaunchTemplateConfigs: [{LaunchTemplateSpecification: {LaunchTemplateName: web,
             Version: "1"}}], TargetCapacitySpecification: {TotalTargetCapacity: 1, DefaultTargetCapacityType: spot},
             SpotOptions: {MinTargetCapacity: 1}}
      fails: InvalidParameterCombination

- id: public-image-tagged
  rule: An account gives a public image tags of its own.
  basis: recall
  given: [image]
  steps:
    - call: ec2.CreateTags
      with: {Resources: ["${image}"], Tags: [{Key: approved, Value: "yes"}]}
    - call: ec2.DescribeImages
      with: {Filters: [{Name: "tag:approved", Values: ["yes"]}]}
      expect: {"length(Images)": 1}
    - call: ec2.DescribeTags
      with: {Filters: [{Name: resource-id, Values: ["${image}"]}]}
      expect: {"Tags[0].ResourceType": image}

- id: images-by-id-and-by-page
  rule: Images that are named come in one page.
  basis: recall
  given: [image]
  steps:
    - call: ec2.DescribeImages
      with: {ImageIds: ["${image}"], MaxResults: 10}
      fails: InvalidParameterCombination

- id: image-deprecated-in-the-past
  rule: An image is deprecated from now on.
  basis: docs
  source: botocore 1.43.107, the documentation of EnableImageDeprecation in the model of EC2
  given: [instance]
  steps:
    - call: ec2.CreateImage
      with: {InstanceId: "${instance}", Name: golden}
      keep: {golden: ImageId}
    - call: ec2.EnableImageDeprecation
      with: {ImageId: "${golden}", DeprecateAt: "2020-01-01T00:00:00Z"}
      fails: InvalidParameterValue

- id: volume-modified-five-times
  rule: A volume is modified four times a day at most.
  basis: docs
  source: botocore 1.43.107, the documentation of ModifyVolume in the model of EC2
  steps:
    - call: ec2.CreateVolume
      with: {AvailabilityZone: us-east-1a, Size: 8}
      keep: {vol: VolumeId}
    - call: ec2.ModifyVolume
      with: {VolumeId: "${vol}", Size: 9}
    - call: ec2.ModifyVolume
      with: {VolumeId: "${vol}", Size: 10}
    - call: ec2.ModifyVolume
      with: {VolumeId: "${vol}", Size: 11}
    - call: ec2.ModifyVolume
      with: {VolumeId: "${vol}", Size: 12}
    - call: ec2.ModifyVolume
      with: {VolumeId: "${vol}", Size: 13}
      fails: VolumeModificationRateExceeded

- id: vpn-hash-by-another-name
  rule: A tunnel's algorithms have AWS's names.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateVpnConnection in the model of EC2
  steps:
    - call: ec2.CreateVpnGateway
      with: {Type: ipsec.1}
      keep: {vgw: VpnGateway.VpnGatewayId}
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, BgpAsn: 65000, PublicIp: 198.51.100.1}
      keep: {cgw: CustomerGateway.CustomerGatewayId}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, VpnGatewayId: "${vgw}", CustomerGatewayId: "${cgw}",
             Options: {TunnelOptions: [{Phase2IntegrityAlgorithms: [{Value: SHA256}]}]}}
      fails: InvalidParameterValue
      mentions: SHA256

- id: vpn-group-five-in-phase-one
  rule: Group 5 is not for the first phase.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateVpnConnection in the model of EC2
  steps:
    - call: ec2.CreateVpnGateway
      with: {Type: ipsec.1}
      keep: {vgw: VpnGateway.VpnGatewayId}
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, BgpAsn: 65000, PublicIp: 198.51.100.1}
      keep: {cgw: CustomerGateway.CustomerGatewayId}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, VpnGatewayId: "${vgw}", CustomerGatewayId: "${cgw}",
             Options: {TunnelOptions: [{Phase1DHGroupNumbers: [{Value: 5}]}]}}
      fails: InvalidParameterValue

- id: vpn-group-five-in-phase-two
  rule: Group 5 is for the second phase.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateVpnConnection in the model of EC2
  steps:
    - call: ec2.CreateVpnGateway
      with: {Type: ipsec.1}
      keep: {vgw: VpnGateway.VpnGatewayId}
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, BgpAsn: 65000, PublicIp: 198.51.100.1}
      keep: {cgw: CustomerGateway.CustomerGatewayId}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, VpnGatewayId: "${vgw}", CustomerGatewayId: "${cgw}",
             Options: {TunnelOptions: [{Phase2DHGroupNumbers: [{Value: 5}], IKEVersions: [{Value: ikev2}],
             StartupAction: start}]}}

- id: vpn-private-without-a-transport
  rule: A private connection names the attachment that carries it.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateVpnConnection in the model of EC2
  steps:
    - call: ec2.CreateVpnGateway
      with: {Type: ipsec.1}
      keep: {vgw: VpnGateway.VpnGatewayId}
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, BgpAsn: 65000, PublicIp: 198.51.100.1}
      keep: {cgw: CustomerGateway.CustomerGatewayId}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, VpnGatewayId: "${vgw}", CustomerGatewayId: "${cgw}",
             Options: {OutsideIpAddressType: PrivateIpv4}}
      fails: [MissingParameter, InvalidParameterCombination]

- id: vpn-inside-block-taken
  rule: A gateway's tunnels have blocks of their own.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateVpnConnection in the model of EC2
  steps:
    - call: ec2.CreateVpnGateway
      with: {Type: ipsec.1}
      keep: {vgw: VpnGateway.VpnGatewayId}
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, BgpAsn: 65000, PublicIp: 198.51.100.1}
      keep: {cgw: CustomerGateway.CustomerGatewayId}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, VpnGatewayId: "${vgw}", CustomerGatewayId: "${cgw}",
             Options: {TunnelOptions: [{TunnelInsideCidr: 169.254.200.0/30}]}}
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, BgpAsn: 65000, PublicIp: 198.51.100.2}
      keep: {cgw: CustomerGateway.CustomerGatewayId}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, VpnGatewayId: "${vgw}", CustomerGatewayId: "${cgw}",
             Options: {TunnelOptions: [{TunnelInsideCidr: 169.254.200.0/30}]}}
      fails: InvalidParameterValue

- id: ipam-allocation-without-its-tags
  rule: A VPC has the tags that its pool requires.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateIpamPool in the model of EC2
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4, Locale: us-east-1, AllocationResourceTags: [{Key: env,
             Value: x}]}
      keep: {pool: IpamPool.IpamPoolId}
    - call: ec2.ProvisionIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 10.0.0.0/8}
    - call: ec2.CreateVpc
      with: {Ipv4IpamPoolId: "${pool}", Ipv4NetmaskLength: 16}
      fails: InvalidParameterValue

- id: ipam-allocation-with-its-tags
  rule: A VPC with the required tags gets a block.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateIpamPool in the model of EC2
  steps:
    - call: ec2.CreateIpam
      with: {OperatingRegions: [{RegionName: us-east-1}]}
      keep: {scope: Ipam.PrivateDefaultScopeId}
    - call: ec2.CreateIpamPool
      with: {IpamScopeId: "${scope}", AddressFamily: ipv4, Locale: us-east-1, AllocationResourceTags: [{Key: env,
             Value: x}]}
      keep: {pool: IpamPool.IpamPoolId}
    - call: ec2.ProvisionIpamPoolCidr
      with: {IpamPoolId: "${pool}", Cidr: 10.0.0.0/8}
    - call: ec2.CreateVpc
      with: {Ipv4IpamPoolId: "${pool}", Ipv4NetmaskLength: 16, TagSpecifications: [{ResourceType: vpc,
             Tags: [{Key: env, Value: x}]}]}

- id: client-vpn-certificate-unknown
  rule: An endpoint's certificate is in ACM.
  basis: recall
  steps:
    - call: ec2.CreateClientVpnEndpoint
      with: {ClientCidrBlock: 10.8.0.0/22, ServerCertificateArn: "arn:aws:acm:us-east-1:123456789012:certificate/a",
             ConnectionLogOptions: {Enabled: false}, AuthenticationOptions: [{Type: certificate-authentication,
             MutualAuthentication: {ClientRootCertificateChainArn: "arn:aws:acm:us-east-1:123456789012:certificate/a"}}]}
      fails: InvalidParameterValue

- id: mirror-target-balancer-unknown
  rule: A mirror target's load balancer exists.
  basis: recall
  steps:
    - call: ec2.CreateTrafficMirrorTarget
      with: {NetworkLoadBalancerArn: "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/net/web/0123456789abcdef"}
      fails: InvalidParameterValue

- id: host-of-one-type
  rule: A host says whether it takes several types.
  basis: peer-test
  source: https://github.com/cloud-custodian/cloud-custodian, the recorded replies of ec2.DescribeHosts
  steps:
    - call: ec2.AllocateHosts
      with: {AvailabilityZone: us-east-1a, InstanceType: m5.large, Quantity: 1}
    - call: ec2.DescribeHosts
      expect: {"Hosts[0].AllowsMultipleInstanceTypes": "off", "Hosts[0].MemberOfServiceLinkedResourceGroup": false}

- id: db-upgraded-before-its-replica
  rule: A replica takes a minor version before its source.
  basis: report
  source: https://github.com/ministryofjustice/modernisation-platform-environments/pull/16910
  steps:
    - call: rds.DescribeDBEngineVersions
      with: {Engine: postgres, DBParameterGroupFamily: postgres16}
      keep: {old: "DBEngineVersions[0].EngineVersion", new: "DBEngineVersions[-1].EngineVersion"}
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: app, AllocatedStorage: 20, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: postgres, EngineVersion: "${old}", DBInstanceClass: db.m5.large}
    - call: rds.CreateDBInstanceReadReplica
      with: {DBInstanceIdentifier: reader, SourceDBInstanceIdentifier: app}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: app, ApplyImmediately: true, EngineVersion: "${new}"}
      fails: DBUpgradeDependencyFailure
      mentions: reader

- id: db-upgraded-after-its-replica
  rule: A source follows its replica to a minor version.
  basis: report
  source: https://github.com/ministryofjustice/modernisation-platform-environments/pull/16910
  steps:
    - call: rds.DescribeDBEngineVersions
      with: {Engine: postgres, DBParameterGroupFamily: postgres16}
      keep: {old: "DBEngineVersions[0].EngineVersion", new: "DBEngineVersions[-1].EngineVersion"}
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: app, AllocatedStorage: 20, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: postgres, EngineVersion: "${old}", DBInstanceClass: db.m5.large}
    - call: rds.CreateDBInstanceReadReplica
      with: {DBInstanceIdentifier: reader, SourceDBInstanceIdentifier: app}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: reader, ApplyImmediately: true, EngineVersion: "${new}"}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: app, ApplyImmediately: true, EngineVersion: "${new}"}

- id: db-replica-mounted-on-postgresql
  rule: Only Oracle and Db2 have a replica mode.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateDBInstanceReadReplica in the model of RDS
  given: [db]
  steps:
    - call: rds.CreateDBInstanceReadReplica
      with: {DBInstanceIdentifier: reader, SourceDBInstanceIdentifier: app, ReplicaMode: mounted}
      fails: [InvalidParameterValue, InvalidParameterCombination]

- id: db-insights-key-stays
  rule: The key of Performance Insights stays on show while it is off.
  basis: peer-test
  source: hashicorp/terraform-provider-aws, the acceptance test TestAccRDSInstance_PerformanceInsights_kmsKeyID
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: app, AllocatedStorage: 20, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: postgres, DBInstanceClass: db.m5.large, EnablePerformanceInsights: true}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: app, ApplyImmediately: true, EnablePerformanceInsights: false}
    - call: rds.DescribeDBInstances
      expect: {"type(DBInstances[0].PerformanceInsightsKMSKeyId)": string}

- id: db-always-on-has-a-listener
  rule: A Multi-AZ SQL Server has a listener.
  basis: peer-test
  source: hashicorp/terraform-provider-aws, the acceptance test TestAccRDSInstance_SnapshotIdentifier_multiAZSQLServer
  steps:
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: app, AllocatedStorage: 20, MasterUsername: app, MasterUserPassword: long-enough-1,
             Engine: sqlserver-se, DBInstanceClass: db.m5.xlarge, LicenseModel: license-included, MultiAZ: true}
    - call: rds.DescribeDBInstances
      expect: {"DBInstances[0].ListenerEndpoint.Port": 1433}

- id: db-secret-key-changed
  rule: A managed password keeps its key.
  basis: docs
  source: botocore 1.43.107, the documentation of ModifyDBInstance in the model of RDS
  given: [db]
  steps:
    - call: kms.CreateKey
      keep: {first: KeyMetadata.Arn}
    - call: kms.CreateKey
      keep: {second: KeyMetadata.Arn}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: app, ApplyImmediately: true, ManageMasterUserPassword: true,
             MasterUserSecretKmsKeyId: "${first}"}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: app, ApplyImmediately: true, MasterUserSecretKmsKeyId: "${second}"}
      fails: [InvalidParameterValue, InvalidParameterCombination]

- id: cluster-role-with-a-feature-of-postgresql
  rule: Aurora MySQL has no feature names.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-rds-aurora/pull/503
  steps:
    - call: iam.CreateRole
      with: {RoleName: db,
             AssumeRolePolicyDocument: '{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "rds.amazonaws.com"}}]}'}
      keep: {role: Role.Arn}
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: main, Engine: aurora-mysql, MasterUsername: app, MasterUserPassword: long-enough-1}
    - call: rds.AddRoleToDBCluster
      with: {DBClusterIdentifier: main, RoleArn: "${role}", FeatureName: s3Import}
      fails: InvalidParameterValue

- id: cluster-role-without-a-feature
  rule: Aurora MySQL takes a role without a feature.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-rds-aurora/pull/503
  steps:
    - call: iam.CreateRole
      with: {RoleName: db,
             AssumeRolePolicyDocument: '{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "rds.amazonaws.com"}}]}'}
      keep: {role: Role.Arn}
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: main, Engine: aurora-mysql, MasterUsername: app, MasterUserPassword: long-enough-1}
    - call: rds.AddRoleToDBCluster
      with: {DBClusterIdentifier: main, RoleArn: "${role}"}

- id: cluster-data-api-on-a-burstable-class
  rule: The Data API does not run on a burstable class.
  basis: recall
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: main, Engine: aurora-postgresql, EnableHttpEndpoint: true, MasterUsername: app,
             MasterUserPassword: long-enough-1}
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: writer, DBClusterIdentifier: main, Engine: aurora-postgresql,
             DBInstanceClass: db.t3.medium}
      fails: InvalidParameterCombination

- id: cluster-data-api-on-a-large-class
  rule: The Data API runs on a memory-optimized class.
  basis: recall
  steps:
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: main, Engine: aurora-postgresql, EnableHttpEndpoint: true, MasterUsername: app,
             MasterUserPassword: long-enough-1}
    - call: rds.CreateDBInstance
      with: {DBInstanceIdentifier: writer, DBClusterIdentifier: main, Engine: aurora-postgresql,
             DBInstanceClass: db.r6g.large}

- id: global-primary-with-a-managed-password
  rule: RDS manages no password of a global database.
  basis: docs
  source: https://github.com/terraform-aws-modules/terraform-aws-rds-aurora/issues/428, which quotes the Aurora User Guide
  steps:
    - call: rds.CreateGlobalCluster
      with: {GlobalClusterIdentifier: world, Engine: aurora-mysql}
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: main, Engine: aurora-mysql, GlobalClusterIdentifier: world, MasterUsername: app,
             ManageMasterUserPassword: true}
      fails: [InvalidParameterValue, InvalidParameterCombination]

- id: global-primary-with-backtrack
  rule: A global database does not backtrack.
  basis: recall
  steps:
    - call: rds.CreateGlobalCluster
      with: {GlobalClusterIdentifier: world, Engine: aurora-mysql}
    - call: rds.CreateDBCluster
      with: {DBClusterIdentifier: main, Engine: aurora-mysql, GlobalClusterIdentifier: world, BacktrackWindow: 3600,
             MasterUsername: app, MasterUserPassword: long-enough-1}
      fails: InvalidParameterCombination

- id: proxy-target-of-another-family
  rule: A proxy's target speaks its protocol.
  basis: docs
  source: botocore 1.43.107, the documentation of CreateDBProxy in the model of RDS
  given: [db]
  steps:
    - call: iam.CreateRole
      with: {RoleName: db,
             AssumeRolePolicyDocument: '{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "rds.amazonaws.com"}}]}'}
      keep: {role: Role.Arn}
    - call: secretsmanager.CreateSecret
      with: {Name: db, SecretString: x}
      keep: {secret: ARN}
    - call: rds.CreateDBProxy
      with: {DBProxyName: pool, EngineFamily: MYSQL, RoleArn: "${role}", Auth: [{SecretArn: "${secret}"}],
             VpcSubnetIds: ["${subnet_a}", "${subnet_b}"]}
    - call: rds.RegisterDBProxyTargets
      with: {DBProxyName: pool, DBInstanceIdentifiers: ["${db}"]}
      fails: InvalidParameterValue

- id: eip-moved-with-its-old-interface
  rule: An instance wins over an interface that is not its own.
  basis: peer-test
  source: hashicorp/terraform-provider-aws, the acceptance test TestAccEC2EIP_Instance_associatedUserPrivateIP
  given: [instance, gateway, address]
  steps:
    - call: ec2.CreateNetworkInterface
      with: {SubnetId: "${subnet_a}"}
      keep: {eni: NetworkInterface.NetworkInterfaceId}
    - call: ec2.AssociateAddress
      with: {AllocationId: "${address}", InstanceId: "${instance}", NetworkInterfaceId: "${eni}"}
    - call: ec2.DescribeAddresses
      expect: {"Addresses[0].InstanceId": "${instance}"}

- id: endpoint-permission-tagged
  rule: A principal's permission takes tags.
  basis: peer-test
  source: hashicorp/terraform-provider-aws, the acceptance test TestAccVPCEndpointServiceAllowedPrincipal_tags
  given: [subnet_a]
  steps:
    - call: elbv2.CreateLoadBalancer
      with: {Name: web, Type: network, Scheme: internal, Subnets: ["${subnet_a}"]}
      keep: {lb: "LoadBalancers[0].LoadBalancerArn"}
    - call: ec2.CreateVpcEndpointServiceConfiguration
      with: {NetworkLoadBalancerArns: ["${lb}"]}
      keep: {service: ServiceConfiguration.ServiceId}
    - call: ec2.ModifyVpcEndpointServicePermissions
      with: {ServiceId: "${service}", AddAllowedPrincipals: ["*"]}
      keep: {permission: "AddedPrincipals[0].ServicePermissionId"}
    - call: ec2.CreateTags
      with: {Resources: ["${permission}"], Tags: [{Key: Name, Value: all}]}
    - call: ec2.DescribeVpcEndpointServicePermissions
      with: {ServiceId: "${service}"}
      expect: {"AllowedPrincipals[0].Tags[0].Value": all}

- id: vpn-ipv6-without-a-gateway
  rule: A connection without a gateway may have IPv6 tunnels.
  basis: peer-test
  source: hashicorp/terraform-provider-aws, the acceptance test TestAccSiteVPNConnection_tunnel1InsideIPv6CIDR
  steps:
    - call: ec2.CreateCustomerGateway
      with: {Type: ipsec.1, BgpAsn: 65000, PublicIp: 198.51.100.1}
      keep: {cgw: CustomerGateway.CustomerGatewayId}
    - call: ec2.CreateVpnConnection
      with: {Type: ipsec.1, CustomerGatewayId: "${cgw}", Options: {TunnelInsideIpVersion: ipv6}}

- id: db-monitoring-role-stays
  rule: The role stays on show while monitoring is off.
  basis: peer-test
  source: hashicorp/terraform-provider-aws, the acceptance test TestAccRDSClusterInstance_monitoringInterval
  given: [db]
  steps:
    - call: iam.CreateRole
      with: {RoleName: monitor,
             AssumeRolePolicyDocument: '{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "monitoring.rds.amazonaws.com"}}]}'}
      keep: {role: Role.Arn}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: "${db}", MonitoringInterval: 60, MonitoringRoleArn: "${role}"}
    - call: rds.ModifyDBInstance
      with: {DBInstanceIdentifier: "${db}", MonitoringInterval: 0}
    - call: rds.DescribeDBInstances
      expect: {"DBInstances[0].MonitoringRoleArn": "${role}", "DBInstances[0].EnhancedMonitoringResourceArn": null}

- id: db-oracle-long-strings-at-once
  rule: The size of strings may be applied at once.
  basis: peer-test
  source: hashicorp/terraform-provider-aws, the acceptance test TestAccRDSInstance_ReplicateSourceDB_CrossRegion_parameterGroupNameEquivalent
  steps:
    - call: rds.CreateDBParameterGroup
      with: {DBParameterGroupName: oracle, DBParameterGroupFamily: oracle-ee-19, Description: long}
    - call: rds.ModifyDBParameterGroup
      with: {DBParameterGroupName: oracle, Parameters: [{ParameterName: max_string_size, ParameterValue: EXTENDED,
             ApplyMethod: immediate}]}
