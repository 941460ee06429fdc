//! Values that AWS would take, for inputs that are missing and for resources that no provider has made.
//!
//! In a sample, `{n}` counts the values made from it, `{zone}` is a zone by that count, `{id}` is the digits of an ID, and
//! `{region}` is the region.

use mocklord_core::assume::PUBLIC_KEY;
use mocklord_core::scope::Scope;

/// For a name that says nothing.
pub const ANY_TEXT: &str = "guessed{n}";
pub const NETWORK_BLOCK: &str = "10.{n}.0.0/16";
/// It stands for a block of addresses within the one that [`NETWORK`] gives.
pub const SUBNET_BLOCK: &str = "{subnet}";
/// The Terraform type of a network, and its argument for the addresses.
pub const NETWORK: (&str, &str) = ("aws_vpc", "cidr_block");
const ADMITTED_BLOCK: &str = "203.0.113.{n}/32";

/// The start of a Terraform type, the end of the path to one of its arguments, and a sample for that. The first row that fits
/// is taken.
const BY_ARGUMENT: &[(&str, &str, &str)] = &[
    ("aws_subnet", "ipv6_cidr_block", "2001:db8:0:{n}::/64"),
    ("aws_subnet", "cidr_block", SUBNET_BLOCK),
    ("aws_vpc_security_group", "cidr_ipv4", ADMITTED_BLOCK),
    ("aws_", "ipv6_cidr_blocks", "2001:db8:{n}::/56"),
    ("aws_", "cidr_blocks", ADMITTED_BLOCK),
    ("aws_network_acl", "cidr_block", ADMITTED_BLOCK),
    ("aws_", "route.cidr_block", "198.18.{n}.0/24"),
    ("aws_", "destination_cidr_block", "198.18.{n}.0/24"),
    ("aws_", "health_check.interval", "30"),
    ("aws_", "health_check.timeout", "5"),
    ("aws_", "health_check.matcher", "200"),
    ("aws_", "health_check.protocol", "HTTP"),
    ("aws_lb", "protocol", "HTTP"),
    ("aws_alb", "protocol", "HTTP"),
    ("aws", "assume_role.duration", "1h"),
    ("aws_", "ssl_policy", "ELBSecurityPolicy-TLS13-1-2-2021-06"),
    ("aws_", "health_check_type", "EC2"),
    ("aws_", "desired_capacity", "2"),
    ("aws_", "max_allocated_storage", "100"),
    ("aws_", "backup_window", "03:00-04:00"),
    ("aws_", "maintenance_window", "sun:05:00-sun:06:00"),
    ("aws_", "monitoring_interval", "0"),
    ("aws_", "db_name", "guessed"),
    ("aws_", "database_name", "guessed"),
    ("aws_", "deletion_window_in_days", "7"),
    ("aws_", "tenancy", "default"),
    ("aws_", "instance_tenancy", "default"),
    ("aws_", "node_type", "cache.t3.micro"),
    ("aws_", "owners", "amazon"),
    ("aws_db_parameter_group", "family", "mysql8.4"),
    ("aws_rds_cluster_parameter_group", "family", "aurora-mysql8.0"),
    ("aws_rds_cluster", "engine", "aurora-mysql"),
    ("aws_rds_cluster", "engine_version", "8.0"),
    ("aws_route53_zone", "name", "guessed.example.com"),
    ("aws_route53_record", "name", "host{n}.guessed.example.com"),
    ("aws_route53_record", "type", "CNAME"),
    ("aws_s3_bucket", "bucket", "guessed-bucket{n}"),
    ("aws_sns_topic_subscription", "protocol", "email"),
    ("aws_sns_topic_subscription", "endpoint", "guessed{n}@example.com"),
];

/// An argument, and a sample for it where the same block gives another argument a value that starts in this way.
const BESIDE: &[(&str, (&str, &str), &str)] = &[
    ("engine_version", ("engine", "postgres"), "17"),
    ("engine_version", ("engine", "aurora-postgresql"), "17"),
    ("engine_version", ("engine", "mariadb"), "11.4"),
    ("engine", ("engine_version", "1"), "postgres"),
];

