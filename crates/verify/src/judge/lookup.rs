//! Assumes what a data source looks for and does not find: it supplies a resource that is shaped after the look-up.

use mocklord_core::ids::Entropy;
use mocklord_terraform::plugin::schema::Block;
use mocklord_terraform::plugin::value::{Value, ValueExt};

use crate::guess::Guesser;
use crate::referee::supply::{self, Supplier, Wanted};

/// What is assumed where nothing more can be said.
pub const SOMETHING: &str = "what it looks for, with made-up values";

/// How to answer a look-up once its resource is there.
pub enum Answer {
    /// The provider reads it by these arguments.
    ReadBy(Vec<(&'static str, Value)>),
    /// These attributes are known, and the rest are made up.
    Known(Vec<(&'static str, Value)>),
}

/// What was assumed, and how to answer. `key` tells the look-up from any other.
pub fn assume(supplier: &mut Supplier, type_name: &str, config: &Value, key: &[u8]) -> (&'static str, Answer) {
    let mut wanted = wanted(config);
    let mut by_id = |kind: &str, argument: &'static str| {
        let id = supply::id_for(kind, key).unwrap_or_default();
        supplier.create(kind, &id, &wanted);
        supplier.ledger.made_up.insert(id.clone());
        match argument {
            "filter" => {
                let filter = Value::Map(vec![
                    ("name".into(), "image-id".into()),
                    ("values".into(), vec![Value::from(id)].into()),
                ]);
                Answer::ReadBy(vec![("filter", vec![filter].into()), ("owners", vec![Value::from("self")].into())])
            }
            _ => Answer::ReadBy(vec![(argument, id.into())]),
        }
    };
    let (what, kind, argument) = match type_name {
        "aws_vpc" => return ("a VPC", by_id("vpc", "id")),
        "aws_subnet" => return ("a subnet", by_id("subnet", "id")),
        "aws_security_group" => return ("a security group", by_id("security-group", "id")),
        "aws_route_table" => return ("a route table", by_id("route-table", "route_table_id")),
        "aws_ec2_transit_gateway" => return ("a transit gateway", by_id("transit-gateway", "id")),
        "aws_eip" => return ("an Elastic IP", by_id("elastic-ip", "id")),
        "aws_ami" => return ("an image", by_id("image", "filter")),
        "aws_vpcs" => return ("a VPC", list(supplier, "vpc", key, &wanted)),
        "aws_subnets" | "aws_subnet_ids" => return ("subnets in three zones", list(supplier, "subnet", key, &wanted)),
        "aws_security_groups" => return ("a security group", list(supplier, "security-group", key, &wanted)),
        "aws_route_tables" => return ("a route table", list(supplier, "route-table", key, &wanted)),
        "aws_ami_ids" => return ("an image", list(supplier, "image", key, &wanted)),
        "aws_kms_key" | "aws_kms_alias" => return ("a KMS key", kms_key(supplier, config, key)),
        "aws_ssm_parameter" => return ("a parameter, with a made-up value", parameter(supplier, config)),
        "aws_iam_role" => ("a role", "role", "name"),
        "aws_iam_instance_profile" => ("an instance profile", "instance-profile", "name"),
        "aws_route53_zone" if config.text("name").is_some() && config["private_zone"] != true.into() => {
            ("a public hosted zone", "zone", "name")
        }
        "aws_key_pair" => ("a key pair", "key-pair", "key_name"),
        "aws_db_subnet_group" => ("a subnet group", "db-subnet-group", "name"),
        "aws_secretsmanager_secret" => ("a secret", "secret", "name"),
        "aws_secretsmanager_secret_version" => ("a secret, with a made-up value", "secret", "secret_id"),
        _ => return (SOMETHING, Answer::Known(Vec::new())),
    };
    let name =
        config.text(argument).map_or_else(|| format!("assumed-{}", Entropy::keyed(&[key]).hex(8)), str::to_owned);
    wanted.value = Some(r#"{"username":"assumed","password":"Assumed-Password-1"}"#.into());
    supplier.create(kind, &name, &wanted);
    (what, Answer::ReadBy(vec![(argument, name.into())]))
}

/// The look-up with no arguments but its region and these.
pub fn narrowed(config: &Value, schema: &Block, arguments: Vec<(&str, Value)>) -> Value {
    let mut narrowed = config.clone();
    for (name, value) in narrowed.members_mut().filter(|(name, _)| *name != "region") {
        let is_list_of_blocks = value.is_array() && schema.blocks.iter().any(|block| block.name == name);
        *value = if is_list_of_blocks { Value::Array(Vec::new()) } else { Value::Nil };
    }
    arguments.into_iter().for_each(|(name, value)| narrowed.set(name, value));
    narrowed
}

fn list(supplier: &mut Supplier, kind: &str, key: &[u8], wanted: &Wanted) -> Answer {
    let ids = supplier.several(kind, key, wanted);
    supplier.ledger.made_up.extend(ids.iter().cloned());
    Answer::Known(vec![("ids", ids.into_iter().map(Value::from).collect())])
}

fn kms_key(supplier: &mut Supplier, config: &Value, key: &[u8]) -> Answer {
    let (argument, reference) = config.text("key_id").map_or(("name", config.text("name")), |id| ("key_id", Some(id)));
    let id = Entropy::keyed(&[key]).uuid().to_string();
    supplier.create("key", &id, &Wanted::default());
    match reference.filter(|reference| reference.starts_with("alias/")) {
        Some(alias) => {
            supplier.create("alias", alias, &Wanted { value: Some(id), ..Wanted::default() });
            Answer::ReadBy(vec![(argument, alias.into())])
        }
        None => Answer::ReadBy(vec![(argument, id.into())]),
    }
}

fn parameter(supplier: &mut Supplier, config: &Value) -> Answer {
    let name = config.text("name").unwrap_or_default();
    let (path, last) = name.rsplit_once('/').unwrap_or(("", name));
    // Nearly all public parameters that stacks read name an image.
    let is_image = name.starts_with("/aws/service/") && !last.contains("version");
    let value = Guesser::in_region(supplier.region()).text(&if is_image { ["ami", name] } else { [last, path] });
    supplier.create("parameter", name, &Wanted { value: Some(value.clone()), ..Wanted::default() });
    supplier.ledger.made_up.insert(value.clone());
    Answer::Known(vec![("value", value.as_str().into()), ("insecure_value", value.into()), ("type", "String".into())])
}

/// From the arguments and the filters. A wildcard stands for as little as it can.
fn wanted(config: &Value) -> Wanted {
    let plain = |pattern: &str| pattern.replace('*', "").replace('?', "0");
    let filters = config["filter"].items().iter();
    let filters: Vec<(&str, &str)> =
        filters.filter_map(|it| Some((it.text("name")?, it["values"][0].as_str()?))).collect();
    let find = |argument: &str, names: &[&str]| {
        let filtered = filters.iter().find(|(name, _)| names.contains(name)).map(|(_, value)| *value);
        config.text(argument).or(filtered).map(plain).filter(|text| !text.is_empty())
    };
    let by_filter = filters.iter().filter_map(|(name, value)| Some((name.strip_prefix("tag:")?, *value)));
    let by_argument = config["tags"].members().filter_map(|(key, value)| Some((key, value.as_str()?)));
    let name = find("name", &["name", "group-name"]);
    let is_arm = name.as_ref().is_some_and(|name| name.contains("arm64") || name.contains("aarch64"));
    Wanted {
        vpc: find("vpc_id", &["vpc-id"]),
        block: find("cidr_block", &["cidr", "cidr-block"]),
        zone: find("availability_zone", &["availability-zone"]),
        architecture: find("architecture", &["architecture"]).or(is_arm.then(|| "arm64".into())),
        tags: by_filter.chain(by_argument).map(|(key, value)| (key.to_owned(), plain(value))).collect(),
        name,
        value: None,
    }
}
