//! What is a configuration under an ID and no more, such as a policy or a key. All are created, read and changed alike.

use std::fmt::Debug;

use mocklord_core::assume::{Answer, Assumer, Json, Wanted, json};
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::store::Quota;
use mocklord_wire::model::Encode;

use super::revision::Revision;
use super::{code, rules};

pub trait Config: Debug + Clone + Send + Sync + 'static {
    const KIND: &Kind;
    /// AWS's answer to a name that is taken.
    const EXISTS: Code;
    const QUOTA: Option<(Quota, Code)> = None;

    type Description: Encode + 'static;

    fn describe(item: &Item<Self>, cx: &Snapshot) -> Self::Description;

    /// What no other of its kind has.
    fn name(&self) -> Option<&str>;

    fn new_id(entropy: &mut Entropy) -> String {
        entropy.uuid().to_string()
    }

    /// Its rules, after a create and after every change. `before` is what it replaces.
    fn admit(&self, _cx: &Snapshot, _before: Option<&Self>) -> Result<()> {
        Ok(())
    }

    fn links(&self, _links: &mut Links) {}

    /// Those that AWS manages, by ID.
    fn managed() -> Vec<(&'static str, Self)> {
        Vec::new()
    }
}

#[derive(Debug, Clone)]
pub struct Item<C: Config> {
    pub id: Id<Self>,
    pub config: C,
    pub created: Timestamp,
    pub revision: Revision,
    pub is_managed: bool,
}

impl<C: Config> Resource for Item<C> {
    const KIND: &Kind = C::KIND;

    type Description = C::Description;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> C::Description {
        C::describe(self, cx)
    }

    fn links(&self, links: &mut Links) {
        self.config.name().iter().for_each(|name| links.alias(&Self::NAME, name));
        self.config.links(links);
    }
}

impl<C: Config> Item<C> {
    const NAME: Alias<Self> = Alias::new("name");

    fn managed() -> impl Iterator<Item = Arc<Self>> {
        let revision = Revision::first(Timestamp::from_millis(0));
        let item =
            move |(id, config)| Self { id: Id::new(id), config, created: revision.time, revision, is_managed: true };
        C::managed().into_iter().map(item).map(Arc::new)
    }

    pub fn named(cx: &Snapshot, id: &str) -> Result<Arc<Self>> {
        cx.get(id).or_else(|absent| Self::managed().find(|item| item.id.as_str() == id).ok_or(absent))
    }

    /// The one that a parameter of another resource names, unless the rule for that is off.
    pub fn referred(cx: &Snapshot, parameter: &'static str, id: &str, code: Code) -> Result<Option<Arc<Self>>> {
        let absent = |_| {
            error!(
                code,
                [About::parameter(parameter), C::KIND.missing(id)],
                "The specified {parameter} does not exist: {id}"
            )
        };
        cx.admit(rules::PARTS, Self::named(cx, id).map_err(absent))
    }

    pub fn hold(links: &mut Links, id: Option<&str>) {
        id.into_iter().for_each(|id| links.holds(&Id::<Self>::new(id)));
    }

    /// A page of all, or of the managed or the custom ones alone.
    pub fn page(cx: &Snapshot, paging: &Paging, is_managed: Option<bool>) -> Result<paging::Page<Arc<Self>>> {
        let items = paging.records_with(cx, Self::managed());
        paging.by_id(items.filter(|item| is_managed.is_none_or(|wanted| item.is_managed == wanted)))
    }

    pub fn create(tx: &mut Tx, config: C) -> Result<Arc<Self>> {
        if let Some((quota, code)) = C::QUOTA {
            tx.admit_quota(
                quota,
                tx.count::<Self>() + 1,
                code,
                "Processing your request will cause you to exceed the maximum number allowed.",
            )?;
        }
        let id = Id::new(tx.generate(C::KIND.type_name(), C::new_id)?);
        Self { id, config, created: tx.now(), revision: Revision::first(tx.now()), is_managed: false }.save(tx, None)
    }

    pub fn update(tx: &mut Tx, id: &str, if_match: Option<&str>, config: C) -> Result<Arc<Self>> {
        let before = Self::named(tx, id)?;
        ensure!(!before.is_managed, code::ILLEGAL_UPDATE, [Id], "What AWS manages cannot be updated.");
        let mut item = Self { config, ..Self::clone(&before) };
        item.revision.advance(tx, if_match)?;
        item.save(tx, Some(&before.config))
    }

