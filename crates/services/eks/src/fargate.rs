//! Fargate profiles.

use mocklord_core::prelude::*;
use mocklord_core::rules::NAME_FORMAT;
use mocklord_core::tagging::mapped;
use mocklord_ec2 as ec2;

use super::access_entry::{self, EntryType};
use super::api::{self, FargateProfileStatus};
use super::cluster::Cluster;
use super::code::{self, INVALID_PARAMETER_EXCEPTION as INVALID};
use super::part::Part;
use super::tags::TAGS;
use super::{admit_role, network, paging, quota, rules};

#[derive(Debug, Clone)]
pub struct Profile {
    id: Id<Self>,
    cluster: Id<Cluster>,
    name: String,
    role: String,
    subnets: Vec<ec2::SubnetId>,
    selectors: Vec<api::FargateProfileSelector>,
    created: Timestamp,
}

impl Resource for Profile {
    const KIND: &Kind =
        &Kind::new("eks:fargateprofile", code::RESOURCE_NOT_FOUND_EXCEPTION, "No Fargate Profile found with name: {}.")
            .arn("eks:{region}:{account}:fargateprofile/{id}")
            .terraform(&["aws_eks_fargate_profile"])
            .holds_no_data()
            .takes_seconds(120)
            .named_by("fargateProfileName");

    type Description = api::FargateProfile;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::FargateProfile {
        api::FargateProfile {
            fargate_profile_name: Some(self.name.clone()),
            fargate_profile_arn: cx.arn(&self.id),
            cluster_name: self.cluster.shown(),
            created_at: Some(self.created),
            pod_execution_role_arn: Some(self.role.clone()),
            subnets: self.subnets.iter().map(Id::to_string).collect(),
            selectors: self.selectors.clone(),
            status: cx.state_of(&self.id, FargateProfileStatus::Active),
            health: Some(api::FargateProfileHealth::default()),
            tags: mapped(&cx.tags(&self.id)),
        }
    }

    fn links(&self, links: &mut Links) {
        self.link(links, Relation::Holds);
        self.subnets.iter().for_each(|subnet| links.mentions(subnet));
        links.mentions_arn(known::ROLE, &self.role);
    }
}

impl Part for Profile {
    const PARAMETER: &str = "fargateProfileName";
    const TAKEN: &str = "A Fargate Profile already exists with the name {} in this cluster.";

    fn cluster(&self) -> &Id<Cluster> {
        &self.cluster
    }

    fn name(&self) -> &str {
        &self.name
    }
}

fn check_selectors(selectors: &[api::FargateProfileSelector]) -> Result<()> {
    ensure!((1..=5).contains(&selectors.len()), INVALID, [selectors], "A Fargate profile has one to five selectors.");
    for selector in selectors {
        let has_namespace = selector.namespace.as_ref().is_some_and(|namespace| !namespace.is_empty());
        ensure!(has_namespace, INVALID, [namespace], "A namespace is required for every selector.");
        ensure!(selector.labels.len() <= 5, INVALID, [labels], "A selector has at most five labels.");
    }
    Ok(())
}

