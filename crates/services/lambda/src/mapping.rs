//! Event source mappings, which poll nothing.

use mocklord_core::access::Job;
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::rules::LAMBDA_REFERENCE;
use mocklord_core::text::given;
use mocklord_wire::model::layered;

use super::api::EventSourceMappingConfiguration as Settings;
use super::function::Function;
use super::name::Name;
use super::rules::EVENT_SOURCE;
use super::source::Source;
use super::tags::TAGS;
use super::{api, code, invocation, paging, role};

/// A source, with its topics or queues, and a function.
const ROUTE: Alias<Mapping> = Alias::new("route");

#[derive(Debug, Clone)]
pub struct Mapping {
    id: Id<Self>,
    source: Source,
    is_enabled: bool,
    settings: Settings,
}

impl Resource for Mapping {
    const KIND: &Kind = &Kind::new(
        "lambda:event-source-mapping",
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        "Event source mapping not found: {}",
    )
    .arn("lambda:{region}:{account}:event-source-mapping:{id}")
    .terraform(&["aws_lambda_event_source_mapping"])
    .holds_no_data()
    .takes_seconds(15);

    type Description = Settings;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> Settings {
        Settings {
            uuid: self.id.shown(),
            event_source_mapping_arn: cx.arn(&self.id),
            state: cx.state_of(&self.id, if self.is_enabled { "Enabled" } else { "Disabled" }.to_owned()),
            state_transition_reason: Some("USER_INITIATED".into()),
            ..self.settings.clone()
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&ROUTE, self.route());
        links.mentions(&Id::<Function>::new(self.function().function));
        self.settings.event_source_arn.iter().for_each(|arn| links.mentions_arn(known::QUEUE, arn));
    }

    fn jobs(&self, cx: &Snapshot) -> Vec<Job> {
        let job = |function: Function| {
            let targets = self.settings.destination_config.iter().flat_map(invocation::destinations);
            let mut needs = self.source.needs(cx, &self.settings);
            needs.extend(targets.filter_map(|target| role::to_send(cx, target)));
            role::job(cx, function.version(cx, self.function()).ok()?, "read events", needs)
        };
        Vec::from_iter(Function::named(cx, self.function()).ok().and_then(job))
    }
}

impl Mapping {
    fn function(&self) -> Name<'_> {
        Name::of(self.settings.function_arn.as_deref().unwrap_or_default())
    }

    fn route(&self) -> String {
        let Settings { event_source_arn, self_managed_event_source, topics, queues, function_arn, .. } = &self.settings;
        let brokers = self_managed_event_source.iter().flat_map(|source| source.endpoints.values().flatten());
        let database = self.settings.document_db_event_source_config.iter();
        let collection = database.flat_map(|it| it.database_name.iter().chain(&it.collection_name));
        let parts = event_source_arn.iter().chain(brokers).chain(topics).chain(queues).chain(collection);
        Vec::from_iter(parts.chain(function_arn).map(String::as_str)).join(" ")
    }

    fn set_function(&mut self, cx: &Snapshot, reference: &str) -> Result<()> {
        let name = Name::local(cx, reference)?;
        let function = Function::named(cx, name).map_err(|error| error.with_code(code::INVALID));
        cx.admit(LAMBDA_REFERENCE, function.map_err(|error| error.with_message("Function does not exist")))?;
        self.settings.function_arn = Some(name.arn(cx));
        Ok(())
    }

    fn admit(&mut self, cx: &Snapshot) -> Result<()> {
        let settings = &mut self.settings;
        settings.kms_key_arn = given(settings.kms_key_arn.take());
        settings.filter_criteria.take_if(|criteria| criteria.filters.is_empty());
        settings.scaling_config.take_if(|scaling| scaling.maximum_concurrency.is_none());
        settings.metrics_config.take_if(|config| config.metrics.is_empty());
        settings.provisioned_poller_config.take_if(|it| it.minimum_pollers.or(it.maximum_pollers).is_none());
        settings.destination_config.take_if(|config| invocation::destinations(config).next().is_none());
        settings.last_modified = Some(cx.now());
        self.source.admit(cx, settings)?;
        if let Some(other) = cx.all_by(&ROUTE, &self.route()).find(|other| other.id != self.id) {
            let refusal = error!(
                code::RESOURCE_CONFLICT_EXCEPTION,
                [EventSourceArn, FunctionName, other.id.conflict()],
                "An event source mapping with this event source and function already exists. Please update or delete the existing mapping with UUID {}",
                other.id
            );
            cx.admit::<()>(EVENT_SOURCE, Err(refusal))?;
        }
        let Ok(function) = Function::named(cx, self.function()) else { return Ok(()) };
        self.source.admit_reader(cx, &self.settings, function.version(cx, self.function())?)
    }
}

