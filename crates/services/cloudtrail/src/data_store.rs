//! CloudTrail Lake's event data stores. A deleted one can be restored for a week.

use std::time::Duration;

use mocklord_core::assume::{Assumer, json};
use mocklord_core::prelude::*;
use mocklord_core::tagging::listed;
use mocklord_wire::model::reshape;

use super::api::{BillingMode, EventDataStoreStatus as Status};
use super::tags::TAGS;
use super::{api, code, destinations, note_organization, quota, rules, selectors};

const NAME: Alias<DataStore> = Alias::new("name");
const GRACE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const LONGEST_FIXED_RETENTION: i32 = 2557;

#[derive(Debug, Clone)]
pub struct DataStore {
    id: Id<Self>,
    settings: api::GetEventDataStoreOutput,
}

impl Resource for DataStore {
    const KIND: &Kind = &Kind::new(
        "cloudtrail:eventdatastore",
        code::EVENT_DATA_STORE_NOT_FOUND_EXCEPTION,
        "The event data store {} was not found.",
    )
    .arn("cloudtrail:{region}:{account}:eventdatastore/{id}")
    .terraform(&["aws_cloudtrail_event_data_store"])
    .holds_data()
    .unprotected_by(unprotect);

    type Description = api::GetEventDataStoreOutput;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::GetEventDataStoreOutput {
        api::GetEventDataStoreOutput { event_data_store_arn: cx.arn(&self.id), ..self.settings.clone() }
    }

    fn links(&self, links: &mut Links) {
        self.settings.name.iter().filter(|_| !self.is_deleted()).for_each(|name| links.alias(&NAME, name));
        self.settings.kms_key_id.iter().for_each(|key| links.mentions_arn(known::KEY, key));
    }

    fn ownership(&self) -> Ownership {
        if self.is_deleted() { Ownership::Gone } else { Ownership::Owned }
    }

    fn due(&self, _: Timestamp) -> Option<Timestamp> {
        self.settings.updated_timestamp.filter(|_| self.is_deleted()).map(|deleted| deleted + GRACE)
    }

    fn come_due(&self, tx: &mut Tx) -> Result<()> {
        tx.delete::<Self>(&self.id).map(drop)
    }
}

fn unprotect(assumer: &mut dyn Assumer, id: &str) -> Result<()> {
    assumer
        .call("cloudtrail:UpdateEventDataStore", json!({"EventDataStore": id, "TerminationProtectionEnabled": false}))
}

impl DataStore {
    fn named(cx: &Snapshot, reference: &str) -> Result<Self> {
        cx.get(cx.id_or_arn(Self::KIND, reference)).map(Arc::unwrap_or_clone)
    }

    fn active(cx: &Snapshot, reference: &str) -> Result<Self> {
        let store = Self::named(cx, reference)?;
        ensure!(
            !store.is_deleted(),
            code::INACTIVE_EVENT_DATA_STORE_EXCEPTION,
            [EventDataStore],
            "The event data store {reference} is inactive."
        );
        Ok(store)
    }

    fn is_deleted(&self) -> bool {
        self.settings.status == Some(Status::PendingDeletion)
    }

    fn store(mut self, tx: &mut Tx) -> Arc<Self> {
        self.settings.updated_timestamp = Some(tx.now());
        tx.put(self)
    }

    fn with_status(mut self, status: Status) -> Self {
        self.settings.status = Some(status);
        self
    }

    /// Stores one whose settings have changed, if they can stand.
    fn save(mut self, tx: &mut Tx) -> Result<Arc<Self>> {
        let settings = &mut self.settings;
        if let Some(other) = settings.name.iter().find_map(|name| tx.find_by(&NAME, name)).filter(|it| it.id != self.id)
        {
            refuse!(
                code::EVENT_DATA_STORE_ALREADY_EXISTS_EXCEPTION,
                [Name, other.id.conflict()],
                "An event data store with that name already exists."
            );
        }
        let is_fixed = settings.billing_mode == Some(BillingMode::FixedRetentionPricing);
        let days = *settings.retention_period.get_or_insert(if is_fixed { LONGEST_FIXED_RETENTION } else { 366 });
        admit!(
            tx,
            rules::TRAIL,
            !is_fixed || days <= LONGEST_FIXED_RETENTION,
            code::INVALID_PARAMETER_EXCEPTION,
            [RetentionPeriod, BillingMode],
            "With FIXED_RETENTION_PRICING, the retention period is at most {LONGEST_FIXED_RETENTION} days."
        );
        tx.admit(rules::SELECTORS, selectors::check_advanced(&settings.advanced_event_selectors))?;
        let old_key = tx.find::<Self>(&self.id).and_then(|old| old.settings.kms_key_id.clone());
        if let Some(key) = settings.kms_key_id.as_mut().filter(|key| old_key.as_ref() != Some(key)) {
            destinations::admit_key(tx, &tx.arn(&self.id).unwrap_or_default(), key)?;
            *key = destinations::key_arn(tx, key);
        }
        note_organization(tx, settings.organization_enabled);
        Ok(self.store(tx))
    }
}

fn management_events() -> api::AdvancedEventSelector {
    let category = api::AdvancedFieldSelector {
        field: Some("eventCategory".into()),
        equals: vec!["Management".into()],
        ..Default::default()
    };
    api::AdvancedEventSelector { name: Some("Default management events".into()), field_selectors: vec![category] }
}

