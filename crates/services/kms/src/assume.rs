//! How a key is made for a stack that looks one up.

use mocklord_core::assume::{Answer, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;

use crate::key::Key;

pub static KEY: Assumption = Assumption::new(
    |assumer, id, _| assumer.create(Key::KIND, id, "kms:CreateKey", json!({})),
    WhenNamed::Refuse,
    &[
        LookUp::new("aws_kms_key", "a KMS key", Finds::Otherwise(|assumer, wanted| look_up(assumer, wanted, "key_id"))),
        LookUp::new("aws_kms_alias", "a KMS key", Finds::Otherwise(|assumer, wanted| look_up(assumer, wanted, "name"))),
    ],
);

fn look_up(assumer: &mut dyn Assumer, wanted: &Wanted, argument: &str) -> Option<Answer> {
    let id = Entropy::keyed(&[&wanted.key]).uuid().to_string();
    assumer.assume(Key::KIND.name, &id, wanted);
    let Some(alias) = wanted.text(argument).filter(|reference| reference.starts_with("alias/")) else {
        return Some(Answer::ReadBy(json!({argument: id})));
    };
    // This fails if another look-up has had the alias made.
    let _ = assumer.call("kms:CreateAlias", json!({"AliasName": alias, "TargetKeyId": id}));
    Some(Answer::ReadBy(json!({argument: alias})))
}
