# EKS.
- id: eks-cluster-defaults
  rule: A cluster has a public endpoint, the ConfigMap and a security group of its own by default.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/eks/cluster_test.go
  given: [subnet_a, subnet_b, eks_role]
  steps:
    - call: eks.CreateCluster
      with: {name: main, roleArn: '${eks_role}', resourcesVpcConfig: {subnetIds: ['${subnet_a}', '${subnet_b}']}}
      expect: {cluster.resourcesVpcConfig.endpointPublicAccess: true, cluster.resourcesVpcConfig.endpointPrivateAccess: false, cluster.kubernetesNetworkConfig.ipFamily: ipv4, 'starts_with(cluster.resourcesVpcConfig.clusterSecurityGroupId, `"sg-"`)': true}
- id: eks-cluster-in-one-zone
  rule: A cluster's subnets lie in at least two zones.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateCluster.html
  given: [subnet_a, subnet_b, eks_role]
  steps:
    - call: eks.CreateCluster
      with: {name: main, roleArn: '${eks_role}', resourcesVpcConfig: {subnetIds: ['${subnet_a}']}}
      fails: InvalidParameterException
- id: eks-config-map-without-creator
  rule: With the ConfigMap alone, the creator has to be an administrator.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3206
  given: [subnet_a, subnet_b, eks_role]
  steps:
    - call: eks.CreateCluster
      with: {name: main, roleArn: '${eks_role}', resourcesVpcConfig: {subnetIds: ['${subnet_a}', '${subnet_b}']}, accessConfig: {authenticationMode: CONFIG_MAP, bootstrapClusterCreatorAdminPermissions: false}}
      fails: InvalidParameterException
      mentions: bootstrapClusterCreatorAdminPermissions
- id: eks-authentication-skips-a-step
  rule: Authentication goes from the ConfigMap to the API by way of both.
  basis: report
  source: https://github.com/pulumi/pulumi-eks/issues/1493
  given: [subnet_a, subnet_b, eks_role]
  steps:
    - call: eks.CreateCluster
      with: {name: main, roleArn: '${eks_role}', resourcesVpcConfig: {subnetIds: ['${subnet_a}', '${subnet_b}']}}
    - call: eks.UpdateClusterConfig
      with: {name: main, accessConfig: {authenticationMode: API}}
      fails: InvalidParameterException
      mentions: from CONFIG_MAP to API
- id: eks-authentication-takes-a-step
  rule: A cluster can add the API to its ConfigMap.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/eks/cluster_test.go
  given: [subnet_a, subnet_b, eks_role]
  steps:
    - call: eks.CreateCluster
      with: {name: main, roleArn: '${eks_role}', resourcesVpcConfig: {subnetIds: ['${subnet_a}', '${subnet_b}']}}
    - call: eks.UpdateClusterConfig
      with: {name: main, accessConfig: {authenticationMode: API_AND_CONFIG_MAP}}
    - call: eks.DescribeCluster
      with: {name: main}
      expect: {cluster.accessConfig.authenticationMode: API_AND_CONFIG_MAP}
- id: eks-update-of-nothing
  rule: An update has to ask for a change.
  basis: report
  source: https://github.com/aws-controllers-k8s/community/issues/3046
  given: [eks_cluster]
  steps:
    - call: eks.UpdateClusterConfig
      with: {name: main}
      fails: InvalidParameterException
      mentions: type for cluster update
- id: eks-upgrade-by-one
  rule: A cluster upgrades to the next minor version.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/eks/cluster_test.go
  given: [eks_cluster]
  steps:
    - call: eks.UpdateClusterVersion
      with: {name: main, version: '1.35'}
    - call: eks.DescribeCluster
      with: {name: main}
      expect: {cluster.version: '1.35'}
- id: eks-service-range-overlaps
  rule: The range of services does not overlap the cluster's VPC.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_KubernetesNetworkConfigRequest.html
  given: [subnet_a, subnet_b, eks_role]
  steps:
    - call: eks.CreateCluster
      with: {name: main, roleArn: '${eks_role}', resourcesVpcConfig: {subnetIds: ['${subnet_a}', '${subnet_b}']}, kubernetesNetworkConfig: {serviceIpv4Cidr: 10.0.0.0/20}}
      fails: InvalidParameterException
