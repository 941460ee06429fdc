//! Dashboards.

use mocklord_core::prelude::*;
use mocklord_core::rules::{NAME_FORMAT, PARAMETER_VALUE};
use mocklord_core::text::is_made_of;

use super::tags::TAGS;
use super::{api, code, widget};

#[derive(Debug, Clone)]
pub struct Dashboard {
    name: Id<Self>,
    body: String,
    modified: Timestamp,
}

impl Resource for Dashboard {
    const KIND: &Kind = &Kind::new("cloudwatch:dashboard", code::RESOURCE_NOT_FOUND, "Dashboard {} does not exist")
        .arn("cloudwatch::{account}:dashboard/{id}")
        .terraform(&["aws_cloudwatch_dashboard"])
        .holds_no_data()
        .global();

    type Description = api::DashboardEntry;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::DashboardEntry {
        api::DashboardEntry {
            dashboard_name: self.name.shown(),
            dashboard_arn: cx.arn(&self.name),
            last_modified: Some(self.modified),
            size: self.body.len().try_into().ok(),
        }
    }
}

pub fn put_dashboard(tx: &mut Tx, input: api::PutDashboardInput) -> Result<api::PutDashboardOutput> {
    let name = &input.dashboard_name;
    admit!(
        tx,
        NAME_FORMAT,
        is_made_of(name, "-_") && (1..=255).contains(&name.len()),
        code::INVALID_PARAMETER_VALUE,
        [DashboardName],
        "The value '{name}' for field DashboardName contains invalid characters. It can only contain alphanumerics, dash (-) and underscore (_)."
    );
    if let Err(fault) = widget::check_all(&input.dashboard_body) {
        admit!(
            tx,
            PARAMETER_VALUE,
            false,
            code::INVALID_PARAMETER_INPUT,
            [DashboardBody],
            "The dashboard body is invalid: {fault}"
        );
    }
    let dashboard = tx.put(Dashboard { name: Id::new(name), body: input.dashboard_body, modified: tx.now() });
    TAGS.tag(tx, &dashboard.name, &input.tags)?;
    Ok(api::PutDashboardOutput::default())
}

pub fn get_dashboard(cx: &Snapshot, input: api::GetDashboardInput) -> Result<api::GetDashboardOutput> {
    let dashboard = cx.get::<Dashboard>(&input.dashboard_name)?;
    Ok(api::GetDashboardOutput {
        dashboard_arn: dashboard.describe(cx).dashboard_arn,
        dashboard_body: Some(dashboard.body.clone()),
        dashboard_name: dashboard.name.shown(),
    })
}

pub fn list_dashboards(cx: &Snapshot, input: api::ListDashboardsInput) -> Result<api::ListDashboardsOutput> {
    let paging = Paging::new(None, input.next_token).default_size(1000);
    let prefix = input.dashboard_name_prefix.unwrap_or_default();
    let dashboards = paging.records::<Dashboard>(cx).filter(|dashboard| dashboard.name.as_str().starts_with(&prefix));
    let (dashboard_entries, next_token) = paging.described(cx, dashboards)?;
    Ok(api::ListDashboardsOutput { dashboard_entries, next_token })
}

pub fn delete_dashboards(tx: &mut Tx, input: api::DeleteDashboardsInput) -> Result<api::DeleteDashboardsOutput> {
    for name in &input.dashboard_names {
        tx.delete::<Dashboard>(name)?;
    }
    Ok(api::DeleteDashboardsOutput::default())
}
