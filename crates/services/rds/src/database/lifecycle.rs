//! The steps in the life of an instance or a cluster.

use super::Settings;
use crate::automated_backup::AutomatedBackup;
use crate::event::Happening;
use crate::option_group::OptionGroup;
use crate::parameter_group::ParameterGroup;
use crate::prelude::*;
use crate::snapshot::DbSnapshot;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Available,
    Stopped,
}

impl State {
    pub fn name(self) -> String {
        if self == Self::Stopped { "stopped" } else { "available" }.into()
    }
}

impl Database {
    /// A name that is free for a new or renamed database.
    pub fn free_name<T: Db>(cx: &Snapshot, name: &str) -> Result<Id<T>> {
        let id = names::identifier(cx, &format!("DB{}Identifier", T::NOUN), name, names::HOST_LABEL)?;
        ensure!(
            cx.find::<T>(&id).is_none(),
            T::EXISTS,
            [id.conflict()],
            "DB {} already exists",
            T::NOUN.to_lowercase()
        );
        Ok(id)
    }

    pub fn ensure_available<T: Db>(cx: &Snapshot, record: &T) -> Result<()> {
        ensure!(
            record.db().state == State::Available,
            T::INVALID_STATE,
            [record.id().conflict()],
            "{} {} is not in available state.",
            T::NOUN,
            record.id()
        );
        cx.admit_settled(record.id(), T::INVALID_STATE)
    }

    pub fn start<T: Db>(cx: &Snapshot, record: &mut T) -> Result<()> {
        cx.admit_settled(record.id(), T::INVALID_STATE)?;
        ensure!(
            record.db().state == State::Stopped,
            T::INVALID_STATE,
            [record.id().conflict()],
            "{} {} is not stopped, it cannot be started.",
            T::NOUN,
            record.id()
        );
        record.db_mut().state = State::Available;
        record.db_mut().history.note(cx, Happening::Started);
        Ok(())
    }

    pub fn stop<T: Db>(cx: &Snapshot, record: &mut T) -> Result<()> {
        Self::ensure_available(cx, record)?;
        record.db_mut().state = State::Stopped;
        record.db_mut().history.note(cx, Happening::Stopped);
        Ok(())
    }

    /// Does what applied settings need outside the record, and stores it.
    pub fn save<T: Db>(tx: &mut Tx, mut record: T, settings: &Settings) -> Result<Arc<T>> {
        let arn = names::arn(tx, record.id());
        let db = record.db_mut();
        db.set_password::<T>(tx, settings, &arn)?;
        if !db.is_new() {
            db.history.note_changes(tx, settings);
        }
        if db.is_new() {
            // Retained backups keep the ID of a database that is gone.
            let id = names::resource_id(tx, T::KIND.type_name(), |cx, id| {
                cx.find_by(T::BY_RESOURCE_ID, id).is_none()
                    && cx.find_by(T::AUTOMATED, id).is_none()
                    && AutomatedBackup::identified(cx, id).is_err()
            })?;
            db.resource_id = Some(id);
        }
        store_if_default(tx, db.network.group_name(), crate::subnet_group::named);
        db.parameter_group.iter().for_each(|name| store_if_default(tx, name, ParameterGroup::<T>::named));
        db.option_group.iter().for_each(|group| store_if_default(tx, group.as_str(), OptionGroup::named));
        Ok(tx.put(record))
    }

    /// Deletes the record, its secret, and unless they are to be retained its automated snapshots.
    pub fn remove<T: Db>(tx: &mut Tx, id: &Id<T>, retains_backups: bool) -> Result<()> {
        let record = tx.delete::<T>(id)?;
        record.db().master.delete_secret(tx)?;
        if retains_backups { Ok(()) } else { DbSnapshot::<T>::delete_automated(tx, record.db().stored_id()) }
    }

    /// When what is pending takes effect by itself.
    pub fn next_maintenance(&self, now: Timestamp) -> Option<Timestamp> {
        (self.pending != Settings::default()).then(|| self.windows.next_maintenance(now))
    }
}

/// A default group is listed once a database has used it.
fn store_if_default<G: Resource>(tx: &mut Tx, name: &str, named: fn(&Snapshot, &str) -> Result<Arc<G>>) {
    if let (None, Ok(group)) = (tx.find::<G>(name), named(tx, name)) {
        tx.put(Arc::unwrap_or_clone(group));
    }
}