/// The first row whose words are all in a name gives its sample.
const BY_NAME: &[(&str, &str)] = &[
    ("ipv6 cidr", "2001:db8:{n}::/56"),
    ("subnet cidr", SUBNET_BLOCK),
    ("public cidr", SUBNET_BLOCK),
    ("private cidr", SUBNET_BLOCK),
    ("database cidr", SUBNET_BLOCK),
    ("db cidr", SUBNET_BLOCK),
    ("allowed", "203.0.113.{n}/32"),
    ("whitelist", "203.0.113.{n}/32"),
    ("ingress cidr", "203.0.113.{n}/32"),
    ("ssh cidr", "203.0.113.{n}/32"),
    ("cidr", NETWORK_BLOCK),
    ("role arn", "arn:aws:iam::123456789012:role/guessed{n}"),
    ("policy arn", "arn:aws:iam::aws:policy/ReadOnlyAccess"),
    ("boundary", "arn:aws:iam::aws:policy/ReadOnlyAccess"),
    ("kms", "arn:aws:kms:{region}:123456789012:key/00000000-0000-4000-8000-00000000000{n}"),
    ("certificate", "arn:aws:acm:{region}:123456789012:certificate/00000000-0000-4000-8000-00000000000{n}"),
    ("topic arn", "arn:aws:sns:{region}:123456789012:guessed{n}"),
    ("bucket arn", "arn:aws:s3:::guessed{n}"),
    ("secret arn", "arn:aws:secretsmanager:{region}:123456789012:secret:guessed{n}-AbCdEf"),
    ("arn", "arn:aws:guessed:{region}:123456789012:guessed/guessed{n}"),
    ("enable", "false"),
    ("enabled", "false"),
    ("create", "false"),
    ("memory", "512"),
    ("cpu", "256"),
    ("record type", "CNAME"),
    ("count", "2"),
    ("port", "443"),
    ("region", "{region}"),
    ("availability zone", "{zone}"),
    ("az", "{zone}"),
    ("zone id", "Z0GUESSED{n}"),
    ("principal", "arn:aws:iam::123456789012:root"),
    ("account id", "123456789012"),
    ("account", "123456789012"),
    ("user name", "guessed"),
    ("username", "guessed"),
    ("domain", "guessed.example.com"),
    ("zone name", "guessed.example.com"),
    ("architecture", "x86_64"),
    ("arch", "x86_64"),
    ("name", "guessed{n}"),
    ("prefix", "guessed{n}"),
    ("tag", "guessed{n}"),
    ("zone", "{zone}"),
    ("ami", "ami-{id}"),
    ("image id", "ami-{id}"),
    ("security group", "sg-{id}"),
    ("sg", "sg-{id}"),
    ("subnet group", "guessed{n}"),
    ("subnet", "subnet-{id}"),
    ("route table", "rtb-{id}"),
    ("internet gateway", "igw-{id}"),
    ("igw", "igw-{id}"),
    ("transit gateway", "tgw-{id}"),
    ("tgw", "tgw-{id}"),
    ("allocation id", "eipalloc-{id}"),
    ("endpoint id", "vpce-{id}"),
    ("vpc", "vpc-{id}"),
    ("instance class", "db.t3.medium"),
    ("db instance type", "db.t3.medium"),
    ("db class", "db.t3.medium"),
    ("instance type", "t3.medium"),
    ("instance size", "t3.medium"),
    ("engine version", "8.4"),
    ("engine", "mysql"),
    ("volume type", "gp3"),
    ("storage type", "gp3"),
    ("storage", "20"),
    ("volume size", "30"),
    ("disk", "30"),
    ("max", "3"),
    ("min", "1"),
    ("capacity", "1"),
    ("size", "2"),
    ("num", "2"),
    ("number", "2"),
    ("day", "7"),
    ("retention", "7"),
    ("timeout", "30"),
    ("interval", "30"),
    ("period", "300"),
    ("threshold", "3"),
    ("path", "/guessed{n}"),
    ("public key", PUBLIC_KEY),
    ("password", "Guessed-Password-1"),
    ("email", "guessed@example.com"),
    ("url", "https://guessed.example.com"),
    ("issuer", "https://guessed.example.com"),
    ("fingerprint", "0123456789abcdef0123456789abcdef01234567"),
    ("host", "guessed.example.com"),
    ("endpoint", "guessed.example.com"),
    ("ip", "203.0.113.{n}"),
    (
        "policy",
        "{\"Version\":\"2012-10-17\",\"Statement\":[{\"Effect\":\"Deny\",\"Action\":\"*\",\"Resource\":\"*\"}]}",
    ),
    ("json", "{}"),
    ("protocol", "tcp"),
    ("version", "1"),
];

