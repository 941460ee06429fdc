//! What web ACLs, rule groups and sets have alike: a scope, a name, an ID, and a token that locks a change to a revision.

use std::fmt::Debug;

use mocklord_core::arn::Arn;
use mocklord_core::assume::{Answer, Assumer, Json, Wanted, json};
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::scope;
use mocklord_core::store::Quota;
use mocklord_core::text::given;
use mocklord_wire::model::Encode;

use super::api::{self, Scope};
use super::reason::Reason;
use super::tags::TAGS;
use super::{code, quota, rules};

pub const NOT_FOUND: &str = "AWS WAF couldn't perform the operation because your resource doesn't exist: {}";
pub const IN_USE: &str = "AWS WAF couldn't perform the operation because your resource is being used by another resource or it's associated with another resource: {}";

/// What sets one kind of entity apart.
pub trait Body: Debug + Clone + Send + Sync + 'static {
    const KIND: &Kind;
    const QUOTA: Quota = quota::ENTITIES;

    type Description: Encode + 'static;

    fn describe(entity: &Entity<Self>) -> Self::Description;

    /// Its rules, after a create and after every change.
    fn admit(&self, cx: &Snapshot, scope: &Scope) -> Result<()>;

    fn links(&self, _links: &mut Links) {}

    /// The action that creates an empty one, and its parameters beside the name and the scope.
    fn sample() -> (&'static str, Json);
}

#[derive(Debug, Clone)]
pub struct Entity<B: Body> {
    pub id: Id<Self>,
    pub arn: String,
    pub name: String,
    pub scope: Scope,
    pub description: Option<String>,
    pub lock: String,
    pub body: B,
}

impl<B: Body> Resource for Entity<B> {
    const KIND: &Kind = B::KIND;

    type Description = B::Description;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> B::Description {
        B::describe(self)
    }

    fn links(&self, links: &mut Links) {
        links.alias(&Self::NAME, format_args!("{}/{}", self.scope, self.name));
        self.body.links(links);
    }

    fn arn_in_policies(&self, _: &Snapshot) -> Option<String> {
        Some(self.arn.clone())
    }
}

pub fn ensure_scope(cx: &Snapshot, scope: &Scope) -> Result<()> {
    let is_at_home = *scope != Scope::Cloudfront || cx.region() == scope::Scope::EDGE_REGION;
    Reason::Scope.unless(is_at_home, "Scope", scope).map_err(|error| error.also_about(About::Region))
}

fn new_lock(tx: &mut Tx) -> Result<String> {
    Ok(tx.generate("lock-token", |entropy| entropy.uuid())?.to_string())
}

impl<B: Body> Entity<B> {
    const NAME: Alias<Self> = Alias::new("name");

    pub fn create(
        tx: &mut Tx,
        (scope, name): (Scope, String),
        description: Option<String>,
        body: B,
        tags: &[api::Tag],
    ) -> Result<Arc<Self>> {
        ensure_scope(tx, &scope)?;
        if let Some(other) = tx.find_by(&Self::NAME, format_args!("{scope}/{name}")) {
            refuse!(
                code::WAF_DUPLICATE_ITEM_EXCEPTION,
                [Name, other.id.conflict()],
                "AWS WAF couldn't perform the operation because some resource in your request is a duplicate of an existing one: {name}"
            );
        }
        let full = "AWS WAF couldn't perform the operation because you exceeded your resource limit.";
        tx.admit_quota(B::QUOTA, tx.count::<Self>() + 1, code::WAF_LIMITS_EXCEEDED_EXCEPTION, full)?;
        body.admit(tx, &scope)?;
        let id = Id::new(tx.generate(B::KIND.type_name(), |entropy| entropy.uuid().to_string())?);
        let place = if scope == Scope::Cloudfront { "global" } else { "regional" };
        let arn = tx.scope().arn("wafv2", format_args!("{place}/{}/{name}/{id}", B::KIND.type_name()));
        let entity = Self { id, arn, name, scope, description: given(description), lock: new_lock(tx)?, body };
        let tags = TAGS.requested(tx, tags)?;
        Ok(tx.create(entity, tags))
    }

    pub fn named(cx: &Snapshot, scope: &Scope, name: &str, id: &str) -> Result<Arc<Self>> {
        ensure_scope(cx, scope)?;
        let found = cx.find::<Self>(id).filter(|entity| entity.scope == *scope && entity.name == name);
        found.ok_or_else(|| B::KIND.not_found(id))
    }

