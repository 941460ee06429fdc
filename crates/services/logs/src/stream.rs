//! Log streams, which hold no events.

use mocklord_core::prelude::*;

use super::group::{LogGroup, identified};
use super::{api, code, paging, part_id};

#[derive(Debug, Clone)]
pub struct LogStream {
    id: Id<Self>,
    group: Id<LogGroup>,
    name: String,
    created: Timestamp,
}

impl Resource for LogStream {
    const KIND: &Kind =
        &Kind::new("logs:log-stream", code::RESOURCE_NOT_FOUND_EXCEPTION, "The specified log stream does not exist.")
            .arn("logs:{region}:{account}:log-group:*:log-stream:*")
            .terraform(&["aws_cloudwatch_log_stream"])
            .holds_no_data()
            .named_by("logStreamName");

    type Description = api::LogStream;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::LogStream {
        api::LogStream {
            log_stream_name: Some(self.name.clone()),
            creation_time: Some(self.created.millis()),
            arn: Some(cx.scope().arn("logs", format!("log-group:{}:log-stream:{}", self.group, self.name))),
            stored_bytes: Some(0),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.group);
    }
}

pub fn create_log_stream(tx: &mut Tx, input: api::CreateLogStreamInput) -> Result<()> {
    let group = identified(tx, &input.log_group_name)?;
    let name = input.log_stream_name;
    let id = part_id(&group, &name);
    ensure!(
        tx.find::<LogStream>(&id).is_none(),
        code::RESOURCE_ALREADY_EXISTS_EXCEPTION,
        [logStreamName],
        "The specified log stream already exists"
    );
    tx.put(LogStream { id, group, name, created: tx.now() });
    Ok(())
}

pub fn describe_log_streams(
    cx: &Snapshot,
    input: api::DescribeLogStreamsInput,
) -> Result<api::DescribeLogStreamsOutput> {
    let group = identified(cx, &input.log_group_name.or(input.log_group_identifier).unwrap_or_default())?;
    let prefix = input.log_stream_name_prefix.unwrap_or_default();
    let paging = paging(input.limit, input.next_token);
    let streams = paging.linked::<LogStream, _>(cx, &group).filter(|stream| stream.name.starts_with(&prefix));
    let (log_streams, next_token) = paging.described(cx, streams)?;
    Ok(api::DescribeLogStreamsOutput { log_streams, next_token })
}

pub fn delete_log_stream(tx: &mut Tx, input: api::DeleteLogStreamInput) -> Result<()> {
    tx.delete::<LogStream>(part_id(&identified(tx, &input.log_group_name)?, &input.log_stream_name))?;
    Ok(())
}
