//! `verify --rough`.

use anyhow::Result;
use libtest_mimic::Trial;

use super::verify;
use crate::support::{root, test};

pub fn tests() -> Vec<Trial> {
    vec![test("verify::rough::a_right_stack_reaches_the_same_state", a_right_stack_reaches_the_same_state)]
}

fn a_right_stack_reaches_the_same_state() -> Result<()> {
    let outcome = verify(&root().join("examples/database"), &["--rough", "2"])?.succeeds()?;
    outcome.prints("pass rough the same state on 2 bad days")?;
    Ok(())
}