/// Applies a modification to the record, and gives the settings that took effect. Without `at_once`, those that would
/// interrupt the database are checked and left pending; with it, all that were pending take effect too.
pub fn modified<T: Db>(cx: &Snapshot, record: &mut T, mut settings: Settings, at_once: bool) -> Result<Settings> {
    Database::ensure_available(cx, record)?;
    admit!(
        cx,
        rules::CREDENTIALS,
        at_once || settings.rotate_master_user_password != Some(true),
        code::INVALID_PARAMETER_COMBINATION,
        [ApplyImmediately, RotateMasterUserPassword],
        "You must apply the change immediately when rotating the master user password."
    );
    settings.new_identifier.take_if(|name| name.eq_ignore_ascii_case(record.id().as_str()));
    settings.new_identifier.iter().try_for_each(|name| Database::free_name::<T>(cx, name).map(drop))?;
    let db = record.db_mut();
    let mut pending = std::mem::take(&mut db.pending);
    settings.defer(db, &mut pending);
    let mut everything = settings.clone();
    pending.clone().defer(db, &mut everything);
    if at_once {
        db.apply::<T>(cx, &everything)?;
        return Ok(everything);
    }
    db.clone().apply::<T>(cx, &everything)?;
    db.apply::<T>(cx, &settings)?;
    db.pending = pending;
    Ok(settings)
}

/// Moves a stored database to a new name, with its tags. What links to it has to follow in `relink`.
pub fn rename<T: Db>(tx: &mut Tx, old: &Id<T>, name: &str, relink: impl FnOnce(&mut Tx, &Id<T>)) -> Result<Arc<T>> {
    let mut record = tx.edit::<T>(old)?;
    *record.id_mut() = Database::free_name(tx, name)?;
    relink(tx, record.id());
    let tags = tx.tags(old);
    tx.delete::<T>(old)?;
    Ok(tx.create(record, tags))
}

/// Refuses to delete a protected database, and takes the final snapshot that the request names.
pub fn final_snapshot<T: Db>(tx: &mut Tx, record: &T, skip: Option<bool>, name: Option<String>) -> Result<()> {
    tx.admit_past(record.id(), "deleting", T::INVALID_STATE)?;
    let noun = if T::IS_CLUSTER { "Cluster" } else { "DB Instance" };
    ensure!(
        !record.db().is_protected,
        code::INVALID_PARAMETER_COMBINATION,
        [DeletionProtection],
        "Cannot delete protected {noun}, please disable deletion protection and try again."
    );
    let (parameter, skips) = ("FinalDBSnapshotIdentifier", skip == Some(true));
    let Some(name) = name else {
        admit!(
            tx,
            rules::FINAL_SNAPSHOT,
            skips,
            code::INVALID_PARAMETER_COMBINATION,
            [About::parameter(parameter), SkipFinalSnapshot],
            "{parameter} is required unless SkipFinalSnapshot is specified."
        );
        return Ok(());
    };
    admit!(
        tx,
        rules::FINAL_SNAPSHOT,
        !skips,
        code::INVALID_PARAMETER_COMBINATION,
        [About::parameter(parameter), SkipFinalSnapshot],
        "{parameter} cannot be specified when SkipFinalSnapshot is true."
    );
    if skips {
        return Ok(());
    }
    tx.admit_past(record.id(), "creating", T::INVALID_STATE)?;
    DbSnapshot::take_final(tx, record, &name)
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_resource_id_is_not_drawn_twice_after_a_reseed() {
        let aws = Aws::start();
        let create = || {
            assert_eq!(aws.control("seed?a=7", "").status, 200);
            aws.ok("CreateDBInstance", instance(json!({})))["DBInstance"]["DbiResourceId"].take()
        };
        let renamed = create();
        aws.ok(
            "ModifyDBInstance",
            json!({"DBInstanceIdentifier": "app", "NewDBInstanceIdentifier": "old", "ApplyImmediately": true}),
        );
        let retained = create();
        aws.ok(
            "DeleteDBInstance",
            json!({"DBInstanceIdentifier": "app", "SkipFinalSnapshot": true, "DeleteAutomatedBackups": false}),
        );
        assert_ne!(renamed, retained);
        assert!(![renamed, retained].contains(&create()));
    }
}
