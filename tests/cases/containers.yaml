# ECS, ECR, Cloud Map and Application Auto Scaling.

- id: fargate-size-unknown
  rule: Fargate has only some pairs of CPU and memory.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '512', memory: '512', containerDefinitions: [{name: web, image: nginx}]}
      fails: ClientException

- id: fargate-size-between-steps
  rule: From 8 vCPUs on, memory comes in steps of 4 GB.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '8192', memory: '17408', containerDefinitions: [{name: web, image: nginx}]}
      fails: ClientException

- id: fargate-size-large
  rule: A task of 16 vCPUs can have 120 GB.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '16384', memory: '122880', containerDefinitions: [{name: web, image: nginx}]}
      expect: {taskDefinition.status: ACTIVE}

- id: task-size-in-units
  rule: A size in vCPUs and GB is turned into CPU units and MiB.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: 1 vCPU, memory: 2 GB, containerDefinitions: [{name: web, image: nginx}]}
      expect: {taskDefinition.cpu: '1024', taskDefinition.memory: '2048'}

- id: fargate-without-cpu
  rule: Fargate needs the CPU at the level of the task.
  basis: report
  source: https://github.com/mongodb/terraform-aws-ecs-task-definition/issues/38
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], memory: '512', containerDefinitions: [{name: web, image: nginx}]}
      fails: ClientException
      mentions: cpu

- id: fargate-in-bridge-mode
  rule: Fargate needs the network mode awsvpc.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: bridge, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx}]}
      fails: ClientException

- id: fargate-windows-too-small
  rule: Windows on Fargate needs at least 1 vCPU.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx}], runtimePlatform: {operatingSystemFamily: WINDOWS_SERVER_2022_CORE}}
      fails: ClientException

- id: fargate-privileged
  rule: No container on Fargate is privileged.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, privileged: true}]}
      fails: ClientException

- id: instance-privileged
  rule: A container on an instance can be privileged.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 128, privileged: true}]}
      expect: {'taskDefinition.containerDefinitions[0].privileged': true}

- id: fargate-capability
  rule: Fargate adds no kernel capability but SYS_PTRACE.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, linuxParameters: {capabilities: {add: [NET_ADMIN]}}}]}
      fails: ClientException

- id: fargate-ptrace
  rule: Fargate adds the capability SYS_PTRACE.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, linuxParameters: {capabilities: {add: [SYS_PTRACE]}}}]}
      expect: {taskDefinition.revision: 1}

- id: fargate-shared-memory
  rule: Fargate does not take sharedMemorySize.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, linuxParameters: {sharedMemorySize: 64}}]}
      fails: ClientException

- id: fargate-host-path
  rule: Fargate has no volume with a source path.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx}], volumes: [{name: data, host: {sourcePath: /data}}]}
      fails: ClientException

- id: fargate-bind-mount
  rule: Fargate takes a volume without a source.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, mountPoints: [{sourceVolume: data, containerPath: /data}]}], volumes: [{name: data}]}
      expect: {'taskDefinition.volumes[0].name': data}

- id: fargate-stop-timeout
  rule: A container on Fargate has at most 120 seconds to stop.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, stopTimeout: 121}]}
      fails: ClientException

- id: container-without-memory
  rule: Without memory for the task, each container needs its own.
  basis: report
  source: https://github.com/cuttlesoft/ecs-deploy.py/issues/17
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx}]}
      fails: ClientException
      mentions: memoryReservation

- id: container-with-reservation-only
  rule: A reservation will do as a container's memory.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memoryReservation: 64}]}
      expect: {taskDefinition.revision: 1}

- id: container-reservation-over-limit
  rule: A container's reservation is within its limit.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, memoryReservation: 128}]}
      fails: ClientException

- id: containers-cpu-over-task
  rule: The containers' CPU adds up to no more than the task's.
  basis: report
  source: https://github.com/klothoplatform/klotho/issues/892
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, cpu: 200}, {name: side, image: nginx, cpu: 200}]}
      fails: ClientException

- id: container-without-image
  rule: A container has an image.
  basis: report
  source: https://github.com/aws/aws-cli/issues/5924
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web}]}
      fails: ClientException

