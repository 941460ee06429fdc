# Lambda, SQS, EventBridge and Scheduler.
- id: function-defaults
  rule: A function starts with 128 MB, 3 seconds and a log group of its own name.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {<<: &function {FunctionName: job, Role: "${function_role}", Runtime: python3.13, Handler: a.b,
             Code: &code {ZipFile: !!binary UEsDBBQAAAAAAAAAIQC379yDAQAAAAEAAAABAAAAYTFQSwECFAMUAAAAAAAAACEAt+/cgwEAAAABAAAAAQAAAAAAAAAAAAAAgAEAAAAAYVBLBQYAAAAAAQABAC8AAAAgAAAAAAA=}}}
      expect: {MemorySize: 128, Timeout: 3, Version: $LATEST, State: Pending, LoggingConfig.LogGroup: /aws/lambda/job}

- id: function-role-is-an-arn
  rule: A role is given by its ARN, and not its name.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/13709
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {<<: *function, Role: worker}
      fails: ValidationException

- id: function-unknown-runtime
  rule: A runtime is one that Lambda has, in lower case.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {<<: *function, Runtime: PYTHON3.9}
      fails: InvalidParameterValueException

- id: function-retired-runtime
  rule: No function is created with a runtime that AWS blocks.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {<<: *function, Runtime: python3.7}
      fails: InvalidParameterValueException
      mentions: no longer supported

- id: function-update-to-retired-runtime
  rule: No function is moved to a runtime that is blocked for updates.
  basis: report
  source: https://github.com/turnerlabs/udeploy/issues/9
  given: [function]
  steps:
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Runtime: nodejs8.10}
      fails: InvalidParameterValueException

- id: function-code-is-a-zip
  rule: Uploaded code is a zip archive.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {<<: *function, Code: {ZipFile: plain text}}
      fails: InvalidParameterValueException
      mentions: Could not unzip

- id: function-code-bucket-absent
  rule: The bucket of a function's code exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {<<: *function, Code: {S3Bucket: absent, S3Key: a.zip}}
      fails: InvalidParameterValueException
      mentions: NoSuchBucket

- id: function-code-object-absent
  rule: The object of a function's code exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function_role]
  steps:
    - call: s3.CreateBucket
      with: {Bucket: builds}
    - call: lambda.CreateFunction
      with: {<<: *function, Code: {S3Bucket: builds, S3Key: a.zip}}
      fails: InvalidParameterValueException
      mentions: NoSuchKey

- id: function-code-from-s3
  rule: Code may come from a bucket of the region.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateFunction.html
  given: [function_role]
  steps:
    - call: s3.CreateBucket
      with: {Bucket: builds}
    - call: s3.PutObject
      with: {Bucket: builds, Key: a.zip,
             Body: !!binary UEsDBBQAAAAAAAAAIQC379yDAQAAAAEAAAABAAAAYTFQSwECFAMUAAAAAAAAACEAt+/cgwEAAAABAAAAAQAAAAAAAAAAAAAAgAEAAAAAYVBLBQYAAAAAAQABAC8AAAAgAAAAAAA=}
    - call: lambda.CreateFunction
      with: {<<: *function, Code: {S3Bucket: builds, S3Key: a.zip}}
      expect: {CodeSize: 101}

- id: function-from-an-image
  rule: A function from an image needs no runtime and no handler.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateFunction.html
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {FunctionName: job, Role: "${function_role}", PackageType: Image,
             Code: {ImageUri: "111122223333.dkr.ecr.us-east-1.amazonaws.com/job:v1"}}
      expect: {PackageType: Image}

- id: function-image-outside-ecr
  rule: An image is in ECR.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateFunction.html
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {FunctionName: job, Role: "${function_role}", PackageType: Image, Code: {ImageUri: "job:v1"}}
      fails: InvalidParameterValueException

- id: function-zip-needs-a-runtime
  rule: A function from an archive has a runtime and a handler.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateFunction.html
  given: [function_role]
  steps:
    - call: lambda.CreateFunction
      with: {FunctionName: job, Role: "${function_role}", Code: *code}
      fails: InvalidParameterValueException

- id: function-zip-takes-no-image
  rule: A function from an archive is not updated with an image.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.UpdateFunctionCode
      with: {FunctionName: job, ImageUri: "111122223333.dkr.ecr.us-east-1.amazonaws.com/job:v1"}
      fails: InvalidParameterValueException

- id: function-longest-timeout
  rule: A function may run for 1,800 seconds with 10,240 MB.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateFunction.html
  given: [function]
  steps:
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Timeout: 1800, MemorySize: 10240}
      expect: {Timeout: 1800}

- id: function-timeout-too-long
  rule: An ordinary function runs for at most 1,800 seconds.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateFunction.html
  given: [function]
  steps:
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Timeout: 1801}
      fails: ValidationException

