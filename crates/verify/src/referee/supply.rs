//! Creates what is assumed to exist, as real resources, so that what uses them can still be judged.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::ids::Entropy;
use mocklord_core::scope::Scope;
use mocklord_core::store::{Values, Verb};
use mocklord_engine::cloud::{Call, CallContext};
use mocklord_engine::sandbox::Sandbox;
use mocklord_wire::error::{Error, Result};
use mocklord_wire::model::{Blob, Encode, json as shapes};
use serde_json::{Value as Json, json};

use super::Ledger;
use crate::guess;

/// The prefixes of the IDs that can be supplied, and their kinds as recordings name them.
const KINDS: &[(&str, &str)] = &[
    ("ami", "image"),
    ("eipalloc", "elastic-ip"),
    ("igw", "internet-gateway"),
    ("rtb", "route-table"),
    ("sg", "security-group"),
    ("subnet", "subnet"),
    ("tgw", "transit-gateway"),
    ("vpc", "vpc"),
];
const USUAL_BLOCK: &str = "10.0.0.0/16";
/// Supplied subnets lie here, away from any that the stack may add to their VPC.
const SPARE_BLOCK: &str = "100.64.0.0/16";
const TRUSTS_ANYONE: &str =
    r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"AWS":"*"}}]}"#;

/// What has been supplied to one sandbox.
#[derive(Clone, Default)]
pub struct Supplies {
    /// The names and IDs of the resources, with their parts.
    pub names: BTreeSet<String>,
    /// The VPC of each region that holds what is supplied without one.
    vpcs: BTreeMap<Scope, String>,
    /// A VPC from outside that the stack names, which is the likeliest home of the subnets and groups that it names.
    pub likely_vpc: Option<String>,
    subnets: usize,
    calls: Vec<(Call, Values)>,
}

impl Supplies {
    /// For a sandbox that has them already.
    #[must_use]
    pub fn without_calls(&self) -> Self {
        Self { calls: Vec::new(), ..self.clone() }
    }

    /// Supplies the same to another sandbox.
    pub fn repeat_in(&self, sandbox: &Sandbox) {
        for (call, values) in &self.calls {
            // What failed here is supplied again when it is needed.
            let _ = sandbox.provide(call, values.clone());
        }
    }
}

/// How a look-up describes what it wants.
#[derive(Debug, Clone, Default)]
pub struct Wanted {
    pub name: Option<String>,
    pub vpc: Option<String>,
    pub block: Option<String>,
    pub zone: Option<String>,
    pub architecture: Option<String>,
    pub value: Option<String>,
    pub tags: BTreeMap<String, String>,
}

/// The kind of a well-formed ID, if it is one that can be supplied.
pub fn kind_of_id(text: &str) -> Option<&'static str> {
    let (prefix, digits) = text.split_once('-')?;
    let is_well_formed = matches!(digits.len(), 8 | 17) && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    KINDS.iter().find(|(known, _)| is_well_formed && *known == prefix).map(|(_, kind)| *kind)
}

/// An ID of this kind that is the same for the same key.
pub fn id_for(kind: &str, key: &[u8]) -> Option<String> {
    KINDS.iter().find(|(_, known)| *known == kind).map(|(prefix, _)| Entropy::keyed(&[key]).id(prefix))
}

pub struct Supplier<'a> {
    sandbox: &'a Sandbox,
    scope: Scope,
    pub ledger: &'a mut Ledger,
}

impl<'a> Supplier<'a> {
    pub fn new(sandbox: &'a Sandbox, scope: Scope, ledger: &'a mut Ledger) -> Self {
        Self { sandbox, scope, ledger }
    }

    pub fn region(&self) -> &str {
        &self.scope.region
    }

    pub fn has_supplied(&self, name: &str) -> bool {
        self.ledger.supplies.names.contains(name)
    }