- id: no-essential-container
  rule: A task has an essential container.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, essential: false}]}
      fails: ClientException

- id: awsvpc-host-port-differs
  rule: In awsvpc mode a host port equals its container port.
  basis: report
  source: https://github.com/klothoplatform/klotho/issues/892
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, portMappings: [{containerPort: 80, hostPort: 8080}]}]}
      fails: ClientException

- id: awsvpc-host-port-left-out
  rule: In awsvpc mode a host port can be left out.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, portMappings: [{containerPort: 80}]}]}
      expect: {'taskDefinition.containerDefinitions[0].portMappings[0].hostPort': 80}

- id: bridge-host-port-differs
  rule: In bridge mode a host port can differ from its container port.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 128, portMappings: [{containerPort: 80, hostPort: 8080}]}]}
      expect: {'taskDefinition.containerDefinitions[0].portMappings[0].hostPort': 8080}

- id: host-port-twice
  rule: Two containers cannot bind one host port.
  basis: report
  source: https://github.com/aws/amazon-ecs-agent/issues/1220
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{containerPort: 80, hostPort: 3000}]}, {name: side, image: nginx, memory: 64, portMappings: [{containerPort: 81, hostPort: 3000}]}]}
      fails: ClientException
      mentions: '3000'

- id: container-port-twice-with-dynamic-host-ports
  rule: In bridge mode a container port can be mapped twice.
  basis: report
  source: https://github.com/aws/aws-cli/issues/7288
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{containerPort: 7000}, {containerPort: 7000}]}]}
      expect: {taskDefinition.revision: 1}

- id: mapping-without-container-port
  rule: A port mapping has a container port.
  basis: report
  source: https://github.com/aws/aws-cli/issues/7288
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{hostPort: 7000}]}]}
      fails: ClientException
      mentions: containerPort

- id: ports-without-network
  rule: The network mode none has no port mappings.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{containerPort: 80}]}], networkMode: none}
      fails: ClientException

- id: links-in-awsvpc
  rule: Links need the bridge mode.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, links: [side]}, {name: side, image: nginx}]}
      fails: ClientException

- id: links-in-bridge
  rule: Containers can be linked in bridge mode.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, links: ['side:db']}, {name: side, image: nginx, memory: 64}]}
      expect: {'taskDefinition.containerDefinitions[0].links': ['side:db']}

- id: hostname-in-awsvpc
  rule: A container in awsvpc mode has no hostname of its own.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, hostname: web}]}
      fails: ClientException

- id: waiting-for-an-essential-container
  rule: No container waits for an essential one to end.
  basis: report
  source: https://github.com/klothoplatform/klotho/issues/892
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, dependsOn: [{containerName: init, condition: SUCCESS}]}, {name: init, image: nginx}]}
      fails: ClientException

- id: waiting-for-an-init-container
  rule: A container can wait for one that is not essential to succeed.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, dependsOn: [{containerName: init, condition: SUCCESS}]}, {name: init, image: nginx, essential: false}]}
      expect: {taskDefinition.revision: 1}

- id: health-check-interval
  rule: A health check runs every 5 to 300 seconds.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, healthCheck: {command: [CMD, 'true'], interval: 2}}]}
      fails: ClientException

- id: health-check-defaults
  rule: A health check has defaults for its interval, timeout and retries.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, healthCheck: {command: [CMD, 'true']}}]}
      expect: {'taskDefinition.containerDefinitions[0].healthCheck.[interval, timeout, retries]': [30, 5, 3]}

- id: access-point-without-encryption
  rule: An EFS access point takes encryption in transit.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx}], volumes: [{name: data, efsVolumeConfiguration: {fileSystemId: fs-12345678, authorizationConfig: {accessPointId: fsap-0123456789abcdef0}}}]}
      fails: ClientException

- id: access-point-with-root-directory
  rule: With an EFS access point, the root directory is / or left out.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx}], volumes: [{name: data, efsVolumeConfiguration: {fileSystemId: fs-12345678, authorizationConfig: {accessPointId: fsap-0123456789abcdef0}, transitEncryption: ENABLED, rootDirectory: /data}}]}
      fails: ClientException