- id: function-variables-too-large
  rule: A function's variables hold 4 KB.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Environment: {Variables: {V0: &filler xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, V1: *filler, V2: *filler, V3: *filler, V4: *filler, V5: *filler, V6: *filler, V7: *filler,
             V8: *filler, V9: *filler, V10: *filler, V11: *filler, V12: *filler, V13: *filler, V14: *filler,
             V15: *filler, V16: *filler, V17: *filler, V18: *filler, V19: *filler, V20: *filler, V21: *filler,
             V22: *filler, V23: *filler, V24: *filler, V25: *filler, V26: *filler, V27: *filler, V28: *filler,
             V29: *filler, V30: *filler, V31: *filler, V32: *filler, V33: *filler, V34: *filler, V35: *filler,
             V36: *filler, V37: *filler, V38: *filler, V39: *filler, V40: *filler, V41: *filler, V42: *filler,
             V43: *filler, V44: *filler, V45: *filler, V46: *filler, V47: *filler, V48: *filler, V49: *filler,
             V50: *filler, V51: *filler}}}
      fails: InvalidParameterValueException
      mentions: 4KB

- id: function-log-group-and-levels
  rule: JSON logs get the level INFO.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, LoggingConfig: {LogFormat: JSON}}
      expect: {LoggingConfig.ApplicationLogLevel: INFO}

- id: function-of-another-region
  rule: A function of another region cannot be named.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.GetFunction
      with: {FunctionName: "arn:aws:lambda:eu-west-1:123456789012:function:job"}
      fails: ResourceNotFoundException
      mentions: not reachable

- id: function-by-partial-arn
  rule: A function can be named by the end of its ARN.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateFunction.html
  given: [function]
  steps:
    - call: lambda.GetFunction
      with: {FunctionName: "123456789012:function:job"}
      expect: {Configuration.FunctionName: job}

- id: function-two-qualifiers
  rule: A qualifier in the name agrees with the parameter.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.GetFunction
      with: {FunctionName: "job:1", Qualifier: "2"}
      fails: InvalidParameterValueException

- id: function-latest-stays
  rule: $LATEST goes only with its function.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.DeleteFunction
      with: {FunctionName: job, Qualifier: $LATEST}
      fails: InvalidParameterValueException

- id: function-stale-revision
  rule: A change for another revision is refused.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job, RevisionId: other}
      fails: PreconditionFailedException

- id: function-vpc-role-lacks-rights
  rule: The role of a function in a VPC may create interfaces.
  basis: report
  source: https://github.com/magenx/Magento-2-aws-cluster-terraform/issues/38
  given: [function, subnet_a, group]
  steps:
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, VpcConfig: {SubnetIds: ["${subnet_a}"], SecurityGroupIds: ["${group}"]}}
      fails: InvalidParameterValueException
      mentions: CreateNetworkInterface

- id: function-joins-and-leaves-a-vpc
  rule: Empty lists take a function out of its VPC.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function, subnet_a, group]
  steps:
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole"}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, VpcConfig: {SubnetIds: ["${subnet_a}"], SecurityGroupIds: ["${group}"]}}
      expect: {VpcConfig.VpcId: "${vpc}"}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, VpcConfig: {SubnetIds: [], SecurityGroupIds: []}}
      expect: {VpcConfig.VpcId: ""}

- id: function-subnet-absent
  rule: A function's subnets exist.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function, group]
  steps:
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole"}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, VpcConfig: {SubnetIds: [subnet-0123456789abcdef0], SecurityGroupIds: ["${group}"]}}
      fails: InvalidParameterValueException
      mentions: InvalidSubnetID.NotFound

- id: function-group-absent
  rule: A function's security groups exist.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function, subnet_a]
  steps:
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole"}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, VpcConfig: {SubnetIds: ["${subnet_a}"], SecurityGroupIds: [sg-0123456789abcdef0]}}
      fails: InvalidParameterValueException
      mentions: InvalidGroup.NotFound

- id: version-needs-a-change
  rule: Without a change, no new version is published.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_PublishVersion.html
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.PublishVersion
      with: {FunctionName: job}
      expect: {Version: "1"}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Timeout: 9}
    - call: lambda.PublishVersion
      with: {FunctionName: job}
      expect: {Version: "2"}

- id: version-of-other-code
  rule: A version is published only of the code that the caller means.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job, CodeSha256: other}
      fails: InvalidParameterValueException

- id: alias-weighs-two-versions
  rule: An alias may send a share to a second version.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Timeout: 9}
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "1", RoutingConfig: {AdditionalVersionWeights: {"2": 0.2}}}
      expect: {FunctionVersion: "1"}

- id: alias-version-absent
  rule: An alias's version exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "7"}
      fails: ResourceNotFoundException

