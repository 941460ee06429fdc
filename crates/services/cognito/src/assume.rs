//! How a user pool is made for a stack that takes one from outside.

use mocklord_core::assume::{Adapted, Answer, Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::store::Values;

use super::{pool, rules};

/// Its real schema, scopes, providers and tier are not known, so what rests on those is not judged.
pub static POOL: Assumption = Assumption::new(
    make,
    WhenNamed::Assume,
    &[
        LookUp::new("aws_cognito_user_pool", "a user pool", Finds::ByName("user_pool_id")),
        LookUp::new("aws_cognito_user_pools", "a user pool", Finds::Otherwise(by_name)),
    ],
)
.adapting(|_, _, _, error| (error.rule() == Some(rules::FIT.name)).then_some(Adapted::BeyondRule));

fn make(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
    let pool = json!({"PoolName": wanted.text("name").unwrap_or(id)});
    assumer.call_with("cognito-idp:CreateUserPool", pool, Values::from([("id".to_owned(), id.to_owned())]))
}

fn by_name(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let cx = assumer.snapshot();
    let id = pool::new_id(cx.region(), &mut Entropy::keyed(&[&wanted.key]));
    assumer.assume(known::USER_POOL.name, &id, wanted);
    assumer.note_made_up(&id);
    Some(Answer::Known(json!({"arns": [known::USER_POOL.arn.fill(cx.scope(), &id)], "ids": [id]})))
}

pub fn unprotect(assumer: &mut dyn Assumer, id: &str) -> Result<()> {
    assumer.call("cognito-idp:UpdateUserPool", json!({"UserPoolId": id, "DeletionProtection": "INACTIVE"}))
}