- id: access-point-encrypted
  rule: An EFS access point with encryption in transit is taken.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx}], volumes: [{name: data, efsVolumeConfiguration: {fileSystemId: fs-12345678, authorizationConfig: {accessPointId: fsap-0123456789abcdef0}, transitEncryption: ENABLED, rootDirectory: /}}]}
      expect: {taskDefinition.revision: 1}

- id: secret-by-parameter-name
  rule: A parameter of the same region can be named without its ARN.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, secrets: [{name: KEY, valueFrom: /web/key}]}], executionRoleArn: 'arn:aws:iam::123456789012:role/execution'}
      expect: {'taskDefinition.containerDefinitions[0].secrets[0].valueFrom': /web/key}

- id: awslogs-without-options
  rule: The awslogs driver needs a region and a group.
  basis: report
  source: https://github.com/klothoplatform/klotho/issues/892
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, logConfiguration: {logDriver: awslogs}}], executionRoleArn: 'arn:aws:iam::123456789012:role/execution'}
      fails: ClientException
      mentions: awslogs-region

- id: awslogs-create-group-false
  rule: The option awslogs-create-group is true or left out.
  basis: report
  source: https://github.com/terraform-linters/tflint-ruleset-aws/issues/348
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, logConfiguration: {logDriver: awslogs, options: {awslogs-group: web, awslogs-region: us-east-1, awslogs-stream-prefix: web, awslogs-create-group: 'false'}}}], executionRoleArn: 'arn:aws:iam::123456789012:role/execution'}
      fails: ClientException

- id: awslogs-create-group-true
  rule: The option awslogs-create-group can be true.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, logConfiguration: {logDriver: awslogs, options: {awslogs-group: web, awslogs-region: us-east-1, awslogs-stream-prefix: web, awslogs-create-group: 'true'}}}], executionRoleArn: 'arn:aws:iam::123456789012:role/execution'}
      expect: {taskDefinition.revision: 1}

- id: awslogs-empty-group
  rule: The option awslogs-group is not empty.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-ecs/issues/206
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx, logConfiguration: {logDriver: awslogs, options: {awslogs-group: '', awslogs-region: us-east-1, awslogs-stream-prefix: web}}}], executionRoleArn: 'arn:aws:iam::123456789012:role/execution'}
      fails: ClientException

- id: revisions-count-up
  rule: Each registration makes the next revision of its family.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_RegisterTaskDefinition.html
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx}]}
    - call: ecs.RegisterTaskDefinition
      with: {family: web, networkMode: awsvpc, requiresCompatibilities: [FARGATE], cpu: '256', memory: '512', containerDefinitions: [{name: web, image: nginx}]}
      expect: {taskDefinition.revision: 2}

- id: service-on-fargate
  rule: A service has the controller ECS and the strategy REPLICA by default.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
      expect: {service.deploymentController.type: ECS, service.schedulingStrategy: REPLICA}

- id: service-without-network
  rule: A service in awsvpc mode needs a network configuration.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1}
      fails: InvalidParameterException

- id: service-network-in-bridge-mode
  rule: Only a service in awsvpc mode has a network configuration.
  basis: report
  source: https://github.com/DataDog/test-infra-definitions/pull/57
  given: [task_definition]
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{containerPort: 80}]}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: EC2, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
      fails: InvalidParameterException
      mentions: networkMode

- id: service-launch-type-unsupported
  rule: A task definition has to suit the launch type.
  basis: report
  source: https://github.com/oranmoshai/ecsServiceRestart/issues/2
  given: [task_definition]
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{containerPort: 80}]}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1}
      fails: InvalidParameterException
      mentions: FARGATE

- id: service-on-instances-without-any
  rule: A service can be created in a cluster without instances.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition]
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{containerPort: 80}]}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: EC2, desiredCount: 1}
      expect: {service.status: ACTIVE}

- id: service-group-of-another-vpc
  rule: A service's subnets and security groups are in one VPC.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition, other_group]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}'], securityGroups: ['${other_group}']}}}
      fails: InvalidParameterException

