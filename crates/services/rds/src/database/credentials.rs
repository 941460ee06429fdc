//! The master user and the first database. A password is checked and then forgotten.

use mocklord_secretsmanager::{self as secretsmanager, ManagedSecret, SecretId};

use super::{Engine, Settings, usable_key};
use crate::prelude::*;
use crate::rules::CREDENTIALS;

const SECRET: &str = "secret";
const SHORTEST_PASSWORD: usize = 8;
/// Words of SQL that every engine keeps for itself, and RDS's own user and database.
const RESERVED: &[&str] = &[
    "all", "and", "check", "column", "create", "database", "default", "desc", "distinct", "from", "grant", "group",
    "having", "not", "null", "order", "rdsadmin", "select", "table", "union", "unique", "where", "with",
];

#[derive(Debug, Clone, Default)]
pub struct Master {
    pub user: Option<String>,
    pub secret: Option<Secret>,
}

/// Where RDS keeps a password that it manages.
#[derive(Debug, Clone)]
pub struct Secret {
    pub id: SecretId,
    arn: String,
    key: String,
}

impl Master {
    pub fn shown_secret<T: Db>(&self, cx: &Snapshot, database: &Id<T>) -> Option<api::MasterUserSecret> {
        self.secret.clone().map(|secret| api::MasterUserSecret {
            secret_arn: Some(secret.arn),
            secret_status: Some(cx.state_of_part(database, SECRET, "active".into())),
            kms_key_id: Some(secret.key),
        })
    }

    /// Begins the transition of a secret that a call has created or rotated, given whether there was one before.
    pub fn begin_secret<T: Db>(&self, tx: &mut Tx, database: &Id<T>, existed: bool, rotates: Option<bool>) {
        if self.secret.is_some() && (!existed || rotates == Some(true)) {
            tx.begin_part(database, SECRET, if existed { "rotating" } else { "creating" });
        }
    }

    pub fn delete_secret(&self, tx: &mut Tx) -> Result<()> {
        self.secret.iter().try_for_each(|secret| secretsmanager::delete_managed_secret(tx, &secret.id))
    }
}

/// What an engine allows. Where the API reference is stricter than AWS is, these are the wider limits.
struct Limits {
    user: usize,
    password: usize,
    name: usize,
    reserved_users: &'static [&'static str],
    reserved_names: &'static [&'static str],
}

impl Limits {
    fn of(engine: &Engine) -> Self {
        let widest = Self { user: 128, password: 255, name: 64, reserved_users: &[], reserved_names: &[] };
        match engine.dialect() {
            Some(EngineKind::Postgres) => Self {
                user: 63,
                password: if engine.is_aurora() { 99 } else { 128 },
                name: 63,
                reserved_users: &["admin", "public", "rds_superuser", "rdsrepladmin", "user"],
                reserved_names: &["db", "template0", "template1", "user"],
            },
            Some(EngineKind::Mysql) => Self {
                user: 32,
                password: 41,
                reserved_names: &["information_schema", "mysql", "performance_schema"],
                ..widest
            },
            Some(EngineKind::Oracle) => Self {
                user: 30,
                password: 30,
                name: 8,
                reserved_users: &["sys", "system", "user"],
                reserved_names: &["null"],
            },
            Some(EngineKind::SqlServer) => {
                Self { password: 128, reserved_users: &["public", "rdsa", "user"], ..widest }
            }
            Some(EngineKind::Db2) => Self { user: 16, name: 8, ..widest },
            _ => widest,
        }
    }
}

fn is_reserved(word: &str, more: &[&str]) -> bool {
    RESERVED.iter().chain(more).any(|reserved| reserved.eq_ignore_ascii_case(word))
}

fn is_word(text: &str, longest: usize) -> bool {
    names::starts_with_letter(text) && is_made_of(text, "_") && text.len() <= longest
}