pub fn create_event_source_mapping(tx: &mut Tx, input: api::CreateEventSourceMappingInput) -> Result<Settings> {
    let source = Source::of(&input)?;
    let id = Id::new(tx.generate("uuid", Entropy::uuid)?.to_string());
    let mut settings = layered(&[&source.defaults(), &input]);
    source.name_consumer_group(&mut settings, id.as_str());
    let mut mapping = Mapping { id, source, is_enabled: input.enabled != Some(false), settings };
    mapping.set_function(tx, input.function_name.as_deref().unwrap_or_default())?;
    mapping.admit(tx)?;
    let tags = TAGS.requested(tx, &input.tags)?;
    let mapping = tx.create(mapping, tags);
    Ok(tx.shown_as(&*mapping, "Creating"))
}

pub fn update_event_source_mapping(tx: &mut Tx, input: api::UpdateEventSourceMappingInput) -> Result<Settings> {
    let mut mapping = tx.edit::<Mapping>(input.uuid.as_deref().unwrap_or_default())?;
    tx.admit_settled(&mapping.id, code::RESOURCE_IN_USE_EXCEPTION)?;
    let before = mapping.settings;
    mapping.settings = layered(&[&before, &input]);
    mapping.source.name_consumer_group(&mut mapping.settings, Source::consumer_group(&before).unwrap_or_default());
    set(&mut mapping.settings.function_response_types, input.function_response_types);
    set(&mut mapping.is_enabled, input.enabled);
    if let Some(function) = &input.function_name {
        mapping.set_function(tx, function)?;
    }
    mapping.admit(tx)?;
    let mapping = tx.put(mapping);
    Ok(tx.shown_as(&*mapping, "Updating"))
}

pub fn get_event_source_mapping(cx: &Snapshot, input: api::GetEventSourceMappingInput) -> Result<Settings> {
    Ok(cx.get::<Mapping>(&input.uuid)?.describe(cx))
}

pub fn list_event_source_mappings(
    cx: &Snapshot,
    input: api::ListEventSourceMappingsInput,
) -> Result<api::ListEventSourceMappingsOutput> {
    let function = input.function_name.as_ref().map(|it| Name::local(cx, it)).transpose()?.map(|name| name.arn(cx));
    let paging = paging(input.max_items, input.marker).default_size(100);
    let mappings = paging.records::<Mapping>(cx).filter(|mapping| {
        (function.is_none() || function == mapping.settings.function_arn)
            && (input.event_source_arn.is_none() || input.event_source_arn == mapping.settings.event_source_arn)
    });
    let (event_source_mappings, next_marker) = paging.described(cx, mappings)?;
    Ok(api::ListEventSourceMappingsOutput { event_source_mappings, next_marker })
}

pub fn delete_event_source_mapping(tx: &mut Tx, input: api::DeleteEventSourceMappingInput) -> Result<Settings> {
    let mapping = tx.delete::<Mapping>(&input.uuid)?;
    Ok(tx.shown_as(&*mapping, "Deleting"))
}