- id: service-name-taken
  rule: A second service of one name is refused.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/23462
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 2, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
      fails: InvalidParameterException
      mentions: not idempotent

- id: service-launch-type-and-strategy
  rule: A service has a launch type or a strategy, and not both.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, capacityProviderStrategy: [{capacityProvider: FARGATE_SPOT, weight: 1}]}
      fails: InvalidParameterException

- id: service-takes-default-strategy
  rule: A service without either takes its cluster's default strategy.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_PutClusterCapacityProviders.html
  given: [task_definition]
  steps:
    - call: ecs.PutClusterCapacityProviders
      with: {cluster: shop, capacityProviders: [FARGATE, FARGATE_SPOT], defaultCapacityProviderStrategy: [{capacityProvider: FARGATE_SPOT, weight: 1}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
      expect: {'service.capacityProviderStrategy[0].capacityProvider': FARGATE_SPOT}

- id: strategy-with-two-bases
  rule: Only one provider of a strategy has a base.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_PutClusterCapacityProviders.html
  given: [task_definition]
  steps:
    - call: ecs.PutClusterCapacityProviders
      with: {cluster: shop, capacityProviders: [FARGATE, FARGATE_SPOT], defaultCapacityProviderStrategy: [{capacityProvider: FARGATE, base: 1, weight: 1}, {capacityProvider: FARGATE_SPOT, base: 1, weight: 1}]}
      fails: InvalidParameterException

- id: strategy-with-one-base
  rule: One provider of a strategy can have a base.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_PutClusterCapacityProviders.html
  given: [task_definition]
  steps:
    - call: ecs.PutClusterCapacityProviders
      with: {cluster: shop, capacityProviders: [FARGATE, FARGATE_SPOT], defaultCapacityProviderStrategy: [{capacityProvider: FARGATE, base: 1}, {capacityProvider: FARGATE_SPOT, weight: 1}]}
      expect: {length(cluster.defaultCapacityProviderStrategy): 2}

- id: capacity-provider-reserved-name
  rule: A capacity provider's name does not start with aws, ecs or fargate.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateCapacityProvider.html
  steps:
    - call: ecs.CreateCapacityProvider
      with: {name: ecs-hosts, autoScalingGroupProvider: {autoScalingGroupArn: hosts}}
      fails: [ClientException, InvalidParameterException]
      mentions: prefixed

- id: service-target-group-without-balancer
  rule: A service's target group has a load balancer.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/29990
  given: [task_definition]
  steps:
    - call: elbv2.CreateTargetGroup
      with: {Name: web, VpcId: '${vpc}', Protocol: HTTP, Port: 80, TargetType: ip}
      keep: {target_group: 'TargetGroups[0].TargetGroupArn'}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, loadBalancers: [{targetGroupArn: '${target_group}', containerName: web, containerPort: 80}]}
      fails: InvalidParameterException
      mentions: associated load balancer

- id: service-behind-balancer
  rule: A service in awsvpc mode takes a target group of addresses.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition, internal_balancer]
  steps:
    - call: elbv2.CreateTargetGroup
      with: {Name: web, VpcId: '${vpc}', Protocol: HTTP, Port: 80, TargetType: ip}
      keep: {target_group: 'TargetGroups[0].TargetGroupArn'}
    - call: elbv2.CreateListener
      with: {LoadBalancerArn: '${balancer}', Protocol: HTTP, Port: 80, DefaultActions: [{Type: forward, TargetGroupArn: '${target_group}'}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, loadBalancers: [{targetGroupArn: '${target_group}', containerName: web, containerPort: 80}]}
      expect: {service.status: ACTIVE}

- id: service-instance-targets-in-awsvpc
  rule: A service in awsvpc mode cannot use a target group of instances.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition, internal_balancer]
  steps:
    - call: elbv2.CreateTargetGroup
      with: {Name: web, VpcId: '${vpc}', Protocol: HTTP, Port: 80, TargetType: instance}
      keep: {target_group: 'TargetGroups[0].TargetGroupArn'}
    - call: elbv2.CreateListener
      with: {LoadBalancerArn: '${balancer}', Protocol: HTTP, Port: 80, DefaultActions: [{Type: forward, TargetGroupArn: '${target_group}'}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, loadBalancers: [{targetGroupArn: '${target_group}', containerName: web, containerPort: 80}]}
      fails: InvalidParameterException

- id: service-address-targets-in-bridge
  rule: A service in bridge mode cannot use a target group of addresses.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/12252
  given: [task_definition, internal_balancer]
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{containerPort: 80}]}]}
    - call: elbv2.CreateTargetGroup
      with: {Name: web, VpcId: '${vpc}', Protocol: HTTP, Port: 80, TargetType: ip}
      keep: {target_group: 'TargetGroups[0].TargetGroupArn'}
    - call: elbv2.CreateListener
      with: {LoadBalancerArn: '${balancer}', Protocol: HTTP, Port: 80, DefaultActions: [{Type: forward, TargetGroupArn: '${target_group}'}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: EC2, desiredCount: 1, loadBalancers: [{targetGroupArn: '${target_group}', containerName: web, containerPort: 80}]}
      fails: InvalidParameterException
      mentions: bridge

- id: service-unknown-container
  rule: A load balancer's container is one of the task's.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition, internal_balancer]
  steps:
    - call: elbv2.CreateTargetGroup
      with: {Name: web, VpcId: '${vpc}', Protocol: HTTP, Port: 80, TargetType: ip}
      keep: {target_group: 'TargetGroups[0].TargetGroupArn'}
    - call: elbv2.CreateListener
      with: {LoadBalancerArn: '${balancer}', Protocol: HTTP, Port: 80, DefaultActions: [{Type: forward, TargetGroupArn: '${target_group}'}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, loadBalancers: [{targetGroupArn: '${target_group}', containerName: app, containerPort: 80}]}
      fails: InvalidParameterException
      mentions: app

- id: service-unknown-port
  rule: A load balancer's port is one of the container's.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition, internal_balancer]
  steps:
    - call: elbv2.CreateTargetGroup
      with: {Name: web, VpcId: '${vpc}', Protocol: HTTP, Port: 80, TargetType: ip}
      keep: {target_group: 'TargetGroups[0].TargetGroupArn'}
    - call: elbv2.CreateListener
      with: {LoadBalancerArn: '${balancer}', Protocol: HTTP, Port: 80, DefaultActions: [{Type: forward, TargetGroupArn: '${target_group}'}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, loadBalancers: [{targetGroupArn: '${target_group}', containerName: web, containerPort: 8080}]}
      fails: InvalidParameterException
      mentions: '8080'

- id: service-role-without-balancer
  rule: Only a service with a load balancer takes a role.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition]
  steps:
    - call: ecs.RegisterTaskDefinition
      with: {family: web, containerDefinitions: [{name: web, image: nginx, memory: 64, portMappings: [{containerPort: 80}]}]}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: EC2, desiredCount: 1, role: ecs}
      fails: InvalidParameterException

