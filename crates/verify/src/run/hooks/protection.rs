//! Deletion protection guards a real deployment, and would only keep the copy's destruction from being tried.

use mocklord_core::scope::Scope;
use mocklord_engine::sandbox::Sandbox;

use super::Ledger;
use super::supply::Supplier;

pub fn lift_protection(sandbox: &Sandbox) {
    for item in sandbox.owned() {
        let unprotect = sandbox.cloud.services.kind(&item.kind).and_then(|kind| kind.unprotect);
        let (Some(unprotect), Ok(account)) = (unprotect, item.account.parse()) else { continue };
        let region = if item.region == Scope::NO_REGION { Scope::DEFAULT_REGION } else { &item.region };
        // If this fails, so does the destroy, with the reason.
        let _ = unprotect(&mut Supplier::new(sandbox, Scope::new(account, region), &mut Ledger::default()), &item.id);
    }
}
