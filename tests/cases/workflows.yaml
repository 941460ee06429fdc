# Step Functions and CloudTrail.
- id: definition-not-json
  rule: A definition is JSON.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/19909
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: 'not JSON'}
      fails: InvalidDefinition

- id: definition-resource-not-arn
  rule: A task's resource is an ARN.
  basis: report
  source: https://github.com/serverless-operations/serverless-step-functions/issues/36
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "createToken", "End": true}}}'}
      fails: InvalidDefinition
      mentions: SCHEMA_VALIDATION_FAILED

- id: definition-misplaced-field
  rule: Validation answers with the faults of a definition, and does not fail.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-step-functions/issues/68
  steps:
    - call: stepfunctions.ValidateStateMachineDefinition
      with: {definition: '{"StartAt": "A", "States": {"A": {"Type": "Pass", "MaxConcurrency": 2, "End": true}}}'}
      expect: {result: FAIL, 'diagnostics[0].message': 'Field ''MaxConcurrency'' is not supported'}

- id: definition-path-without-dollar
  rule: A key that ends in .$ holds a path or a call.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/stepfunctions/pf-sfn-asl-jsonpath-syntax/rule.rego
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Pass", "Parameters": {"a.$": "a"}, "End": true}}}'}
      fails: InvalidDefinition

- id: definition-mixed-languages
  rule: A JSONata state has no field of JSONPath.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/stepfunctions/pf-sfn-asl-query-language/rule.rego
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Pass", "QueryLanguage": "JSONata", "ResultPath": "$.a", "End": true}}}'}
      fails: InvalidDefinition
      mentions: ResultPath

- id: definition-expression-for-number
  rule: A JSONata state takes an expression for a number.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/stepfunctions/pf-sfn-asl-numeric-ranges/rule.rego
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Wait", "QueryLanguage": "JSONata", "Seconds": "{% 1 + 1 %}", "End": true}}}'}
      expect: {stateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order'}
      keep: {machine: stateMachineArn}

- id: definition-number-as-text
  rule: A number is not given as text.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/stepfunctions/pf-sfn-asl-numeric-ranges/rule.rego
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Wait", "Seconds": "5", "End": true}}}'}
      fails: InvalidDefinition

- id: definition-retry-at-once
  rule: A retry may have an interval of zero.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/stepfunctions/pf-sfn-asl-numeric-ranges/rule.rego
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "arn:aws:lambda:us-east-1:123456789012:function:job", "Retry": [{"ErrorEquals": ["States.ALL"], "IntervalSeconds": 0}], "End": true}}}'}
      expect: {stateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order'}
      keep: {machine: stateMachineArn}

- id: definition-catch-all-not-alone
  rule: States.ALL stands alone.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/stepfunctions/pf-sfn-asl-retry-catch/rule.rego
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "arn:aws:lambda:us-east-1:123456789012:function:job", "Retry": [{"ErrorEquals": ["States.ALL", "Other"]}], "End": true}}}'}
      fails: InvalidDefinition

- id: definition-integration-lacks-parameter
  rule: An integration has its required parameters.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/stepfunctions/pf-sfn-asl-integration-parameters/rule.rego
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "arn:aws:states:::lambda:invoke", "Parameters": {"Payload.$": "$"}, "End": true}}}'}
      fails: InvalidDefinition
      mentions: FunctionName

- id: state-machine-created-twice
  rule: The same request gives the same machine.
  basis: docs
  source: https://docs.aws.amazon.com/step-functions/latest/apireference/API_CreateStateMachine.html
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}'}
      keep: {machine: stateMachineArn}
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}'}
      expect: {stateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order'}
      keep: {machine: stateMachineArn}

- id: state-machine-name-taken
  rule: Another definition cannot take the name.
  basis: docs
  source: https://docs.aws.amazon.com/step-functions/latest/apireference/API_CreateStateMachine.html
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}'}
      keep: {machine: stateMachineArn}
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Fail"}}}'}
      fails: StateMachineAlreadyExists

- id: state-machine-role-not-tried
  rule: A role that does not trust Step Functions fails only the executions.
  basis: report
  source: https://github.com/lumigo-io/lumigo-CLI/issues/83
  steps:
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "lambda.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "arn:aws:lambda:us-east-1:123456789012:function:job", "End": true}}}'}
      expect: {stateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order'}
      keep: {machine: stateMachineArn}

- id: state-machine-log-group-absent
  rule: A machine's log group exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/main/tests/aws/services/stepfunctions/v2/test_sfn_api_logs.snapshot.json
  steps:
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "states.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "logs:*", "Resource": "*"}}'}
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}', loggingConfiguration: {level: ALL, destinations: [{cloudWatchLogsLogGroup: {logGroupArn: 'arn:aws:logs:us-east-1:123456789012:log-group:flow:*'}}]}}
      fails: InvalidLoggingConfiguration
      mentions: 'not found'

- id: state-machine-logging-without-destination
  rule: Logging has exactly one destination.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/main/tests/aws/services/stepfunctions/v2/test_sfn_api_logs.snapshot.json
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}', loggingConfiguration: {level: ALL}}
      fails: InvalidLoggingConfiguration

