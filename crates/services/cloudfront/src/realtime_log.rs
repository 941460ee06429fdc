//! The settings by which a behaviour sends logs to Kinesis.

use mocklord_core::prelude::*;
use mocklord_core::rules::IAM_REFERENCE;

use super::{api, code, given};

#[derive(Debug, Clone)]
pub struct RealtimeLog {
    name: Id<Self>,
    end_points: Vec<api::EndPoint>,
    fields: Vec<String>,
    sampling_rate: i64,
}

impl Resource for RealtimeLog {
    const KIND: &Kind = &Kind::new(
        "cloudfront:realtime-log-config",
        code::NO_SUCH_REALTIME_LOG_CONFIG,
        "The specified real-time log configuration does not exist: {}",
    )
    .arn("cloudfront::{account}:realtime-log-config/{id}")
    .terraform(&["aws_cloudfront_realtime_log_config"])
    .holds_no_data()
    .global()
    .in_use(code::REALTIME_LOG_CONFIG_IN_USE, "The real-time log configuration {} is in use, and cannot be deleted.");

    type Description = api::RealtimeLogConfig;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::RealtimeLogConfig {
        api::RealtimeLogConfig {
            name: self.name.shown(),
            arn: cx.arn(&self.name),
            end_points: self.end_points.clone(),
            fields: self.fields.clone(),
            sampling_rate: Some(self.sampling_rate),
        }
    }
}

impl RealtimeLog {
    fn named(cx: &Snapshot, name: &Option<String>, arn: &Option<String>) -> Result<Arc<Self>> {
        cx.get(cx.id_or_arn(Self::KIND, given(name).or(given(arn)).unwrap_or_default()))
    }

    fn save(self, tx: &mut Tx) -> Result<Option<api::RealtimeLogConfig>> {
        ensure!(
            (1..=100).contains(&self.sampling_rate),
            code::INVALID_ARGUMENT,
            [SamplingRate],
            "The sampling rate lies between 1 and 100."
        );
        for role in self.end_points.iter().filter_map(|it| given(&it.kinesis_stream_config.as_ref()?.role_arn)) {
            admit!(
                tx,
                IAM_REFERENCE,
                tx.view::<views::Role>(role).is_some(),
                code::INVALID_ARGUMENT,
                [RoleARN, known::ROLE.missing(role)],
                "The role {role} does not exist."
            );
        }
        Ok(Some(tx.put(self).describe(tx)))
    }
}

pub fn create_realtime_log_config(
    tx: &mut Tx,
    input: api::CreateRealtimeLogConfigInput,
) -> Result<api::CreateRealtimeLogConfigOutput> {
    let name = Id::<RealtimeLog>::new(input.name);
    ensure!(
        tx.find::<RealtimeLog>(&name).is_none(),
        code::REALTIME_LOG_CONFIG_ALREADY_EXISTS,
        [Name, name.conflict()],
        "A real-time log configuration with the name {name} already exists."
    );
    let log =
        RealtimeLog { name, end_points: input.end_points, fields: input.fields, sampling_rate: input.sampling_rate };
    Ok(api::CreateRealtimeLogConfigOutput { realtime_log_config: log.save(tx)? })
}

pub fn get_realtime_log_config(
    cx: &Snapshot,
    input: api::GetRealtimeLogConfigInput,
) -> Result<api::GetRealtimeLogConfigOutput> {
    Ok(api::GetRealtimeLogConfigOutput {
        realtime_log_config: Some(RealtimeLog::named(cx, &input.name, &input.arn)?.describe(cx)),
    })
}

pub fn update_realtime_log_config(
    tx: &mut Tx,
    input: api::UpdateRealtimeLogConfigInput,
) -> Result<api::UpdateRealtimeLogConfigOutput> {
    let mut log = Arc::unwrap_or_clone(RealtimeLog::named(tx, &input.name, &input.arn)?);
    set(&mut log.sampling_rate, input.sampling_rate);
    set(&mut log.end_points, Some(input.end_points).filter(|it| !it.is_empty()));
    set(&mut log.fields, Some(input.fields).filter(|it| !it.is_empty()));
    Ok(api::UpdateRealtimeLogConfigOutput { realtime_log_config: log.save(tx)? })
}

pub fn delete_realtime_log_config(tx: &mut Tx, input: api::DeleteRealtimeLogConfigInput) -> Result<()> {
    tx.delete::<RealtimeLog>(&RealtimeLog::named(tx, &input.name, &input.arn)?.name)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_sampling_rate_is_a_percentage() {
        let aws = Aws::start();
        let name = json!({"Name": "clicks"});
        aws.ok(
            "CreateRealtimeLogConfig",
            with(
                name.clone(),
                json!({"EndPoints": [{"StreamType": "Kinesis"}], "Fields": ["timestamp"], "SamplingRate": 1}),
            ),
        );
        aws.refused("UpdateRealtimeLogConfig", with(name.clone(), json!({"SamplingRate": 101})), INVALID);
        aws.ok("UpdateRealtimeLogConfig", with(name.clone(), json!({"SamplingRate": 100})));
        assert_eq!(aws.ok("GetRealtimeLogConfig", name.clone())["RealtimeLogConfig"]["SamplingRate"], 100);
        aws.ok("DeleteRealtimeLogConfig", name);
    }
}