- id: service-connect-unknown-port
  rule: Service Connect offers a named port of the task.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition, namespace]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, serviceConnectConfiguration: {enabled: true, namespace: shop.local, services: [{portName: grpc}]}}
      fails: InvalidParameterException

- id: service-connect-client
  rule: A client of Service Connect needs only the namespace.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition, namespace]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, serviceConnectConfiguration: {enabled: true, namespace: shop.local}}
      expect: {service.status: ACTIVE}

- id: registry-port-for-address-records
  rule: A registry with only A records takes no port.
  basis: report
  source: https://github.com/umotif-public/terraform-aws-ecs-fargate/issues/25
  given: [task_definition, namespace]
  steps:
    - call: servicediscovery.CreateService
      with: {Name: web, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: A, TTL: 10}]}}
      keep: {registry: Service.Arn}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, serviceRegistries: [{registryArn: '${registry}', containerName: web, containerPort: 80}]}
      fails: InvalidParameterException

- id: registry-both-ports
  rule: A registry takes a port or a container's port, and not both.
  basis: report
  source: https://github.com/trussworks/terraform-aws-ecs-service/pull/344
  given: [task_definition, namespace]
  steps:
    - call: servicediscovery.CreateService
      with: {Name: web, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: SRV, TTL: 10}]}}
      keep: {registry: Service.Arn}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, serviceRegistries: [{registryArn: '${registry}', port: 80, containerName: web, containerPort: 80}]}
      fails: InvalidParameterException