- id: state-machine-role-cannot-log
  rule: The role of a machine that logs may set up the delivery.
  basis: report
  source: https://github.com/aws-samples/serverless-patterns/pull/102
  steps:
    - call: logs.CreateLogGroup
      with: {logGroupName: flow}
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "states.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "logs:PutLogEvents", "Resource": "*"}}'}
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}', loggingConfiguration: {level: ALL, destinations: [{cloudWatchLogsLogGroup: {logGroupArn: 'arn:aws:logs:us-east-1:123456789012:log-group:flow:*'}}]}}
      fails: AccessDeniedException
      mentions: 'Log Destination'

- id: state-machine-logs
  rule: A machine logs with a role that may.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/sfn/state_machine_test.go
  steps:
    - call: logs.CreateLogGroup
      with: {logGroupName: flow}
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "states.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "logs:*", "Resource": "*"}}'}
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}', loggingConfiguration: {level: ALL, destinations: [{cloudWatchLogsLogGroup: {logGroupArn: 'arn:aws:logs:us-east-1:123456789012:log-group:flow:*'}}]}}
      expect: {stateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order'}
      keep: {machine: stateMachineArn}

- id: state-machine-role-cannot-make-rule
  rule: A machine that waits for a job may make its rule in EventBridge.
  basis: report
  source: https://github.com/nasa/cumulus/pull/2693
  steps:
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "states.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "states:*", "Resource": "*"}}'}
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "arn:aws:states:::states:startExecution.sync", "Parameters": {"StateMachineArn": "arn:aws:states:us-east-1:123456789012:stateMachine:order2"}, "End": true}}}'}
      fails: AccessDeniedException
      mentions: managed-rule

