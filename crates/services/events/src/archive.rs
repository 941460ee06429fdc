//! Archives, which hold no events.

use mocklord_core::prelude::*;
use mocklord_core::text::given;
use mocklord_wire::model::{layered, reshape};

use super::api::DescribeArchiveOutput as Settings;
use super::bus::Bus;
use super::{admit_key, admit_pattern, api, code, paging, starting_with, unused};

#[derive(Debug, Clone)]
pub struct Archive {
    name: Id<Self>,
    settings: Settings,
}

impl Resource for Archive {
    const KIND: &Kind = &Kind::new("events:archive", code::RESOURCE_NOT_FOUND_EXCEPTION, "Archive {} does not exist.")
        .arn("events:{region}:{account}:archive/{id}")
        .terraform(&["aws_cloudwatch_event_archive"])
        .holds_data()
        .named_by("ArchiveName");

    type Description = Settings;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> Settings {
        Settings {
            archive_arn: cx.arn(&self.name),
            state: Some(api::ArchiveState::Enabled),
            event_count: Some(0),
            size_bytes: Some(0),
            ..self.settings.clone()
        }
    }
}

fn save(tx: &mut Tx, name: Id<Archive>, mut settings: Settings) -> Result<Settings> {
    settings.event_pattern = given(settings.event_pattern);
    settings.kms_key_identifier = given(settings.kms_key_identifier);
    settings.retention_days.get_or_insert(0);
    admit_pattern(tx, &settings.event_pattern)?;
    admit_key(tx, &settings.kms_key_identifier)?;
    Ok(tx.put(Archive { name, settings }).describe(tx))
}

pub fn create_archive(tx: &mut Tx, input: api::CreateArchiveInput) -> Result<api::CreateArchiveOutput> {
    let name = unused(tx, &input.archive_name)?;
    Bus::at(tx, &input.event_source_arn)?;
    let settings = Settings { creation_time: Some(tx.now()), ..reshape(&input) };
    Ok(reshape(&save(tx, name, settings)?))
}

pub fn update_archive(tx: &mut Tx, input: api::UpdateArchiveInput) -> Result<api::UpdateArchiveOutput> {
    let archive = tx.edit::<Archive>(input.archive_name.as_deref().unwrap_or_default())?;
    Ok(reshape(&save(tx, archive.name, layered(&[&archive.settings, &input]))?))
}

pub fn describe_archive(cx: &Snapshot, input: api::DescribeArchiveInput) -> Result<Settings> {
    Ok(cx.get::<Archive>(&input.archive_name)?.describe(cx))
}

pub fn list_archives(cx: &Snapshot, input: api::ListArchivesInput) -> Result<api::ListArchivesOutput> {
    let paging = paging(input.limit, input.next_token);
    let archives = starting_with::<Archive>(cx, &paging, input.name_prefix).filter(|archive| {
        input.state.iter().all(|state| *state == api::ArchiveState::Enabled)
            && (input.event_source_arn.is_none() || input.event_source_arn == archive.settings.event_source_arn)
    });
    let (archives, next_token) = paging.described(cx, archives)?;
    Ok(api::ListArchivesOutput { archives: archives.iter().map(|it| reshape(it)).collect(), next_token })
}

pub fn delete_archive(tx: &mut Tx, input: api::DeleteArchiveInput) -> Result<api::DeleteArchiveOutput> {
    tx.delete::<Archive>(&input.archive_name)?;
    Ok(api::DeleteArchiveOutput {})
}
