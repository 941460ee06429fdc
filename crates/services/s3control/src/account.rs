//! The block on public access that holds for all of an account's buckets.

use mocklord_core::prelude::*;

use super::{api, code};

const ID: &str = "account";

#[derive(Debug, Clone)]
pub struct Block {
    id: Id<Self>,
    settings: api::PublicAccessBlockConfiguration,
}

impl Resource for Block {
    const KIND: &Kind = &Kind::new(
        "s3:public-access-block",
        code::NO_SUCH_PUBLIC_ACCESS_BLOCK_CONFIGURATION,
        "The public access block configuration was not found",
    )
    .without_arn()
    .terraform(&["aws_s3_account_public_access_block"])
    .holds_no_data()
    .global();

    type Description = api::PublicAccessBlockConfiguration;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::PublicAccessBlockConfiguration {
        self.settings.clone()
    }
}

pub fn view(cx: &Snapshot, (): ()) -> Option<views::AccountBlock> {
    let settings = &cx.find::<Block>(ID)?.settings;
    Some(views::AccountBlock {
        acls: settings.block_public_acls == Some(true),
        policies: settings.block_public_policy == Some(true),
    })
}

pub fn put_public_access_block(tx: &mut Tx, input: api::PutPublicAccessBlockInput) -> Result<()> {
    tx.put(Block { id: Id::new(ID), settings: input.public_access_block_configuration });
    Ok(())
}

pub fn get_public_access_block(
    cx: &Snapshot,
    _: api::GetPublicAccessBlockInput,
) -> Result<api::GetPublicAccessBlockOutput> {
    Ok(api::GetPublicAccessBlockOutput { public_access_block_configuration: Some(cx.get::<Block>(ID)?.describe(cx)) })
}

pub fn delete_public_access_block(tx: &mut Tx, _: api::DeletePublicAccessBlockInput) -> Result<()> {
    if tx.find::<Block>(ID).is_some() {
        tx.delete::<Block>(ID)?;
    }
    Ok(())
}
