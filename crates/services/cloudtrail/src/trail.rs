//! Trails. One that spans the regions is seen from all, and changed only in its own.

use std::net::Ipv4Addr;

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::NAME_FORMAT;
use mocklord_core::text::{given, is_made_of};
use mocklord_wire::model::reshape;

use super::selectors::Selectors;
use super::tags::TAGS;
use super::{api, code, destinations, note_organization, quota, rules};

#[derive(Debug, Clone)]
pub struct Trail {
    name: Id<Self>,
    pub settings: api::Trail,
    pub selectors: Selectors,
    pub insights: Vec<api::InsightSelector>,
    is_logging: bool,
    started: Option<Timestamp>,
    stopped: Option<Timestamp>,
}

impl Resource for Trail {
    const KIND: &Kind = &Kind::new("cloudtrail:trail", code::TRAIL_NOT_FOUND_EXCEPTION, "Unknown trail: {}")
        .arn("cloudtrail:{region}:{account}:trail/{id}")
        .terraform(&["aws_cloudtrail"])
        .holds_no_data();

    type Description = api::Trail;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, _: &Snapshot) -> api::Trail {
        api::Trail {
            has_custom_event_selectors: Some(self.selectors.are_custom()),
            has_insight_selectors: Some(!self.insights.is_empty()),
            ..self.settings.clone()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("IsLogging", &self.is_logging);
        setup.show("EventSelectors", &self.selectors.basic);
        setup.show("AdvancedEventSelectors", &self.selectors.advanced);
        setup.show("InsightSelectors", &self.insights);
    }

    fn links(&self, links: &mut Links) {
        let settings = &self.settings;
        settings.s3_bucket_name.iter().for_each(|name| links.to_known(known::BUCKET, name, Relation::Mentions));
        settings.kms_key_id.iter().for_each(|arn| links.mentions_arn(known::KEY, arn));
        settings.sns_topic_arn.iter().for_each(|arn| links.mentions_arn(known::TOPIC, arn));
        settings.cloud_watch_logs_role_arn.iter().for_each(|arn| links.mentions_arn(known::ROLE, arn));
    }
}

/// The account's trails that span the regions, and whose home is another.
fn shadows(cx: &Snapshot) -> Vec<Arc<Trail>> {
    let others = cx.scopes().filter(|scope| scope.account == cx.scope().account && *scope != cx.scope());
    let trails = others.flat_map(|scope| cx.at(scope.clone()).all::<Trail>().collect::<Vec<_>>());
    trails.filter(|trail| trail.settings.is_multi_region_trail == Some(true)).collect()
}

impl Trail {
    /// By its name or ARN. That of another region is found only by its ARN.
    pub fn seen(cx: &Snapshot, reference: &str) -> Result<Arc<Self>> {
        let shadow = || shadows(cx).into_iter().find(|trail| trail.settings.trail_arn.as_deref() == Some(reference));
        cx.find(cx.id_or_arn(Self::KIND, reference)).or_else(shadow).ok_or_else(|| Self::KIND.not_found(reference))
    }

    pub fn to_change(cx: &Snapshot, reference: &str) -> Result<Self> {
        let trail = Self::seen(cx, reference)?;
        ensure!(
            trail.settings.home_region.as_deref() == Some(cx.region()),
            code::INVALID_HOME_REGION_EXCEPTION,
            [About::value(reference), About::Region],
            "The trail {reference} can be changed only in the region in which it was created."
        );
        Ok(Arc::unwrap_or_clone(trail))
    }

    /// An empty text takes a setting away.
    fn save(mut self, tx: &mut Tx, input: api::UpdateTrailInput) -> Result<Arc<Self>> {
        let settings = &mut self.settings;
        set_given!(settings, input:
            s3_bucket_name include_global_service_events is_multi_region_trail is_organization_trail recursive_logging);
        set_some(&mut settings.log_file_validation_enabled, input.enable_log_file_validation);
        set(&mut settings.s3_key_prefix, input.s3_key_prefix.map(Some).map(given));
        set(&mut settings.sns_topic_name, input.sns_topic_name.map(Some).map(given));
        set(&mut settings.cloud_watch_logs_log_group_arn, input.cloud_watch_logs_log_group_arn.map(Some).map(given));
        set(&mut settings.cloud_watch_logs_role_arn, input.cloud_watch_logs_role_arn.map(Some).map(given));
        set(&mut settings.kms_key_id, input.kms_key_id.map(Some).map(given));
        let topic_arn = |topic: String| if Arn::parse(&topic).is_some() { topic } else { tx.scope().arn("sns", topic) };
        settings.sns_topic_arn = settings.sns_topic_name.clone().map(topic_arn);
        admit!(
            tx,
            rules::TRAIL,
            settings.is_multi_region_trail != Some(true) || settings.include_global_service_events == Some(true),
            code::INVALID_PARAMETER_COMBINATION_EXCEPTION,
            [IsMultiRegionTrail, IncludeGlobalServiceEvents],
            "Multi-Region trail must include global service events."
        );
        destinations::admit(tx, settings.trail_arn.as_deref().unwrap_or_default(), settings)?;
        note_organization(tx, settings.is_organization_trail);
        settings.kms_key_id = settings.kms_key_id.as_ref().map(|key| destinations::key_arn(tx, key));
        Ok(tx.put(self))
    }
}