pub fn create_event_data_store(
    tx: &mut Tx,
    input: api::CreateEventDataStoreInput,
) -> Result<api::CreateEventDataStoreOutput> {
    let total = tx.count::<DataStore>() + 1;
    tx.admit_quota(
        quota::DATA_STORES,
        total,
        code::EVENT_DATA_STORE_MAX_LIMIT_EXCEEDED_EXCEPTION,
        "Too many event data stores.",
    )?;
    let selectors = Some(input.advanced_event_selectors).filter(|selectors| !selectors.is_empty());
    let settings = api::GetEventDataStoreOutput {
        name: Some(input.name),
        advanced_event_selectors: selectors.unwrap_or_else(|| vec![management_events()]),
        billing_mode: input.billing_mode.or(Some(BillingMode::ExtendableRetentionPricing)),
        kms_key_id: input.kms_key_id,
        multi_region_enabled: input.multi_region_enabled.or(Some(true)),
        organization_enabled: input.organization_enabled.or(Some(false)),
        retention_period: input.retention_period,
        termination_protection_enabled: input.termination_protection_enabled.or(Some(true)),
        status: Some(if input.start_ingestion == Some(false) { Status::StoppedIngestion } else { Status::Enabled }),
        created_timestamp: Some(tx.now()),
        ..Default::default()
    };
    let tags = TAGS.requested(tx, &input.tags_list)?;
    let id = Id::new(tx.generate("eventdatastore", |entropy| entropy.uuid().to_string())?);
    let store = DataStore { id, settings }.save(tx)?;
    let tags_list = listed(&tags);
    tx.set_tags(&store, tags);
    Ok(api::CreateEventDataStoreOutput { tags_list, ..reshape(&store.describe(tx)) })
}

pub fn update_event_data_store(
    tx: &mut Tx,
    input: api::UpdateEventDataStoreInput,
) -> Result<api::UpdateEventDataStoreOutput> {
    let mut store = DataStore::active(tx, &input.event_data_store)?;
    let settings = &mut store.settings;
    let is_extendable = settings.billing_mode == Some(BillingMode::ExtendableRetentionPricing);
    admit!(
        tx,
        rules::TRAIL,
        !is_extendable || input.billing_mode != Some(BillingMode::FixedRetentionPricing),
        code::INVALID_PARAMETER_EXCEPTION,
        [BillingMode],
        "The billing mode cannot change from EXTENDABLE_RETENTION_PRICING to FIXED_RETENTION_PRICING."
    );
    set_given!(settings, input:
        name billing_mode kms_key_id multi_region_enabled organization_enabled retention_period termination_protection_enabled);
    set(&mut settings.advanced_event_selectors, Some(input.advanced_event_selectors).filter(|all| !all.is_empty()));
    Ok(reshape(&store.save(tx)?.describe(tx)))
}

pub fn get_event_data_store(cx: &Snapshot, input: api::GetEventDataStoreInput) -> Result<api::GetEventDataStoreOutput> {
    Ok(DataStore::named(cx, &input.event_data_store)?.describe(cx))
}

pub fn list_event_data_stores(
    cx: &Snapshot,
    input: api::ListEventDataStoresInput,
) -> Result<api::ListEventDataStoresOutput> {
    let paging = Paging::new(input.max_results, input.next_token).default_size(50);
    let paging = paging.refusing_with(code::INVALID_NEXT_TOKEN_EXCEPTION);
    let (stores, next_token) = paging.described(cx, paging.records::<DataStore>(cx))?;
    Ok(api::ListEventDataStoresOutput { event_data_stores: reshape(&stores), next_token })
}

fn having(cx: &Snapshot, reference: &str, status: Status) -> Result<DataStore> {
    let store = DataStore::named(cx, reference)?;
    ensure!(
        store.settings.status.as_ref() == Some(&status),
        code::INVALID_EVENT_DATA_STORE_STATUS_EXCEPTION,
        [EventDataStore],
        "The status of the event data store {reference} is not {status}."
    );
    Ok(store)
}

pub fn start_event_data_store_ingestion(
    tx: &mut Tx,
    input: api::StartEventDataStoreIngestionInput,
) -> Result<api::StartEventDataStoreIngestionOutput> {
    having(tx, &input.event_data_store, Status::StoppedIngestion)?.with_status(Status::Enabled).store(tx);
    Ok(api::StartEventDataStoreIngestionOutput {})
}

pub fn stop_event_data_store_ingestion(
    tx: &mut Tx,
    input: api::StopEventDataStoreIngestionInput,
) -> Result<api::StopEventDataStoreIngestionOutput> {
    having(tx, &input.event_data_store, Status::Enabled)?.with_status(Status::StoppedIngestion).store(tx);
    Ok(api::StopEventDataStoreIngestionOutput {})
}

pub fn restore_event_data_store(
    tx: &mut Tx,
    input: api::RestoreEventDataStoreInput,
) -> Result<api::RestoreEventDataStoreOutput> {
    let store = having(tx, &input.event_data_store, Status::PendingDeletion)?.with_status(Status::Enabled);
    Ok(reshape(&store.save(tx)?.describe(tx)))
}

pub fn delete_event_data_store(
    tx: &mut Tx,
    input: api::DeleteEventDataStoreInput,
) -> Result<api::DeleteEventDataStoreOutput> {
    let store = DataStore::active(tx, &input.event_data_store)?;
    ensure!(
        store.settings.termination_protection_enabled != Some(true),
        code::EVENT_DATA_STORE_TERMINATION_PROTECTED_EXCEPTION,
        [EventDataStore],
        "The event data store cannot be deleted because termination protection is enabled for it."
    );
    store.with_status(Status::PendingDeletion).store(tx);
    Ok(api::DeleteEventDataStoreOutput {})
}
