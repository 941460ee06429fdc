//! Invitations to a share. There are no organizations here, so an account that has one may be inside the owner's or
//! outside: it can accept the invitation, and can also use the share without doing so.

use api::ResourceShareInvitationStatus as Status;
use mocklord_core::prelude::*;

use super::share::Share;
use super::{api, code};

#[derive(Debug, Clone)]
pub struct Invitation {
    id: String,
    status: Status,
}

impl Invitation {
    pub fn new(tx: &mut Tx) -> Result<Self> {
        let id = tx.generate("invitation", |entropy| entropy.uuid())?;
        Ok(Self { id: id.to_string(), status: Status::Pending })
    }

    pub fn is_pending(&self) -> bool {
        self.status == Status::Pending
    }
}

/// The caller's invitation to a share.
fn shown(cx: &Snapshot, share: &Share) -> Option<api::ResourceShareInvitation> {
    let account = cx.owner()?;
    let (_, association) = share.principals.all().find(|(principal, _)| *principal == account)?;
    let Invitation { id, status } = association.invitation.clone()?;
    Some(api::ResourceShareInvitation {
        resource_share_invitation_arn: Some(share.owner.arn("ram", format_args!("resource-share-invitation/{id}"))),
        resource_share_arn: Some(share.arn()),
        resource_share_name: Some(share.name.clone()),
        sender_account_id: Some(share.owner.account.to_string()),
        receiver_account_id: Some(account),
        invitation_timestamp: Some(association.created),
        status: Some(status),
        ..Default::default()
    })
}

fn share_with(cx: &Snapshot, invitation: &str) -> Result<Arc<Share>> {
    let arn_in = |share: &Share| shown(cx, share)?.resource_share_invitation_arn;
    let share = Share::concerning(cx).into_iter().find(|share| arn_in(share).as_deref() == Some(invitation));
    share.ok_or_else(|| {
        error!(
            code::RESOURCE_SHARE_INVITATION_ARN_NOT_FOUND_EXCEPTION,
            [resourceShareInvitationArn],
            "The invitation {invitation} does not exist."
        )
    })
}

fn answer(tx: &mut Tx, arn: &str, answer: &Status) -> Result<Option<api::ResourceShareInvitation>> {
    let mut share = Arc::unwrap_or_clone(share_with(tx, arn)?);
    let account = tx.scope().account.to_string();
    if let Some(invitation) = share.principals.get_mut(&account).and_then(|it| it.invitation.as_mut()) {
        let code = match invitation.status {
            Status::Accepted => code::RESOURCE_SHARE_INVITATION_ALREADY_ACCEPTED_EXCEPTION,
            _ => code::RESOURCE_SHARE_INVITATION_ALREADY_REJECTED_EXCEPTION,
        };
        ensure!(
            invitation.is_pending(),
            code,
            [resourceShareInvitationArn],
            "The invitation {arn} has already been answered."
        );
        invitation.status = answer.clone();
    }
    if *answer == Status::Rejected {
        share.principals.end(&account, tx.now())?;
    }
    let share = tx.put(share);
    Ok(shown(tx, &share))
}

pub fn accept_resource_share_invitation(
    tx: &mut Tx,
    input: api::AcceptResourceShareInvitationInput,
) -> Result<api::AcceptResourceShareInvitationOutput> {
    let resource_share_invitation = answer(tx, &input.resource_share_invitation_arn, &Status::Accepted)?;
    Ok(api::AcceptResourceShareInvitationOutput { resource_share_invitation, client_token: input.client_token })
}

pub fn reject_resource_share_invitation(
    tx: &mut Tx,
    input: api::RejectResourceShareInvitationInput,
) -> Result<api::RejectResourceShareInvitationOutput> {
    let resource_share_invitation = answer(tx, &input.resource_share_invitation_arn, &Status::Rejected)?;
    Ok(api::RejectResourceShareInvitationOutput { resource_share_invitation, client_token: input.client_token })
}

pub fn get_resource_share_invitations(
    cx: &Snapshot,
    input: api::GetResourceShareInvitationsInput,
) -> Result<api::GetResourceShareInvitationsOutput> {
    let named: Vec<_> =
        input.resource_share_invitation_arns.iter().map(|arn| share_with(cx, arn)).collect::<Result<_>>()?;
    let mut shares = if named.is_empty() { Share::concerning(cx) } else { named };
    shares.retain(|share| input.resource_share_arns.is_empty() || input.resource_share_arns.contains(&share.arn()));
    let all =
        paging::sorted(shares.iter().filter_map(|share| shown(cx, share)), |it| format!("{:?}", it.resource_share_arn));
    let (resource_share_invitations, next_token) = Paging::new(input.max_results, input.next_token).by_key(all)?;
    Ok(api::GetResourceShareInvitationsOutput { resource_share_invitations, next_token })
}