impl Database {
    /// Takes the user and the database name of a database that starts empty.
    pub fn initialise<T: Db>(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        let limits = Limits::of(&self.engine);
        if self.engine.name != "neptune" {
            let user = settings.master_username.as_deref().unwrap_or_default();
            admit!(
                cx,
                CREDENTIALS,
                !user.is_empty(),
                code::INVALID_PARAMETER_VALUE,
                [MasterUsername],
                "The parameter MasterUsername must be provided and must not be blank."
            );
            admit!(
                cx,
                CREDENTIALS,
                is_word(user, limits.user),
                code::INVALID_PARAMETER_VALUE,
                [MasterUsername, Engine],
                "Invalid master user name: MasterUsername {user}"
            );
            admit!(
                cx,
                CREDENTIALS,
                !is_reserved(user, limits.reserved_users),
                code::INVALID_PARAMETER_VALUE,
                [MasterUsername, Engine],
                "MasterUsername {user} cannot be used as it is a reserved word used by the engine"
            );
            let has_password =
                settings.master_user_password.is_some() || settings.manage_master_user_password == Some(true);
            admit!(
                cx,
                CREDENTIALS,
                has_password,
                code::INVALID_PARAMETER_VALUE,
                [MasterUserPassword, ManageMasterUserPassword],
                "Invalid master password. The parameter MasterUserPassword must be provided and must not be blank."
            );
        }
        self.master.user.clone_from(&settings.master_username);
        if let Some(name) = &settings.db_name {
            self.admit_name(cx, if T::IS_CLUSTER { "DatabaseName" } else { "DBName" }, name, &limits)?;
        }
        self.name = match self.engine.kind() {
            Some(EngineKind::Oracle) => Some(settings.db_name.as_deref().unwrap_or("ORCL").to_uppercase()),
            _ => settings.db_name.clone(),
        };
        Ok(())
    }

    fn admit_name(&self, cx: &Snapshot, parameter: &str, name: &str, limits: &Limits) -> Result<()> {
        admit!(
            cx,
            CREDENTIALS,
            self.engine.kind() != Some(EngineKind::SqlServer),
            code::INVALID_PARAMETER_VALUE,
            [About::parameter(parameter), Engine],
            "{parameter} must be null for engine: {}",
            self.engine.name
        );
        admit!(
            cx,
            CREDENTIALS,
            name.len() <= limits.name,
            code::INVALID_PARAMETER_VALUE,
            [About::parameter(parameter), Engine],
            "{parameter} {name} must not be longer than {} characters.",
            limits.name
        );
        admit!(
            cx,
            CREDENTIALS,
            is_word(name, limits.name),
            code::INVALID_PARAMETER_VALUE,
            [About::parameter(parameter), Engine],
            "{parameter} must begin with a letter and contain only alphanumeric characters."
        );
        admit!(
            cx,
            CREDENTIALS,
            !is_reserved(name, limits.reserved_names),
            code::INVALID_PARAMETER_VALUE,
            [About::parameter(parameter), Engine],
            "{parameter} {name} cannot be used. It is a reserved word for this engine"
        );
        Ok(())
    }

    /// Checks a new password, or starts, stops or rotates a managed one.
    pub(super) fn set_password<T: Db>(&mut self, tx: &mut Tx, settings: &Settings, arn: &str) -> Result<()> {
        let is_managed = settings.manage_master_user_password.unwrap_or(self.master.secret.is_some());
        let (password, key) = (&settings.master_user_password, &settings.master_user_secret_kms_key_id);
        if let Some(password) = password {
            admit!(
                tx,
                CREDENTIALS,
                !is_managed,
                code::INVALID_PARAMETER_VALUE,
                [ManageMasterUserPassword],
                "MasterUserPassword and ManageMasterUserPassword are mutually exclusive. Specify only one of these parameters."
            );
            self.admit_password(tx, &password.0)?;
        }
        let is_key_unused = self.is_new() && key.is_some() && !is_managed;
        admit!(
            tx,
            CREDENTIALS,
            !is_key_unused,
            code::INVALID_PARAMETER_VALUE,
            [ManageMasterUserPassword, MasterUserSecretKmsKeyId],
            "A ManageMasterUserPassword value is required when MasterUserSecretKmsKeyId is specified."
        );
        if let (Some(secret), Some(key)) = (self.master.secret.as_ref().filter(|_| is_managed), key) {
            let arn = |key: &str| tx.view::<views::KmsKey>(key).map(|key| key.arn);
            admit!(
                tx,
                CREDENTIALS,
                arn(key).zip(arn(&secret.key)).is_none_or(|(new, old)| new == old),
                code::INVALID_PARAMETER_VALUE,
                [MasterUserSecretKmsKeyId],
                "You can't change the KMS key of a master user secret that RDS already manages."
            );
        }
        let rotates = settings.rotate_master_user_password == Some(true);
        match (&self.master.secret, is_managed) {
            (None, true) => self.master.secret = Some(self.new_secret::<T>(tx, key.as_deref(), arn)?),
            (Some(secret), true) if rotates => secretsmanager::rotate_managed_secret(tx, &secret.id)?,
            (Some(_), false) => {
                admit!(
                    tx,
                    CREDENTIALS,
                    password.is_some(),
                    code::INVALID_PARAMETER_COMBINATION,
                    [MasterUserPassword, ManageMasterUserPassword],
                    "MasterUserPassword must be provided when ManageMasterUserPassword is set to false."
                );
                self.master.delete_secret(tx)?;
                self.master.secret = None;
            }
            _ => admit!(
                tx,
                CREDENTIALS,
                !rotates,
                code::INVALID_PARAMETER_COMBINATION,
                [RotateMasterUserPassword],
                "You can't rotate the master user password unless RDS manages it."
            ),
        }
        Ok(())
    }