- id: alias-weighs-its-own-version
  rule: An alias's second version is not its first.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "1", RoutingConfig: {AdditionalVersionWeights: {"1": 0.5}}}
      fails: InvalidParameterValueException

- id: alias-weighs-latest
  rule: An alias with two versions does not point to $LATEST.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "$LATEST", RoutingConfig: {AdditionalVersionWeights: {"1": 0.5}}}
      fails: InvalidParameterValueException

- id: alias-twice
  rule: An alias is created once.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "1"}
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "1"}
      fails: ResourceConflictException

- id: provisioned-on-latest
  rule: Provisioned concurrency needs a published version.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PutProvisionedConcurrencyConfig
      with: {FunctionName: job, Qualifier: "$LATEST", ProvisionedConcurrentExecutions: 1}
      fails: InvalidParameterValueException

- id: provisioned-twice
  rule: A version has provisioned concurrency once, of its own or through an alias.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "1"}
    - call: lambda.PutProvisionedConcurrencyConfig
      with: {FunctionName: job, Qualifier: "1", ProvisionedConcurrentExecutions: 1}
    - call: lambda.PutProvisionedConcurrencyConfig
      with: {FunctionName: job, Qualifier: "live", ProvisionedConcurrentExecutions: 1}
      fails: ResourceConflictException

- id: provisioned-over-reserved
  rule: Provisioned concurrency lies within what the function reserves.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.PutFunctionConcurrency
      with: {FunctionName: job, ReservedConcurrentExecutions: 2}
    - call: lambda.PutProvisionedConcurrencyConfig
      with: {FunctionName: job, Qualifier: "1", ProvisionedConcurrentExecutions: 3}
      fails: InvalidParameterValueException

- id: provisioned-equals-reserved
  rule: A function may provision all that it reserves.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.PutFunctionConcurrency
      with: {FunctionName: job, ReservedConcurrentExecutions: 2}
    - call: lambda.PutProvisionedConcurrencyConfig
      with: {FunctionName: job, Qualifier: "1", ProvisionedConcurrentExecutions: 2}
      expect: {Status: IN_PROGRESS}

- id: reserved-leaves-too-little
  rule: 100 executions of an account stay unreserved.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PutFunctionConcurrency
      with: {FunctionName: job, ReservedConcurrentExecutions: 901}
      fails: InvalidParameterValueException
      mentions: UnreservedConcurrentExecution

- id: reserved-zero
  rule: A function may reserve no execution at all.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_PutFunctionConcurrency.html
  given: [function]
  steps:
    - call: lambda.PutFunctionConcurrency
      with: {FunctionName: job, ReservedConcurrentExecutions: 0}
      expect: {ReservedConcurrentExecutions: 0}

- id: permission-twice
  rule: A statement's ID is used once.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.AddPermission
      with: {FunctionName: job, StatementId: a, Action: "lambda:InvokeFunction", Principal: s3.amazonaws.com}
    - call: lambda.AddPermission
      with: {FunctionName: job, StatementId: a, Action: "lambda:InvokeFunction", Principal: sns.amazonaws.com}
      fails: ResourceConflictException

- id: permission-on-latest
  rule: $LATEST has no policy of its own.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.AddPermission
      with: {FunctionName: job, StatementId: a, Action: "lambda:InvokeFunction", Principal: "*", Qualifier: $LATEST}
      fails: InvalidParameterValueException

- id: permission-bad-principal
  rule: A principal is a service, an account or an identity.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.AddPermission
      with: {FunctionName: job, StatementId: a, Action: "lambda:InvokeFunction", Principal: nobody}
      fails: InvalidParameterValueException

- id: permission-for-an-account
  rule: An account's ID becomes the ARN of its root.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.AddPermission
      with: {FunctionName: job, StatementId: a, Action: "lambda:InvokeFunction", Principal: "111122223333"}
      expect: {"contains(Statement, 'iam::111122223333:root')": true}

- id: permission-url-condition
  rule: A condition on the type of a URL goes with InvokeFunctionUrl.
  basis: report
  source: https://github.com/RJPearson94/terraform-aws-open-next/issues/73
  given: [function]
  steps:
    - call: lambda.AddPermission
      with: {FunctionName: job, StatementId: a, Action: "lambda:InvokeFunction", Principal: "*", FunctionUrlAuthType: NONE}
      fails: InvalidParameterValueException

- id: url-twice
  rule: A function has one URL.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.CreateFunctionUrlConfig
      with: {FunctionName: job, AuthType: NONE}
    - call: lambda.CreateFunctionUrlConfig
      with: {FunctionName: job, AuthType: NONE}
      fails: ResourceConflictException

- id: url-of-a-version
  rule: A version has no URL.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.CreateFunctionUrlConfig
      with: {FunctionName: job, AuthType: NONE, Qualifier: "1"}
      fails: ValidationException

