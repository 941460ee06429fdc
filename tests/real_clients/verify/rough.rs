//! `verify --rough`.

use anyhow::Result;
use libtest_mimic::Trial;

use super::verify;
use crate::support::{root, test};

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::rough::a_right_stack_reaches_the_same_state", a_right_stack_reaches_the_same_state),
        test("verify::rough::an_injected_fault_is_not_the_stacks", an_injected_fault_is_not_the_stacks),
    ]
}

/// It has times in several forms, and two instances of which either may become the writer.
fn a_right_stack_reaches_the_same_state() -> Result<()> {
    let outcome = verify(&root().join("examples/aurora"), &["--rough", "2", "--orders", "2"])?.succeeds()?;
    outcome.prints("pass rough the same state on 2 bad days")?;
    Ok(())
}

/// The provider reads a new key pair only once, and fails if that lags.
fn an_injected_fault_is_not_the_stacks() -> Result<()> {
    verify(&root().join("examples/machine"), &["--rough", "1"])?.succeeds()?.prints("pass rough")?;
    Ok(())
}
