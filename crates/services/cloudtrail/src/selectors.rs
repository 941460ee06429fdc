//! Which events a trail or a data store takes, and which insights a trail has.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;

use super::api::ReadWriteType;
use super::trail::Trail;
use super::{api, code, rules};

const INVALID: Code = code::INVALID_EVENT_SELECTORS_EXCEPTION;

const FIELDS: [&str; 11] = [
    "errorCode",
    "eventCategory",
    "eventName",
    "eventSource",
    "eventType",
    "readOnly",
    "resources.ARN",
    "resources.type",
    "sessionCredentialFromConsole",
    "userIdentity.arn",
    "vpcEndpointId",
];

/// A trail has selectors of one of the two kinds.
#[derive(Debug, Clone)]
pub struct Selectors {
    pub basic: Vec<api::EventSelector>,
    pub advanced: Vec<api::AdvancedEventSelector>,
}

impl Default for Selectors {
    fn default() -> Self {
        Self { basic: vec![completed(api::EventSelector::default())], advanced: Vec::new() }
    }
}

fn completed(mut selector: api::EventSelector) -> api::EventSelector {
    selector.include_management_events.get_or_insert(true);
    selector.read_write_type.get_or_insert(ReadWriteType::All);
    selector
}

impl Selectors {
    pub fn are_custom(&self) -> bool {
        let [only] = self.basic.as_slice() else { return true };
        let takes_all =
            only.include_management_events == Some(true) && only.read_write_type == Some(ReadWriteType::All);
        !(takes_all && only.data_resources.is_empty() && only.exclude_management_event_sources.is_empty())
    }

    fn check(&self) -> Result<()> {
        ensure!(
            self.basic.is_empty() != self.advanced.is_empty(),
            INVALID,
            [EventSelectors, AdvancedEventSelectors],
            "Specify either EventSelectors or AdvancedEventSelectors, but not both."
        );
        let resources = self.basic.iter().flat_map(|selector| &selector.data_resources);
        ensure!(
            self.basic.len() <= 5 && resources.clone().map(|resource| resource.values.len()).sum::<usize>() <= 250,
            INVALID,
            [EventSelectors, Values],
            "A trail can have up to 5 event selectors, with up to 250 data resources among them."
        );
        resources.into_iter().try_for_each(check_data_resource)?;
        let mut excluded = self.basic.iter().flat_map(|selector| &selector.exclude_management_event_sources);
        if let Some(source) = excluded.find(|it| !["kms.amazonaws.com", "rdsdata.amazonaws.com"].contains(&it.as_str()))
        {
            refuse!(INVALID, [ExcludeManagementEventSources], "The management events of {source} cannot be excluded.");
        }
        check_advanced(&self.advanced)
    }
}

fn check_data_resource(resource: &api::DataResource) -> Result<()> {
    let service = match resource.r#type.as_deref().unwrap_or_default() {
        "AWS::DynamoDB::Table" => "dynamodb",
        "AWS::Lambda::Function" => "lambda",
        "AWS::S3::Object" => "s3",
        other => refuse!(INVALID, [Type], "Value {other} for DataResources.Type is invalid."),
    };
    // The start of an ARN, up to its service, stands for every resource.
    let is_valid = |value: &str| match Arn::parse(value).filter(|arn| !arn.resource.is_empty()) {
        Some(arn) => arn.service == service && (service != "s3" || arn.resource.contains('/')),
        None => value.trim_end_matches(':').split(':').skip(2).eq([service]),
    };
    if let Some(value) = resource.values.iter().find(|value| !is_valid(value)) {
        refuse!(INVALID, [Values, About::value(value)], "Value {value} for DataResources.Values is invalid.");
    }
    Ok(())
}

fn count_values(field: &api::AdvancedFieldSelector) -> usize {
    let negated = [&field.not_equals, &field.not_starts_with, &field.not_ends_with];
    [&field.equals, &field.starts_with, &field.ends_with].into_iter().chain(negated).map(Vec::len).sum()
}