- id: url-of-an-alias
  rule: An alias has a URL beside that of its function.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishVersion
      with: {FunctionName: job}
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "1"}
    - call: lambda.CreateFunctionUrlConfig
      with: {FunctionName: job, AuthType: NONE}
    - call: lambda.CreateFunctionUrlConfig
      with: {FunctionName: job, AuthType: NONE, Qualifier: live}
      expect: {AuthType: NONE}

- id: invoke-config-empty
  rule: A configuration for asynchronous invocation sets something.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PutFunctionEventInvokeConfig
      with: {FunctionName: job}
      fails: InvalidParameterValueException

- id: invoke-config-no-retries
  rule: Retries can be turned off.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PutFunctionEventInvokeConfig
      with: {FunctionName: job, MaximumRetryAttempts: 0}
      expect: {MaximumRetryAttempts: 0}

- id: destination-is-itself
  rule: A function is not its own destination.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PutFunctionEventInvokeConfig
      with: {FunctionName: job, DestinationConfig: {OnSuccess: {Destination: "arn:aws:lambda:us-east-1:123456789012:function:job"}}}
      fails: InvalidParameterValueException
      mentions: itself

- id: destination-absent
  rule: A destination exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PutFunctionEventInvokeConfig
      with: {FunctionName: job, DestinationConfig: {OnSuccess: {Destination: "arn:aws:lambda:us-east-1:123456789012:function:absent"}}}
      fails: InvalidParameterValueException
      mentions: is invalid

- id: layer-numbers-go-on
  rule: The number of a layer's deleted version is not used again.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  steps:
    - call: lambda.PublishLayerVersion
      with: {LayerName: shared, Content: *code}
    - call: lambda.DeleteLayerVersion
      with: {LayerName: shared, VersionNumber: 1}
    - call: lambda.PublishLayerVersion
      with: {LayerName: shared, Content: *code}
      expect: {Version: 2}

- id: layer-absent
  rule: A function's layers exist.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Layers: ["arn:aws:lambda:us-east-1:123456789012:layer:shared:1"]}
      fails: InvalidParameterValueException

- id: layer-in-two-versions
  rule: A function has one version of a layer.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.PublishLayerVersion
      with: {LayerName: shared, Content: *code}
    - call: lambda.PublishLayerVersion
      with: {LayerName: shared, Content: *code}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Layers: ["arn:aws:lambda:us-east-1:123456789012:layer:shared:1",
             "arn:aws:lambda:us-east-1:123456789012:layer:shared:2"]}
      fails: InvalidParameterValueException

- id: layer-of-another-region
  rule: A layer is of its function's region.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Layers: ["arn:aws:lambda:eu-west-1:111122223333:layer:shared:1"]}
      fails: InvalidParameterValueException

- id: layer-deleted-in-use
  rule: A function keeps a layer that has been deleted.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_DeleteLayerVersion.html
  given: [function]
  steps:
    - call: lambda.PublishLayerVersion
      with: {LayerName: shared, Content: *code}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Layers: ["arn:aws:lambda:us-east-1:123456789012:layer:shared:1"]}
    - call: lambda.DeleteLayerVersion
      with: {LayerName: shared, VersionNumber: 1}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Timeout: 9}
      expect: {"length(Layers)": 1}

- id: mapping-defaults
  rule: A mapping of a queue reads ten messages at once.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/event_source_mapping/test_lambda_integration_sqs.snapshot.json
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs"}
      expect: {BatchSize: 10, State: Creating}

- id: mapping-queue-absent
  rule: A mapping's queue exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/event_source_mapping/test_lambda_integration_sqs.snapshot.json
  given: [function]
  steps:
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs"}
      fails: InvalidParameterValueException
      mentions: NonExistentQueue

- id: mapping-twice
  rule: A queue and a function have one mapping.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/event_source_mapping/test_lambda_integration_sqs.snapshot.json
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs"}
      fails: ResourceConflictException

- id: mapping-timeout-too-long
  rule: A queue's visibility timeout covers its function's timeout.
  basis: report
  source: https://github.com/github-aws-runners/terraform-aws-github-runner/issues/465
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Timeout: 31}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs"}
      fails: InvalidParameterValueException
      mentions: visibility timeout

- id: mapping-timeouts-equal
  rule: A function's timeout may equal its queue's.
  basis: report
  source: https://github.com/github-aws-runners/terraform-aws-github-runner/issues/465
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, Timeout: 30}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs"}

- id: mapping-large-batch
  rule: A batch of more than ten messages needs a window.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/event_source_mapping/test_lambda_integration_sqs.snapshot.json
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             BatchSize: 11}
      fails: InvalidParameterValueException

