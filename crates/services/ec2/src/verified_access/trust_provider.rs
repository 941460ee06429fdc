//! The trust providers of Verified Access. Their client secrets are not kept.

use super::{AccessInstance, encryption};
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct TrustProvider {
    id: Id<Self>,
    shown: api::VerifiedAccessTrustProvider,
}

impl Resource for TrustProvider {
    const KIND: &Kind = &Kind::new(
        "ec2:verified-access-trust-provider",
        code::INVALID_VERIFIED_ACCESS_TRUST_PROVIDER_ID_NOT_FOUND,
        "VerifiedAccessTrustProvider {} does not exist",
    )
    .arn("ec2:{region}:{account}:verified-access-trust-provider/{id}")
    .terraform(&["aws_verifiedaccess_trust_provider"])
    .holds_no_data()
    .prefix("vatp");

    kept_as_shown!(VerifiedAccessTrustProvider);
}

impl Filterable for TrustProvider {
    const FILTERS: Filters<api::VerifiedAccessTrustProvider> =
        filters! { tags: tags; "verified-access-trust-provider-id" => verified_access_trust_provider_id };
}

fn without_secret(options: api::OidcOptions) -> api::OidcOptions {
    api::OidcOptions { client_secret: text("REDACTED"), ..options }
}

pub fn create_verified_access_trust_provider(
    tx: &mut Tx,
    input: api::CreateVerifiedAccessTrustProviderInput,
) -> Result<api::CreateVerifiedAccessTrustProviderOutput> {
    let tags = tags::requested::<TrustProvider>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let asked: api::VerifiedAccessTrustProvider = reshape(&input);
    let shown = api::VerifiedAccessTrustProvider {
        verified_access_trust_provider_id: id.shown(),
        oidc_options: asked.oidc_options.map(without_secret),
        sse_specification: encryption(input.sse_specification),
        creation_time: text(tx.now()),
        last_updated_time: text(tx.now()),
        ..asked
    };
    Ok(api::CreateVerifiedAccessTrustProviderOutput {
        verified_access_trust_provider: Some(tx.create(TrustProvider { id, shown }, tags).describe(tx)),
    })
}

describe_action!(
    describe_verified_access_trust_providers: TrustProvider,
    DescribeVerifiedAccessTrustProvidersInput.verified_access_trust_provider_ids
        => DescribeVerifiedAccessTrustProvidersOutput.verified_access_trust_providers
);

pub fn modify_verified_access_trust_provider(
    tx: &mut Tx,
    input: api::ModifyVerifiedAccessTrustProviderInput,
) -> Result<api::ModifyVerifiedAccessTrustProviderOutput> {
    let mut provider = tx.edit::<TrustProvider>(&input.verified_access_trust_provider_id)?;
    let shown = &mut provider.shown;
    if let Some(changes) = &input.oidc_options {
        shown.oidc_options = Some(without_secret(layered(&[&shown.oidc_options, changes])));
    }
    set_some(&mut shown.description, input.description);
    shown.last_updated_time = text(tx.now());
    Ok(api::ModifyVerifiedAccessTrustProviderOutput {
        verified_access_trust_provider: Some(tx.put(provider).describe(tx)),
    })
}

pub fn delete_verified_access_trust_provider(
    tx: &mut Tx,
    input: api::DeleteVerifiedAccessTrustProviderInput,
) -> Result<api::DeleteVerifiedAccessTrustProviderOutput> {
    let provider = tx.delete::<TrustProvider>(&input.verified_access_trust_provider_id)?;
    Ok(api::DeleteVerifiedAccessTrustProviderOutput { verified_access_trust_provider: Some(provider.describe(tx)) })
}

pub fn attach_verified_access_trust_provider(
    tx: &mut Tx,
    input: api::AttachVerifiedAccessTrustProviderInput,
) -> Result<api::AttachVerifiedAccessTrustProviderOutput> {
    let provider = tx.get::<TrustProvider>(&input.verified_access_trust_provider_id)?;
    let instance = tx.update::<AccessInstance>(&input.verified_access_instance_id, |it| {
        amend(&mut it.providers, [provider.id.clone()], &[]);
    })?;
    Ok(api::AttachVerifiedAccessTrustProviderOutput {
        verified_access_trust_provider: Some(provider.describe(tx)),
        verified_access_instance: Some(instance.describe(tx)),
    })
}

pub fn detach_verified_access_trust_provider(
    tx: &mut Tx,
    input: api::DetachVerifiedAccessTrustProviderInput,
) -> Result<api::DetachVerifiedAccessTrustProviderOutput> {
    let provider = tx.get::<TrustProvider>(&input.verified_access_trust_provider_id)?;
    let instance = tx.update::<AccessInstance>(&input.verified_access_instance_id, |it| {
        it.providers.retain(|id| *id != provider.id);
    })?;
    Ok(api::DetachVerifiedAccessTrustProviderOutput {
        verified_access_trust_provider: Some(provider.describe(tx)),
        verified_access_instance: Some(instance.describe(tx)),
    })
}
