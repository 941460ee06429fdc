//! How a secret is made for a stack that looks one up.

use mocklord_core::assume::{Assumption, Finds, LookUp, WhenNamed, json};

/// Most secrets that stacks read are a database's credentials.
const VALUE: &str = r#"{"username":"assumed","password":"Assumed-Password-1"}"#;

pub static SECRET: Assumption = Assumption::new(
    |assumer, name, _| assumer.call("secretsmanager:CreateSecret", json!({"Name": name, "SecretString": VALUE})),
    WhenNamed::Refuse,
    &[
        LookUp::new("aws_secretsmanager_secret", "a secret", Finds::ByName("name")),
        LookUp::new("aws_secretsmanager_secret_version", "a secret, with a made-up value", Finds::ByName("secret_id")),
    ],
);
