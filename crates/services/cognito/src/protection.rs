//! How a pool answers risks, and where it logs.

use mocklord_core::prelude::*;
use mocklord_core::rules::LOGS_REFERENCE;

use super::pages::EVERY_CLIENT;
use super::pool::Pool;
use super::{api, code, repeated, rules};

impl Pool {
    fn risks_of(&self, audience: &str) -> api::RiskConfigurationType {
        let risks = self.risks.get(audience).or(self.risks.get(EVERY_CLIENT)).cloned();
        api::RiskConfigurationType { user_pool_id: self.id.shown(), ..risks.unwrap_or_default() }
    }

    fn log_delivery(&self) -> api::LogDeliveryConfigurationType {
        api::LogDeliveryConfigurationType { user_pool_id: self.id.shown(), log_configurations: self.logs.clone() }
    }
}

pub fn set_risk_configuration(
    tx: &mut Tx,
    input: api::SetRiskConfigurationInput,
) -> Result<api::SetRiskConfigurationOutput> {
    let mut pool = tx.edit::<Pool>(&input.user_pool_id)?;
    let audience = pool.audience(tx, input.client_id.as_deref())?;
    let risks = api::RiskConfigurationType {
        account_takeover_risk_configuration: input.account_takeover_risk_configuration,
        compromised_credentials_risk_configuration: input.compromised_credentials_risk_configuration,
        risk_exception_configuration: input.risk_exception_configuration,
        client_id: input.client_id,
        last_modified_date: Some(tx.now()),
        user_pool_id: None,
    };
    let is_empty = risks.account_takeover_risk_configuration.is_none()
        && risks.compromised_credentials_risk_configuration.is_none()
        && risks.risk_exception_configuration.is_none();
    if is_empty {
        pool.risks.remove(&audience);
    } else {
        pool.risks.insert(audience.clone(), risks);
    }
    Ok(api::SetRiskConfigurationOutput { risk_configuration: Some(tx.put(pool).risks_of(&audience)) })
}

pub fn describe_risk_configuration(
    cx: &Snapshot,
    input: api::DescribeRiskConfigurationInput,
) -> Result<api::DescribeRiskConfigurationOutput> {
    let pool = cx.get::<Pool>(&input.user_pool_id)?;
    let audience = pool.audience(cx, input.client_id.as_deref())?;
    Ok(api::DescribeRiskConfigurationOutput { risk_configuration: Some(pool.risks_of(&audience)) })
}

pub fn set_log_delivery_configuration(
    tx: &mut Tx,
    input: api::SetLogDeliveryConfigurationInput,
) -> Result<api::SetLogDeliveryConfigurationOutput> {
    let pool = Pool { logs: input.log_configurations, ..tx.edit(&input.user_pool_id)? };
    admit!(
        tx,
        rules::POOL,
        repeated(pool.logs.iter().map(|log| &log.event_source)).is_none(),
        code::INVALID,
        [EventSource],
        "An event source appears more than once in the request."
    );
    if pool.logs.iter().any(|log| log.event_source == Some(api::EventSourceName::UserAuthEvents)) {
        tx.admit(rules::FIT, pool.check_tier(api::UserPoolTierType::Plus, "Log Streaming"))?;
    }
    for group in pool.logs.iter().flat_map(|log| &log.cloud_watch_logs_configuration).flat_map(|it| &it.log_group_arn) {
        admit!(
            tx,
            LOGS_REFERENCE,
            tx.view::<views::LogGroup>(group).is_some(),
            code::INVALID,
            [LogGroupArn, known::LOG_GROUP.missing(group)],
            "The log group {group} does not exist in this region."
        );
    }
    Ok(api::SetLogDeliveryConfigurationOutput { log_delivery_configuration: Some(tx.put(pool).log_delivery()) })
}

pub fn get_log_delivery_configuration(
    cx: &Snapshot,
    input: api::GetLogDeliveryConfigurationInput,
) -> Result<api::GetLogDeliveryConfigurationOutput> {
    let pool = cx.get::<Pool>(&input.user_pool_id)?;
    Ok(api::GetLogDeliveryConfigurationOutput { log_delivery_configuration: Some(pool.log_delivery()) })
}
