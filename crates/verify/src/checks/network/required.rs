//! The connections that the settings say must be possible, and those that must not.

use mocklord_reachability::{Connection, End, Event, Question, Verdict as Reach};

use super::Survey;
use super::ends::Unresolved;
use crate::report::{Category, Entry, Fault, Finding, Place, Verdict};
use crate::state::Instance;
use crate::text::counted;
use crate::verdict::Diagnosis;
use crate::{Requirement, Settings};

const MUST: &str = "must-connect";
const MUST_NOT: &str = "must-not-connect";

pub fn check<'a>(settings: &'a Settings, survey: &Survey) -> (Diagnosis<'a>, Finding) {
    let musts = settings.must_connect.iter().map(|requirement| (MUST, requirement));
    let all: Vec<_> = musts.chain(settings.must_not_connect.iter().map(|it| (MUST_NOT, it))).collect();
    let mut diagnosis = Diagnosis::new(&settings.accepted);
    let mut mistakes = Vec::new();
    let mut unknown = 0;
    for &(rule, requirement) in &all {
        let name = format!("connection {} -> {}", requirement.from, requirement.to);
        let reason = match (Test { survey, rule, requirement, diagnosis: &mut diagnosis }).run() {
            Ok(()) => continue,
            Err(Unresolved::Absent) if rule == MUST_NOT => continue,
            Err(Unresolved::Absent) => "one of its ends has no instance".into(),
            Err(Unresolved::Unknown(reason)) => reason,
            Err(Unresolved::Wrong(why)) => {
                mistakes.push(format!("{rule} from {} to {}: {why}", requirement.from, requirement.to));
                continue;
            }
        };
        unknown += 1;
        diagnosis.add_entry(Category::Unjudged, Entry::new(name, reason, Place::default()));
    }
    if !mistakes.is_empty() {
        diagnosis.stop =
            Some(Finding::new(Verdict::CouldNotRun, "the settings name an end that cannot be used").with(mistakes));
    }
    let rest = if unknown > 0 { format!(", and {unknown} unknown") } else { String::new() };
    (diagnosis, Finding::passed(format!("{} met{rest}", counted(all.len() - unknown, "requirement"))))
}

/// Of one requirement, for each pair of its ends.
struct Test<'a, 'b, 'c> {
    survey: &'b Survey<'a>,
    rule: &'static str,
    requirement: &'b Requirement,
    diagnosis: &'b mut Diagnosis<'c>,
}

impl<'a> Test<'a, '_, '_> {
    fn run(mut self) -> Result<(), Unresolved> {
        let Requirement { from, to, port, direct } = self.requirement;
        let question = Question { is_direct: *direct, ..Question::new(port.clone()) };
        let (clients, servers) = (self.survey.ends(from)?, self.survey.ends(to)?);
        let pairs = End::pairs(&clients, &servers).map_err(|error| Unresolved::Wrong(error.to_string()))?;
        let analysis = &self.survey.analysis;
        let mut outcome = Ok(());
        for (client, server) in pairs {
            let connection = match self.rule {
                MUST => analysis.connect_all(client, server, &question),
                _ => analysis.connect(client, server, &question),
            };
            outcome = outcome.and(self.judge([client, server], &connection));
        }
        outcome
    }

    fn judge(&mut self, ends: [&End<'a>; 2], connection: &Connection<'a>) -> Result<(), Unresolved> {
        let survey = self.survey;
        let Some(path) = connection.paths.first() else { return Ok(()) };
        let [from, to] = ends.map(|end| survey.name_of_end(end));
        let ports = connection.ports();
        match connection.verdict {
            Reach::Unknown => {
                let doubts = path.hops.iter().filter(|hop| hop.verdict() == Reach::Unknown);
                return Err(Unresolved::Unknown(doubts.map(|hop| survey.tell(hop)).collect::<Vec<_>>().join("; ")));
            }
            Reach::Open if self.rule == MUST => {}
            Reach::Open => {
                let opening = survey.opening(path);
                certain(survey.doubt_about_ends(ends).or_else(|| survey.doubt_about_opening(opening?)))?;
                let cause = opening.map(|hop| format!(": {}", survey.tell(hop))).unwrap_or_default();
                let balancer = path.hops.iter().find(|hop| matches!(hop.event, Event::Forwards(_)));
                let hint = balancer.map(|hop| {
                    format!("it goes through {}; direct = true leaves such paths out", survey.name(hop.component))
                });
                let place = opening.map(|hop| survey.culprit(hop)).unwrap_or_default();
                self.add_fault(format!("{from} can connect to {to} on {ports}{cause}"), hint, place);
            }
            Reach::Blocked => {
                certain(survey.doubt_about_ends(ends))?;
                let (sure, unsure): (Vec<_>, Vec<_>) =
                    path.obstacles().partition(|hop| survey.doubt_about_hop(hop).is_none());
                certain(unsure.first().and_then(|hop| survey.doubt_about_hop(hop)).filter(|_| sure.is_empty()))?;
                let faults = if self.rule == MUST { sure } else { Vec::new() };
                for hop in faults {
                    let message = format!("{from} cannot connect to {to} on {ports}: {}", survey.tell(hop));
                    self.add_fault(message, None, survey.culprit(hop));
                }
            }
        }
        Ok(())
    }

    /// Each culprit is named once for a requirement, with the first pair that shows it.
    fn add_fault(&mut self, message: String, hint: Option<String>, place: Place) {
        let Requirement { from, to, port, .. } = self.requirement;
        let cause = format!("{} {from} {to} {port:?} {place}", self.rule);
        self.diagnosis.add_fault(cause, Fault { rule: Some(self.rule.into()), hint, ..Fault::new(message) }, place);
    }
}

fn certain(doubt: Option<&Instance>) -> Result<(), Unresolved> {
    let reason = |it: &Instance| format!("it depends on {}, which is not judged or has made-up values", it.address);
    doubt.map_or(Ok(()), |instance| Err(Unresolved::Unknown(reason(instance))))
}
