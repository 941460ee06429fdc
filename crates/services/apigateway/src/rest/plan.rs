//! Usage plans, and their keys.

use super::api::{self, ApiStage, Op, QuotaPeriodType};
use super::patch::{Change, Paths, unescaped};
use super::{Key, Plan, PlanKey, Stage, paging};
use crate::prelude::*;
use crate::record::scoped;
use crate::{stage, v2};

impl Settings for api::UsagePlan {
    const KIND: &Kind = &Kind::new("apigateway:usageplan", code::NOT_FOUND, "Invalid Usage Plan ID specified: {}")
        .arn("apigateway:{region}::/usageplans/{id}")
        .terraform(&["aws_api_gateway_usage_plan"])
        .holds_no_data()
        .named_by("name");

    type Owner = ();

    fn admit(plan: &Plan, cx: &Snapshot) -> Result<()> {
        let before = plan.stored(cx);
        for entry in plan.api_stages.iter().filter(|entry| !before.iter().any(|before| before.has(entry))) {
            entry.admit(cx, plan)?;
        }
        if let Some(api::QuotaSettings { offset: Some(offset), period: Some(period), .. }) = &plan.quota {
            let days = match period {
                QuotaPeriodType::Day => 1,
                QuotaPeriodType::Week => 7,
                _ => 28,
            };
            require!(
                cx,
                SETTINGS,
                (0..days).contains(offset),
                [offset, period, value],
                "Usage Plan quota offset must be between 0 and {} in the {period} period",
                days - 1
            );
        }
        cx.linked::<PlanKey, _>(&plan.id).try_for_each(|member| plan.admit_key(cx, &member.key()))
    }

    fn tags(&mut self) -> Option<&mut TagMap> {
        Some(&mut self.tags)
    }

    fn show(plan: &mut Plan, _: &Snapshot) {
        plan.settings.id = plan.id.shown();
        if let Some(quota) = &mut plan.quota {
            quota.offset.get_or_insert(0);
        }
    }

    fn links(plan: &Plan, links: &mut Links) {
        plan.api_stages.iter().for_each(|entry| links.mentions(&entry.id::<Stage>()));
    }
}

impl ApiStage {
    /// From `api:stage`.
    fn parse(text: &str) -> Result<Self> {
        let (api, stage) = text
            .split_once(':')
            .ok_or_else(|| error!(code::BAD_REQUEST, [patchOperations], "Invalid API Stage specified"))?;
        Ok(Self { api_id: Some(api.into()), stage: Some(stage.into()), throttle: BTreeMap::new() })
    }

    fn id<T>(&self) -> Id<T> {
        stage::id(self.api_id.or_empty(), self.stage.or_empty())
    }

    fn is(&self, other: &Self) -> bool {
        self.api_id == other.api_id && self.stage == other.stage
    }

    fn admit(&self, cx: &Snapshot, plan: &Plan) -> Result<()> {
        let (api, name) = (self.api_id.or_empty(), self.stage.or_empty());
        let message = format!("Invalid API Stage {{api: {api}, stage: {name}}} specified for usageplan {}", plan.id);
        require!(cx, SETTINGS, !api.is_empty() && !name.is_empty(), [apiStages], "{message}");
        let is_http = cx.find::<v2::Api>(api).is_some_and(|api| api.is_http());
        require!(cx, PARTS, !is_http, [apiStages, value], "Usage plans are not allowed for HTTP Apis");
        let exists = cx.find::<Stage>(self.id()).is_some() || cx.find::<v2::Stage>(self.id()).is_some();
        admit!(
            cx,
            PARTS,
            exists,
            code::NOT_FOUND,
            [apiStages, value, Stage::KIND.missing(self.id::<Stage>())],
            "{message}"
        );
        Ok(())
    }
}

impl Plan {
    fn has(&self, entry: &ApiStage) -> bool {
        self.api_stages.iter().any(|own| own.is(entry))
    }

    /// A key has at most one plan for each stage.
    fn admit_key(&self, cx: &Snapshot, key: &Id<Key>) -> Result<()> {
        let others = cx.linked::<PlanKey, _>(key).filter(|member| member.owner != self.id);
        for other in others.filter_map(|member| cx.find::<Self>(&member.owner)) {
            admit!(
                cx,
                PARTS,
                !other.api_stages.iter().any(|entry| self.has(entry)),
                code::CONFLICT,
                [other.id.conflict()],
                "API Key {key} cannot reference multiple Usage Plans with the same API Stage"
            );
        }
        Ok(())
    }

    fn change(&mut self, cx: &Snapshot, change: &Change) -> Result<()> {
        const PATHS: Paths = Paths { replaced: "description name", open: "productCode quota throttle" };
        if let Some(path) = change.path.strip_prefix("/apiStages/") {
            return self.change_throttle(cx, path, change);
        }
        if change.path != "/apiStages" {
            return PATHS.apply(cx, &mut self.settings, change);
        }
        let entry = ApiStage::parse(change.value)?;
        match change.op {
            Op::Add if self.has(&entry) => {}
            Op::Add => self.api_stages.push(entry),
            Op::Remove => self.api_stages.retain(|own| !own.is(&entry)),
            _ => return Err(change.bad_path()),
        }
        Ok(())
    }

    /// The path is `api:stage/throttle/resource/method`, and then perhaps a limit's name.
    fn change_throttle(&mut self, cx: &Snapshot, path: &str, change: &Change) -> Result<()> {
        let (stage, path) = path.split_once("/throttle/").ok_or_else(|| change.bad_path())?;
        let (wanted, path) = (ApiStage::parse(stage)?, unescaped(path));
        let entry = self.api_stages.iter_mut().find(|own| own.is(&wanted)).ok_or_else(|| change.bad_path())?;
        match path.rsplit_once('/') {
            Some((method, limit @ ("burstLimit" | "rateLimit"))) => {
                change.apply_at(cx, entry, &["throttle", method, limit])
            }
            _ => change.apply_at(cx, entry, &["throttle", &path]),
        }
    }
}

