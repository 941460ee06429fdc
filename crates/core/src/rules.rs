//! The admission rules that apply in every service.

crate::rules! {
    ACM_REFERENCE = "acm-reference" on Reference: "A certificate that another service is given exists, and is issued.";
    ARN = "arn" on Values: "An ARN that names what a call works on has the form, the region and the account of that resource.";
    COGNITO_REFERENCE = "cognito-reference" on Reference: "A user pool that another service is given exists, with the client and the domain that go with it.";
    EC2_REFERENCE = "ec2-reference" on Reference: "The subnets and security groups that another service is given exist, and a subnet group stays in one VPC.";
    DISCOVERY_REFERENCE = "servicediscovery-reference" on Reference: "A Cloud Map namespace or service that another service is given exists.";
    ELB_REFERENCE = "elbv2-reference" on Reference: "A load balancer or target group that another service is given exists.";
    FILTER_NAME = "filter-name" on Values: "A filter is one that the action has.";
    IAM_REFERENCE = "iam-reference" on Reference: "A role, instance profile or server certificate that another service is given exists, as does a policy's principal, and a role trusts that service.";
    KMS_REFERENCE = "kms-reference" on Reference: "A KMS key that another service is given exists in the region, is enabled, and admits CloudWatch Logs if that is the service.";
    LAMBDA_REFERENCE = "lambda-reference" on Reference: "A function that another service is given exists, and admits that service.";
    LOGS_REFERENCE = "logs-reference" on Reference: "A log group that another service is given exists, and a resource policy lets that service write.";
    NAME_FORMAT = "name-format" on Values: "A name has only the characters, and the length, that its service allows.";
    PARAMETER_VALUE = "parameter-value" on Values: "A parameter is within the bounds, or among the values, that AWS's API model gives it.";
    POLICY_DOCUMENT = "policy-document" on Values: "A policy document follows the grammar of its kind.";
    REGION = "region" on Values: "The region exists." using catalog;
    RESOURCE_STATE = "resource-state" on Relation: "A slow resource has to be ready before it is used, and gone before its name or what it held is free.";
    RETIRED_VERSION = "retired-engine-version" on Values: "A new database, cache or Kubernetes cluster is not of a version, an engine mode or a storage type that AWS has retired." using catalog;
    S3_REFERENCE = "s3-reference" on Reference: "A bucket that another service is given exists, and admits that service.";
    SCALING_POLICY = "scaling-policy" on Values: "A scaling policy, schedule or lifecycle hook has what its type needs, and values that agree.";
    SCHEDULE_EXPRESSION = "schedule-expression" on Values: "A `rate`, `cron` or `at` expression follows its grammar.";
    SNS_REFERENCE = "sns-reference" on Reference: "A topic that another service is given exists, and admits that service.";
    SQS_REFERENCE = "sqs-reference" on Reference: "A queue that another service is given exists, and admits that service.";
    SSM_REFERENCE = "ssm-reference" on Reference: "An SSM parameter that another service is given exists.";
    TAG_FORMAT = "tag-format" on Values: "Tags keep to the service's limits on number, length and characters, and no key starts with `aws:`.";
    UNKNOWN_PARAMETER = "unknown-parameter" on Values: "An EC2 request has only parameters of its action. Other services ignore the rest, as on AWS.";
    WAF_REFERENCE = "wafv2-reference" on Reference: "A web ACL that another service is given exists, and is named by its ARN.";
}
