//! Sorts what went wrong in a command into faults, assumptions, and what cannot be judged.

mod blame;
mod doubt;
mod repair;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mocklord_terraform::hcl::Block;
use mocklord_terraform::output::{Diagnostic, Output};
use mocklord_terraform::plugin::value::ValueExt;
use mocklord_wire::error::Error;

use self::blame::{Accusation, SELF_CONTAINED};
use self::doubt::Doubts;
use self::repair::Triage;
use crate::Settings;
use crate::incident::{self, Cause, Incident, Supplied, mentions};
use crate::judge::Court;
use crate::referee::{self, Ledger};
use crate::report::{Category, Entry, Fault, Finding, Place, Verdict, counted};
use crate::settings::is_among;
use crate::stack::address::Address;
use crate::stack::{Stack, region};

/// The findings of one check, which may take several tries.
#[derive(Default)]
pub struct Diagnosis {
    /// By their cause.
    pub faults: BTreeMap<String, Fault>,
    pub entries: Vec<(Category, Entry)>,
    /// The instances that were not judged.
    pub unjudged: BTreeSet<String>,
    /// Why the latest try did not reach its end, unless that was a fault.
    pub stop: Option<Finding>,
    /// The region of a zone that was refused, while nobody has named a region.
    pub likely_region: Option<String>,
    /// What the account would have to hold, and the user has not declared.
    pub undeclared: Vec<Entry>,
    has_stuck_call: bool,
}

impl Diagnosis {
    /// Adds what one try showed. Returns whether the copy was repaired, so that another try would get further.
    pub fn add(
        &mut self,
        settings: &Settings,
        stack: &mut Stack,
        court: &Court,
        output: &Output,
        since: usize,
    ) -> Result<bool> {
        let incidents = located(&court.referee.ledger().incidents, output, since, &mut stack.places);
        for (incident, place) in &incidents {
            // Nothing is known of a key pair or an image that could bear on what depends on its user.
            let is_harmless = matches!(&incident.cause, Cause::Uses(supplied) if supplied.refusal.is_some());
            stack.uncertain.extend(place.address.as_deref().filter(|_| !is_harmless).map(Address::of_instance));
        }
        let is_region_open = court.findings().has_used_fallback_region;
        let ledger = court.referee.ledger();
        let case = Case {
            settings,
            stack,
            ledger: &ledger,
            doubts: Doubts::new(&stack.configuration, &stack.uncertain),
            is_region_open,
        };
        incidents.into_iter().for_each(|(incident, place)| case.weigh(&incident, place, self));
        drop(ledger);
        stack.stand_ins.extend(self.unjudged.iter().map(|instance| Address::of_instance(instance)));

        let mut is_repaired = false;
        let mut standing = Vec::new();
        let mut seen = BTreeSet::new();
        for error in output.errors().filter(|error| seen.insert((place_of(error).position(), error.text()))) {
            match repair::triage(stack, error)? {
                Triage::Stands(verdict) => standing.push((verdict, error)),
                Triage::Repaired(left_out) => {
                    is_repaired = true;
                    if let Some((address, reason)) = left_out {
                        self.unjudged.extend(error.address.clone());
                        self.add_entry(settings, Category::Unjudged, address.to_string(), reason, place_of(error));
                    }
                }
            }
        }
        standing.iter().filter(|(verdict, _)| *verdict == Verdict::Failed).for_each(|(_, error)| self.add_error(error));
        standing.retain(|(verdict, _)| *verdict != Verdict::Failed);
        court.referee.ledger().made_up.append(&mut stack.replacements);
        self.stop = stop(output, &standing);
        Ok(is_repaired)
    }

    /// Adds a fault that Terraform itself has found.
    pub fn add_error(&mut self, error: &Diagnostic) {
        let fault = Fault { message: error.text(), code: None, rule: None, hint: None, places: BTreeSet::new() };
        self.add_fault(error.text(), fault, place_of(error));
    }

    /// The check's finding, unless nothing went wrong.
    pub fn failure(&mut self) -> Option<Finding> {
        let stop = self.stop.take();
        if self.faults.is_empty() {
            return stop;
        }
        let count = counted(self.faults.len(), "fault");
        let summary = if self.has_stuck_call {
            format!("stopped: the provider keeps retrying a call that AWS refuses; {count}")
        } else {
            count
        };
        Some(Finding::new(Verdict::Failed, summary).with(self.sorted_faults().flat_map(Fault::lines)))
    }

    /// In the order of the files.
    pub fn sorted_faults(&self) -> impl Iterator<Item = &Fault> {
        let mut faults: Vec<&Fault> = self.faults.values().collect();
        faults.sort_by_key(|fault| fault.places.first());
        faults.into_iter()
    }

    fn add_fault(&mut self, cause: String, fault: Fault, place: Place) {
        let places = &mut self.faults.entry(cause).or_insert(fault).places;
        // Validation names a resource, and the plan each of its instances.
        let is_whole = |whole: &Place, part: &Place| {
            let addresses = whole.address.as_ref().zip(part.address.as_deref());
            whole.line == part.line
                && addresses.is_some_and(|(whole, part)| *whole == Address::of_instance(part).to_string())
        };
        if !places.iter().any(|known| is_whole(known, &place)) {
            places.insert(place);
        }
    }

    fn add_entry(&mut self, settings: &Settings, category: Category, name: String, reason: String, place: Place) {
        self.entries.push((category, entry(settings, category, name, reason, place)));
    }
}

pub fn entry(settings: &Settings, category: Category, name: String, reason: String, place: Place) -> Entry {
    let patterns = match category {
        Category::Assumed => &settings.accepted.exists,
        Category::Guessed => &settings.accepted.guessed,
        Category::Unjudged => &settings.accepted.unjudged,
    };
    Entry { accepted: is_among(&name, patterns), is_secret: false, name, reason, places: [place].into() }
}

