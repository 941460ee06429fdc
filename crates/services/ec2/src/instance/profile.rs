//! The IAM instance profiles of instances.

use api::IamInstanceProfileAssociationState as Stage;

use super::{Instance, State};
use crate::prelude::*;

const ASSOCIATION: Alias<Instance> = Alias::new("instance-profile-association");

#[derive(Debug, Clone)]
pub struct Profile {
    association: String,
    pub shown: api::IamInstanceProfile,
}

impl Profile {
    /// Terraform sends an empty name for an instance that has no profile.
    pub fn requested(tx: &mut Tx, wanted: &api::IamInstanceProfileSpecification) -> Result<Option<Self>> {
        let (parameter, reference) = match (given(&wanted.arn), given(&wanted.name)) {
            (None, None) => return Ok(None),
            (Some(arn), None) => ("ARN", arn),
            (arn, Some(name)) => {
                admit!(
                    tx,
                    rules::COMBINATION,
                    arn.is_none(),
                    code::INVALID_PARAMETER_COMBINATION,
                    [IamInstanceProfile],
                    "The parameter 'iamInstanceProfile.name' may not be used in combination with \
                     'iamInstanceProfile.arn'"
                );
                ("name", name)
            }
        };
        let found = tx
            .view::<views::InstanceProfile>(reference)
            .filter(|_| reference.starts_with("arn:") == (parameter == "ARN"));
        let refusal = || {
            invalid(
                &format!("iamInstanceProfile.{}", parameter.to_lowercase()),
                reference,
                &format!("Invalid IAM Instance Profile {parameter}"),
            )
        };
        let facts = tx
            .admit(general_rules::IAM_REFERENCE, found.ok_or_else(refusal))?
            .unwrap_or_else(|| views::InstanceProfile::placeholder(tx, reference));
        let shown = api::IamInstanceProfile { arn: Some(facts.arn), id: Some(facts.id) };
        Ok(Some(Self { association: tx.new_alias_id(&ASSOCIATION, "iip-assoc")?, shown }))
    }

    pub fn link(&self, links: &mut Links) {
        links.alias(&ASSOCIATION, &self.association);
    }
}

fn association(cx: &Snapshot, instance: &Instance) -> Option<api::IamInstanceProfileAssociation> {
    instance.profile.as_ref().map(|profile| api::IamInstanceProfileAssociation {
        association_id: text(&profile.association),
        instance_id: instance.id.shown(),
        iam_instance_profile: Some(profile.shown.clone()),
        state: Some(cx.state_of_part(&instance.id, &profile.association, Stage::Associated)),
        timestamp: None,
    })
}

fn associated(cx: &Snapshot, id: &str) -> Result<Arc<Instance>> {
    cx.find_by(&ASSOCIATION, id).ok_or_else(|| {
        error!(code::INVALID_ASSOCIATION_ID_NOT_FOUND, [AssociationId], "An invalid association-id of '{id}' was given")
    })
}

fn associate(
    tx: &mut Tx,
    instance: Instance,
    wanted: &api::IamInstanceProfileSpecification,
) -> Result<Option<api::IamInstanceProfileAssociation>> {
    let profile = required(Profile::requested(tx, wanted)?, "iamInstanceProfile")?;
    tx.begin_part(&instance.id, &profile.association, Stage::Associating);
    let instance = tx.put(Instance { profile: Some(profile), ..instance });
    Ok(association(tx, &instance))
}

pub fn associate_iam_instance_profile(
    tx: &mut Tx,
    input: api::AssociateIamInstanceProfileInput,
) -> Result<api::AssociateIamInstanceProfileOutput> {
    let instance = Instance::live(tx, &input.instance_id)?;
    tx.admit_settled(&instance.id, code::INCORRECT_INSTANCE_STATE)?;
    ensure!(
        instance.profile.is_none(),
        code::INCORRECT_STATE,
        [InstanceId],
        "There is an existing association for instance {}",
        instance.id
    );
    Ok(api::AssociateIamInstanceProfileOutput {
        iam_instance_profile_association: associate(tx, instance, &input.iam_instance_profile)?,
    })
}

pub fn replace_iam_instance_profile_association(
    tx: &mut Tx,
    input: api::ReplaceIamInstanceProfileAssociationInput,
) -> Result<api::ReplaceIamInstanceProfileAssociationOutput> {
    let instance = Arc::unwrap_or_clone(associated(tx, &input.association_id)?);
    admit!(
        tx,
        rules::INSTANCE_STATE,
        instance.state == State::Running,
        code::INCORRECT_STATE,
        [AssociationId],
        "The instance '{}' is not in the 'running' state.",
        instance.id
    );
    Ok(api::ReplaceIamInstanceProfileAssociationOutput {
        iam_instance_profile_association: associate(tx, instance, &input.iam_instance_profile)?,
    })
}

pub fn disassociate_iam_instance_profile(
    tx: &mut Tx,
    input: api::DisassociateIamInstanceProfileInput,
) -> Result<api::DisassociateIamInstanceProfileOutput> {
    let instance = associated(tx, &input.association_id)?;
    tx.update::<Instance>(&instance.id, |instance| instance.profile = None)?;
    tx.begin_removal(&instance.id, &input.association_id, Stage::Disassociating);
    Ok(api::DisassociateIamInstanceProfileOutput { iam_instance_profile_association: association(tx, &instance) })
}

pub fn describe_iam_instance_profile_associations(
    cx: &Snapshot,
    input: api::DescribeIamInstanceProfileAssociationsInput,
) -> Result<api::DescribeIamInstanceProfileAssociationsOutput> {
    const FILTERS: Filters<api::IamInstanceProfileAssociation> =
        filters! { "instance-id" => instance_id, "state" => state };
    let ids = with_named(Vec::new(), &input.association_ids, |id| associated(cx, id))?;
    let (selection, paging) = (FILTERS.select(cx, &input.filters)?, Paging::new(input.max_results, input.next_token));
    let show = |instance: &Instance| association(cx, instance).filter(|it| selection.matches(it));
    let (iam_instance_profile_associations, next_token) = super::description::page(cx, &ids, &paging, show)?;
    Ok(api::DescribeIamInstanceProfileAssociationsOutput { iam_instance_profile_associations, next_token })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_profile_is_associated_replaced_and_taken_away() {
        let network = Network::start();
        let (aws, instance) = (&network.aws, network.instance(json!({})));
        let profile = |name: &str, more| with(json!({"IamInstanceProfile": {"Name": name}}), more);
        let first = profile("a", json!({"InstanceId": instance}));
        aws.refused("AssociateIamInstanceProfile", first.clone(), "InvalidParameterValue");
        let [_, second] = ["a", "b"].map(|name| aws.ok("CreateInstanceProfile", json!({"InstanceProfileName": name})));
        let association =
            |reply: Json| json!({"AssociationId": reply["IamInstanceProfileAssociation"]["AssociationId"]});
        let old = association(aws.ok("AssociateIamInstanceProfile", first.clone()));
        aws.refused("AssociateIamInstanceProfile", first, "IncorrectState");

        let new = association(aws.ok("ReplaceIamInstanceProfileAssociation", profile("b", old.clone())));
        assert_eq!(network.shown(&instance)["IamInstanceProfile"]["Arn"], second["InstanceProfile"]["Arn"]);
        aws.refused("DisassociateIamInstanceProfile", old, "InvalidAssociationID.NotFound");
        aws.ok("DisassociateIamInstanceProfile", new);
        assert_eq!(network.shown(&instance)["IamInstanceProfile"], Json::Null);
    }
}
