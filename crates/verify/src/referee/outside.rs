//! Gets a call past a refusal that is only about something outside the stack, which the real account may well hold.

use std::convert::Infallible;

use mocklord_core::assume::{Adapted, Assumer, Wanted, WhenNamed};
use mocklord_core::store::{Judges, Kind};
use mocklord_engine::cloud::Call;
use mocklord_engine::sandbox::referee::Ruling;
use mocklord_wire::error::Error;

use super::supply::{self, Supplier};
use crate::incident::{Supplied, mentions};

pub fn get_past(supplier: &mut Supplier, call: &Call, error: &Error) -> Option<Ruling> {
    let texts = texts_of(call);
    if let Some(ruling) = texts.iter().find_map(|text| adapt(supplier, text, call, error)) {
        return Some(ruling);
    }
    let services = supplier.services();
    let rule = error.rule().and_then(|name| services.rule(name));
    let missing = error.missing().filter(|named| !supplier.ledger.is_own(&named.reference));
    let missing: Vec<_> = missing.filter_map(|named| Some((services.kind(named.kind)?, &named.reference))).collect();
    let mut is_supplied = false;
    for (kind, reference) in &missing {
        is_supplied |= supply(supplier, call, error, kind, reference).is_some();
    }
    // Another call may have had it supplied since this one was refused.
    let names_supplied = error.missing().any(|named| supplier.has_supplied(&named.reference));
    if is_supplied || (names_supplied && !supplier.still_refuses(call, error)) {
        return Some(Ruling::Retry);
    }
    let rule = rule.filter(|rule| rule.judges == Judges::Reference)?;
    let mut is_noted = false;
    for (kind, reference) in missing.into_iter().filter(|(kind, _)| kind.prefix.is_none()) {
        // Without the rule, the call's other references of this kind go unchecked too.
        let names_it = |text: &&String| *text == reference || (text.starts_with("arn:") && mentions(text, reference));
        let named = texts.iter().filter(|text| names_it(text) || kind.id_in(text).is_some());
        for text in named.filter(|text| !supplier.ledger.is_own(text)).collect::<Vec<_>>() {
            note(supplier, kind, text, None);
            is_noted = true;
        }
    }
    is_noted.then_some(Ruling::Waive(rule.name))
}

/// Has a supplied resource suit the call, if the text names one.
fn adapt(supplier: &mut Supplier, text: &str, call: &Call, error: &Error) -> Option<Ruling> {
    let adapt = supplier.ledger.supplies.kind_of(text)?.assumption?.adapt?;
    match adapt(supplier, text, call.fields(), error)? {
        Adapted::Changed => Some(Ruling::Retry),
        Adapted::BeyondRule => error.rule().map(Ruling::Waive),
    }
}

/// Creates what a refused call names, if its kind can be made from that.
fn supply(supplier: &mut Supplier, call: &Call, error: &Error, kind: &'static Kind, reference: &str) -> Option<()> {
    let refusal = match kind.assumption?.when_named {
        WhenNamed::Refuse => return None,
        WhenNamed::Assume => None,
        WhenNamed::Demand(rule) => Some(error.clone().with_rule(rule.name)),
    };
    // A read of a name is how a provider finds out that it is free. And another service's refusal is waived instead.
    let is_own_service = kind.name.split(':').next() == Some(call.service.model.name);
    let is_by_name = call.action.is_write() && (is_own_service || refusal.is_some()) && !reference.contains(':');
    let is_by_id = supply::kind_of_id(supplier.services(), reference).is_some_and(|of_id| of_id.name == kind.name);
    let can_be_made = if kind.prefix.is_some() && !kind.is_called_by_name { is_by_id } else { is_by_name && !is_by_id };
    (can_be_made && supplier.assume(kind.name, reference, &Wanted::default()))
        .then(|| note(supplier, kind, reference, refusal))
}

/// What is made up is listed as such already.
fn note(supplier: &mut Supplier, kind: &Kind, name: &str, refusal: Option<Error>) {
    let supplied = Supplied { kind: kind.label(), name: name.into(), refusal };
    if !supplier.ledger.made_up.contains(name) && !supplier.ledger.named.contains(&supplied) {
        supplier.ledger.named.push(supplied);
    }
}

fn texts_of(call: &Call) -> Vec<String> {
    let mut texts = Vec::new();
    let Ok(()) = call.fields().try_each(&mut |fields| {
        fields.iter().try_for_each(|(_, value)| {
            value.try_each(&mut |element| {
                texts.extend(element.as_text().filter(|text| !text.is_empty()).map(str::to_owned));
                Ok::<(), Infallible>(())
            })
        })
    });
    texts
}
