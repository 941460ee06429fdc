//! Pod identities, which give a service account a role.

use mocklord_core::policy::PolicyKind;
use mocklord_core::prelude::*;
use mocklord_core::rules::IAM_REFERENCE;
use mocklord_core::tagging::mapped;
use mocklord_core::text::given;
use mocklord_wire::model::reshape;

use super::cluster::Cluster;
use super::code::{self, INVALID_PARAMETER_EXCEPTION as INVALID};
use super::part::Part;
use super::tags::TAGS;
use super::{admit_role, api, paging, rules};

const SERVICE: &str = "pods.eks.amazonaws.com";

#[derive(Debug, Clone)]
pub struct Association {
    id: Id<Self>,
    cluster: Id<Cluster>,
    /// The namespace and the service account.
    account: String,
    pub settings: api::PodIdentityAssociation,
}

impl Resource for Association {
    const KIND: &Kind =
        &Kind::new("eks:podidentityassociation", code::RESOURCE_NOT_FOUND_EXCEPTION, "Association not found: {}")
            .arn("eks:{region}:{account}:podidentityassociation/{id}")
            .terraform(&["aws_eks_pod_identity_association"])
            .holds_no_data()
            .named_by("serviceAccount");

    type Description = api::PodIdentityAssociation;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::PodIdentityAssociation {
        api::PodIdentityAssociation {
            association_arn: cx.arn(&self.id),
            external_id: Some(format!("{}/{}/{}/{}", cx.region(), cx.scope().account, self.cluster, self.account)),
            tags: mapped(&cx.tags(&self.id)),
            ..self.settings.clone()
        }
    }

    fn links(&self, links: &mut Links) {
        self.link(links, Relation::PartOf);
        self.settings.role_arn.iter().for_each(|role| links.mentions_arn(known::ROLE, role));
    }
}

impl Part for Association {
    const PARAMETER: &str = "serviceAccount";
    const TAKEN: &str = "Association already exists for the service account {}";

    fn cluster(&self) -> &Id<Cluster> {
        &self.cluster
    }

    fn name(&self) -> &str {
        &self.account
    }
}

impl Association {
    pub fn create(tx: &mut Tx, cluster: &Id<Cluster>, mut settings: api::PodIdentityAssociation) -> Result<Arc<Self>> {
        let account =
            [&settings.namespace, &settings.service_account].map(|it| it.as_deref().unwrap_or_default()).join("/");
        Self::ensure_unused(tx, cluster, &account)?;
        let id = tx.generate("association-id", |entropy| {
            format!("a-{}", entropy.text("abcdefghijklmnopqrstuvwxyz0123456789", 17))
        })?;
        settings.cluster_name = cluster.shown();
        settings.created_at = Some(tx.now());
        settings.disable_session_tags.get_or_insert(false);
        settings.association_id = Some(id.clone());
        Self { id: Id::new(format!("{cluster}/{id}")), cluster: cluster.clone(), account, settings }.save(tx)
    }

    fn by_id(cx: &Snapshot, cluster: &str, id: &str) -> Result<Arc<Self>> {
        cx.get(format!("{}/{id}", cx.get::<Cluster>(cluster)?.name))
    }

    fn save(mut self, tx: &mut Tx) -> Result<Arc<Self>> {
        let settings = &mut self.settings;
        settings.modified_at = Some(tx.now());
        settings.target_role_arn = given(settings.target_role_arn.take());
        settings.policy = given(settings.policy.take());
        let (role, has_tags) =
            (settings.role_arn.as_deref().unwrap_or_default(), settings.disable_session_tags != Some(true));
        admit_role(tx, "roleArn", role, SERVICE)?;
        if let Some(found) = tx.view::<views::Role>(role).filter(|_| has_tags) {
            permit!(
                tx,
                IAM_REFERENCE,
                Some(Agent::new(tx, SERVICE).may("sts:TagSession", role, &[found.trust])),
                INVALID,
                [roleArn, known::ROLE.missing(role)],
                "Trust policy of the role provided is invalid. It has to allow sts:TagSession for {SERVICE}."
            );
        }
        if let Some(policy) = &settings.policy {
            PolicyKind::Identity.admit(tx, policy, INVALID)?;
            admit!(
                tx,
                rules::ACCESS,
                !has_tags,
                INVALID,
                [policy, disableSessionTags],
                "When policy is specified, disableSessionTags must be set to true."
            );
        }
        Ok(tx.put(self))
    }
}