pub fn create_fargate_profile(
    tx: &mut Tx,
    input: api::CreateFargateProfileInput,
) -> Result<api::CreateFargateProfileOutput> {
    let cluster = Cluster::ready(tx, &input.cluster_name)?;
    let (name, role) = (input.fargate_profile_name, input.pod_execution_role_arn);
    admit!(
        tx,
        NAME_FORMAT,
        !name.starts_with("eks-"),
        INVALID,
        [fargateProfileName],
        "The fargate profile name starts with the reserved prefix: 'eks-'."
    );
    Profile::ensure_unused(tx, &cluster.name, &name)?;
    let (total, full) =
        (tx.count_linked::<Profile, _>(&cluster.name) + 1, "The cluster has reached its limit of Fargate profiles.");
    tx.admit_quota(quota::PROFILES, total, code::RESOURCE_LIMIT_EXCEEDED_EXCEPTION, full)?;
    tx.admit(rules::NODES, check_selectors(&input.selectors))?;
    admit_role(tx, "podExecutionRoleArn", &role, "eks-fargate-pods.amazonaws.com")?;
    let mut subnets = network::subnets(tx, "subnets", &input.subnets)?;
    if subnets.is_empty() {
        subnets.clone_from(&cluster.network.subnets);
    }
    cluster.network.admit_inside(tx, cluster.name.as_str(), "subnets", &subnets)?;
    for subnet in &subnets {
        admit!(
            tx,
            rules::SUBNETS,
            !ec2::is_public_subnet(tx, subnet),
            INVALID,
            [subnets, About::value(&subnet.id)],
            "Subnet {} provided in Fargate Profile is not a private subnet",
            subnet.id
        );
    }
    access_entry::add_for_nodes(tx, &cluster, &role, EntryType::Fargate)?;
    let profile = Profile {
        id: Profile::new_id(tx, &cluster.name, &name)?,
        cluster: cluster.name.clone(),
        name,
        role,
        subnets: subnets.into_iter().map(|subnet| subnet.id).collect(),
        selectors: input.selectors,
        created: tx.now(),
    };
    let tags = TAGS.requested(tx, &input.tags)?;
    let profile = tx.create(profile, tags);
    Ok(api::CreateFargateProfileOutput {
        fargate_profile: Some(tx.shown_as(&*profile, FargateProfileStatus::Creating)),
    })
}

pub fn describe_fargate_profile(
    cx: &Snapshot,
    input: api::DescribeFargateProfileInput,
) -> Result<api::DescribeFargateProfileOutput> {
    let profile = Profile::named(cx, &input.cluster_name, &input.fargate_profile_name)?;
    Ok(api::DescribeFargateProfileOutput { fargate_profile: Some(profile.describe(cx)) })
}

pub fn list_fargate_profiles(
    cx: &Snapshot,
    input: api::ListFargateProfilesInput,
) -> Result<api::ListFargateProfilesOutput> {
    let paging = paging(input.max_results, input.next_token);
    let (fargate_profile_names, next_token) = Profile::names(cx, &input.cluster_name, &paging, |_| true)?;
    Ok(api::ListFargateProfilesOutput { fargate_profile_names, next_token })
}

pub fn delete_fargate_profile(
    tx: &mut Tx,
    input: api::DeleteFargateProfileInput,
) -> Result<api::DeleteFargateProfileOutput> {
    let profile = Profile::named(tx, &input.cluster_name, &input.fargate_profile_name)?;
    let shown = tx.shown_as(&*profile, FargateProfileStatus::Deleting);
    tx.delete::<Profile>(&profile.id)?;
    if !tx.linked::<Profile, _>(&profile.cluster).any(|other| other.role == profile.role) {
        access_entry::remove_for_nodes(tx, &profile.cluster, &profile.role)?;
    }
    Ok(api::DeleteFargateProfileOutput { fargate_profile: Some(shown) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_profile_runs_in_private_subnets() {
        let site = Site::with_cluster();
        let (aws, jobs) = (&site.aws, json!({"clusterName": "main", "fargateProfileName": "jobs"}));
        let role = aws.role("pods", "eks-fargate-pods.amazonaws.com");
        let request = with(jobs.clone(), json!({"podExecutionRoleArn": role, "selectors": [{"namespace": "jobs"}]}));
        aws.ok("CreateFargateProfile", request.clone());
        assert_eq!(aws.ok("DescribeFargateProfile", jobs.clone())["fargateProfile"]["subnets"], json!(site.subnets));
        assert_eq!(
            aws.ok("ListFargateProfiles", json!({"clusterName": "main"}))["fargateProfileNames"],
            json!(["jobs"])
        );
        aws.ok("DeleteFargateProfile", jobs);
        site.make_public();
        assert!(aws.refused("CreateFargateProfile", request, INVALID).contains("not a private subnet"));
    }
}