pub fn check_advanced(selectors: &[api::AdvancedEventSelector]) -> Result<()> {
    let fields = selectors.iter().flat_map(|selector| &selector.field_selectors);
    ensure!(
        fields.clone().map(count_values).sum::<usize>() <= 500,
        INVALID,
        [AdvancedEventSelectors],
        "Advanced event selectors can have up to 500 values among them."
    );
    for field in fields {
        let name = field.field.as_deref().unwrap_or_default();
        ensure!(FIELDS.contains(&name), INVALID, [Field, About::value(name)], "The field {name} is not allowed.");
        ensure!(
            !["eventCategory", "readOnly", "resources.type"].contains(&name)
                || count_values(field) == field.equals.len(),
            INVALID,
            [FieldSelectors],
            "The field {name} can only use the Equals operator."
        );
    }
    selectors.iter().try_for_each(check_category)
}

fn check_category(selector: &api::AdvancedEventSelector) -> Result<()> {
    let values = |name: &str| {
        let fields = selector.field_selectors.iter().filter(|field| field.field.as_deref() == Some(name));
        fields.flat_map(|field| &field.equals).map(String::as_str).collect::<Vec<_>>()
    };
    let (is_complete, need) = match values("eventCategory").as_slice() {
        [] => (false, "the field eventCategory"),
        ["Data"] => (values("resources.type").len() == 1, "exactly one resources.type for data events"),
        ["NetworkActivity"] => (!values("eventSource").is_empty(), "the field eventSource for network activity events"),
        _ => return Ok(()),
    };
    ensure!(is_complete, INVALID, [FieldSelectors], "An advanced event selector must have {need}.");
    Ok(())
}

pub fn put_event_selectors(tx: &mut Tx, input: api::PutEventSelectorsInput) -> Result<api::PutEventSelectorsOutput> {
    let mut trail = Trail::to_change(tx, &input.trail_name)?;
    let basic = input.event_selectors.into_iter().map(completed).collect();
    let selectors = Selectors { basic, advanced: input.advanced_event_selectors };
    tx.admit(rules::SELECTORS, selectors.check())?;
    trail.selectors = selectors;
    let trail = tx.put(trail);
    Ok(api::PutEventSelectorsOutput {
        trail_arn: trail.settings.trail_arn.clone(),
        event_selectors: trail.selectors.basic.clone(),
        advanced_event_selectors: trail.selectors.advanced.clone(),
    })
}

pub fn get_event_selectors(cx: &Snapshot, input: api::GetEventSelectorsInput) -> Result<api::GetEventSelectorsOutput> {
    let trail = Trail::seen(cx, &input.trail_name)?;
    Ok(api::GetEventSelectorsOutput {
        trail_arn: trail.settings.trail_arn.clone(),
        event_selectors: trail.selectors.basic.clone(),
        advanced_event_selectors: trail.selectors.advanced.clone(),
    })
}

fn trail_name(trail: Option<String>, data_store: Option<String>) -> Result<String> {
    ensure!(
        data_store.is_none(),
        code::UNSUPPORTED_OPERATION_EXCEPTION,
        [EventDataStore, About::LackingFeature],
        "Mocklord has no insights for an event data store"
    );
    trail.ok_or_else(|| error!(code::INVALID_PARAMETER_EXCEPTION, [TrailName], "A trail's name is required."))
}

pub fn put_insight_selectors(
    tx: &mut Tx,
    input: api::PutInsightSelectorsInput,
) -> Result<api::PutInsightSelectorsOutput> {
    let mut trail = Trail::to_change(tx, &trail_name(input.trail_name, input.event_data_store)?)?;
    trail.insights = input.insight_selectors;
    let trail = tx.put(trail);
    let (trail_arn, insight_selectors) = (trail.settings.trail_arn.clone(), trail.insights.clone());
    Ok(api::PutInsightSelectorsOutput { trail_arn, insight_selectors, ..Default::default() })
}

pub fn get_insight_selectors(
    cx: &Snapshot,
    input: api::GetInsightSelectorsInput,
) -> Result<api::GetInsightSelectorsOutput> {
    let name = trail_name(input.trail_name, input.event_data_store)?;
    let trail = Trail::seen(cx, &name)?;
    ensure!(
        !trail.insights.is_empty(),
        code::INSIGHT_NOT_ENABLED_EXCEPTION,
        [TrailName],
        "Trail {name} does not have Insights enabled."
    );
    let (trail_arn, insight_selectors) = (trail.settings.trail_arn.clone(), trail.insights.clone());
    Ok(api::GetInsightSelectorsOutput { trail_arn, insight_selectors, ..Default::default() })
}
