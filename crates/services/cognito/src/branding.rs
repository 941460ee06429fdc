//! A client's style for the managed login pages. Only the one that Cognito provides can be had.

use mocklord_core::prelude::*;

use super::client::Client;
use super::pool::Pool;
use super::{api, code};

#[derive(Debug, Clone)]
pub struct Branding {
    id: Id<Self>,
    pool: Id<Pool>,
    client: Option<Id<Client>>,
    settings: api::ManagedLoginBrandingType,
}

impl Resource for Branding {
    const KIND: &Kind =
        &Kind::new("cognito-idp:login-branding", code::NOT_FOUND, "ManagedLoginBranding for {} does not exist.")
            .without_arn()
            .terraform(&["aws_cognito_managed_login_branding"])
            .holds_no_data();

    type Description = api::ManagedLoginBrandingType;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::ManagedLoginBrandingType {
        api::ManagedLoginBrandingType {
            managed_login_branding_id: self.id.shown(),
            user_pool_id: self.pool.shown(),
            ..self.settings.clone()
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.pool);
        self.client.iter().for_each(|client| links.part_of(client));
    }
}

impl Branding {
    fn of(cx: &Snapshot, pool: &str, id: &str) -> Result<Arc<Self>> {
        cx.find::<Self>(id).filter(|branding| branding.pool.as_str() == pool).ok_or_else(|| Self::KIND.not_found(id))
    }
}

fn ensure_provided(settings: Option<api::Document>) -> Result<()> {
    ensure!(
        settings.is_none(),
        code::INVALID,
        [Settings, About::LackingFeature],
        "Mocklord cannot keep the settings of a style"
    );
    Ok(())
}

pub fn create_managed_login_branding(
    tx: &mut Tx,
    input: api::CreateManagedLoginBrandingInput,
) -> Result<api::CreateManagedLoginBrandingOutput> {
    let pool = tx.get::<Pool>(&input.user_pool_id)?;
    let client = input.client_id.map(|id| pool.client(tx, &id)).transpose()?.map(|client| client.id.clone());
    if let Some(other) = client.iter().find_map(|client| tx.linked::<Branding, _>(client).next()) {
        refuse!(
            code::MANAGED_LOGIN_BRANDING_EXISTS_EXCEPTION,
            [ClientId, other.id.conflict()],
            "A ManagedLoginBranding already exists for the client."
        );
    }
    ensure_provided(input.settings)?;
    let settings = api::ManagedLoginBrandingType {
        assets: input.assets,
        managed_login_branding_name: input.managed_login_branding_name,
        use_cognito_provided_values: input.use_cognito_provided_values.or(Some(false)),
        creation_date: Some(tx.now()),
        last_modified_date: Some(tx.now()),
        ..Default::default()
    };
    let id = Id::new(tx.generate("managed-login-branding-id", |entropy| entropy.uuid().to_string())?);
    let branding = tx.put(Branding { id, pool: pool.id.clone(), client, settings });
    Ok(api::CreateManagedLoginBrandingOutput { managed_login_branding: Some(branding.describe(tx)) })
}

pub fn update_managed_login_branding(
    tx: &mut Tx,
    input: api::UpdateManagedLoginBrandingInput,
) -> Result<api::UpdateManagedLoginBrandingOutput> {
    let (pool, id) = (input.user_pool_id.unwrap_or_default(), input.managed_login_branding_id.unwrap_or_default());
    let mut branding = Arc::unwrap_or_clone(Branding::of(tx, &pool, &id)?);
    ensure_provided(input.settings)?;
    set_given!(branding.settings, input: managed_login_branding_name use_cognito_provided_values);
    branding.settings.assets = input.assets;
    branding.settings.last_modified_date = Some(tx.now());
    Ok(api::UpdateManagedLoginBrandingOutput { managed_login_branding: Some(tx.put(branding).describe(tx)) })
}

pub fn describe_managed_login_branding(
    cx: &Snapshot,
    input: api::DescribeManagedLoginBrandingInput,
) -> Result<api::DescribeManagedLoginBrandingOutput> {
    let branding = Branding::of(cx, &input.user_pool_id, &input.managed_login_branding_id)?;
    Ok(api::DescribeManagedLoginBrandingOutput { managed_login_branding: Some(branding.describe(cx)) })
}

pub fn describe_managed_login_branding_by_client(
    cx: &Snapshot,
    input: api::DescribeManagedLoginBrandingByClientInput,
) -> Result<api::DescribeManagedLoginBrandingByClientOutput> {
    let client = cx.get::<Pool>(&input.user_pool_id)?.client(cx, &input.client_id)?;
    let branding = cx.linked::<Branding, _>(&client.id).next();
    let branding = branding.ok_or_else(|| Branding::KIND.not_found(&input.client_id))?;
    Ok(api::DescribeManagedLoginBrandingByClientOutput { managed_login_branding: Some(branding.describe(cx)) })
}

pub fn delete_managed_login_branding(tx: &mut Tx, input: api::DeleteManagedLoginBrandingInput) -> Result<()> {
    let branding = Branding::of(tx, &input.user_pool_id, &input.managed_login_branding_id)?;
    tx.delete::<Branding>(&branding.id)?;
    Ok(())
}