- id: registry-with-port
  rule: A registry with SRV records takes a port.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html
  given: [task_definition, namespace]
  steps:
    - call: servicediscovery.CreateService
      with: {Name: web, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: SRV, TTL: 10}]}}
      keep: {registry: Service.Arn}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, serviceRegistries: [{registryArn: '${registry}', port: 80}]}
      expect: {service.status: ACTIVE}

- id: registry-removed
  rule: An empty list removes a service's registries.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_UpdateService.html
  given: [task_definition, namespace]
  steps:
    - call: servicediscovery.CreateService
      with: {Name: web, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: A, TTL: 10}]}}
      keep: {registry: Service.Arn}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}, serviceRegistries: [{registryArn: '${registry}'}]}
    - {call: ecs.UpdateService, with: {cluster: shop, service: web, serviceRegistries: []}, expect: {length(service.serviceRegistries): 0}}

- id: service-of-inactive-definition
  rule: No service is created from an inactive task definition.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_DeregisterTaskDefinition.html
  given: [task_definition]
  steps:
    - {call: ecs.DeregisterTaskDefinition, with: {taskDefinition: 'web:1'}}
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: 'web:1', launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
      fails: [ClientException, InvalidParameterException]

- id: service-scales-with-inactive-definition
  rule: A service whose task definition is inactive can still be scaled.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_DeregisterTaskDefinition.html
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
    - {call: ecs.DeregisterTaskDefinition, with: {taskDefinition: 'web:1'}}
    - {call: ecs.UpdateService, with: {cluster: shop, service: web, desiredCount: 2}, expect: {service.desiredCount: 2}}

- id: service-deleted-with-tasks
  rule: A service is scaled to zero before it is deleted.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_DeleteService.html
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
    - {call: ecs.DeleteService, with: {cluster: shop, service: web}, fails: InvalidParameterException}

- id: service-deleted-by-force
  rule: With force, a service that has tasks is deleted.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_DeleteService.html
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
    - {call: ecs.DeleteService, with: {cluster: shop, service: web, force: true}, expect: {service.status: DRAINING}}

- id: cluster-deleted
  rule: A deleted cluster is inactive.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_DeleteCluster.html
  given: [task_definition]
  steps:
    - {call: ecs.DeleteCluster, with: {cluster: shop}, expect: {cluster.status: INACTIVE}}

- id: repository-upper-case
  rule: A repository's name has no capital letter.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_CreateRepository.html
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: Web}, fails: InvalidParameterException}

- id: repository-in-a-namespace
  rule: A repository's name can have a namespace, and its tags are mutable by default.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_CreateRepository.html
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: team/web}, expect: {repository.imageTagMutability: MUTABLE}}

- id: repository-deleted-with-images
  rule: A repository with images is deleted only by force.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_DeleteRepository.html
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: web}}
    - call: ecr.PutImage
      with: {repositoryName: web, imageTag: '1', imageManifest: '{"schemaVersion": 2, "layers": [], "annotations": {"build": "a"}}'}
    - {call: ecr.DeleteRepository, with: {repositoryName: web}, fails: RepositoryNotEmptyException}

- id: immutable-tag-overwritten
  rule: An immutable tag is not overwritten.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_CreateRepository.html
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: web, imageTagMutability: IMMUTABLE}}
    - call: ecr.PutImage
      with: {repositoryName: web, imageTag: '1', imageManifest: '{"schemaVersion": 2, "layers": [], "annotations": {"build": "a"}}'}
    - call: ecr.PutImage
      with: {repositoryName: web, imageTag: '1', imageManifest: '{"schemaVersion": 2, "layers": [], "annotations": {"build": "b"}}'}
      fails: ImageTagAlreadyExistsException

