//! The snapshots of instances and of clusters.

mod of_cluster;
mod of_instance;

use std::collections::{BTreeMap, BTreeSet};

use mocklord_wire::model::Encode;
pub use of_cluster::*;
pub use of_instance::*;

use super::database::usable_key;
use super::prelude::*;
use super::rules::RESTORE;

const AUTOMATED_PREFIX: &str = "rds:";
const EVERYONE: &str = "all";
const SHARING: &str = "restore";

/// What tells the snapshots of instances from those of clusters.
pub trait HasSnapshots: Resource {
    const SNAPSHOT_KIND: &'static Kind;
    const SNAPSHOT_PARAMETER: &'static str;
    const SNAPSHOT_EXISTS: Code;
    const SNAPSHOT_STATE: Code;
    /// Finds automated snapshots by the resource ID of their database.
    const AUTOMATED: &'static Alias<DbSnapshot<Self>>;

    type Shown: Encode + 'static;

    fn show_snapshot(snapshot: &DbSnapshot<Self>, cx: &Snapshot) -> Self::Shown;

    /// Another account's snapshot goes by its ARN, and has the type `shared` or `public`.
    fn show_foreign(shown: Self::Shown, kind: &str) -> Self::Shown;
}

/// Which snapshots of other accounts a listing asks for.
struct Included {
    shared: Option<bool>,
    public: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Origin {
    Manual,
    Final,
    Automated,
}

#[derive(Debug, Clone)]
pub struct DbSnapshot<T> {
    pub name: Id<Self>,
    /// The database as it was.
    pub source: T,
    origin: Origin,
    pub created: Timestamp,
    /// The ARN of the snapshot that this is a copy of.
    original: Option<String>,
    shared_with: BTreeSet<String>,
}

impl<T: Db> Resource for DbSnapshot<T> {
    const KIND: &'static Kind = T::SNAPSHOT_KIND;

    type Description = T::Shown;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> T::Shown {
        T::show_snapshot(self, cx)
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.list("SharedWith", &self.shared_with);
    }

    fn links(&self, links: &mut Links) {
        let db = self.source.db();
        match self.origin {
            Origin::Automated => links.alias(T::AUTOMATED, db.stored_id()),
            // As on AWS, where a final snapshot is the usual reason that an option group cannot be deleted.
            _ => db.option_group.iter().for_each(|group| links.holds(group)),
        }
    }

    fn ownership(&self) -> Ownership {
        if self.origin == Origin::Manual { Ownership::Owned } else { Ownership::Provided }
    }
}

impl<T: Db> DbSnapshot<T> {
    /// Takes a manual snapshot. Without tags of its own it gets the database's, if that copies them.
    pub fn take(tx: &mut Tx, source: &T, name: &str, tags: &[api::Tag]) -> Result<Arc<Self>> {
        Database::ensure_available(tx, source)?;
        let snapshot = Self::new(tx, source, Self::free_name(tx, name)?, Origin::Manual);
        let tags = if tags.is_empty() { Self::inherited_tags(tx, source) } else { TAGS.requested(tx, tags)? };
        Ok(tx.create(snapshot, tags))
    }

    pub fn take_final(tx: &mut Tx, source: &T, name: &str) -> Result<()> {
        tx.create(Self::new(tx, source, Self::free_name(tx, name)?, Origin::Final), Self::inherited_tags(tx, source));
        Ok(())
    }

    /// The first backup of a new database. No later ones are taken.
    pub fn take_automated(tx: &mut Tx, source: &T) {
        if source.db().backup_days > 0 {
            let minute: String = tx.now().to_string().replace(['T', ':'], "-").chars().take(16).collect();
            let name = Id::new(format!("{AUTOMATED_PREFIX}{}-{minute}", source.id()));
            tx.create(Self::new(tx, source, name, Origin::Automated), Self::inherited_tags(tx, source));
        }
    }

    pub fn delete_automated(tx: &mut Tx, resource_id: &str) -> Result<()> {
        let snapshots: Vec<_> = tx.all_by(T::AUTOMATED, &resource_id).collect();
        snapshots.iter().try_for_each(|snapshot| tx.delete::<Self>(&snapshot.name).map(drop))
    }