    /// For the actions that take an ARN in place of the other three.
    pub fn named_or_by_arn(
        cx: &Snapshot,
        arn: Option<String>,
        name: [Option<String>; 2],
        scope: Option<Scope>,
    ) -> Result<Arc<Self>> {
        let [name, id] = name.map(Option::unwrap_or_default);
        arn.map_or_else(|| Self::named(cx, &scope.unwrap_or(Scope::Regional), &name, &id), |arn| cx.by_arn(&arn))
    }

    /// The one that a rule of this scope names, unless the rule for that is off.
    pub fn referred(cx: &Snapshot, scope: &Scope, arn: &str) -> Result<Option<Arc<Self>>> {
        let is_of_kind = B::KIND.id_in(arn).is_some() && arn.contains(":global/") == (*scope == Scope::Cloudfront);
        cx.admit(rules::RULES, Reason::Reference.unless(is_of_kind, "ARN", arn))?;
        let absent = |_| {
            error!(
                code::WAF_UNAVAILABLE_ENTITY_EXCEPTION,
                [ARN, B::KIND.missing(arn)],
                "AWS WAF couldn't retrieve the resource that you requested: {arn}"
            )
        };
        cx.admit(rules::PARTS, cx.by_arn::<Self>(arn).map_err(absent))
    }

    pub fn hold(links: &mut Links, arn: Option<&String>) {
        arn.and_then(|arn| B::KIND.id_in(arn)).into_iter().for_each(|id| links.holds(&Id::<Self>::new(id)));
    }

    /// What a listing shows of it. The summaries of all kinds have these members.
    pub fn summary(&self) -> api::WebACLSummary {
        api::WebACLSummary {
            id: self.id.shown(),
            arn: Some(self.arn.clone()),
            name: Some(self.name.clone()),
            description: Some(self.description.clone().unwrap_or_default()),
            lock_token: Some(self.lock.clone()),
        }
    }

    /// What the labels of its rules start with.
    pub fn label_namespace(&self) -> Option<String> {
        Some(format!("awswaf:{}:{}:{}:", Arn::parse(&self.arn)?.account, B::KIND.type_name(), self.name))
    }

    pub fn page(
        cx: &Snapshot,
        scope: &Scope,
        limit: Option<i32>,
        marker: Option<String>,
    ) -> Result<paging::Page<api::WebACLSummary>> {
        ensure_scope(cx, scope)?;
        let paging = Paging::new(limit, marker).default_size(100).refusing_with(code::WAF_INVALID_PARAMETER_EXCEPTION);
        let (entities, marker) = paging.by_id(paging.records::<Self>(cx).filter(|entity| entity.scope == *scope))?;
        Ok((entities.iter().map(|entity| entity.summary()).collect(), marker))
    }

    fn expect(&self, lock: &str) -> Result<()> {
        ensure!(
            self.lock == lock,
            code::WAF_OPTIMISTIC_LOCK_EXCEPTION,
            [LockToken],
            "AWS WAF couldn't save your changes because someone changed the resource after you started to edit it."
        );
        Ok(())
    }

    /// Replaces its description and its body, and gives the next lock token.
    pub fn update(&self, tx: &mut Tx, lock: &str, description: Option<String>, body: B) -> Result<Option<String>> {
        self.expect(lock)?;
        body.admit(tx, &self.scope)?;
        let entity = Self { description: given(description), body, lock: new_lock(tx)?, ..self.clone() };
        Ok(Some(tx.put(entity).lock.clone()))
    }

    pub fn delete(&self, tx: &mut Tx, lock: &str) -> Result<()> {
        self.expect(lock)?;
        tx.delete::<Self>(&self.id)?;
        Ok(())
    }

    /// Makes an empty one for a data source that finds none.
    pub fn look_up(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
        let id = Entropy::keyed(&[&wanted.key]).uuid().to_string();
        assumer.assume(B::KIND.name, &id, wanted);
        Some(Answer::ReadBy(json!({"name": wanted.text("name")?, "scope": wanted.text("scope")?})))
    }

    pub fn assume(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
        let (action, mut parameters) = B::sample();
        parameters["Name"] = wanted.text("name").unwrap_or(id).into();
        parameters["Scope"] = wanted.text("scope").unwrap_or("REGIONAL").into();
        assumer.create(B::KIND, id, action, parameters)
    }
}

pub fn quiet_visibility() -> Json {
    json!({"SampledRequestsEnabled": false, "CloudWatchMetricsEnabled": false, "MetricName": "assumed"})
}
