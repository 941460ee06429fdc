//! API destinations, which are never called.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_wire::model::{layered, reshape};

use super::api::{ApiDestinationState, DescribeApiDestinationOutput as Settings};
use super::connection::Connection;
use super::rules::{CONNECTION_REFERENCE, EVENT_SETTINGS};
use super::{api, code, paging, starting_with, unused};

#[derive(Debug, Clone)]
pub struct ApiDestination {
    name: Id<Self>,
    settings: Settings,
}

impl Resource for ApiDestination {
    const KIND: &Kind = &Kind::new(
        "events:api-destination",
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        "An api-destination '{}' does not exist.",
    )
    .arn("events:{region}:{account}:api-destination/{id}/*")
    .terraform(&["aws_cloudwatch_event_api_destination"])
    .holds_no_data();

    type Description = Settings;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> Settings {
        let is_connected = cx.by_arn::<Connection>(self.connection()).is_ok();
        let state = if is_connected { ApiDestinationState::Active } else { ApiDestinationState::Inactive };
        Settings { api_destination_state: Some(state), ..self.settings.clone() }
    }

    fn links(&self, links: &mut Links) {
        if let Some(name) = Connection::KIND.id_in(self.connection()) {
            links.mentions(&Id::<Connection>::new(name));
        }
    }
}

impl ApiDestination {
    fn connection(&self) -> &str {
        self.settings.connection_arn.as_deref().unwrap_or_default()
    }

    fn save(mut self, tx: &mut Tx) -> Result<Settings> {
        let url = self.settings.invocation_endpoint.as_deref().unwrap_or_default();
        admit!(
            tx,
            EVENT_SETTINGS,
            url.to_lowercase().starts_with("https://"),
            code::VALIDATION_EXCEPTION,
            [InvocationEndpoint],
            "Parameter InvocationEndpoint is not valid. Reason: Endpoint '{url}' is invalid, please provide a valid HTTPS endpoint URL."
        );
        tx.admit(CONNECTION_REFERENCE, tx.by_arn::<Connection>(self.connection()))?;
        self.settings.invocation_rate_limit_per_second.get_or_insert(300);
        self.settings.last_modified_time = Some(tx.now());
        Ok(tx.put(self).describe(tx))
    }
}

pub fn create_api_destination(
    tx: &mut Tx,
    input: api::CreateApiDestinationInput,
) -> Result<api::CreateApiDestinationOutput> {
    let name = unused(tx, &input.name)?;
    let id = tx.generate("api-destination-id", Entropy::uuid)?;
    let api_destination_arn = Some(tx.scope().arn("events", format_args!("api-destination/{name}/{id}")));
    let settings = Settings { api_destination_arn, creation_time: Some(tx.now()), ..reshape(&input) };
    Ok(reshape(&ApiDestination { name, settings }.save(tx)?))
}

pub fn update_api_destination(
    tx: &mut Tx,
    input: api::UpdateApiDestinationInput,
) -> Result<api::UpdateApiDestinationOutput> {
    let mut destination = tx.edit::<ApiDestination>(input.name.as_deref().unwrap_or_default())?;
    destination.settings = layered(&[&destination.settings, &input]);
    Ok(reshape(&destination.save(tx)?))
}

pub fn describe_api_destination(cx: &Snapshot, input: api::DescribeApiDestinationInput) -> Result<Settings> {
    Ok(cx.get::<ApiDestination>(&input.name)?.describe(cx))
}

pub fn list_api_destinations(
    cx: &Snapshot,
    input: api::ListApiDestinationsInput,
) -> Result<api::ListApiDestinationsOutput> {
    let paging = paging(input.limit, input.next_token);
    let destinations = starting_with::<ApiDestination>(cx, &paging, input.name_prefix);
    let destinations = destinations.filter(|it| input.connection_arn.iter().all(|arn| arn == it.connection()));
    let (destinations, next_token) = paging.described(cx, destinations)?;
    Ok(api::ListApiDestinationsOutput {
        api_destinations: destinations.iter().map(|it| reshape(it)).collect(),
        next_token,
    })
}

pub fn delete_api_destination(
    tx: &mut Tx,
    input: api::DeleteApiDestinationInput,
) -> Result<api::DeleteApiDestinationOutput> {
    tx.delete::<ApiDestination>(&input.name)?;
    Ok(api::DeleteApiDestinationOutput {})
}
