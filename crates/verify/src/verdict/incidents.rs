//! Turns each incident into a fault, an assumption or something unjudged.

use super::excuse::{Excuses, source_of};
use super::parameters::{Leaf, Resource};
use super::{Diagnosis, Doubts};
use crate::configuration::{Address, Configuration, Flow, Sources};
use crate::report::{Category, Entry, Fault, Finding, Place, Verdict};
use crate::trace::{Cause, Incident, Refusal, Supplied, Trace};

/// How many of a look-up's arguments an assumption repeats.
const TERMS_SHOWN: usize = 6;

pub struct Incidents<'a> {
    trace: &'a Trace,
    configuration: &'a Configuration,
    doubts: &'a Doubts<'a>,
    excuses: Excuses<'a>,
    /// The flow from what draws random values.
    luck: Flow<'a>,
}

/// An incident, with the arguments that it is about.
struct Located<'a> {
    incident: &'a Incident,
    address: Address,
    leaves: Vec<Leaf<'a>>,
    /// The line of the likeliest of those, or else that of the resource.
    place: Place,
}

impl<'a> Incidents<'a> {
    pub fn new(trace: &'a Trace, configuration: &'a Configuration, doubts: &'a Doubts<'a>) -> Self {
        let blocks = configuration.blocks("resource").chain(configuration.blocks("ephemeral"));
        let random = blocks.filter(|(_, _, block)| block.label(0).starts_with("random_")).map(|(address, ..)| address);
        let luck = Flow::new(configuration, Sources { results: random.collect(), ..Sources::default() });
        Self { trace, configuration, doubts, excuses: Excuses::new(trace, configuration, doubts), luck }
    }

    pub fn judge(&self, diagnosis: &mut Diagnosis) {
        let mut incidents: Vec<&Incident> = self.trace.latest().iter().flat_map(|it| &it.incidents).collect();
        // Their own order is a matter of luck.
        incidents.sort_by_key(|incident| (&incident.place, incident.message()));
        incidents.into_iter().for_each(|incident| self.judge_one(self.locate(incident), diagnosis));
    }

    fn judge_one(&self, it: Located, diagnosis: &mut Diagnosis) {
        let unjudged = |reason: &str| Entry::new(&it.address, reason, it.place.clone());
        match &it.incident.cause {
            Cause::Unsuitable { .. } => {}
            Cause::Unjudged(reason) => diagnosis.leave_unjudged(unjudged(reason)),
            Cause::SentElsewhere => diagnosis
                .leave_unjudged(Entry { accepted: true, ..unjudged("--allow-endpoints sent it to another server") }),
            Cause::OwnFailure(text) => {
                diagnosis.stop =
                    Some(Finding::new(Verdict::CouldNotRun, "Mocklord or its machine failed").with([text]));
                diagnosis.unjudged.extend(it.place.address.clone());
            }
            Cause::Assumed(what) => self.look_up(&it, what, diagnosis),
            Cause::Uses(supplied) => self.outsider(&it, supplied, diagnosis),
            Cause::Rejected { text, .. } => self.refusal(&it, text.clone(), Fault::new(text), diagnosis),
            Cause::Refused(refusal, evidence) => {
                if let Some(region) = evidence.region_of_zone.as_ref().filter(|_| self.trace.is_region_open) {
                    diagnosis.likely_region.get_or_insert(region.clone());
                }
                let mut fault = Fault::from(&**refusal);
                if let Some(remedy) = self.excuses.resources.remedy(it.incident, evidence, &it.leaves) {
                    // A rule's hint says how to turn it off, and any other names the holder by its ID.
                    let of_rule = fault.hint.take().filter(|_| fault.rule.is_some() && !remedy.contains('\n'));
                    fault.hint = Some(Vec::from_iter([remedy].into_iter().chain(of_rule)).join("; "));
                }
                self.refusal(&it, refusal.cause.clone(), fault, diagnosis);
            }
        }
    }

    fn refusal(&self, it: &Located, cause: String, mut fault: Fault, diagnosis: &mut Diagnosis) {
        if let Some(excuse) = self.excuses.of(it.incident, &it.leaves) {
            let reason = format!("{}, so this may not be its fault: {}", excuse.text, fault.message);
            let error = format!("{} over {}", fault.code.as_deref().unwrap_or("refused"), excuse.subject);
            let entry = Entry::new(&it.address, reason, it.place.clone()).because(&error);
            return diagnosis
                .leave_unjudged(Entry { group: excuse.is_consequence.then_some(Entry::CONSEQUENCE), ..entry });
        }
        if self.configuration.is_in_check(&it.address) {
            diagnosis.notes.insert(format!("{}: Terraform would warn: {}", it.place, fault.message));
            return;
        }
        if let Some(random) = it.leaves.iter().find_map(|leaf| source_of(&self.luck, &it.address, leaf)) {
            fault.hint =
                Some(format!("{random} can draw such a value, and then the apply fails; other draws may pass"));
        }
        diagnosis.has_stuck_call |= matches!(&it.incident.cause, Cause::Refused(refusal, _) if refusal.was_retried);
        diagnosis.add_fault(cause, fault, it.place.clone());
    }