/// Whether a resource may differ from its configuration because of something made up. With no attributes named, it would
/// be created or destroyed.
pub fn may_drift_by_doubt(stack: &Stack, address: &Address, attributes: &BTreeSet<String>) -> bool {
    let in_doubt = Doubts::new(&stack.configuration, &stack.uncertain).arguments_of(address);
    let is_in_doubt = |path: &String| in_doubt.contains(path.split('.').next().unwrap_or_default());
    let is_stand_in = stack.stand_ins.contains(address);
    is_stand_in || if attributes.is_empty() { !in_doubt.is_empty() } else { attributes.iter().all(is_in_doubt) }
}

/// The incidents from this number on, each with the place that Terraform gave it. It keeps quiet about some of what a
/// destroy reads, so `known` has the places of earlier incidents, by their resource's type and values.
fn located(
    incidents: &[Incident],
    output: &Output,
    since: usize,
    known: &mut BTreeMap<String, Place>,
) -> Vec<(Incident, Place)> {
    let markers: BTreeMap<usize, &Diagnostic> =
        output.diagnostics.iter().filter_map(|it| Some((incident::number_in(it)?, it))).collect();
    let mut located = Vec::new();
    for incident in incidents.iter().skip(since) {
        let resource = format!("{} {}", incident.type_name, incident.values);
        let marked =
            markers.get(&incident.number).map(|marker| place_of(marker)).filter(|place| place.address.is_some());
        known.extend(marked.clone().map(|place| (resource.clone(), place)));
        let id = incident.values.text("id").unwrap_or_default();
        let address = output.addresses.get(&(incident.type_name.clone(), id.into())).cloned();
        let by_id = address.map(|address| Place { address: Some(address), ..Place::default() });
        located
            .push((incident.clone(), marked.or_else(|| known.get(&resource).cloned()).or(by_id).unwrap_or_default()));
    }
    located
}

fn place_of(diagnostic: &Diagnostic) -> Place {
    let range = diagnostic.range.as_ref();
    Place {
        file: range.map(|it| it.filename.clone()),
        line: range.map(|it| it.start.line),
        address: diagnostic.address.clone(),
    }
}

fn stop(output: &Output, standing: &[(Verdict, &Diagnostic)]) -> Option<Finding> {
    if output.has_timed_out {
        let unfinished = output.unfinished.iter().map(|address| format!("{address} did not finish"));
        return Some(Finding::new(Verdict::CannotJudge, "stopped: it took longer than --timeout").with(unfinished));
    }
    // A plan that is not empty exits with 2.
    if matches!(output.status, Some(0 | 2)) && output.errors().next().is_none() {
        return None;
    }
    let lines = |error: &Diagnostic| [place_of(error).to_string(), format!("  {}", error.text())];
    Some(match standing.iter().map(|(verdict, _)| *verdict).max() {
        Some(verdict) => {
            let lines = standing.iter().flat_map(|(_, error)| lines(error)).filter(|line| !line.is_empty());
            Finding::new(
                verdict,
                format!("stopped by {} that may not be the stack's fault", counted(standing.len(), "error")),
            )
            .with(lines)
        }
        None if output.errors().next().is_some() => {
            Finding::new(Verdict::CannotJudge, "stopped: made-up values keep failing")
                .with(output.errors().flat_map(lines))
        }
        None => Finding::new(Verdict::CouldNotRun, "Terraform failed").with(output.complaints()),
    })
}

/// All that bears on whose doing an incident is.
struct Case<'a> {
    settings: &'a Settings,
    stack: &'a Stack,
    ledger: &'a Ledger,
    doubts: Doubts<'a>,
    /// Whether a provider works in a region that nobody has named.
    is_region_open: bool,
}

impl Case<'_> {
    fn weigh(&self, incident: &Incident, place: Place, diagnosis: &mut Diagnosis) {
        let address = Address::of_instance(place.address.as_deref().unwrap_or(&incident.type_name));
        let place = self.place_in(&address, None, place);
        let (accusation, error, text) = match &incident.cause {
            Cause::Unjudged(reason) => return self.leave_unjudged(&address, reason.clone(), place, diagnosis),
            Cause::SentElsewhere => {
                self.leave_unjudged(&address, "--allow-endpoints sent it to another server".into(), place, diagnosis);
                return diagnosis.entries.last_mut().into_iter().for_each(|(_, entry)| entry.accepted = true);
            }
            Cause::Assumed(what) => {
                return diagnosis.add_entry(
                    self.settings,
                    Category::Assumed,
                    address.to_string(),
                    (*what).into(),
                    place,
                );
            }
            Cause::Uses(supplied) => return self.weigh_use(supplied, incident, &address, place, diagnosis),
            Cause::Refused { error, text, .. } => {
                let is_self_contained = error.rule().is_some_and(|rule| SELF_CONTAINED.contains(&rule));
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
        let is_reference = referee::is_absence(error) || error.rule().is_some_and(|rule| rule.ends_with("-reference"));
        let is_by_catalog = error.rule().is_some_and(|rule| !rule.ends_with("-reference"));
        (is_reference && !is_by_catalog && names_outsider)
            .then(|| "it names something that the account may hold".into())
    }

    fn region_of_refused_zone(&self, error: &Error, incident: &Incident) -> Option<String> {
        let zones =
            incident.values.texts().into_iter().filter(|text| self.is_region_open && mentions(error.message(), text));
        let mut regions = zones.filter_map(region::of_zone);
        regions.find(|region| *region != self.stack.fallback_region()).map(str::to_owned)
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
        let rule = if supplied.kind == "image" { "ami" } else { supplied.kind };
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