/// The services whose name in an ARN is not the word after `aws_` in a type's name.
const IN_ARNS: &[(&str, &str)] = &[
    ("aws_alb", "elasticloadbalancing"),
    ("aws_api_gateway", "apigateway"),
    ("aws_cloudwatch_event", "events"),
    ("aws_cloudwatch_log", "logs"),
    ("aws_cognito_user", "cognito-idp"),
    ("aws_db", "rds"),
    ("aws_efs", "elasticfilesystem"),
    ("aws_kinesis_firehose", "firehose"),
    ("aws_lb", "elasticloadbalancing"),
    ("aws_networkfirewall", "network-firewall"),
    ("aws_sfn", "states"),
];

/// The starts of the data sources that look for what AWS has on offer.
const OFFERS: &[&str] = &[
    "aws_availability_zone",
    "aws_ec2_instance_type",
    "aws_rds_engine_version",
    "aws_rds_orderable",
    "aws_vpc_endpoint_service",
];

/// Whether a data source is answered from the catalog alone, so that finding nothing may be the catalog's fault.
pub fn is_about_offers(data_source: &str) -> bool {
    OFFERS.iter().any(|start| data_source.starts_with(start))
}

/// `path` has dots between its names. `value_of` gives the value of another argument of the block, if that is known.
pub fn for_argument(type_name: &str, path: &str, value_of: impl Fn(&str) -> Option<String>) -> Option<&'static str> {
    let has = |(other, start): (&str, &str)| value_of(other).is_some_and(|value| value.starts_with(start));
    let beside = BESIDE.iter().find(|(argument, other, _)| *argument == path && has(*other));
    let ends_with = |end: &str| path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let plain = || BY_ARGUMENT.iter().find(|(start, end, _)| type_name.starts_with(start) && ends_with(end));
    beside.map(|row| row.2).or_else(|| Some(plain()?.2))
}

/// By the words of a name, in lower case.
pub fn for_name(words: &[String]) -> Option<&'static str> {
    let has = |wanted: &str| words.iter().any(|word| word == wanted || word.strip_suffix('s') == Some(wanted));
    BY_NAME.iter().find(|(wanted, _)| wanted.split(' ').all(has)).map(|(_, sample)| *sample)
}

/// The letter of one of a region's first zones.
pub fn zone_letter(region: &str, index: usize) -> char {
    let letters: &[char] = match region {
        "ap-northeast-1" => &['a', 'c', 'd'],
        "ca-central-1" => &['a', 'b', 'd'],
        "us-west-1" => &['a', 'b'],
        _ => &['a', 'b', 'c'],
    };
    letters[index % letters.len()]
}

/// The ARN of the resource of a Terraform type with this name.
pub fn arn(scope: &Scope, type_name: &str, name: &str) -> String {
    let words: Vec<&str> = type_name.split('_').collect();
    let known = IN_ARNS.iter().find(|(start, _)| type_name.starts_with(start)).map(|(_, service)| *service);
    let service = known.or(words.get(1).copied()).unwrap_or("standin");
    let kind = words.last().copied().unwrap_or_default();
    match service {
        "s3" => format!("arn:{}:s3:::{name}", scope.partition()),
        "iam" | "cloudfront" | "route53" => scope.global_arn(service, format_args!("{kind}/{name}")),
        "sns" | "sqs" => scope.arn(service, name),
        "lambda" | "secretsmanager" => scope.arn(service, format_args!("{kind}:{name}")),
        "states" => scope.arn(service, format_args!("stateMachine:{name}")),
        _ => scope.arn(service, format_args!("{kind}/{name}")),
    }
}

/// The `id` of such a resource, for the types whose users check its form. `digits` are hexadecimal.
pub fn id(scope: &Scope, type_name: &str, name: &str, digits: &str) -> Option<String> {
    Some(match type_name {
        "aws_cognito_user_pool" => format!("{}_{digits}", scope.region),
        "aws_ecs_cluster" | "aws_sfn_state_machine" | "aws_sns_topic" => arn(scope, type_name, name),
        "aws_sqs_queue" => format!("https://sqs.{}.amazonaws.com/{}/{name}", scope.region, scope.account),
        _ => return None,
    })
}
