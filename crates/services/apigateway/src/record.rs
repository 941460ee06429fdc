//! How everything here is stored: as the shape in which AWS shows it, which is checked as a whole whenever it changes.

use std::fmt::Debug;
use std::ops::{Deref, DerefMut};

use mocklord_core::access::{Delivery, Job};
use mocklord_core::tagging::mapped;
use mocklord_wire::model::Encode;

use crate::prelude::*;
use crate::tags::TAGS;

pub type TagMap = BTreeMap<String, String>;

/// A shape of the model that is stored as a [`Record`].
pub trait Settings: Encode + Debug + Clone + Send + Sync + 'static {
    const KIND: &'static Kind;
    const ID_LENGTH: usize = 6;

    /// The ID of what it is a part of, or `()`.
    type Owner: Owner;

    /// The rules that hold after a create, and after each update.
    fn admit(_record: &Record<Self>, _cx: &Snapshot) -> Result<()> {
        Ok(())
    }

    /// Its member for tags, if it takes any.
    fn tags(&mut self) -> Option<&mut TagMap> {
        None
    }

    /// Turns what is stored into what is shown.
    fn show(_record: &mut Record<Self>, _cx: &Snapshot) {}

    fn links(_record: &Record<Self>, _links: &mut Links) {}

    fn ownership(_record: &Record<Self>) -> Ownership {
        Ownership::Owned
    }

    fn jobs(_record: &Record<Self>, _cx: &Snapshot) -> Vec<Job> {
        Vec::new()
    }

    fn deliveries(_record: &Record<Self>, _cx: &Snapshot) -> Vec<Delivery> {
        Vec::new()
    }
}

pub trait Owner: Debug + Clone + Send + Sync + 'static {
    fn link(&self, links: &mut Links);
}

impl Owner for () {
    fn link(&self, _: &mut Links) {}
}

impl<T: Resource> Owner for Id<T> {
    fn link(&self, links: &mut Links) {
        links.part_of(self);
    }
}

#[derive(Debug, Clone)]
pub struct Record<S: Settings> {
    pub id: Id<Self>,
    pub owner: S::Owner,
    pub settings: S,
}

impl<S: Settings> Deref for Record<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.settings
    }
}

impl<S: Settings> DerefMut for Record<S> {
    fn deref_mut(&mut self) -> &mut S {
        &mut self.settings
    }
}

impl<S: Settings> Resource for Record<S> {
    const KIND: &Kind = S::KIND;

    type Description = S;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> S {
        let mut shown = self.clone();
        if let Some(tags) = shown.settings.tags() {
            *tags = mapped(&cx.tags(&self.id));
        }
        S::show(&mut shown, cx);
        shown.settings
    }

    fn links(&self, links: &mut Links) {
        self.owner.link(links);
        S::links(self, links);
    }

    fn ownership(&self) -> Ownership {
        S::ownership(self)
    }

    fn jobs(&self, cx: &Snapshot) -> Vec<Job> {
        S::jobs(self, cx)
    }

    fn deliveries(&self, cx: &Snapshot) -> Vec<Delivery> {
        S::deliveries(self, cx)
    }
}

impl<S: Settings> Record<S> {
    /// One with a generated ID.
    pub fn new(tx: &mut Tx, owner: S::Owner, settings: S) -> Result<Self> {
        Ok(Self { id: Self::new_id(tx, "id")?, owner, settings })
    }

    pub fn new_id(tx: &mut Tx, name: &str) -> Result<Id<Self>> {
        tx.generate_unused(
            name,
            |entropy| Id::new(entropy.text("abcdefghijklmnopqrstuvwxyz0123456789", S::ID_LENGTH)),
            |cx, id| cx.find::<Self>(id).is_none(),
        )
    }

    /// Checks it, stores it, and shows it. A new one gets the tags that its settings have.
    pub fn save(mut self, tx: &mut Tx) -> Result<S> {
        S::admit(&self, tx)?;
        let tags = self.settings.tags().map(std::mem::take).unwrap_or_default();
        let record = match self.stored(tx) {
            Some(_) => tx.put(self),
            None => {
                let tags = TAGS.requested(tx, &tags)?;
                tx.create(self, tags)
            }
        };
        Ok(record.describe(tx))
    }

    /// What it was before the change that is under way.
    pub fn stored(&self, cx: &Snapshot) -> Option<Arc<Self>> {
        cx.find(&self.id)
    }

    pub fn delete(&self, tx: &mut Tx) -> Result<()> {
        tx.delete::<Self>(&self.id).map(drop)
    }
}

/// Those that are parts of a `T`.
impl<T: Resource, S: Settings<Owner = Id<T>>> Record<S> {
    /// A copy of the one that a request names, which must be its owner's.
    pub fn at(cx: &Snapshot, owner: &str, id: &str) -> Result<Self> {
        let owner = cx.get::<T>(owner)?;
        Self::within(cx, owner.id(), id).map(Arc::unwrap_or_clone).ok_or_else(|| S::KIND.not_found(id))
    }

    pub fn within(cx: &Snapshot, owner: &Id<T>, id: &str) -> Option<Arc<Self>> {
        cx.find::<Self>(id).filter(|part| part.owner == *owner)
    }

    /// A new one of the owner that a request names.
    pub fn new_in(tx: &mut Tx, owner: &str, settings: S) -> Result<Self> {
        let owner = tx.get::<T>(owner)?.id().clone();
        Self::new(tx, owner, settings)
    }

    pub fn all_in(cx: &Snapshot, owner: &Id<T>) -> Vec<Arc<Self>> {
        cx.linked(owner).collect()
    }

    pub fn page(cx: &Snapshot, owner: &str, paging: &Paging) -> Result<(Vec<S>, Option<String>)> {
        paging.described(cx, paging.linked::<Self, T>(cx, cx.get::<T>(owner)?.id()))
    }

    pub fn delete_all_in(tx: &mut Tx, owner: &Id<T>) -> Result<()> {
        Self::all_in(tx, owner).iter().try_for_each(|part| part.delete(tx))
    }

    /// The other one that has this alias.
    pub fn rival(&self, cx: &Snapshot, alias: &Alias<Self>, name: &str) -> Option<Arc<Self>> {
        cx.all_by(alias, &scoped(&self.owner, name)).find(|other| other.id != self.id)
    }

    /// Refuses a new one that its owner has no room for.
    pub fn admit_room(&self, cx: &Snapshot, quota: mocklord_core::store::Quota, code: Code) -> Result<()> {
        if self.stored(cx).is_some() {
            return Ok(());
        }
        let total = cx.count_linked::<Self, T>(&self.owner) + 1;
        cx.admit_quota(quota, total, code, "Maximum number of these resources for this API has been reached.")
    }
}

/// A name that is unique within its owner, as one that is unique in the region.
pub fn scoped<T>(owner: &Id<T>, name: &str) -> String {
    format!("{owner}/{name}")
}
