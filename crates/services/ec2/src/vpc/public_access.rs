//! VPC Block Public Access: a region's mode, and the VPCs and subnets that are excluded from it.

use api::VpcBlockPublicAccessExclusionState as State;

use super::Vpc;
use crate::account::Settings;
use crate::prelude::*;
use crate::subnet::Subnet;

/// The VPC or subnet of an exclusion that is in force.
const SUBJECT: Alias<Exclusion> = Alias::new("public-access-subject");

#[derive(Debug, Clone)]
pub struct Exclusion {
    id: Id<Self>,
    subject: String,
    subject_arn: Option<String>,
    mode: api::InternetGatewayExclusionMode,
    state: State,
    created: Timestamp,
    changed: Timestamp,
}

impl Resource for Exclusion {
    const KIND: &Kind = &Kind::new(
        "ec2:vpc-block-public-access-exclusion",
        code::INVALID_VPC_BLOCK_PUBLIC_ACCESS_EXCLUSION_ID_NOT_FOUND,
        "The exclusion ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:vpc-block-public-access-exclusion/{id}")
    .terraform(&["aws_vpc_block_public_access_exclusion"])
    .holds_no_data()
    .takes_seconds(60)
    .prefix("vpcbpa-exclude");

    id_and_description!(api::VpcBlockPublicAccessExclusion);

    fn describe(&self, cx: &Snapshot) -> Self::Description {
        api::VpcBlockPublicAccessExclusion {
            exclusion_id: self.id.shown(),
            resource_arn: self.subject_arn.clone(),
            internet_gateway_exclusion_mode: Some(self.mode.clone()),
            state: cx.state_of(&self.id, self.state.clone()),
            creation_timestamp: Some(self.created),
            last_update_timestamp: Some(self.changed),
            deletion_timestamp: (self.state == State::DeleteComplete).then_some(self.changed),
            tags: tags::shown(cx, &self.id),
            reason: None,
        }
    }

    fn links(&self, links: &mut Links) {
        if self.state != State::DeleteComplete {
            links.alias(&SUBJECT, &self.subject);
        }
    }

    fn ownership(&self) -> Ownership {
        owned_if(self.state != State::DeleteComplete)
    }
}

impl Filterable for Exclusion {
    const FILTERS: Filters<api::VpcBlockPublicAccessExclusion> = filters! {
        tags: tags;
        "internet-gateway-exclusion-mode" => internet_gateway_exclusion_mode,
        "resource-arn" => resource_arn,
        "state" => state,
    };
}

impl Exclusion {
    fn in_force(tx: &Tx, id: &str) -> Result<Self> {
        tx.edit::<Self>(id).ok().filter(|it| it.state != State::DeleteComplete).ok_or_else(|| Self::KIND.not_found(id))
    }

    /// Stores it in its final state, and shows it in the transitional one.
    fn finish(self, tx: &mut Tx, passing: State, state: State) -> Option<api::VpcBlockPublicAccessExclusion> {
        let done = Self { state, changed: tx.now(), ..self };
        let exclusion = tx.put(done);
        Some(tx.shown_as(&*exclusion, passing))
    }
}

/// What is blocked for a VPC or a subnet, given the IDs of it and of what it lies in.
pub fn states(cx: &Snapshot, ids: &[&str]) -> Option<api::BlockPublicAccessStates> {
    use api::BlockPublicAccessMode::{BlockIngress, Off};
    let regional = Settings::of(cx).public_access.as_ref().map_or(Off, |(mode, _)| mode.as_str().into());
    let exclusion = if regional == Off { None } else { ids.iter().find_map(|id| cx.find_by(&SUBJECT, id)) };
    let mode = match exclusion {
        Some(exclusion) if exclusion.mode == api::InternetGatewayExclusionMode::AllowBidirectional => Off,
        Some(_) => BlockIngress,
        None => regional,
    };
    Some(api::BlockPublicAccessStates { internet_gateway_block_mode: Some(mode) })
}

/// What the [`states`] leave open.
pub fn left_to(cx: &Snapshot, ids: &[&str]) -> view::PublicAccess {
    match states(cx, ids).and_then(|states| states.internet_gateway_block_mode) {
        Some(api::BlockPublicAccessMode::BlockBidirectional) => view::PublicAccess::None,
        Some(api::BlockPublicAccessMode::BlockIngress) => view::PublicAccess::Outbound,
        _ => view::PublicAccess::Full,
    }
}

const OPTIONS: &str = "public-access";

fn options(cx: &Snapshot) -> api::VpcBlockPublicAccessOptions {
    let settings = Settings::of(cx);
    let (mode, changed) = settings.public_access.clone().unzip();
    let settled = if mode.is_some() {
        api::VpcBlockPublicAccessState::UpdateComplete
    } else {
        api::VpcBlockPublicAccessState::DefaultState
    };
    api::VpcBlockPublicAccessOptions {
        aws_account_id: cx.owner(),
        aws_region: text(cx.region()),
        state: Some(cx.state_of_part(settings.id(), OPTIONS, settled)),
        internet_gateway_block_mode: mode.or(Some(api::InternetGatewayBlockMode::Off)),
        last_update_timestamp: changed,
        exclusions_allowed: Some(api::VpcBlockPublicAccessExclusionsAllowed::Allowed),
        managed_by: Some(api::ManagedBy::Account),
        reason: None,
    }
}