/// Takes a stage that is being deleted out of its plans.
pub fn forget(tx: &mut Tx, stage: &Stage) {
    for plan in Vec::from_iter(tx.linked::<Plan, _>(&stage.id)) {
        let mut plan = Arc::unwrap_or_clone(plan);
        plan.api_stages.retain(|entry| entry.id() != stage.id);
        tx.put(plan);
    }
}

pub fn create_usage_plan(tx: &mut Tx, input: api::CreateUsagePlanInput) -> Result<api::UsagePlan> {
    Plan::new(tx, (), reshape(&input))?.save(tx)
}

pub fn get_usage_plan(cx: &Snapshot, input: api::GetUsagePlanInput) -> Result<api::UsagePlan> {
    Ok(cx.get::<Plan>(&input.usage_plan_id)?.describe(cx))
}

pub fn get_usage_plans(cx: &Snapshot, input: api::GetUsagePlansInput) -> Result<api::GetUsagePlansOutput> {
    let paging = paging(input.limit, input.position);
    let has_key = |plan: &Arc<Plan>| input.key_id.iter().all(|key| cx.find::<PlanKey>(scoped(&plan.id, key)).is_some());
    let (items, position) = paging.described(cx, paging.records::<Plan>(cx).filter(has_key))?;
    Ok(api::GetUsagePlansOutput { items, position })
}

pub fn update_usage_plan(tx: &mut Tx, input: api::UpdateUsagePlanInput) -> Result<api::UsagePlan> {
    let mut plan = tx.edit::<Plan>(&input.usage_plan_id)?;
    input.patch_operations.iter().try_for_each(|operation| plan.change(tx, &Change::of(operation)))?;
    plan.save(tx)
}

pub fn delete_usage_plan(tx: &mut Tx, input: api::DeleteUsagePlanInput) -> Result<()> {
    let plan = tx.get::<Plan>(&input.usage_plan_id)?;
    require!(
        tx,
        PARTS,
        plan.api_stages.is_empty(),
        [usagePlanId],
        "Cannot delete Usage Plan because there are API Stages associated with it."
    );
    plan.delete(tx)
}

impl Settings for api::UsagePlanKey {
    const KIND: &Kind =
        &Kind::new("apigateway:usageplan-key", code::NOT_FOUND, "Invalid Usage Plan Key identifier specified: {}")
            .without_arn()
            .terraform(&["aws_api_gateway_usage_plan_key"])
            .holds_no_data();

    type Owner = Id<Plan>;

    fn admit(member: &PlanKey, cx: &Snapshot) -> Result<()> {
        require!(
            cx,
            SETTINGS,
            member.r#type.or_empty() == "API_KEY",
            [keyType],
            "Invalid key type specified. Must be API_KEY"
        );
        cx.get::<Plan>(&member.owner)?.admit_key(cx, &member.key())
    }

    fn links(member: &PlanKey, links: &mut Links) {
        links.part_of(&member.key());
    }
}

impl PlanKey {
    fn called(cx: &Snapshot, plan: &str, key: &str) -> Result<Self> {
        Self::at(cx, plan, &format!("{plan}/{key}"))
    }

    fn key(&self) -> Id<Key> {
        Id::new(self.settings.id.or_empty())
    }

    /// With its key's name and value.
    fn revealed(&self, cx: &Snapshot) -> api::UsagePlanKey {
        let key = cx.find::<Key>(self.key()).map(|key| key.settings.clone()).unwrap_or_default();
        api::UsagePlanKey { name: key.name, value: key.value, ..self.settings.clone() }
    }
}

pub fn create_usage_plan_key(tx: &mut Tx, input: api::CreateUsagePlanKeyInput) -> Result<api::UsagePlanKey> {
    let (plan, key) = (tx.get::<Plan>(&input.usage_plan_id)?, tx.get::<Key>(&input.key_id)?);
    let settings = api::UsagePlanKey { id: key.id.shown(), name: None, r#type: Some(input.key_type), value: None };
    let member = PlanKey { id: Id::new(scoped(&plan.id, &input.key_id)), owner: plan.id.clone(), settings };
    ensure!(
        member.stored(tx).is_none(),
        code::CONFLICT,
        [member.id.conflict()],
        "Usage plan already contains the key {}",
        key.id
    );
    let shown = member.revealed(tx);
    member.save(tx)?;
    Ok(shown)
}

pub fn get_usage_plan_key(cx: &Snapshot, input: api::GetUsagePlanKeyInput) -> Result<api::UsagePlanKey> {
    Ok(PlanKey::called(cx, &input.usage_plan_id, &input.key_id)?.revealed(cx))
}

pub fn get_usage_plan_keys(cx: &Snapshot, input: api::GetUsagePlanKeysInput) -> Result<api::GetUsagePlanKeysOutput> {
    let (plan, paging) = (cx.get::<Plan>(&input.usage_plan_id)?, paging(input.limit, input.position));
    let keys = paging.linked::<PlanKey, _>(cx, &plan.id).map(|member| (member.id.to_string(), member.revealed(cx)));
    let (items, position) =
        paging.by_key(keys.filter(|(_, key)| key.name.or_empty().starts_with(input.name_query.or_empty())))?;
    Ok(api::GetUsagePlanKeysOutput { items, position })
}

pub fn delete_usage_plan_key(tx: &mut Tx, input: api::DeleteUsagePlanKeyInput) -> Result<()> {
    PlanKey::called(tx, &input.usage_plan_id, &input.key_id)?.delete(tx)
}