- id: mapping-large-batch-with-window
  rule: With a window, a batch holds 10,000 messages.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateEventSourceMapping.html
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             BatchSize: 10000, MaximumBatchingWindowInSeconds: 1}

- id: mapping-fifo-batch
  rule: A batch from a FIFO queue holds ten messages.
  basis: docs
  source: https://docs.aws.amazon.com/lambda/latest/api/API_CreateEventSourceMapping.html
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs.fifo, Attributes: {FifoQueue: "true"}}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs.fifo",
             BatchSize: 11, MaximumBatchingWindowInSeconds: 1}
      fails: InvalidParameterValueException

- id: mapping-queue-with-destination
  rule: A mapping of a queue has no destination.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             DestinationConfig: {OnFailure: {Destination: "arn:aws:sqs:us-east-1:123456789012:jobs"}}}
      fails: InvalidParameterValueException

- id: mapping-bad-filter
  rule: A filter's values are lists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/event_source_mapping/test_lambda_integration_dynamodbstreams.snapshot.json
  given: [function]
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             FilterCriteria: {Filters: [{Pattern: '{"body": "a"}'}]}}
      fails: InvalidParameterValueException

- id: mapping-stream-needs-a-position
  rule: A mapping of a stream has a starting position.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job,
             EventSourceArn: "arn:aws:dynamodb:us-east-1:123456789012:table/absent/stream/2025-01-01T00:00:00.000"}
      fails: InvalidParameterValueException
      mentions: startingPosition

- id: mapping-table-from-a-time
  rule: A table's stream is not read from a time.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, StartingPosition: AT_TIMESTAMP,
             EventSourceArn: "arn:aws:dynamodb:us-east-1:123456789012:table/absent/stream/2025-01-01T00:00:00.000"}
      fails: InvalidParameterValueException
      mentions: Unsupported starting position

- id: mapping-stream-absent
  rule: A mapping's stream exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/event_source_mapping/test_lambda_integration_dynamodbstreams.snapshot.json
  given: [function]
  steps:
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaDynamoDBExecutionRole"}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, StartingPosition: LATEST,
             EventSourceArn: "arn:aws:dynamodb:us-east-1:123456789012:table/absent/stream/2025-01-01T00:00:00.000"}
      fails: InvalidParameterValueException
      mentions: Stream not found

- id: mapping-function-absent
  rule: A mapping's function exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: lambda.CreateEventSourceMapping
      with: {FunctionName: job, EventSourceArn: "arn:aws:sqs:us-east-1:123456789012:jobs"}
      fails: InvalidParameterValueException
      mentions: Function does not exist

- id: queue-again
  rule: Creating a queue again with the same attributes gives that queue.
  basis: docs
  source: https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_CreateQueue.html
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: sqs.CreateQueue
      with: {QueueName: jobs}

- id: queue-again-otherwise
  rule: A queue is not created again with other attributes.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/sqs/test_sqs.snapshot.json
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: sqs.CreateQueue
      with: {QueueName: jobs, Attributes: {DelaySeconds: "5"}}
      fails: QueueAlreadyExists

- id: queue-fifo-name
  rule: A FIFO queue's name ends in .fifo.
  basis: docs
  source: https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_CreateQueue.html
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs, Attributes: {FifoQueue: "true"}}
      fails: InvalidParameterValue

- id: queue-standard-deduplication
  rule: Only a FIFO queue deduplicates.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/sqs/test_sqs.snapshot.json
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs, Attributes: {ContentBasedDeduplication: "true"}}
      fails: InvalidAttributeName

- id: queue-keeps-its-type
  rule: A FIFO queue stays one.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/sqs/test_sqs.snapshot.json
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs.fifo, Attributes: {FifoQueue: "true"}}
    - call: sqs.SetQueueAttributes
      with: {QueueUrl: "https://sqs.us-east-1.amazonaws.com/123456789012/jobs.fifo",
             Attributes: {FifoQueue: "false"}}
      fails: InvalidAttributeValue

- id: queue-absent
  rule: A missing queue has the code of the older protocol.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/sqs/test_sqs.snapshot.json
  steps:
    - call: sqs.GetQueueUrl
      with: {QueueName: absent}
      fails: AWS.SimpleQueueService.NonExistentQueue

- id: queue-longest-times
  rule: Messages may be kept for 14 days and hidden for 12 hours.
  basis: docs
  source: https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_CreateQueue.html
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs, Attributes: {MessageRetentionPeriod: "1209600", VisibilityTimeout: "43200"}}

- id: queue-retention-too-long
  rule: Messages are kept for at most 14 days.
  basis: docs
  source: https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_CreateQueue.html
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs, Attributes: {MessageRetentionPeriod: "1209601"}}
      fails: InvalidAttributeValue