    /// A look-up that finds nothing is a fault if it is for what the stack's layers are there to create.
    fn look_up(&self, it: &Located, what: &str, diagnosis: &mut Diagnosis) {
        let name = it.address.to_string();
        let type_name = &*it.incident.type_name;
        let is_of_a_layer =
            [type_name, type_name.trim_end_matches('s')].iter().any(|it| self.trace.types_in_layers.contains(*it));
        let is_accepted = diagnosis.accepted.line_for(Category::Assumed, &name).is_some();
        if is_accepted || !is_of_a_layer || self.doubts.of_path(&it.address, &[]).is_some() {
            let reason = format!("{what}{}", search_terms(it.incident));
            return diagnosis.add_entry(Category::Assumed, Entry::new(name, reason, it.place.clone()));
        }
        let hint = format!("if the account holds it anyway, add this line to mocklord.toml: exists = [{name:?}]");
        let fault =
            Fault { hint: Some(hint), ..Fault::new("the look-up finds nothing in the layers below this stack") };
        diagnosis.add_fault(name, fault, it.place.clone());
    }

    fn outsider(&self, it: &Located, supplied: &Supplied, diagnosis: &mut Diagnosis) {
        let name = format!("{} {}", supplied.kind, supplied.name);
        let entry = Entry {
            public_name: Some(format!("{} named by {}", supplied.kind, it.address)),
            ..Entry::new(&name, "the stack names it and does not create it", it.place.clone())
        };
        let entry = diagnosis.accepted.mark(Category::Assumed, entry);
        let Some(refusal) = supplied.refusal.as_ref().filter(|_| !entry.accepted && !it.address.is_data_source())
        else {
            return diagnosis.entries.push((Category::Assumed, entry));
        };
        if self.trace.may_guess || it.leaves.iter().any(|leaf| source_of(self.doubts, &it.address, leaf).is_some()) {
            let entry = Entry { reason: "the account must hold it".into(), is_held_by_account: true, ..entry };
            return diagnosis.entries.push((Category::Guessed, entry));
        }
        let hint = format!(
            "the account must hold this {}; if it does, add this line to mocklord.toml: exists = [{name:?}]",
            supplied.kind.replace('-', " ")
        );
        diagnosis.undeclared.push(entry);
        diagnosis.add_fault(name, Fault { hint: Some(hint), ..Fault::from(refusal) }, it.place.clone());
    }

    fn locate<'b>(&self, incident: &'b Incident) -> Located<'b> {
        let address = incident.address();
        let leaves = Resource::new(&incident.values).at_issue(&incident.cause);
        let instance = incident.place.address.clone();
        let instance = if incident.type_name == Incident::PROVIDER { Some(address.to_string()) } else { instance };
        let arguments = self.doubts.arguments(&address);
        let of_leaf = |leaf: &Leaf| {
            let spelt =
                arguments.iter().find(|it| leaf.value.as_ref().is_some_and(|value| it.spells(&leaf.path, value)));
            spelt.or_else(|| arguments.iter().rfind(|it| !leaf.path.is_empty() && it.bears_on(&leaf.path)))
        };
        let is_vague = matches!(&incident.cause, Cause::Rejected { path, .. } if path.is_empty() && leaves.len() > 3);
        let of_argument = leaves.iter().filter(|_| !is_vague).find_map(of_leaf).map(|it| it.place(instance.clone()));
        let declarations = self.configuration.declarations(&address);
        let of_block = || declarations.first().map(|(source, block)| source.place(&block.own_span, instance.clone()));
        let place = of_argument.or_else(of_block).unwrap_or_else(|| incident.place.clone());
        Located { incident, address, leaves, place }
    }
}

impl From<&Refusal> for Fault {
    fn from(refusal: &Refusal) -> Self {
        let Refusal { text, code, rule, hint, .. } = refusal.clone();
        Self { code: Some(code), rule, hint, ..Self::new(text) }
    }
}

/// What a data source was asked for, as in `, looked up by tags.Name = shared`.
fn search_terms(incident: &Incident) -> String {
    let resource = Resource::new(&incident.values);
    let term = |leaf: &Leaf| Some(format!("{} = {:.80}", leaf.path.join("."), leaf.value.as_ref()?));
    let terms = Vec::from_iter(resource.leaves().iter().filter_map(term).take(TERMS_SHOWN));
    if terms.is_empty() { String::new() } else { format!(", looked up by {}", terms.join(", ")) }
}
