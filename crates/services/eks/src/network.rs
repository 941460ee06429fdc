//! Where a cluster and its nodes lie.

use std::collections::BTreeSet;

use mocklord_core::prelude::*;
use mocklord_core::rules::EC2_REFERENCE;
use mocklord_ec2::{self as ec2, InterfaceId, ManagedInterface, SecurityGroupId, SubnetFacts, VpcId};

use super::cluster::Cluster;
use super::{code, rules};

/// The zones that have no control plane, by ID.
const WITHOUT_CONTROL_PLANE: [&str; 3] = ["cac1-az3", "use1-az3", "usw1-az2"];

#[derive(Debug, Clone)]
pub struct Network {
    pub vpc: VpcId,
    pub subnets: Vec<SubnetFacts>,
    /// The group that EKS makes for the cluster.
    pub own_group: SecurityGroupId,
    pub groups: Vec<String>,
    interfaces: Vec<InterfaceId>,
}

pub fn subnets(cx: &Snapshot, parameter: &'static str, ids: &[String]) -> Result<Vec<SubnetFacts>> {
    let subnet = |id: &String| {
        ec2::find_subnet(cx, id).ok_or_else(|| {
            error!(
                code::INVALID_PARAMETER_EXCEPTION,
                [About::parameter(parameter), known::SUBNET.missing(id)],
                "The subnet ID '{id}' does not exist (Service: AmazonEC2; Error Code: InvalidSubnetID.NotFound)"
            )
        })
    };
    ids.iter().map(subnet).collect()
}

fn zones(subnets: &[SubnetFacts]) -> BTreeSet<&str> {
    subnets.iter().map(|subnet| subnet.zone.as_str()).collect()
}

fn too_few_zones() -> Error {
    error!(
        code::INVALID_PARAMETER_EXCEPTION,
        [subnetIds, About::parameter("AvailabilityZone")],
        "Subnets specified must be in at least two different AZs"
    )
}

/// Those of a control plane, with their VPC.
fn control_plane_subnets(cx: &Snapshot, ids: &[String]) -> Result<(VpcId, Vec<SubnetFacts>)> {
    let subnets = subnets(cx, "subnetIds", ids)?;
    let vpc = subnets.first().ok_or_else(too_few_zones)?.vpc.clone();
    cx.admit(rules::SUBNETS, if zones(&subnets).len() < 2 { Err(too_few_zones()) } else { Ok(()) })?;
    for subnet in &subnets {
        admit!(
            cx,
            rules::SUBNETS,
            subnet.vpc == vpc,
            code::INVALID_PARAMETER_EXCEPTION,
            [subnetIds, About::parameter("VpcId")],
            "Subnets specified must belong to the same VPC"
        );
        // Each account has its own names for the zones, and us-east-1e is this one in most.
        let is_lacking = ec2::zone_id(cx, &subnet.zone).is_some_and(|id| WITHOUT_CONTROL_PLANE.contains(&&*id));
        admit!(
            cx,
            rules::SUBNETS,
            !is_lacking,
            code::UNSUPPORTED_AVAILABILITY_ZONE_EXCEPTION,
            [subnetIds, About::parameter("AvailabilityZone"), About::value(&subnet.id), About::Region],
            "Cannot create cluster because EKS does not support creating control plane instances in {}, the targeted availability zone.",
            subnet.zone
        );
    }
    Ok((vpc, subnets))
}

impl Network {
    pub fn create(tx: &mut Tx, cluster: &str, subnets: &[String], groups: Vec<String>) -> Result<Self> {
        let (vpc, subnets) = control_plane_subnets(tx, subnets)?;
        let number = tx.generate("group-number", |entropy| entropy.below(1 << 31))?;
        let name = format!("eks-cluster-sg-{cluster}-{number}");
        let mut tags = Tags::default();
        tags.insert("Name", &name);
        tags.insert("aws:eks:cluster-name", cluster);
        tags.insert(&format!("kubernetes.io/cluster/{cluster}"), "owned");
        let description = "EKS created security group applied to ENI that is attached to EKS Control Plane master nodes, as well as any managed workloads.";
        let own_group = ec2::create_managed_group(tx, &vpc, &name, description, tags)?;
        let mut network = Self { vpc, subnets, own_group, groups, interfaces: Vec::new() };
        network.attach(tx, cluster)?;
        Ok(network)
    }