- id: dead-letter-queue-of-other-type
  rule: The dead-letter queue of a FIFO queue is a FIFO queue.
  basis: docs
  source: https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_CreateQueue.html
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: sqs.CreateQueue
      with: {QueueName: source.fifo, Attributes: {FifoQueue: "true",
             RedrivePolicy: '{"deadLetterTargetArn": "arn:aws:sqs:us-east-1:123456789012:jobs", "maxReceiveCount": 3}'}}
      fails: InvalidParameterValue

- id: dead-letter-queue-of-same-type
  rule: The dead-letter queue of a standard queue is a standard queue.
  basis: docs
  source: https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_CreateQueue.html
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: jobs}
    - call: sqs.CreateQueue
      with: {QueueName: source, Attributes: {
             RedrivePolicy: '{"deadLetterTargetArn": "arn:aws:sqs:us-east-1:123456789012:jobs", "maxReceiveCount": 3}'}}

- id: queue-high-throughput
  rule: A limit for each message group goes with deduplication in each.
  basis: docs
  source: https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_CreateQueue.html
  steps:
    - call: sqs.CreateQueue
      with: {QueueName: a.fifo,
             Attributes: {FifoQueue: "true", DeduplicationScope: messageGroup, FifoThroughputLimit: perMessageGroupId}}

- id: bucket-notifies-closed-function
  rule: A function that a bucket notifies admits S3.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketNotificationConfiguration.html
  given: [function]
  steps:
    - call: s3.CreateBucket
      with: {Bucket: builds}
    - call: s3.PutBucketNotificationConfiguration
      with: {Bucket: builds, NotificationConfiguration: {LambdaFunctionConfigurations: [
             {LambdaFunctionArn: "arn:aws:lambda:us-east-1:123456789012:function:job", Events: ["s3:ObjectCreated:*"]}]}}
      fails: InvalidArgument

- id: bucket-notifies-open-function
  rule: A function may admit just one bucket.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketNotificationConfiguration.html
  given: [function]
  steps:
    - call: s3.CreateBucket
      with: {Bucket: builds}
    - call: lambda.AddPermission
      with: {FunctionName: job, StatementId: a, Action: "lambda:InvokeFunction", Principal: s3.amazonaws.com,
             SourceArn: "arn:aws:s3:::builds"}
    - call: s3.PutBucketNotificationConfiguration
      with: {Bucket: builds, NotificationConfiguration: {LambdaFunctionConfigurations: [
             {LambdaFunctionArn: "arn:aws:lambda:us-east-1:123456789012:function:job", Events: ["s3:ObjectCreated:*"]}]}}

- id: rule-cron-both-days
  rule: One of the two fields for days is a question mark.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events_schedule.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "cron(0 1 * * * *)"}
      fails: ValidationException

- id: rule-cron-forms
  rule: A cron expression has six fields, with names, steps and last days.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events_schedule.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "cron(0/15 8-17 ? * MON-FRI *)"}
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "cron(15 10 ? * 6L 2002-2005)"}

- id: rule-rate-plural
  rule: A rate's unit agrees with its number.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events_schedule.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 hours)"}
      fails: ValidationException

- id: rule-schedule-on-own-bus
  rule: Only the default bus has schedules.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events_schedule.snapshot.json
  steps:
    - call: events.CreateEventBus
      with: {Name: shop}
    - call: events.PutRule
      with: {Name: nightly, EventBusName: shop, ScheduleExpression: rate(1 day)}
      fails: ValidationException

- id: rule-needs-a-trigger
  rule: A rule has a pattern or a schedule.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_PutRule.html
  steps:
    - call: events.PutRule
      with: {Name: nightly, State: ENABLED}
      fails: ValidationException

- id: rule-with-both-triggers
  rule: A rule may have both a pattern and a schedule.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_PutRule.html
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: rate(1 day), EventPattern: '{"source": ["shop"]}'}

- id: rule-pattern-is-an-object
  rule: A pattern is a JSON object.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events_patterns.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, EventPattern: '["a"]'}
      fails: InvalidEventPatternException

- id: rule-pattern-operators
  rule: A pattern may compare numbers and prefixes.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events_patterns.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, EventPattern: '{"detail": {"n": [{"numeric": [">", 0]}], "s": [{"prefix": "a"}]}}'}

- id: rule-with-targets-stays
  rule: A rule with targets cannot be deleted.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:sqs:us-east-1:123456789012:jobs"}]}
    - call: events.DeleteRule
      with: {Name: nightly}
      fails: ValidationException

- id: rule-deleted-twice
  rule: Deleting a rule that is not there succeeds.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_DeleteRule.html
  steps:
    - call: events.DeleteRule
      with: {Name: nightly}

- id: rule-has-five-targets
  rule: A rule has at most five targets.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: a, Arn: &queue "arn:aws:sqs:us-east-1:123456789012:jobs"},
             {Id: b, Arn: *queue}, {Id: c, Arn: *queue}, {Id: d, Arn: *queue}, {Id: e, Arn: *queue}, {Id: f, Arn: *queue}]}
      fails: LimitExceededException

