//! Gets a call past a refusal that is only about something outside the stack, which the real account may well hold.

use mocklord_core::arn::Arn;
use mocklord_core::assume::{Adapted, Assumer, Wanted, WhenNamed};
use mocklord_core::store::{Judges, Kind};
use mocklord_engine::cloud::Call;
use mocklord_engine::sandbox::hooks::Decision;
use mocklord_wire::error::Error;

use super::evidence::Values;
use super::refusal;
use super::supply::Supplier;
use crate::stand_in::kind_of_id;
use crate::text::{mentions, names_in};
use crate::trace::{Origin, Refusal, Supplied};

pub fn get_past(supplier: &mut Supplier, call: &Call, error: &Error) -> Option<Decision> {
    let values = Values::of(call);
    if let Some(decision) = values.all().find_map(|text| adapt(supplier, text, call, error)) {
        return Some(decision);
    }
    let services = supplier.services();
    let missing = error.missing().filter_map(|named| Some((services.kind(named.kind)?, &named.reference)));
    let missing: Vec<_> = missing.filter(|(kind, reference)| !is_own(supplier, kind, reference)).collect();
    let mut is_supplied = false;
    for (kind, reference) in &missing {
        is_supplied |= supply(supplier, call, error, kind, reference).is_some();
    }
    // Another call may have had it supplied since this one was refused.
    let has_been_supplied = missing.iter().any(|(kind, id)| supplier.ledger.supplies.has(kind, id));
    if is_supplied || (has_been_supplied && !supplier.still_refuses(call, error)) {
        return Some(Decision::Retry);
    }
    let rule = error.rule().and_then(|name| services.rule(name)).filter(|rule| rule.judges == Judges::Reference)?;
    let mut is_noted = false;
    for (kind, reference) in missing.into_iter().filter(|(kind, _)| kind.prefix.is_none()) {
        let arns = || values.all().filter(|text| Arn::parse(text).is_some());
        let written = arns().find(|arn| mentions(arn, reference)).unwrap_or(reference);
        // Without the rule, the call's other references of this kind go unchecked too.
        let others = arns().filter(|arn| kind.id_in(arn).is_some());
        let outsiders = [written].into_iter().chain(others).filter(|text| !is_own(supplier, kind, text));
        for text in Vec::from_iter(outsiders) {
            note(supplier, kind, text, None);
            is_noted = true;
        }
    }
    is_noted.then_some(Decision::Waive(rule.name))
}

/// Whether the stack creates what a name or an ARN stands for. An ARN of another account or region never is that.
fn is_own(supplier: &Supplier, kind: &Kind, reference: &str) -> bool {
    let is_elsewhere = kind.id_in(reference).is_some() && supplier.snapshot().local_id(kind, reference).is_none();
    let mut origins =
        names_in(reference).into_iter().filter_map(|name| supplier.ledger.provenance.of(kind.name, &name));
    !is_elsewhere && origins.any(|origin| matches!(origin, Origin::Own | Origin::Remains))
}

/// Has a supplied resource suit the call, if the text names one.
fn adapt(supplier: &mut Supplier, text: &str, call: &Call, error: &Error) -> Option<Decision> {
    let adapt = supplier.ledger.supplies.kind_of(text)?.assumption?.adapt?;
    match adapt(supplier, text, call.fields(), error)? {
        Adapted::Changed => Some(Decision::Retry),
        Adapted::BeyondRule => error.rule().map(Decision::Waive),
    }
}

/// Creates what a refused call names, if its kind can be made from that.
fn supply(supplier: &mut Supplier, call: &Call, error: &Error, kind: &'static Kind, reference: &str) -> Option<()> {
    let rule = match kind.assumption?.when_named {
        WhenNamed::Refuse => return None,
        WhenNamed::Assume => None,
        WhenNamed::Demand(rule) => Some(rule),
    };
    // A read of a name is how a provider finds out that it is free. And another service's refusal is waived instead.
    let is_own_service = kind.name.split(':').next() == Some(call.service.model.name);
    let is_by_name = call.action.is_write() && (is_own_service || rule.is_some()) && !reference.starts_with("arn:");
    let is_by_id = kind_of_id(supplier.services(), reference).is_some_and(|of_id| of_id.name == kind.name);
    let can_be_made = if kind.prefix.is_some() && !kind.is_called_by_name { is_by_id } else { is_by_name && !is_by_id };
    let is_stand_in = supplier.ledger.provenance.of(kind.name, reference) == Some(Origin::StandIn);
    (can_be_made && supplier.assume(kind.name, reference, &Wanted::default())).then_some(())?;
    if !is_stand_in && rule.is_none_or(|rule| supplier.snapshot().enforces(rule)) {
        let demand = rule.map(|rule| refusal(&error.clone().with_rule(rule.name), error.to_string()));
        note(supplier, kind, reference, demand);
    }
    Some(())
}

/// What is made up, or is a stand-in's, is listed as such already. What a state names is no assumption.
fn note(supplier: &mut Supplier, kind: &Kind, name: &str, refusal: Option<Refusal>) {
    let ledger = &mut *supplier.ledger;
    let is_stand_in = names_in(name).iter().any(|id| ledger.provenance.of(kind.name, id) == Some(Origin::StandIn));
    let supplied = Supplied { kind: kind.label().into(), name: name.into(), refusal };
    let is_deployed = ledger.deployed.named.contains(&name.to_lowercase());
    if !is_stand_in && !is_deployed && !ledger.provenance.is_made_up(name) && !ledger.named.contains(&supplied) {
        ledger.named.push(supplied);
    }
}