    pub fn delete(tx: &mut Tx, id: &str, if_match: Option<&str>) -> Result<Arc<Self>> {
        let item = Self::named(tx, id)?;
        ensure!(!item.is_managed, code::ILLEGAL_DELETE, [Id], "What AWS manages cannot be deleted.");
        item.revision.expect(if_match)?;
        tx.delete::<Self>(id)
    }

    fn save(self, tx: &mut Tx, before: Option<&C>) -> Result<Arc<Self>> {
        let namesake = self.config.name().and_then(|name| Some((name, tx.find_by(&Self::NAME, name)?)));
        if let Some((name, other)) = namesake.filter(|(_, other)| other.id != self.id) {
            refuse!(
                C::EXISTS,
                [Name, other.id.conflict()],
                "Another {} with the name {name} already exists.",
                C::KIND.label()
            );
        }
        self.config.admit(tx, before)?;
        Ok(tx.put(self))
    }
}

/// What can be made for a stack that takes one from outside.
pub trait Assumed: Config {
    /// The action that creates one with this name, and its parameters.
    fn request(name: &str) -> (&'static str, Json);

    /// A text that is no ID, such as a policy's name, names nothing in any account.
    fn assume(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
        let sample = Self::new_id(&mut Entropy::keyed(&[]));
        let is_id = id.len().abs_diff(sample.len()) <= 2 && id.matches('-').count() == sample.matches('-').count();
        if !is_id {
            return Err(Self::KIND.not_found(id));
        }
        let (action, parameters) = Self::request(wanted.text("name").unwrap_or(id));
        assumer.create(Self::KIND, id, action, parameters)
    }

    fn look_up(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
        let made_up = || Self::new_id(&mut Entropy::keyed(&[&wanted.key]));
        let id = wanted.text("id").map_or_else(made_up, str::to_owned);
        assumer.assume(Self::KIND.name, &id, wanted);
        Some(Answer::ReadBy(json!({"id": id})))
    }
}

/// Defines the handlers that create, get, update and delete an [`Item`]. The first line has the members that hold its
/// configuration in a request, and its description in a reply.
macro_rules! item_actions {
    (@reply $Input:ident, $item:ident, $cx:ident, $member:ident) => {{
        type Output = <api::$Input as mocklord_wire::model::Input>::Output;
        #[allow(clippy::needless_update, reason = "only some replies have more members")]
        Ok(Output { $member: Some($item.describe($cx)), e_tag: $item.revision.etag(), ..Default::default() })
    }};
    (@handler $config:ident, $member:ident, create $name:ident($Input:ident)) => {
        pub fn $name(tx: &mut Tx, input: api::$Input) -> Result<<api::$Input as mocklord_wire::model::Input>::Output> {
            let item = Item::create(tx, input.$config)?;
            item_actions!(@reply $Input, item, tx, $member)
        }
    };
    (@handler $config:ident, $member:ident, update $name:ident($Input:ident)) => {
        pub fn $name(tx: &mut Tx, input: api::$Input) -> Result<<api::$Input as mocklord_wire::model::Input>::Output> {
            let item = Item::update(tx, &input.id, input.if_match.as_deref(), input.$config)?;
            item_actions!(@reply $Input, item, tx, $member)
        }
    };
    (@handler $Config:ident, $member:ident, get $name:ident($Input:ident)) => {
        pub fn $name(cx: &Snapshot, input: api::$Input) -> Result<<api::$Input as mocklord_wire::model::Input>::Output> {
            let item = Item::<api::$Config>::named(cx, &input.id)?;
            item_actions!(@reply $Input, item, cx, $member)
        }
    };
    (
        $config:ident: $Config:ident => $member:ident;
        $create:ident($Create:ident), $update:ident($Update:ident), $delete:ident($Delete:ident) $(, $get:ident($Get:ident))?
    ) => {
        item_actions!(@handler $config, $member, create $create($Create));
        item_actions!(@handler $config, $member, update $update($Update));
        $(item_actions!(@handler $Config, $member, get $get($Get));)?

        pub fn $delete(tx: &mut Tx, input: api::$Delete) -> Result<()> {
            Item::<api::$Config>::delete(tx, &input.id, input.if_match.as_deref())?;
            Ok(())
        }
    };
}

pub(crate) use item_actions;