- id: target-rule-absent
  rule: A target's rule exists in its region.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_PutTargets.html
  steps:
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:sqs:us-east-1:123456789012:jobs"}]}
      fails: ResourceNotFoundException

- id: target-needs-a-role
  rule: A state machine is started with a role.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/pull/19913
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:states:us-east-1:123456789012:stateMachine:flow"}]}
      fails: ValidationException
      mentions: RoleArn is required

- id: target-with-a-role
  rule: A state machine with a role is a target.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_PutTargets.html
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:states:us-east-1:123456789012:stateMachine:flow",
             RoleArn: "arn:aws:iam::123456789012:role/events"}]}
      expect: {FailedEntryCount: 0}

- id: target-two-inputs
  rule: A target has one kind of input.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events_inputs.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             Input: '{}', InputPath: $.detail}]}
      fails: ValidationException

- id: target-input-is-json
  rule: A constant input is JSON.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_PutTargets.html
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             Input: plain text}]}
      fails: ValidationException

- id: target-unknown-placeholder
  rule: A template's placeholders are mapped.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events_inputs.snapshot.json
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             InputTransformer: {InputPathsMap: {id: $.id}, InputTemplate: '"of <other>"'}}]}
      fails: ValidationException

- id: target-template-unquoted
  rule: A template of plain text is quoted.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/7280
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             InputTransformer: {InputPathsMap: {id: $.id}, InputTemplate: 'event <id>'}}]}
      fails: ValidationException

- id: target-template-object
  rule: A placeholder may stand for a value of an object.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_PutTargets.html
  steps:
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.PutTargets
      with: {Rule: nightly, Targets: [{Id: t, Arn: "arn:aws:sqs:us-east-1:123456789012:jobs",
             InputTransformer: {InputPathsMap: {id: $.id}, InputTemplate: '{"id": <id>}'}}]}

- id: bus-of-another-region
  rule: A rule is not put on a bus of another region.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/31444
  steps:
    - call: events.PutRule
      with: {Name: nightly, EventBusName: "arn:aws:events:eu-west-1:123456789012:event-bus/shop",
             EventPattern: '{"source": ["shop"]}'}
      fails: ValidationException

- id: bus-with-rules-stays
  rule: A bus with rules cannot be deleted.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_DeleteEventBus.html
  steps:
    - call: events.CreateEventBus
      with: {Name: shop}
    - call: events.PutRule
      with: {Name: nightly, EventBusName: shop, EventPattern: '{"source": ["shop"]}'}
    - call: events.DeleteEventBus
      with: {Name: shop}
      fails: ValidationException

- id: bus-policy-for-an-account
  rule: A statement lets another account put events.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events.snapshot.json
  steps:
    - call: events.CreateEventBus
      with: {Name: shop}
    - call: events.PutPermission
      with: {EventBusName: shop, StatementId: a, Action: "events:PutEvents", Principal: "111122223333"}
    - call: events.DescribeEventBus
      with: {Name: shop}
      expect: {"contains(Policy, '111122223333:root')": true}

- id: archive-keeps-for-ever
  rule: An archive without a retention keeps events for ever.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_archive_and_replay.snapshot.json
  steps:
    - call: events.CreateArchive
      with: {ArchiveName: all, EventSourceArn: "arn:aws:events:us-east-1:123456789012:event-bus/default"}
    - call: events.DescribeArchive
      with: {ArchiveName: all}
      expect: {RetentionDays: 0}

- id: rule-put-again
  rule: Putting a rule again replaces its settings.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_PutRule.html
  steps:
    - call: events.PutRule
      with: {Name: nightly, Description: first, EventPattern: '{"source": ["shop"]}'}
    - call: events.PutRule
      with: {Name: nightly, ScheduleExpression: "rate(1 day)"}
    - call: events.DescribeRule
      with: {Name: nightly}
      expect: {Description: null, EventPattern: null}

- id: function-only-new-groups
  rule: An update may give a function's groups without its subnets.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/lambda/function_test.go
  given: [function, subnet_a, group]
  steps:
    - call: iam.AttachRolePolicy
      with: {RoleName: worker, PolicyArn: "arn:aws:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole"}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, VpcConfig: {SubnetIds: ["${subnet_a}"], SecurityGroupIds: ["${group}"]}}
    - call: lambda.UpdateFunctionConfiguration
      with: {FunctionName: job, VpcConfig: {SecurityGroupIds: ["${group}"]}}
      expect: {"VpcConfig.SubnetIds[0]": "${subnet_a}"}