    /// A snapshot of this region that the account may restore.
    pub fn restorable(cx: &Snapshot, text: &str) -> Result<Arc<Self>> {
        let (home, snapshot) = Self::visible(cx, text)?;
        home.admit_settled(&snapshot.name, T::SNAPSHOT_STATE)?;
        if home.region() == cx.region() { Ok(snapshot) } else { Err(Self::KIND.not_found(text)) }
    }

    fn visible(cx: &Snapshot, text: &str) -> Result<(Snapshot, Arc<Self>)> {
        let (home, snapshot) = names::anywhere::<Self>(cx, text)?;
        let is_shared =
            [EVERYONE, &cx.scope().account.to_string()].iter().any(|who| snapshot.shared_with.contains(*who));
        if is_shared || home.owner() == cx.owner() { Ok((home, snapshot)) } else { Err(Self::KIND.not_found(text)) }
    }

    fn new(cx: &Snapshot, source: &T, name: Id<Self>, origin: Origin) -> Self {
        Self { name, source: source.clone(), origin, created: cx.now(), original: None, shared_with: BTreeSet::new() }
    }

    fn free_name(cx: &Snapshot, name: &str) -> Result<Id<Self>> {
        let name = names::identifier(cx, T::SNAPSHOT_PARAMETER, name, names::LONG)?;
        ensure!(
            cx.find::<Self>(&name).is_none(),
            T::SNAPSHOT_EXISTS,
            [name.conflict()],
            "Cannot create the snapshot because a snapshot with the identifier {name} already exists."
        );
        Ok(name)
    }

    fn inherited_tags(cx: &Snapshot, source: &T) -> Tags {
        if source.db().copies_tags { cx.tags(source.id()) } else { Tags::default() }
    }

    fn shown_type(&self) -> Option<String> {
        Some(if self.origin == Origin::Automated { "automated" } else { "manual" }.into())
    }

    fn copy(
        tx: &mut Tx,
        source: &str,
        name: &str,
        key: Option<String>,
        tags: &[api::Tag],
        copies_tags: Option<bool>,
    ) -> Result<Arc<Self>> {
        let (home, original) = Self::visible(tx, source)?;
        home.admit_settled(&original.name, T::SNAPSHOT_STATE)?;
        let mut copy = Self::new(tx, &original.source, Self::free_name(tx, name)?, Origin::Manual);
        copy.original = Some(names::arn(&home, &original.name));
        let (db, key, is_local) = (copy.source.db_mut(), given(key), home.scope() == tx.scope());
        admit!(
            tx,
            RESTORE,
            is_local || db.key.is_none() || key.is_some(),
            code::INVALID_PARAMETER_VALUE,
            [KmsKeyId],
            "Must specify new KMS key for cross region encrypted snapshot copy."
        );
        admit!(
            tx,
            RESTORE,
            !T::IS_CLUSTER || db.key.is_some() || key.is_none(),
            code::INVALID_PARAMETER_VALUE,
            [KmsKeyId, SourceDBClusterSnapshotIdentifier],
            "Cannot copy an unencrypted DB cluster snapshot with a KMS key."
        );
        db.key = key.map(|key| usable_key(tx, &key)).transpose()?.or(db.key.take());
        db.option_group.take_if(|_| !is_local);
        let tags = if tags.is_empty() && copies_tags == Some(true) {
            home.tags(&original.name)
        } else {
            TAGS.requested(tx, tags)?
        };
        Ok(tx.create(copy, tags))
    }

    fn delete(tx: &mut Tx, name: &str) -> Result<T::Shown> {
        let snapshot = tx.get::<Self>(name)?;
        admit!(
            tx,
            RESTORE,
            snapshot.origin != Origin::Automated,
            T::SNAPSHOT_STATE,
            [DBSnapshotIdentifier, DBClusterSnapshotIdentifier],
            "Only manual snapshots may be deleted: {name} is automated."
        );
        tx.admit_settled(&snapshot.name, T::SNAPSHOT_STATE)?;
        let shown = snapshot.describe(tx);
        tx.delete::<Self>(name).map(|_| shown)
    }