fn is_name(name: &str) -> bool {
    let has_lone_marks = name.split(['.', '_', '-']).all(|word| !word.is_empty());
    (3..=128).contains(&name.len()) && is_made_of(name, "._-") && has_lone_marks && name.parse::<Ipv4Addr>().is_err()
}

pub fn create_trail(tx: &mut Tx, input: api::CreateTrailInput) -> Result<api::CreateTrailOutput> {
    let name = Id::<Trail>::new(input.name.as_deref().unwrap_or_default());
    admit!(
        tx,
        NAME_FORMAT,
        is_name(name.as_str()),
        code::INVALID_TRAIL_NAME_EXCEPTION,
        [Name],
        "Trail name '{name}' must have 3 to 128 letters and digits, with single periods, underscores or dashes between \
         them, and must not be formatted as an IP address."
    );
    ensure!(
        tx.find::<Trail>(&name).is_none(),
        code::TRAIL_ALREADY_EXISTS_EXCEPTION,
        [Name, name.conflict()],
        "Trail {name} already exists for customer: {}",
        tx.scope().account
    );
    let total = tx.count::<Trail>() + shadows(tx).len() + 1;
    tx.admit_quota(
        quota::TRAILS,
        total,
        code::MAXIMUM_NUMBER_OF_TRAILS_EXCEEDED_EXCEPTION,
        "The region has too many trails.",
    )?;
    let settings = api::Trail {
        name: name.shown(),
        trail_arn: Trail::KIND.arn.and_then(|template| template.fill(tx.scope(), name.as_str())),
        home_region: Some(tx.region().into()),
        include_global_service_events: Some(true),
        is_multi_region_trail: Some(false),
        is_organization_trail: Some(false),
        log_file_validation_enabled: Some(false),
        ..Default::default()
    };
    let selectors = Selectors::default();
    let trail =
        Trail { name, settings, selectors, insights: Vec::new(), is_logging: false, started: None, stopped: None };
    let tags = TAGS.requested(tx, &input.tags_list)?;
    let trail = trail.save(tx, reshape(&input))?;
    tx.set_tags(&trail, tags);
    Ok(reshape(&trail.settings))
}

pub fn update_trail(tx: &mut Tx, input: api::UpdateTrailInput) -> Result<api::UpdateTrailOutput> {
    Ok(reshape(&Trail::to_change(tx, &input.name)?.save(tx, input)?.settings))
}

pub fn get_trail(cx: &Snapshot, input: api::GetTrailInput) -> Result<api::GetTrailOutput> {
    Ok(api::GetTrailOutput { trail: Some(Trail::seen(cx, &input.name)?.describe(cx)) })
}

pub fn describe_trails(cx: &Snapshot, input: api::DescribeTrailsInput) -> Result<api::DescribeTrailsOutput> {
    let mut trails: Vec<Arc<Trail>> = match input.trail_name_list.as_slice() {
        [] => cx.all().chain(shadows(cx)).collect(),
        names => names.iter().filter_map(|name| Trail::seen(cx, name).ok()).collect(),
    };
    trails.retain(|it| {
        input.include_shadow_trails != Some(false) || it.settings.home_region.as_deref() == Some(cx.region())
    });
    Ok(api::DescribeTrailsOutput { trail_list: trails.iter().map(|trail| trail.describe(cx)).collect() })
}

/// Those of every region.
pub fn list_trails(cx: &Snapshot, input: api::ListTrailsInput) -> Result<api::ListTrailsOutput> {
    let homes = cx.scopes().filter(|scope| scope.account == cx.scope().account).map(|scope| cx.at(scope.clone()));
    let trails = homes.flat_map(|home| home.all::<Trail>().map(|trail| reshape(&trail.settings)).collect::<Vec<_>>());
    let trails = paging::sorted(trails, |trail: &api::TrailInfo| trail.trail_arn.clone().unwrap_or_default());
    let paging = Paging::new(None, input.next_token).default_size(50).refusing_with(code::INVALID_NEXT_TOKEN_EXCEPTION);
    let (trails, next_token) = paging.by_key(trails)?;
    Ok(api::ListTrailsOutput { trails, next_token })
}

pub fn get_trail_status(cx: &Snapshot, input: api::GetTrailStatusInput) -> Result<api::GetTrailStatusOutput> {
    let trail = Trail::seen(cx, &input.name)?;
    Ok(api::GetTrailStatusOutput {
        is_logging: Some(trail.is_logging),
        start_logging_time: trail.started,
        stop_logging_time: trail.stopped,
        ..Default::default()
    })
}

pub fn start_logging(tx: &mut Tx, input: api::StartLoggingInput) -> Result<api::StartLoggingOutput> {
    tx.put(Trail { is_logging: true, started: Some(tx.now()), ..Trail::to_change(tx, &input.name)? });
    Ok(api::StartLoggingOutput {})
}

pub fn stop_logging(tx: &mut Tx, input: api::StopLoggingInput) -> Result<api::StopLoggingOutput> {
    tx.put(Trail { is_logging: false, stopped: Some(tx.now()), ..Trail::to_change(tx, &input.name)? });
    Ok(api::StopLoggingOutput {})
}

pub fn delete_trail(tx: &mut Tx, input: api::DeleteTrailInput) -> Result<api::DeleteTrailOutput> {
    tx.delete::<Trail>(&Trail::to_change(tx, &input.name)?.name)?;
    Ok(api::DeleteTrailOutput {})
}