- id: eks-cluster-with-nodes-stays
  rule: A cluster with a node group cannot be deleted.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_DeleteCluster.html
  given: [eks_cluster]
  steps:
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}']}
    - call: eks.DeleteCluster
      with: {name: main}
      fails: ResourceInUseException
- id: eks-node-group-defaults
  rule: A node group has one t3.medium type, a disk of 20 GiB and the version of its cluster by default.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateNodegroup.html
  given: [eks_cluster]
  steps:
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}']}
      expect: {nodegroup.instanceTypes: [t3.medium], nodegroup.diskSize: 20, nodegroup.version: '1.34'}
- id: eks-arm-type-on-default-image
  rule: A node group's instance types have the architecture of its image.
  basis: report
  source: https://github.com/HHS/simpler-grants-gov/pull/12404
  given: [eks_cluster]
  steps:
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}'], instanceTypes: [t4g.medium]}
      fails: InvalidParameterException
      mentions: '[t4g.medium] is not a valid instance type'
- id: eks-arm-type-on-arm-image
  rule: An Arm image takes Arm instance types.
  basis: report
  source: https://github.com/HHS/simpler-grants-gov/pull/12404
  given: [eks_cluster]
  steps:
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}'], instanceTypes: [t4g.medium], amiType: AL2023_ARM_64_STANDARD}
      expect: {nodegroup.amiType: AL2023_ARM_64_STANDARD}
- id: eks-types-given-twice
  rule: Instance types stand in the request or in the launch template.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1545
  given: [eks_cluster]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: nodes, LaunchTemplateData: {InstanceType: t3.large}}
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}'], launchTemplate: {name: nodes}, instanceTypes: [t3.medium]}
      fails: InvalidRequestException
- id: eks-types-beside-a-template
  rule: A request may give instance types if its launch template has none.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateNodegroup.html
  given: [eks_cluster]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: nodes, LaunchTemplateData: {EbsOptimized: true}}
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}'], launchTemplate: {name: nodes}, instanceTypes: [m5.large, m6i.large]}
      expect: {nodegroup.launchTemplate.version: '1'}
- id: eks-image-given-twice
  rule: With an image in the launch template, the AMI type is CUSTOM.
  basis: report
  source: https://github.com/pulumi/pulumi-eks/issues/1463
  given: [eks_cluster, image]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: nodes, LaunchTemplateData: {ImageId: '${image}'}}
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}'], launchTemplate: {name: nodes}, amiType: AL2023_x86_64_STANDARD}
      fails: InvalidParameterException
      mentions: other than CUSTOM
- id: eks-disk-beside-a-template
  rule: With a launch template, the disk's size stands there.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateNodegroup.html
  given: [eks_cluster]
  steps:
    - call: ec2.CreateLaunchTemplate
      with: {LaunchTemplateName: nodes, LaunchTemplateData: {EbsOptimized: true}}
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}'], launchTemplate: {name: nodes}, diskSize: 50}
      fails: InvalidParameterException
- id: eks-nodes-ahead-of-cluster
  rule: Nodes are not newer than their cluster.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateNodegroup.html
  given: [eks_cluster]
  steps:
    - call: eks.CreateNodegroup
      with: {clusterName: main, nodegroupName: web, nodeRole: '${eks_role}', subnets: ['${subnet_a}'], version: '1.35'}
      fails: InvalidParameterException
- id: eks-fargate-in-private-subnet
  rule: A Fargate profile takes a private subnet.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateFargateProfile.html
  given: [eks_cluster]
  steps:
    - call: eks.CreateFargateProfile
      with: {clusterName: main, fargateProfileName: jobs, podExecutionRoleArn: '${eks_role}', subnets: ['${subnet_a}'], selectors: [{namespace: jobs}]}
      expect: {'fargateProfile.selectors[0].namespace': jobs}
- id: eks-fargate-in-public-subnet
  rule: A Fargate profile takes no subnet with a route to an internet gateway.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateFargateProfile.html
  given: [eks_cluster, gateway, route_table]
  steps:
    - call: ec2.CreateRoute
      with: {RouteTableId: '${route_table}', DestinationCidrBlock: 0.0.0.0/0, GatewayId: '${gateway}'}
    - call: ec2.AssociateRouteTable
      with: {RouteTableId: '${route_table}', SubnetId: '${subnet_a}'}
    - call: eks.CreateFargateProfile
      with: {clusterName: main, fargateProfileName: jobs, podExecutionRoleArn: '${eks_role}', subnets: ['${subnet_a}'], selectors: [{namespace: jobs}]}
      fails: InvalidParameterException