- id: lifecycle-null-unit
  rule: A lifecycle rule has no member that is null.
  basis: report
  source: https://github.com/cloudposse/terraform-aws-ecr/pull/132
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: web}}
    - call: ecr.PutLifecyclePolicy
      with: {repositoryName: web, lifecyclePolicyText: '{"rules": [{"rulePriority": 1, "selection": {"tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": 5, "countUnit": null}, "action": {"type": "expire"}}]}'}
      fails: InvalidParameterException

- id: lifecycle-null-storage-class
  rule: A lifecycle action has no member that is null.
  basis: report
  source: https://github.com/cloudposse/terraform-aws-ecr/issues/158
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: web}}
    - call: ecr.PutLifecyclePolicy
      with: {repositoryName: web, lifecyclePolicyText: '{"rules": [{"rulePriority": 1, "selection": {"tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": 5}, "action": {"type": "expire", "targetStorageClass": null}}]}'}
      fails: InvalidParameterException

- id: lifecycle-by-pattern
  rule: A lifecycle rule can select tags by pattern.
  basis: report
  source: https://github.com/cloudposse/terraform-aws-ecr/issues/158
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: web}}
    - call: ecr.PutLifecyclePolicy
      with: {repositoryName: web, lifecyclePolicyText: '{"rules": [{"rulePriority": 1, "selection": {"tagStatus": "tagged", "countType": "imageCountMoreThan", "countNumber": 5, "tagPatternList": ["latest"]}, "action": {"type": "expire"}}]}'}
      expect: {repositoryName: web}

- id: repository-policy-with-resource
  rule: A repository's policy names no resource.
  basis: report
  source: https://github.com/awsdocs/amazon-ecr-user-guide/pull/20
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: web}}
    - call: ecr.SetRepositoryPolicy
      with: {repositoryName: web, policyText: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "ecr:BatchGetImage", "Resource": "*"}]}'}
      fails: InvalidParameterException
      mentions: Invalid repository policy provided

- id: repository-policy-without-resource
  rule: A repository's policy without a resource is taken.
  basis: report
  source: https://github.com/awsdocs/amazon-ecr-user-guide/pull/20
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: web}}
    - call: ecr.SetRepositoryPolicy
      with: {repositoryName: web, policyText: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "ecr:BatchGetImage"}]}'}
      expect: {repositoryName: web}

- id: repository-policy-unknown-role
  rule: A principal in a repository's policy exists.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/39064
  steps:
    - {call: ecr.CreateRepository, with: {repositoryName: web}}
    - call: ecr.SetRepositoryPolicy
      with: {repositoryName: web, policyText: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::123456789012:role/absent"}, "Action": "ecr:BatchGetImage"}]}'}
      fails: InvalidParameterException
      mentions: Principal not found

- id: basic-scanning-continuous
  rule: Basic scanning is not continuous.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_PutRegistryScanningConfiguration.html
  steps:
    - call: ecr.PutRegistryScanningConfiguration
      with: {scanType: BASIC, rules: [{scanFrequency: CONTINUOUS_SCAN, repositoryFilters: [{filter: '*', filterType: WILDCARD}]}]}
      fails: [ValidationException, InvalidParameterException]

- id: enhanced-scanning-continuous
  rule: Enhanced scanning can be continuous.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_PutRegistryScanningConfiguration.html
  steps:
    - call: ecr.PutRegistryScanningConfiguration
      with: {scanType: ENHANCED, rules: [{scanFrequency: CONTINUOUS_SCAN, repositoryFilters: [{filter: '*', filterType: WILDCARD}]}]}
      expect: {registryScanningConfiguration.scanType: ENHANCED}

- id: discovery-both-address-records
  rule: A service can have A and AAAA records together.
  basis: docs
  source: https://docs.aws.amazon.com/cloud-map/latest/api/API_CreateService.html
  given: [namespace]
  steps:
    - call: servicediscovery.CreateService
      with: {Name: web, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: A, TTL: 10}, {Type: AAAA, TTL: 10}]}}
      expect: {length(Service.DnsConfig.DnsRecords): 2}