    fn admit_password(&self, cx: &Snapshot, password: &str) -> Result<()> {
        const START: &str = "The parameter MasterUserPassword is not a valid password";
        let (length, longest) = (password.chars().count(), Limits::of(&self.engine).password);
        admit!(
            cx,
            CREDENTIALS,
            length >= SHORTEST_PASSWORD,
            code::INVALID_PARAMETER_VALUE,
            [MasterUserPassword],
            "{START} because it is shorter than {SHORTEST_PASSWORD} characters."
        );
        admit!(
            cx,
            CREDENTIALS,
            length <= longest,
            code::INVALID_PARAMETER_VALUE,
            [MasterUserPassword, Engine],
            "{START} because it is longer than {longest} characters."
        );
        let is_printable = password.chars().all(|c| c.is_ascii_graphic() && !"/@\"".contains(c));
        admit!(
            cx,
            CREDENTIALS,
            is_printable,
            code::INVALID_PARAMETER_VALUE,
            [MasterUserPassword],
            "{START}. Only printable ASCII characters besides '/', '@', '\"', ' ' may be used."
        );
        let upsets_oracle = self.engine.kind() == Some(EngineKind::Oracle) && password.contains(['&', '\'']);
        admit!(
            cx,
            CREDENTIALS,
            !upsets_oracle,
            code::INVALID_PARAMETER_VALUE,
            [MasterUserPassword, Engine],
            "{START}. For Oracle it can't include an ampersand or a single quote."
        );
        Ok(())
    }

    fn new_secret<T: Db>(&self, tx: &mut Tx, key: Option<&str>, owner: &str) -> Result<Secret> {
        let key =
            key.map_or_else(|| Ok(views::KmsKey::managed_arn(tx, "secretsmanager")), |key| usable_key(tx, key))?;
        let wanted = ManagedSecret {
            service: "rds",
            name: format!("rds!{}-{}", T::KIND.type_name(), tx.generate("master-secret", |entropy| entropy.uuid())?),
            description: format!("The secret associated with the primary RDS DB {}: {owner}", T::NOUN.to_lowercase()),
            user: self.master.user.as_deref().unwrap_or_default(),
            key: &key,
            owner_tag: (
                if T::IS_CLUSTER { "aws:rds:primaryDBClusterArn" } else { "aws:rds:primaryDBInstanceArn" },
                owner,
            ),
        };
        let (id, arn) = secretsmanager::create_managed_secret(tx, wanted)?;
        Ok(Secret { id, arn, key })
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_managed_password_ends_only_with_a_new_one() {
        let aws = Aws::start();
        aws.ok("CreateDBInstance", instance(json!({"MasterUserPassword": "", "ManageMasterUserPassword": true})));
        let stop = json!({"DBInstanceIdentifier": "app", "ManageMasterUserPassword": false});
        aws.refused("ModifyDBInstance", stop.clone(), "InvalidParameterCombination");
        aws.ok("ModifyDBInstance", with(stop, json!({"MasterUserPassword": "long-enough"})));
        assert_eq!(aws.db_instance("app")["MasterUserSecret"], Json::Null);
    }
}
