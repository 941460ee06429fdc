//! The account's defaults in one region.

use mocklord_core::prelude::*;

use super::api::{SettingName as Name, SettingType};
use super::{api, code, paging, rules, text};

const OFF: &[&str] = &["disabled", "enabled"];
/// What can no longer be turned off.
const ON: &[&str] = &["enabled"];

/// Each with its values, of which the first is the default.
const SETTINGS: [(Name, &[&str]); 11] = [
    (Name::AwsvpcTrunking, OFF),
    (Name::ContainerInsights, &["disabled", "enabled", "enhanced"]),
    (Name::ContainerInstanceLongArnFormat, ON),
    (Name::DefaultLogDriverMode, &["non-blocking", "blocking"]),
    (Name::FargateEventWindows, OFF),
    (Name::FargateFipsMode, OFF),
    (Name::FargateTaskRetirementWaitPeriod, &["7", "0", "14"]),
    (Name::GuardDutyActivate, &["off", "on"]),
    (Name::ServiceLongArnFormat, ON),
    (Name::TagResourceAuthorization, &["on", "off", "enabled", "disabled"]),
    (Name::TaskLongArnFormat, ON),
];

#[derive(Debug, Clone)]
pub struct AccountSetting {
    name: Id<Self>,
    pub value: String,
}

impl Resource for AccountSetting {
    const KIND: &Kind = &Kind::new("ecs:account-setting", code::INVALID, "There is no account setting {}")
        .without_arn()
        .terraform(&["aws_ecs_account_setting_default"])
        .holds_no_data();

    type Description = api::Setting;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::Setting {
        api::Setting {
            name: Some(self.name.as_str().into()),
            value: Some(self.value.clone()),
            principal_arn: Some(cx.scope().global_arn("iam", "root")),
            r#type: Some(SettingType::User),
        }
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

impl AccountSetting {
    pub fn effective(cx: &Snapshot, name: &Name) -> Self {
        let default = || Self {
            name: Id::new(name.as_str()),
            value: values_of(name).first().copied().unwrap_or_default().into(),
        };
        cx.find(name.as_str()).map_or_else(default, Arc::unwrap_or_clone)
    }
}

pub fn values_of(name: &Name) -> &'static [&'static str] {
    SETTINGS.iter().find(|(own, _)| own == name).map_or(OFF, |(_, values)| values)
}

pub fn put_account_setting_default(
    tx: &mut Tx,
    input: api::PutAccountSettingDefaultInput,
) -> Result<api::PutAccountSettingDefaultOutput> {
    let api::PutAccountSettingDefaultInput { name, value } = input;
    let values = values_of(&name);
    let is_for_good = values == ON && value == "disabled";
    admit!(
        tx,
        rules::CLUSTER,
        !is_for_good,
        code::INVALID,
        [name, value],
        "You can no longer disable Long Arn settings"
    );
    // Terraform undoes any setting with `disabled`.
    admit!(
        tx,
        rules::CLUSTER,
        values.contains(&&*value) || (value == "disabled" && name != Name::FargateTaskRetirementWaitPeriod),
        code::INVALID,
        [name, value],
        "Invalid value '{value}' for {name}. The values are: {}",
        values.join(", ")
    );
    let setting = tx.put(AccountSetting { name: Id::new(name.as_str()), value });
    Ok(api::PutAccountSettingDefaultOutput { setting: Some(setting.describe(tx)) })
}

pub fn list_account_settings(
    cx: &Snapshot,
    input: api::ListAccountSettingsInput,
) -> Result<api::ListAccountSettingsOutput> {
    let names = SETTINGS.iter().map(|(name, _)| name).filter(|name| input.name.iter().all(|wanted| wanted == *name));
    let settings = names
        .filter(|name| input.effective_settings == Some(true) || cx.find::<AccountSetting>(name.as_str()).is_some())
        .map(|name| Arc::new(AccountSetting::effective(cx, name)))
        .filter(|setting| input.value.is_none() || setting.value == text(&input.value));
    let paging = paging(input.max_results, input.next_token.clone()).default_size(10);
    let (settings, next_token) = paging.described(cx, paging::in_order(settings))?;
    Ok(api::ListAccountSettingsOutput { settings, next_token })
}