    /// Creates a resource with this ID or name. Returns whether it did, which it does not if there is one.
    pub fn create(&mut self, kind: &str, id: &str, wanted: &Wanted) -> bool {
        let cx = self.sandbox.cloud.snapshot(&self.sandbox.state(), self.scope.clone(), self.sandbox.clock.now());
        let is_public_image = kind == "image" && self.call("ec2:DescribeImages", &json!({"ImageIds": [id]})).is_ok();
        !is_public_image && cx.find_any("ec2", id).is_none() && self.make(kind, id, wanted).is_ok()
    }

    pub fn still_refuses(&self, call: &Call, error: &Error) -> bool {
        let Sandbox { cloud, clock, .. } = self.sandbox;
        cloud.execute(&self.sandbox.state(), call, CallContext::live(clock.now())).is_err_and(|now| now == *error)
    }

    /// Gives a supplied VPC one more block. Returns whether it did.
    pub fn widen(&mut self, vpc: &str, block: &str) -> bool {
        self.change("ec2:AssociateVpcCidrBlock", &json!({"VpcId": vpc, "CidrBlock": block}), Values::new()).is_ok()
    }

    /// Calls `service:Action`, without the admission rules.
    pub fn call(&self, action: &str, parameters: &Json) -> Result<()> {
        self.sandbox.provide(&self.prepare(action, parameters)?, Values::new())?;
        Ok(())
    }

    fn make(&mut self, kind: &str, id: &str, wanted: &Wanted) -> Result<()> {
        let name = wanted.name.as_deref().unwrap_or(id);
        let (action, parameters) = match kind {
            "vpc" => ("ec2:CreateVpc", json!({"CidrBlock": wanted.block.as_deref().unwrap_or(USUAL_BLOCK)})),
            "subnet" => ("ec2:CreateSubnet", self.subnet(wanted)?),
            "security-group" => {
                ("ec2:CreateSecurityGroup", json!({"VpcId": self.vpc(wanted)?, "GroupName": name, "Description": name}))
            }
            "route-table" => ("ec2:CreateRouteTable", json!({"VpcId": self.vpc(wanted)?})),
            "internet-gateway" => ("ec2:CreateInternetGateway", json!({})),
            "elastic-ip" => ("ec2:AllocateAddress", json!({})),
            "transit-gateway" => ("ec2:CreateTransitGateway", json!({})),
            "image" => ("ec2:RegisterImage", image(id, wanted)),
            "key-pair" => {
                let material = shapes::to_value(&Blob(guess::PUBLIC_KEY.into()) as &dyn Encode, shapes::Style::Plain);
                ("ec2:ImportKeyPair", json!({"KeyName": id, "PublicKeyMaterial": material}))
            }
            "db-subnet-group" => {
                let subnets = self.several("subnet", id.as_bytes(), &Wanted::default());
                (
                    "rds:CreateDBSubnetGroup",
                    json!({"DBSubnetGroupName": id, "DBSubnetGroupDescription": id, "SubnetIds": subnets}),
                )
            }
            "role" => ("iam:CreateRole", json!({"RoleName": id, "AssumeRolePolicyDocument": TRUSTS_ANYONE})),
            "instance-profile" => ("iam:CreateInstanceProfile", json!({"InstanceProfileName": id})),
            "zone" => ("route53:CreateHostedZone", json!({"Name": id, "CallerReference": id})),
            "key" => ("kms:CreateKey", json!({})),
            "alias" => ("kms:CreateAlias", json!({"AliasName": id, "TargetKeyId": wanted.value})),
            "secret" => ("secretsmanager:CreateSecret", json!({"Name": id, "SecretString": wanted.value})),
            "parameter" => ("ssm:PutParameter", json!({"Name": id, "Value": wanted.value, "Type": "String"})),
            _ => return Err(Error::internal(format!("no {kind} can be supplied"))),
        };
        let is_generated = kind_of_id(id).is_some() || kind == "key";
        self.change(action, &parameters, is_generated.then(|| (kind.to_owned(), id.to_owned())).into_iter().collect())?;
        if kind_of_id(id).is_some() && !wanted.tags.is_empty() {
            let tags: Json = wanted.tags.iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect();
            self.change("ec2:CreateTags", &json!({"Resources": [id], "Tags": tags}), Values::new())?;
        }
        if kind == "vpc" { self.equip(id) } else { Ok(()) }
    }