    /// Moves the control plane within its VPC and its zones.
    pub fn change(&mut self, tx: &mut Tx, cluster: &str, ids: &[String], groups: Option<Vec<String>>) -> Result<()> {
        if !ids.is_empty() {
            let (_, subnets) = control_plane_subnets(tx, ids)?;
            self.admit_inside(tx, cluster, "subnetIds", &subnets)?;
            let before = zones(&self.subnets);
            admit!(
                tx,
                rules::FIT,
                zones(&subnets).is_subset(&before),
                code::INVALID_PARAMETER_EXCEPTION,
                [subnetIds, About::parameter("AvailabilityZone")],
                "Provided subnets belong to other AZs. They should belong to the exact set of AZs '{}' in which subnets were provided during cluster creation.",
                Vec::from_iter(before.iter().copied()).join(",")
            );
            self.subnets = subnets;
        }
        set(&mut self.groups, groups);
        self.detach(tx)?;
        self.attach(tx, cluster)
    }

    pub fn admit_inside(
        &self,
        cx: &Snapshot,
        cluster: &str,
        parameter: &'static str,
        subnets: &[SubnetFacts],
    ) -> Result<()> {
        admit!(
            cx,
            rules::FIT,
            subnets.iter().all(|subnet| subnet.vpc == self.vpc),
            code::INVALID_PARAMETER_EXCEPTION,
            [About::parameter(parameter), About::parameter("VpcId"), Cluster::KIND.missing(cluster)],
            "Subnets specified must belong to the VPC: {}",
            self.vpc
        );
        Ok(())
    }

    /// Puts an interface into each of two zones.
    fn attach(&mut self, tx: &mut Tx, cluster: &str) -> Result<()> {
        let mut groups = vec![self.own_group.clone()];
        for id in &self.groups {
            let is_usable = ec2::find_security_group(tx, id).is_some_and(|group| group.vpc == self.vpc);
            admit!(
                tx,
                EC2_REFERENCE,
                is_usable,
                code::INVALID_PARAMETER_EXCEPTION,
                [securityGroupIds, subnetIds, About::parameter("VpcId"), known::SECURITY_GROUP.missing(id)],
                "Security group(s) are not associated with the same VPC as the subnets: {id} is not in {}.",
                self.vpc
            );
            groups.extend(is_usable.then(|| Id::new(id)));
        }
        let description = format!("Amazon EKS {cluster}");
        let mut zones = BTreeSet::new();
        let chosen = self.subnets.iter().filter(|subnet| subnet.vpc == self.vpc && zones.insert(&subnet.zone));
        for subnet in chosen.take(2) {
            let wanted = ManagedInterface {
                subnet: &subnet.id,
                requester: "amazon-eks",
                description: &description,
                groups: &groups,
            };
            let interface = ec2::create_managed_interface(tx, &wanted);
            self.interfaces.push(interface.map_err(|error| error.with_code(code::INVALID_PARAMETER_EXCEPTION))?);
        }
        Ok(())
    }

    fn detach(&mut self, tx: &mut Tx) -> Result<()> {
        self.interfaces.drain(..).try_for_each(|interface| ec2::delete_managed_interface(tx, &interface))
    }

    /// As on AWS, the cluster's group stays behind if something else uses it.
    pub fn delete(mut self, tx: &mut Tx) -> Result<()> {
        self.detach(tx)?;
        if Tx::trial(tx).delete(&self.own_group).is_ok() {
            tx.delete(&self.own_group)?;
        }
        Ok(())
    }
}