- id: state-machine-waits-for-job
  rule: With rights to rules, a machine can wait for a job.
  basis: report
  source: https://github.com/nasa/cumulus/pull/2693
  steps:
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "states.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": ["events:PutTargets", "events:PutRule", "events:DescribeRule"], "Resource": "*"}}'}
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "arn:aws:states:::states:startExecution.sync", "Parameters": {"StateMachineArn": "arn:aws:states:us-east-1:123456789012:stateMachine:order2"}, "End": true}}}'}
      expect: {stateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order'}
      keep: {machine: stateMachineArn}

- id: state-machine-alias-of-machine
  rule: An alias leads to versions.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/main/tests/aws/services/stepfunctions/v2/test_sfn_api_aliasing.snapshot.json
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}', publish: true}
      keep: {machine: stateMachineArn}
    - call: stepfunctions.CreateStateMachineAlias
      with: {name: live, routingConfiguration: [{stateMachineVersionArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order', weight: 100}]}
      fails: ValidationException

- id: state-machine-alias-weights
  rule: An alias's weights add up to 100.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/main/tests/aws/services/stepfunctions/v2/test_sfn_api_aliasing.snapshot.json
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}', publish: true}
      keep: {machine: stateMachineArn}
    - call: stepfunctions.CreateStateMachineAlias
      with: {name: live, routingConfiguration: [{stateMachineVersionArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order:1', weight: 70}]}
      fails: ValidationException

- id: state-machine-alias-created-twice
  rule: The same request gives the same alias.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/main/tests/aws/services/stepfunctions/v2/test_sfn_api_aliasing.snapshot.json
  steps:
    - call: stepfunctions.CreateStateMachine
      with: {name: order, roleArn: 'arn:aws:iam::123456789012:role/work', definition: '{"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}', publish: true}
      keep: {machine: stateMachineArn}
    - call: stepfunctions.CreateStateMachineAlias
      with: {name: live, routingConfiguration: [{stateMachineVersionArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order:1', weight: 100}]}
    - call: stepfunctions.CreateStateMachineAlias
      with: {name: live, routingConfiguration: [{stateMachineVersionArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order:1', weight: 100}]}
      expect: {stateMachineAliasArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:order:live'}

- id: trail-defaults
  rule: A new trail has global events, and does not log yet.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cloudtrail/cloudtrail.go
  given: [trail_bucket]
  steps:
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit}
      expect: {IncludeGlobalServiceEvents: true}
    - call: cloudtrail.GetTrailStatus
      with: {Name: audit}
      expect: {IsLogging: false}

- id: trail-bucket-without-policy
  rule: A trail's bucket admits CloudTrail.
  basis: report
  source: https://github.com/hashicorp/terraform/issues/29991
  steps:
    - call: s3.CreateBucket
      with: {Bucket: audit}
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit}
      fails: InsufficientS3BucketPolicyException

- id: trail-prefix-outside-policy
  rule: The bucket's policy covers the trail's prefix.
  basis: recall
  given: [trail_bucket]
  steps:
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit, S3KeyPrefix: logs}
      fails: InsufficientS3BucketPolicyException

- id: trail-key-with-default-policy
  rule: A trail's key admits CloudTrail.
  basis: recall
  given: [trail_bucket]
  steps:
    - call: kms.CreateKey
      with: {}
      keep: {key: KeyMetadata.Arn}
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit, KmsKeyId: '${key}'}
      fails: InsufficientEncryptionPolicyException

- id: trail-topic-absent
  rule: A trail's topic exists.
  basis: recall
  given: [trail_bucket]
  steps:
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit, SnsTopicName: absent}
      fails: InsufficientSnsTopicPolicyException

- id: trail-log-group-without-role
  rule: A log group comes with a role.
  basis: report
  source: https://github.com/pulumi/docs/issues/5117
  given: [trail_bucket]
  steps:
    - call: logs.CreateLogGroup
      with: {logGroupName: flow}
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit, CloudWatchLogsLogGroupArn: 'arn:aws:logs:us-east-1:123456789012:log-group:flow:*'}
      fails: InvalidCloudWatchLogsRoleArnException

- id: trail-role-does-not-trust
  rule: The role for logs trusts CloudTrail.
  basis: report
  source: https://github.com/cloudposse/terraform-aws-cloudtrail-cloudwatch-alarms/issues/2
  given: [trail_bucket]
  steps:
    - call: logs.CreateLogGroup
      with: {logGroupName: flow}
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "logs:*", "Resource": "*"}}'}
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit, CloudWatchLogsLogGroupArn: 'arn:aws:logs:us-east-1:123456789012:log-group:flow:*', CloudWatchLogsRoleArn: 'arn:aws:iam::123456789012:role/work'}
      fails: InvalidCloudWatchLogsRoleArnException
      mentions: trust

- id: trail-role-cannot-log
  rule: The role for logs may write them.
  basis: report
  source: https://github.com/aws/aws-cdk/issues/1963
  given: [trail_bucket]
  steps:
    - call: logs.CreateLogGroup
      with: {logGroupName: flow}
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "cloudtrail.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit, CloudWatchLogsLogGroupArn: 'arn:aws:logs:us-east-1:123456789012:log-group:flow:*', CloudWatchLogsRoleArn: 'arn:aws:iam::123456789012:role/work'}
      fails: InvalidCloudWatchLogsLogGroupArnException
      mentions: permissions

- id: trail-logs
  rule: A trail logs with a role that may.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cloudtrail/cloudtrail_test.go
  given: [trail_bucket]
  steps:
    - call: logs.CreateLogGroup
      with: {logGroupName: flow}
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "cloudtrail.amazonaws.com"}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": ["logs:CreateLogStream", "logs:PutLogEvents"], "Resource": "arn:aws:logs:us-east-1:123456789012:log-group:flow:*"}}'}
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit, CloudWatchLogsLogGroupArn: 'arn:aws:logs:us-east-1:123456789012:log-group:flow:*', CloudWatchLogsRoleArn: 'arn:aws:iam::123456789012:role/work'}
      expect: {CloudWatchLogsLogGroupArn: 'arn:aws:logs:us-east-1:123456789012:log-group:flow:*'}

- id: trail-selector-with-wildcard
  rule: A data resource has no wildcard in place of its ARN.
  basis: report
  source: https://github.com/aws-samples/aws-security-reference-architecture-examples/issues/335
  given: [trail_bucket]
  steps:
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit}
    - call: cloudtrail.PutEventSelectors
      with: {TrailName: audit, EventSelectors: [{DataResources: [{Type: 'AWS::Lambda::Function', Values: ['arn:aws:lambda:*']}]}]}
      fails: InvalidEventSelectorsException

- id: trail-selector-bucket-without-slash
  rule: A bucket's objects are named with a slash.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/cloudtrail/pf-cloudtrail-trail-s3-data-resource-value-suffix/rule.rego
  given: [trail_bucket]
  steps:
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit}
    - call: cloudtrail.PutEventSelectors
      with: {TrailName: audit, EventSelectors: [{DataResources: [{Type: 'AWS::S3::Object', Values: ['arn:aws:s3:::audit']}]}]}
      fails: InvalidEventSelectorsException

- id: trail-selector-all-buckets
  rule: The start of S3's ARNs stands for every bucket.
  basis: docs
  source: https://docs.aws.amazon.com/awscloudtrail/latest/APIReference/API_PutEventSelectors.html
  given: [trail_bucket]
  steps:
    - call: cloudtrail.CreateTrail
      with: {Name: audit, S3BucketName: audit}
    - call: cloudtrail.PutEventSelectors
      with: {TrailName: audit, EventSelectors: [{DataResources: [{Type: 'AWS::S3::Object', Values: ['arn:aws:s3']}]}]}
      expect: {'EventSelectors[0].IncludeManagementEvents': true}

- id: event-data-store-defaults
  rule: A new event data store keeps management events for 366 days.
  basis: docs
  source: https://docs.aws.amazon.com/awscloudtrail/latest/APIReference/API_CreateEventDataStore.html
  steps:
    - call: cloudtrail.CreateEventDataStore
      with: {Name: lake}
      expect: {RetentionPeriod: 366, 'AdvancedEventSelectors[0].FieldSelectors[0].Equals': [Management]}
