//! Decides whose doing one incident is.

use std::collections::BTreeSet;

use mocklord_core::store::{Judges, Rule};
use mocklord_terraform::hcl::Block;
use mocklord_terraform::plugin::value::ValueExt;
use mocklord_wire::error::Error;

use super::blame::Accusation;
use super::doubt::{self, Doubts};
use super::{Diagnosis, entry};
use crate::Settings;
use crate::incident::{Cause, Incident, Supplied, mentions};
use crate::referee::Ledger;
use crate::report::{Category, Entry, Fault, Place};
use crate::stack::address::Address;
use crate::stack::{Stack, region};

/// All that bears on whose doing an incident is.
pub struct Case<'a> {
    pub settings: &'a Settings,
    pub stack: &'a Stack,
    pub ledger: &'a Ledger,
    pub doubts: Doubts<'a>,
    /// Whether a provider works in a region that nobody has named.
    pub is_region_open: bool,
}

impl Case<'_> {
    pub fn weigh(&self, incident: &Incident, place: Place, diagnosis: &mut Diagnosis) {
        let address = Address::of_instance(place.address.as_deref().unwrap_or(&incident.type_name));
        let place = self.place_in(&address, None, place);
        let (accusation, error, text) = match &incident.cause {
            Cause::Unjudged(reason) => return self.leave_unjudged(&address, reason.clone(), place, diagnosis),
            Cause::SentElsewhere => {
                self.leave_unjudged(&address, "--allow-endpoints sent it to another server".into(), place, diagnosis);
                return diagnosis.entries.last_mut().into_iter().for_each(|(_, entry)| entry.accepted = true);
            }
            Cause::Assumed(what) => return self.weigh_look_up(what, incident, &address, place, diagnosis),
            Cause::Uses(supplied) => return self.weigh_use(supplied, incident, &address, place, diagnosis),
            Cause::Refused { error, text, .. } => {
                let is_self_contained = self.rule_of(error).is_some_and(|rule| rule.judges == Judges::Values);
                (
                    Accusation {
                        message: error.message(),
                        argument: None,
                        is_self_contained,
                        values: &incident.values,
                    },
                    Some(error),
                    text,
                )
            }
            Cause::Rejected { text, argument, has_called } => {
                let argument = argument.as_deref();
                (
                    Accusation {
                        message: text,
                        argument,
                        is_self_contained: argument.is_some() || !has_called || text.contains(" is required"),
                        values: &incident.values,
                    },
                    None,
                    text,
                )
            }
        };
        if let Some(region) = error.and_then(|error| self.region_of_refused_zone(error, incident)) {
            diagnosis.likely_region.get_or_insert(region);
            return self.leave_unjudged(&address, format!("its region is not known: {text}"), place, diagnosis);
        }
        if let Some(excuse) = self.excuse(incident.number, &address, &accusation, error) {
            return self.leave_unjudged(
                &address,
                format!("{excuse}, so this may not be its fault: {text}"),
                place,
                diagnosis,
            );
        }
        diagnosis.has_stuck_call |= matches!(incident.cause, Cause::Refused { was_retried: true, .. });
        let fault = Fault {
            message: text.clone(),
            code: error.map(|error| error.code().as_str()),
            rule: error.and_then(Error::rule),
            hint: error.and_then(Error::hint).map(str::to_owned),
            places: BTreeSet::new(),
        };
        let place = self.place_in(&address, accusation.culprits().first().copied(), place);
        diagnosis.add_fault(error.map_or_else(|| text.clone(), Error::to_string), fault, place);
    }

    /// Why a refusal is not held against the stack, if it is not.
    fn excuse(
        &self,
        number: usize,
        address: &Address,
        accusation: &Accusation,
        error: Option<&Error>,
    ) -> Option<String> {
        let ledger = self.ledger;
        let is_not_real = |text: &str| ledger.is_unreal(text, number) || ledger.supplies.names.contains(text);
        let given = accusation
            .values
            .members()
            .filter(|(name, value)| *name != "id" && value.texts().into_iter().any(is_not_real));
        let mut in_doubt: BTreeSet<&str> = self.doubts.arguments_of(address);
        in_doubt.extend(given.map(|(name, _)| name));
        if let Some(argument) = accusation.excuse(&in_doubt) {
            return Some(format!("its {argument} depends on something made up or faulty"));
        }
        if self.stack.configuration.declarations(address).is_empty() && accusation.values.text("id").is_none() {
            return Some("its place in the stack is not known".into());
        }
        if self.stack.imported.contains(address) {
            return Some("it is imported, and so exists already".into());
        }
        let error = error?;
        let hint = error.hint().unwrap_or_default();
        if ledger.is_about_unreal(error, number)
            || ledger.supplies.names.iter().any(|name| mentions(error.message(), name) || mentions(hint, name))
        {
            return Some("it meets something made up".into());
        }
        let is_region_guessed =
            self.doubts.arguments_of(&Address::new("", "provider.aws")).contains("region") || self.is_region_open;
        if is_region_guessed && mentions(error.message(), &self.stack.guesser.region)
            || is_region_guessed && error.rule() == Some("zone") && !self.is_region_open
        {
            return Some("its region is a guess".into());
        }
        let is_from_outside =
            |text: &&str| mentions(error.message(), text) && !ledger.is_own(text) && !text.contains(":aws:policy/");
        let names_outsider = accusation.values.texts().iter().any(is_from_outside);
        let is_by_catalog =
            self.rule_of(error).is_some_and(|rule| rule.uses_catalog || rule.judges != Judges::Reference);
        (error.missing().next().is_some() && !is_by_catalog && names_outsider)
            .then(|| "it names something that the account may hold".into())
    }

    fn rule_of(&self, error: &Error) -> Option<Rule> {
        self.settings.services.rule(error.rule()?)
    }

    fn region_of_refused_zone(&self, error: &Error, incident: &Incident) -> Option<String> {
        let zones =
            incident.values.texts().into_iter().filter(|text| self.is_region_open && mentions(error.message(), text));
        let mut regions = zones.filter_map(region::of_zone);
        regions.find(|region| *region != self.stack.fallback_region()).map(str::to_owned)
    }

    /// A look-up that finds nothing is a fault if it is for what the stack's layers are there to create.
    fn weigh_look_up(
        &self,
        what: &str,
        incident: &Incident,
        address: &Address,
        place: Place,
        diagnosis: &mut Diagnosis,
    ) {
        let name = address.to_string();
        let assumption = entry(self.settings, Category::Assumed, name.clone(), what.into(), place.clone());
        let kinds = [&*incident.type_name, incident.type_name.trim_end_matches('s')];
        let is_of_a_layer = kinds.iter().any(|kind| self.stack.types_in_layers.contains(*kind));
        if assumption.accepted || !is_of_a_layer || !self.doubts.arguments_of(address).is_empty() {
            return diagnosis.entries.push((Category::Assumed, assumption));
        }
        let hint = format!("if the account holds it anyway, add this line to mocklord.toml: exists = [{name:?}]");
        let fault =
            Fault { hint: Some(hint), ..Fault::new("the look-up finds nothing in the layers below this stack") };
        diagnosis.add_fault(name, fault, place);
    }

    fn weigh_use(
        &self,
        supplied: &Supplied,
        incident: &Incident,
        address: &Address,
        place: Place,
        diagnosis: &mut Diagnosis,
    ) {
        let name = supplied.entry_name();
        let argument =
            incident.values.members().find(|(_, value)| value.texts().contains(&&*supplied.name)).map(|(name, _)| name);
        let place = self.place_in(address, argument, place);
        let mut assumption = entry(
            self.settings,
            Category::Assumed,
            name.clone(),
            "the stack names it and does not create it".into(),
            place.clone(),
        );
        assumption.is_secret = argument.is_some_and(|name| self.is_sensitive(address, name));
        let Some(error) =
            supplied.refusal.as_ref().filter(|_| !assumption.accepted && !address.name.starts_with("data."))
        else {
            return diagnosis.entries.push((Category::Assumed, assumption));
        };
        let rule = error.rule().unwrap_or_default();
        if self.settings.sandbox.is_lenient || self.settings.sandbox.skipped_rules.iter().any(|skipped| skipped == rule)
        {
            return;
        }
        if self.settings.may_guess || argument.is_some_and(|name| self.doubts.arguments_of(address).contains(name)) {
            return diagnosis
                .entries
                .push((Category::Guessed, Entry { reason: "the account must hold it".into(), ..assumption }));
        }
        let hint = format!(
            "the account must hold this {}; if it does, add this line to mocklord.toml: exists = [{name:?}]",
            supplied.kind.replace('-', " ")
        );
        let fault = Fault {
            message: error.to_string(),
            code: Some(error.code().as_str()),
            rule: Some(rule),
            hint: Some(hint),
            places: BTreeSet::new(),
        };
        diagnosis.undeclared.push(assumption);
        diagnosis.add_fault(name, fault, place);
    }

    /// Whether an argument depends on a variable that is marked as sensitive.
    fn is_sensitive(&self, address: &Address, argument: &str) -> bool {
        let configuration = &self.stack.configuration;
        let is_marked =
            |block: &Block| block.body.value("sensitive").and_then(|it| it.to_json()).is_some_and(|it| it == true);
        let marked = configuration
            .blocks("variable")
            .filter(|(_, _, block)| is_marked(block))
            .map(|(address, ..)| address)
            .collect();
        Doubts::new(configuration, &marked).arguments_of(address).contains(argument)
    }

    fn leave_unjudged(&self, address: &Address, reason: String, place: Place, diagnosis: &mut Diagnosis) {
        diagnosis.unjudged.extend(place.address.clone());
        diagnosis.add_entry(self.settings, Category::Unjudged, address.to_string(), reason, place);
    }

    /// The line of a resource's argument, or else that of the resource.
    fn place_in(&self, address: &Address, argument: Option<&str>, otherwise: Place) -> Place {
        let declarations = self.stack.configuration.declarations(address);
        let of_argument = declarations.iter().rev().find_map(|(source, block)| {
            doubt::arguments(block).find(|it| Some(it.name) == argument).map(|it| (*source, it.start))
        });
        let found = of_argument.or(declarations.first().map(|(source, block)| (*source, block.own_span.start)));
        found.map_or(otherwise.clone(), |(source, start)| source.place(&(start..start), otherwise.address))
    }
}