pub fn describe_vpc_block_public_access_options(
    cx: &Snapshot,
    _: api::DescribeVpcBlockPublicAccessOptionsInput,
) -> Result<api::DescribeVpcBlockPublicAccessOptionsOutput> {
    Ok(api::DescribeVpcBlockPublicAccessOptionsOutput { vpc_block_public_access_options: Some(options(cx)) })
}

pub fn modify_vpc_block_public_access_options(
    tx: &mut Tx,
    input: api::ModifyVpcBlockPublicAccessOptionsInput,
) -> Result<api::ModifyVpcBlockPublicAccessOptionsOutput> {
    let change = (input.internet_gateway_block_mode, tx.now());
    let settings = Settings::change(tx, |settings| settings.public_access = Some(change));
    tx.begin_part(settings.id(), OPTIONS, api::VpcBlockPublicAccessState::UpdateInProgress);
    Ok(api::ModifyVpcBlockPublicAccessOptionsOutput { vpc_block_public_access_options: Some(options(tx)) })
}

pub fn create_vpc_block_public_access_exclusion(
    tx: &mut Tx,
    input: api::CreateVpcBlockPublicAccessExclusionInput,
) -> Result<api::CreateVpcBlockPublicAccessExclusionOutput> {
    let (subject, subject_arn) = match (given(&input.vpc_id), given(&input.subnet_id)) {
        (Some(id), None) => (id, tx.arn(&tx.get::<Vpc>(id)?.id)),
        (None, Some(id)) => (id, tx.arn(&tx.get::<Subnet>(id)?.id)),
        _ => refuse!(
            code::INVALID_PARAMETER_COMBINATION,
            [VpcId, SubnetId],
            "The request must contain exactly one of VpcId and SubnetId"
        ),
    };
    ensure!(
        tx.find_by(&SUBJECT, subject).is_none(),
        code::INVALID_PARAMETER_VALUE,
        [VpcId, SubnetId],
        "An exclusion already exists for {subject}"
    );
    let tags = tags::requested::<Exclusion>(tx, &input.tag_specifications)?;
    let (id, mode, now) = (tx.new_id()?, input.internet_gateway_exclusion_mode, tx.now());
    let exclusion = Exclusion {
        id,
        subject: subject.into(),
        subject_arn,
        mode,
        state: State::CreateComplete,
        created: now,
        changed: now,
    };
    let exclusion = tx.create(exclusion, tags);
    let started = tx.shown_as(&*exclusion, State::CreateInProgress);
    Ok(api::CreateVpcBlockPublicAccessExclusionOutput { vpc_block_public_access_exclusion: Some(started) })
}

describe_action!(
    describe_vpc_block_public_access_exclusions: Exclusion,
    DescribeVpcBlockPublicAccessExclusionsInput.exclusion_ids
        => DescribeVpcBlockPublicAccessExclusionsOutput.vpc_block_public_access_exclusions
);

pub fn modify_vpc_block_public_access_exclusion(
    tx: &mut Tx,
    input: api::ModifyVpcBlockPublicAccessExclusionInput,
) -> Result<api::ModifyVpcBlockPublicAccessExclusionOutput> {
    let exclusion =
        Exclusion { mode: input.internet_gateway_exclusion_mode, ..Exclusion::in_force(tx, &input.exclusion_id)? };
    let vpc_block_public_access_exclusion = exclusion.finish(tx, State::UpdateInProgress, State::UpdateComplete);
    Ok(api::ModifyVpcBlockPublicAccessExclusionOutput { vpc_block_public_access_exclusion })
}

pub fn delete_vpc_block_public_access_exclusion(
    tx: &mut Tx,
    input: api::DeleteVpcBlockPublicAccessExclusionInput,
) -> Result<api::DeleteVpcBlockPublicAccessExclusionOutput> {
    let vpc_block_public_access_exclusion =
        Exclusion::in_force(tx, &input.exclusion_id)?.finish(tx, State::DeleteInProgress, State::DeleteComplete);
    Ok(api::DeleteVpcBlockPublicAccessExclusionOutput { vpc_block_public_access_exclusion })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_subnet_follows_the_exclusion_of_its_vpc() {
        let Network { aws, vpc, subnet } = Network::start();
        let mode = || {
            aws.ok(
                "DescribeSubnets",
                json!({
                    "SubnetIds": [subnet]
                }),
            )["Subnets"][0]["BlockPublicAccessStates"]["InternetGatewayBlockMode"]
                .take()
        };
        aws.ok("ModifyVpcBlockPublicAccessOptions", json!({"InternetGatewayBlockMode": "block-bidirectional"}));
        assert_eq!(mode(), "block-bidirectional");
        aws.ok(
            "CreateVpcBlockPublicAccessExclusion",
            json!({"VpcId": vpc, "InternetGatewayExclusionMode": "allow-egress"}),
        );
        assert_eq!(mode(), "block-ingress");
    }
}