- id: alias-on-latest
  rule: An alias with one version may point to $LATEST.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/lambda_/test_lambda_api.snapshot.json
  given: [function]
  steps:
    - call: lambda.CreateAlias
      with: {FunctionName: job, Name: live, FunctionVersion: "$LATEST"}
      expect: {FunctionVersion: $LATEST}

- id: bus-twice
  rule: A bus is created once.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events.snapshot.json
  steps:
    - call: events.CreateEventBus
      with: {Name: shop}
    - call: events.CreateEventBus
      with: {Name: shop}
      fails: ResourceAlreadyExistsException

- id: bus-default-stays
  rule: The default bus cannot be deleted.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_events.snapshot.json
  steps:
    - call: events.DeleteEventBus
      with: {Name: default}
      fails: ValidationException

- id: bus-default-exists
  rule: Every region has a default bus.
  basis: docs
  source: https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_DescribeEventBus.html
  steps:
    - call: events.DescribeEventBus
      with: {}
      expect: {Name: default}

- id: archive-bus-absent
  rule: An archive's bus exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/events/test_archive_and_replay.snapshot.json
  steps:
    - call: events.CreateArchive
      with: {ArchiveName: all, EventSourceArn: "arn:aws:events:us-east-1:123456789012:event-bus/absent"}
      fails: ResourceNotFoundException

- id: schedule-defaults
  rule: A schedule is in the default group and in UTC.
  basis: docs
  source: https://docs.aws.amazon.com/scheduler/latest/APIReference/API_CreateSchedule.html
  given: [scheduler_role]
  steps:
    - call: scheduler.CreateSchedule
      with: {<<: &schedule {Name: nightly, ScheduleExpression: rate(1 day), FlexibleTimeWindow: {Mode: "OFF"},
             Target: {Arn: "arn:aws:sqs:us-east-1:123456789012:jobs", RoleArn: "${scheduler_role}"}}}
    - call: scheduler.GetSchedule
      with: {Name: nightly}
      expect: {GroupName: default, ScheduleExpressionTimezone: UTC, State: ENABLED}

- id: schedule-at-with-zone
  rule: The time of a single run has no zone.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/scheduler/test_scheduler.snapshot.json
  given: [scheduler_role]
  steps:
    - call: scheduler.CreateSchedule
      with: {<<: *schedule, ScheduleExpression: "at(2031-12-31T23:59:59Z)"}
      fails: ValidationException

- id: schedule-at
  rule: A schedule may run once, in a named zone.
  basis: docs
  source: https://docs.aws.amazon.com/scheduler/latest/APIReference/API_CreateSchedule.html
  given: [scheduler_role]
  steps:
    - call: scheduler.CreateSchedule
      with: {<<: *schedule, ScheduleExpression: "at(2031-12-31T23:59:59)", ScheduleExpressionTimezone: Europe/Berlin}

- id: schedule-rate-in-seconds
  rule: A rate is in minutes, hours or days.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/scheduler/test_scheduler.snapshot.json
  given: [scheduler_role]
  steps:
    - call: scheduler.CreateSchedule
      with: {<<: *schedule, ScheduleExpression: rate(10 seconds)}
      fails: ValidationException

- id: schedule-rate-plural
  rule: A schedule's unit need not agree with its number.
  basis: docs
  source: https://docs.aws.amazon.com/scheduler/latest/APIReference/API_CreateSchedule.html
  given: [scheduler_role]
  steps:
    - call: scheduler.CreateSchedule
      with: {<<: *schedule, ScheduleExpression: rate(1 hours)}

- id: schedule-cron-both-days
  rule: One of the two fields for days is a question mark.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/scheduler/test_scheduler.snapshot.json
  given: [scheduler_role]
  steps:
    - call: scheduler.CreateSchedule
      with: {<<: *schedule, ScheduleExpression: "cron(0 1 * * * *)"}
      fails: ValidationException

- id: schedule-role-trusts-another
  rule: A schedule's role trusts Scheduler.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/tree/main/internal/service/scheduler
  given: [function_role]
  steps:
    - call: scheduler.CreateSchedule
      with: {<<: *schedule, Target: {Arn: "arn:aws:sqs:us-east-1:123456789012:jobs", RoleArn: "${function_role}"}}
      fails: ValidationException
      mentions: assume the role

- id: schedule-goes-with-its-group
  rule: Deleting a group deletes its schedules.
  basis: docs
  source: https://docs.aws.amazon.com/scheduler/latest/APIReference/API_DeleteScheduleGroup.html
  given: [scheduler_role]
  steps:
    - call: scheduler.CreateScheduleGroup
      with: {Name: shop}
    - call: scheduler.CreateSchedule
      with: {<<: *schedule, GroupName: shop}
    - call: scheduler.DeleteScheduleGroup
      with: {Name: shop}
    - call: scheduler.ListSchedules
      with: {}
      expect: {Schedules: []}