    fn share(tx: &mut Tx, name: &str, attribute: &str, added: Vec<String>, removed: &[String]) -> Result<Arc<Self>> {
        let mut snapshot = tx.edit::<Self>(name)?;
        ensure!(
            attribute == SHARING,
            code::INVALID_PARAMETER_VALUE,
            [AttributeName],
            "Invalid snapshot attribute {attribute}"
        );
        ensure!(
            snapshot.origin != Origin::Automated,
            code::INVALID_PARAMETER_VALUE,
            [DBSnapshotIdentifier, DBClusterSnapshotIdentifier],
            "The snapshot {name} is automated, and automated snapshots cannot be modified."
        );
        ensure!(
            added.iter().all(|it| !removed.contains(it)),
            code::INVALID_PARAMETER_COMBINATION,
            [ValuesToAdd, ValuesToRemove],
            "A value may not appear in both the add list and remove list."
        );
        if let Some(key) = snapshot.source.db().key.as_ref().filter(|_| !added.is_empty()) {
            admit!(
                tx,
                RESTORE,
                !added.iter().any(|it| it == EVERYONE),
                code::INVALID_PARAMETER_VALUE,
                [ValuesToAdd, StorageEncrypted],
                "Encrypted snapshots cannot be shared publicly."
            );
            admit!(
                tx,
                RESTORE,
                *key != views::KmsKey::managed_arn(tx, "rds"),
                code::INVALID_PARAMETER_VALUE,
                [ValuesToAdd, KmsKeyId],
                "Snapshots that are encrypted with the default KMS key cannot be shared."
            );
        }
        snapshot.shared_with.retain(|account| !removed.contains(account));
        snapshot.shared_with.extend(added);
        tx.admit_quota(
            quota::SNAPSHOT_SHARES,
            snapshot.shared_with.len(),
            code::SHARED_SNAPSHOT_QUOTA_EXCEEDED,
            "The snapshot is shared with the maximum number of accounts.",
        )?;
        Ok(tx.put(snapshot))
    }

    /// The snapshots that other accounts in the region share with this one or with everyone, each with its type.
    fn foreign(cx: &Snapshot) -> Vec<(Snapshot, Arc<Self>, &'static str)> {
        let account = cx.scope().account.to_string();
        let mut found = Vec::new();
        for scope in cx.scopes().filter(|scope| scope.region == cx.region() && *scope != cx.scope()) {
            let home = cx.at(scope.clone());
            for snapshot in home.all::<Self>() {
                if snapshot.shared_with.contains(&account) {
                    found.push((home.clone(), snapshot, "shared"));
                } else if snapshot.shared_with.contains(EVERYONE) {
                    found.push((home.clone(), snapshot, "public"));
                }
            }
        }
        found
    }

    /// The snapshots that a Describe action's plain parameters pick: by name, by database, by type.
    fn picked<'a>(
        cx: &'a Snapshot,
        Listing(paging): &Listing,
        name: Option<String>,
        database: [Option<String>; 2],
        kind: Option<String>,
        included: Included,
    ) -> Result<impl Iterator<Item = (String, T::Shown)> + use<'a, T>> {
        let [source, resource_id] = database.map(given);
        let (home, named) = given(name).map(|name| Self::visible(cx, &name)).transpose()?.unzip();
        let is_of_database = move |it: &Self| {
            source.iter().all(|name| it.source.id().as_str().eq_ignore_ascii_case(name))
                && resource_id.iter().all(|id| it.source.db().stored_id() == id)
        };
        let wants = |other: &str| match other {
            _ if kind.as_deref() == Some(other) => true,
            "shared" => included.shared == Some(true),
            _ => included.public == Some(true),
        };
        let lists_foreign = named.is_none() && (wants("shared") || wants("public"));
        let foreign = if lists_foreign { Self::foreign(cx) } else { Vec::new() };
        // Their keys sort after every name.
        let foreign: BTreeMap<_, _> = foreign
            .into_iter()
            .filter(|(_, it, kind)| wants(kind) && is_of_database(it))
            .map(|(home, it, kind)| {
                (format!("~{}", names::arn(&home, &it.name)), T::show_foreign(it.describe(&home), kind))
            })
            .collect();
        let own = paging
            .named_or_all(cx, named)
            .filter(move |it| is_of_database(it) && (kind.is_none() || it.shown_type() == kind));
        let own = own.map(move |it| (paging::key_of(&*it).into(), it.describe(home.as_ref().unwrap_or(cx))));
        Ok(own.chain(foreign))
    }
}