- id: discovery-cname-with-others
  rule: A CNAME record stands alone.
  basis: docs
  source: https://docs.aws.amazon.com/cloud-map/latest/api/API_CreateService.html
  given: [namespace]
  steps:
    - call: servicediscovery.CreateService
      with: {Name: web, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: A, TTL: 10}, {Type: CNAME, TTL: 10}]}}
      fails: InvalidInput

- id: discovery-names-differ-by-case
  rule: Names in a DNS namespace differ by more than case.
  basis: docs
  source: https://docs.aws.amazon.com/cloud-map/latest/api/API_CreateService.html
  given: [namespace]
  steps:
    - call: servicediscovery.CreateService
      with: {Name: web, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: A, TTL: 10}]}}
      keep: {registry: Service.Arn}
    - call: servicediscovery.CreateService
      with: {Name: WEB, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: A, TTL: 10}]}}
      fails: ServiceAlreadyExists

- id: discovery-srv-name
  rule: A service's name can have the form of an SRV record's.
  basis: docs
  source: https://docs.aws.amazon.com/cloud-map/latest/api/API_CreateService.html
  given: [namespace]
  steps:
    - call: servicediscovery.CreateService
      with: {Name: _web._tcp, NamespaceId: '${namespace}', DnsConfig: {DnsRecords: [{Type: SRV, TTL: 10}]}}
      expect: {Service.Name: _web._tcp}

- id: scheduled-action-without-target
  rule: A scheduled action needs its scalable target.
  basis: docs
  source: https://docs.aws.amazon.com/autoscaling/application/APIReference/API_PutScheduledAction.html
  steps:
    - call: application-autoscaling.PutScheduledAction
      with: {ServiceNamespace: ecs, ScalableDimension: 'ecs:service:DesiredCount', ResourceId: service/shop/web, ScheduledActionName: night, Schedule: rate(1 day), ScalableTargetAction: {MaxCapacity: 1}}
      fails: ObjectNotFoundException

- id: scheduled-action-five-fields
  rule: A cron expression has six fields.
  basis: docs
  source: https://docs.aws.amazon.com/autoscaling/application/APIReference/API_PutScheduledAction.html
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
    - call: application-autoscaling.RegisterScalableTarget
      with: {ServiceNamespace: ecs, ScalableDimension: 'ecs:service:DesiredCount', ResourceId: service/shop/web, MinCapacity: 1, MaxCapacity: 3}
    - call: application-autoscaling.PutScheduledAction
      with: {ServiceNamespace: ecs, ScalableDimension: 'ecs:service:DesiredCount', ResourceId: service/shop/web, ScheduledActionName: night, Schedule: cron(0 22 * * *), ScalableTargetAction: {MaxCapacity: 1}}
      fails: ValidationException

- id: scheduled-action-in-a-time-zone
  rule: A scheduled action can have a time zone.
  basis: docs
  source: https://docs.aws.amazon.com/autoscaling/application/APIReference/API_PutScheduledAction.html
  given: [task_definition]
  steps:
    - call: ecs.CreateService
      with: {cluster: shop, serviceName: web, taskDefinition: web, launchType: FARGATE, desiredCount: 1, networkConfiguration: {awsvpcConfiguration: {subnets: ['${subnet_a}']}}}
    - call: application-autoscaling.RegisterScalableTarget
      with: {ServiceNamespace: ecs, ScalableDimension: 'ecs:service:DesiredCount', ResourceId: service/shop/web, MinCapacity: 1, MaxCapacity: 3}
    - call: application-autoscaling.PutScheduledAction
      with: {ServiceNamespace: ecs, ScalableDimension: 'ecs:service:DesiredCount', ResourceId: service/shop/web, ScheduledActionName: night, Schedule: 'cron(0 22 ? * MON-FRI *)', ScalableTargetAction: {MaxCapacity: 1}, Timezone: Pacific/Tahiti}
    - call: application-autoscaling.DescribeScheduledActions
      with: {ServiceNamespace: ecs}
      expect: {'ScheduledActions[0].Timezone': Pacific/Tahiti}