pub fn create_pod_identity_association(
    tx: &mut Tx,
    input: api::CreatePodIdentityAssociationInput,
) -> Result<api::CreatePodIdentityAssociationOutput> {
    let cluster = Cluster::ready(tx, input.cluster_name.as_deref().unwrap_or_default())?;
    let association = Association::create(tx, &cluster.name, reshape(&input))?;
    TAGS.tag(tx, &association, &input.tags)?;
    Ok(api::CreatePodIdentityAssociationOutput { association: Some(association.describe(tx)) })
}

pub fn describe_pod_identity_association(
    cx: &Snapshot,
    input: api::DescribePodIdentityAssociationInput,
) -> Result<api::DescribePodIdentityAssociationOutput> {
    let association = Association::by_id(cx, &input.cluster_name, &input.association_id)?;
    Ok(api::DescribePodIdentityAssociationOutput { association: Some(association.describe(cx)) })
}

pub fn list_pod_identity_associations(
    cx: &Snapshot,
    input: api::ListPodIdentityAssociationsInput,
) -> Result<api::ListPodIdentityAssociationsOutput> {
    let paging = paging(input.max_results, input.next_token);
    let wanted = paging.linked::<Association, _>(cx, &cx.get::<Cluster>(&input.cluster_name)?.name).filter(|it| {
        (input.namespace.is_none() || input.namespace == it.settings.namespace)
            && (input.service_account.is_none() || input.service_account == it.settings.service_account)
    });
    let (associations, next_token) = paging.described(cx, wanted)?;
    Ok(api::ListPodIdentityAssociationsOutput {
        associations: associations.iter().map(|it| reshape(it)).collect(),
        next_token,
    })
}

pub fn update_pod_identity_association(
    tx: &mut Tx,
    input: api::UpdatePodIdentityAssociationInput,
) -> Result<api::UpdatePodIdentityAssociationOutput> {
    let mut association = Arc::unwrap_or_clone(Association::by_id(tx, &input.cluster_name, &input.association_id)?);
    set_given!(association.settings, input: role_arn target_role_arn disable_session_tags policy);
    Ok(api::UpdatePodIdentityAssociationOutput { association: Some(association.save(tx)?.describe(tx)) })
}

pub fn delete_pod_identity_association(
    tx: &mut Tx,
    input: api::DeletePodIdentityAssociationInput,
) -> Result<api::DeletePodIdentityAssociationOutput> {
    let association = Association::by_id(tx, &input.cluster_name, &input.association_id)?;
    let shown = association.describe(tx);
    tx.delete::<Association>(&association.id)?;
    Ok(api::DeletePodIdentityAssociationOutput { association: Some(shown) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_role_lets_pods_assume_it_and_tag_the_session() {
        let aws = Site::with_cluster().aws;
        let role = aws.role("pods", "pods.eks.amazonaws.com");
        let request = json!({"clusterName": "main", "namespace": "shop", "serviceAccount": "web", "roleArn": role});
        assert!(aws.refused("CreatePodIdentityAssociation", request.clone(), INVALID).contains("sts:TagSession"));
        let request = with(request, json!({"disableSessionTags": true}));
        let id = aws.ok("CreatePodIdentityAssociation", request.clone())["association"]["associationId"].clone();
        aws.refused("CreatePodIdentityAssociation", request, "ResourceInUseException");
        let listed = aws.ok("ListPodIdentityAssociations", json!({"clusterName": "main", "namespace": "shop"}));
        assert_eq!(each(&listed["associations"], "serviceAccount"), ["web"]);

        let (one, target) = (json!({"clusterName": "main", "associationId": id}), "arn:aws:iam::111122223333:role/web");
        aws.ok("UpdatePodIdentityAssociation", with(one.clone(), json!({"targetRoleArn": target})));
        assert_eq!(aws.ok("DescribePodIdentityAssociation", one.clone())["association"]["targetRoleArn"], target);
        aws.ok("DeletePodIdentityAssociation", one);
    }
}
