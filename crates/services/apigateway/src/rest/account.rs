//! The account's settings in a region: the role with which APIs write logs.

use mocklord_core::access::Need;
use mocklord_core::policy::UNKNOWN;
use mocklord_core::rules::IAM_REFERENCE;

use super::patch::Paths;
use super::{Account, api};
use crate::PRINCIPAL;
use crate::prelude::*;

const ID: &str = "account";
const UNFIT: &str = "The role ARN does not have required permissions configured. Please grant trust permission for API Gateway and add the required role policy.";

impl Settings for api::Account {
    const KIND: &Kind = &Kind::new("apigateway:account", code::NOT_FOUND, "Invalid account identifier specified: {}")
        .without_arn()
        .terraform(&["aws_api_gateway_account"])
        .holds_no_data();

    type Owner = ();

    fn admit(account: &Account, cx: &Snapshot) -> Result<()> {
        let Some(role) = account.cloudwatch_role_arn.given() else { return Ok(()) };
        require!(cx, SETTINGS, known::ROLE.id_in(role).is_some(), [value], "The role ARN is not well formed: {role}");
        let trust = views::Role::trusts(cx, role, PRINCIPAL);
        permit!(cx, IAM_REFERENCE, trust, code::BAD_REQUEST, [value, known::ROLE.missing(role)], "{UNFIT}");
        let group = cx.scope().arn("logs", format_args!("log-group:{UNKNOWN}"));
        for decision in Need::to_log_to(&group).iter().filter_map(|need| need.decide(cx, role)) {
            permit!(
                cx,
                IAM_REFERENCE,
                Some(decision),
                code::BAD_REQUEST,
                [value, known::ROLE.missing(role)],
                "{UNFIT}"
            );
        }
        Ok(())
    }

    fn ownership(_: &Account) -> Ownership {
        Ownership::Provided
    }
}

fn current(cx: &Snapshot) -> Account {
    cx.find(ID).map(Arc::unwrap_or_clone).unwrap_or_else(|| {
        let settings = api::Account {
            api_key_version: Some("4".into()),
            cloudwatch_role_arn: None,
            features: vec!["UsagePlans".into()],
            throttle_settings: Some(api::ThrottleSettings { burst_limit: Some(5000), rate_limit: Some(10_000.0) }),
        };
        Account { id: Id::new(ID), owner: (), settings }
    })
}

pub fn logging_role(cx: &Snapshot) -> Option<String> {
    current(cx).settings.cloudwatch_role_arn
}

pub fn get_account(cx: &Snapshot, _: api::GetAccountInput) -> Result<api::GetAccountOutput> {
    Ok(reshape(&current(cx).settings))
}

pub fn update_account(tx: &mut Tx, input: api::UpdateAccountInput) -> Result<api::UpdateAccountOutput> {
    const PATHS: Paths = Paths { replaced: "", open: "cloudwatchRoleArn features" };
    Ok(reshape(&current(tx).patch(tx, &PATHS, &input.patch_operations)?))
}