- id: eks-fargate-six-selectors
  rule: A Fargate profile has at most five selectors.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateFargateProfile.html
  given: [eks_cluster]
  steps:
    - call: eks.CreateFargateProfile
      with: {clusterName: main, fargateProfileName: jobs, podExecutionRoleArn: '${eks_role}', subnets: ['${subnet_a}'], selectors: [{namespace: a}, {namespace: b}, {namespace: c}, {namespace: d}, {namespace: e}, {namespace: f}]}
      fails: InvalidParameterException
- id: eks-entry-without-the-api
  rule: Access entries need the API as a mode of authentication.
  basis: report
  source: https://github.com/aws-ia/terraform-aws-eks-blueprints/issues/1877
  given: [subnet_a, subnet_b, eks_role]
  steps:
    - call: eks.CreateCluster
      with: {name: main, roleArn: '${eks_role}', resourcesVpcConfig: {subnetIds: ['${subnet_a}', '${subnet_b}']}}
    - call: eks.CreateAccessEntry
      with: {clusterName: main, principalArn: '${eks_role}'}
      fails: InvalidRequestException
- id: eks-entry-in-system-group
  rule: An access entry is in no group of the system.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2915
  given: [eks_cluster]
  steps:
    - call: eks.CreateAccessEntry
      with: {clusterName: main, principalArn: '${eks_role}', kubernetesGroups: ['system:masters']}
      fails: InvalidParameterException
      mentions: system:masters
- id: eks-entry-of-absent-role
  rule: An access entry's role exists.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/2969
  given: [eks_cluster]
  steps:
    - call: eks.CreateAccessEntry
      with: {clusterName: main, principalArn: '${eks_role}-absent'}
      fails: InvalidParameterException
      mentions: invalid principal
- id: eks-entry-twice
  rule: A principal has one access entry.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateAccessEntry.html
  given: [eks_cluster]
  steps:
    - call: eks.CreateAccessEntry
      with: {clusterName: main, principalArn: '${eks_role}'}
    - call: eks.CreateAccessEntry
      with: {clusterName: main, principalArn: '${eks_role}'}
      fails: ResourceInUseException
- id: eks-entry-of-linked-role
  rule: A service-linked role gets no access entry.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/36447
  given: [eks_cluster]
  steps:
    - call: eks.CreateAccessEntry
      with: {clusterName: main, principalArn: 'arn:aws:iam::123456789012:role/aws-service-role/emr-containers.amazonaws.com/AWSServiceRoleForAmazonEMRContainers'}
      fails: InvalidParameterException
- id: eks-entry-of-another-account
  rule: An access entry may be for a role of another account.
  basis: report
  source: https://github.com/aws/containers-roadmap/issues/185
  given: [eks_cluster]
  steps:
    - call: eks.CreateAccessEntry
      with: {clusterName: main, principalArn: 'arn:aws:iam::567890123456:role/teams/operator'}
      expect: {accessEntry.username: 'arn:aws:sts::567890123456:assumed-role/operator/{{SessionName}}'}
- id: eks-policy-without-entry
  rule: An access policy needs an access entry.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3024
  given: [eks_cluster]
  steps:
    - call: eks.AssociateAccessPolicy
      with: {clusterName: main, principalArn: '${eks_role}', policyArn: 'arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy', accessScope: {type: cluster}}
      fails: ResourceNotFoundException
- id: eks-addon-default-version
  rule: An add-on gets a version if none is asked for.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/eks/addon_test.go
  given: [eks_cluster]
  steps:
    - call: eks.CreateAddon
      with: {clusterName: main, addonName: vpc-cni}
      expect: {'starts_with(addon.addonVersion, `"v"`)': true}
- id: eks-addon-misnamed
  rule: An add-on's name is one that EKS has.
  basis: docs
  source: https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateAddon.html
  given: [eks_cluster]
  steps:
    - call: eks.CreateAddon
      with: {clusterName: main, addonName: ebs-csi-driver}
      fails: InvalidParameterException