    /// As many as a look-up for a list gets: a subnet in each of three zones, and one of anything else.
    pub fn several(&mut self, kind: &str, key: &[u8], wanted: &Wanted) -> Vec<String> {
        let count = if kind == "subnet" && wanted.zone.is_none() { 3 } else { 1 };
        let ids: Vec<String> = (0..count).filter_map(|index| id_for(kind, &[key, &[index]].concat())).collect();
        for id in &ids {
            self.create(kind, id, wanted);
        }
        ids
    }

    /// Gives a VPC what most stacks expect of one.
    fn equip(&mut self, vpc: &str) -> Result<()> {
        self.ledger.supplies.vpcs.entry(self.scope.clone()).or_insert_with(|| vpc.to_owned());
        self.change(
            "ec2:ModifyVpcAttribute",
            &json!({"VpcId": vpc, "EnableDnsHostnames": {"Value": true}}),
            Values::new(),
        )?;
        let [gateway] = &self.several("internet-gateway", vpc.as_bytes(), &Wanted::default())[..] else {
            return Ok(());
        };
        self.change("ec2:AttachInternetGateway", &json!({"VpcId": vpc, "InternetGatewayId": gateway}), Values::new())
    }

    fn vpc(&mut self, wanted: &Wanted) -> Result<String> {
        let supplies = &self.ledger.supplies;
        let known = wanted.vpc.as_ref().or(supplies.vpcs.get(&self.scope)).or(supplies.likely_vpc.as_ref()).cloned();
        let vpc =
            known.or_else(|| id_for("vpc", self.scope.region.as_bytes())).ok_or_else(|| Error::internal("no VPC"))?;
        self.create("vpc", &vpc, &Wanted::default());
        Ok(vpc)
    }

    fn subnet(&mut self, wanted: &Wanted) -> Result<Json> {
        let vpc = self.vpc(wanted)?;
        let number = self.ledger.supplies.subnets;
        self.ledger.supplies.subnets += 1;
        // Either fails if the VPC has those addresses already.
        self.widen(&vpc, wanted.block.as_deref().unwrap_or(SPARE_BLOCK));
        let block = wanted.block.clone().unwrap_or_else(|| format!("100.64.{number}.0/24"));
        let region = &self.scope.region;
        let zone = wanted.zone.clone().unwrap_or_else(|| format!("{region}{}", guess::zone_letter(region, number)));
        Ok(json!({"VpcId": vpc, "CidrBlock": block, "AvailabilityZone": zone}))
    }

    fn change(&mut self, action: &str, parameters: &Json, values: Values) -> Result<()> {
        let call = self.prepare(action, parameters)?;
        let (_, changes) = self.sandbox.provide(&call, values.clone())?;
        let created = changes.iter().filter(|change| change.verb == Verb::Created);
        self.ledger.supplies.names.extend(created.map(|change| change.key.name.to_string()));
        self.ledger.supplies.calls.push((call, values));
        Ok(())
    }

    fn prepare(&self, action: &str, parameters: &Json) -> Result<Call> {
        let (service, action) = action.split_once(':').unwrap_or_default();
        let service = self
            .sandbox
            .cloud
            .services
            .find(service)
            .ok_or_else(|| Error::internal(format!("no service {service}")))?;
        Call::new(self.scope.clone(), service, action, |shape| shapes::read(shape, parameters))
    }
}

fn image(id: &str, wanted: &Wanted) -> Json {
    let root =
        json!({"DeviceName": "/dev/sda1", "Ebs": {"VolumeSize": 8, "VolumeType": "gp3", "DeleteOnTermination": true}});
    json!({
        "Name": wanted.name.as_deref().unwrap_or(id),
        "Architecture": wanted.architecture.as_deref().unwrap_or("x86_64"),
        "VirtualizationType": "hvm",
        "EnaSupport": true,
        "RootDeviceName": "/dev/sda1",
        "BlockDeviceMappings": [root],
    })
}
