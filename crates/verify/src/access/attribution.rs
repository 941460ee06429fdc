//! Which resource a call was made for. The provider works on ten at once, and its calls do not say.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value as Json;

use crate::configuration::Address;
use crate::run::audit::{Log, Span};
use crate::state::top_level_texts;
use crate::text::{names_in, stems};
use crate::trace::Trace;

pub struct Attribution<'a> {
    log: &'a Log,
    /// For each call, the requests that were under way.
    open: Vec<Vec<&'a Span>>,
    /// By whether they are managed, and their type.
    instances: HashMap<(bool, String), Vec<(&'a String, &'a Json)>>,
}

impl<'a> Attribution<'a> {
    pub fn new(log: &'a Log, trace: &'a Trace) -> Self {
        let mut open = vec![Vec::new(); log.calls.len()];
        log.spans.iter().for_each(|span| open[span.calls.clone()].iter_mut().for_each(|spans| spans.push(span)));
        let mut instances: HashMap<_, Vec<_>> = HashMap::new();
        for (instance, attributes) in &trace.instances {
            let address = Address::of_instance(instance);
            let key = (!address.is_data_source(), address.type_in_any_mode().to_owned());
            instances.entry(key).or_default().push((instance, attributes));
        }
        Self { log, open, instances }
    }

    /// The address of the instance that the call with this number was made for.
    pub fn address(&self, number: usize) -> Option<&'a str> {
        let call = &self.log.calls[number];
        let action = stems(call.action);
        let service = stems(call.permissions.all.first().map_or("", |it| it.request().service()));
        let likeness = |span: &&&Span| {
            let (shared, of_type) = (call.texts.intersection(&span.texts).count(), stems(&span.type_name));
            let is_by_id = span.id.as_ref().is_some_and(|id| call.texts.iter().any(|text| is_name_of(text, id)));
            let is_its_type = call.types.is_empty() || call.types.contains(&&*span.type_name);
            let words = of_type.intersection(&action).count() * 2 + of_type.intersection(&service).count();
            // Where two fit alike, the one with the shorter name is what the action is named after.
            let fit = 2 * (words + shared + usize::from(is_by_id)) + usize::from(span.is_managed);
            (is_its_type, shared > 0 || is_by_id, fit, std::cmp::Reverse(of_type.len()))
        };
        self.instance_of(self.open[number].iter().max_by_key(likeness)?)
    }

    fn instance_of(&self, span: &Span) -> Option<&'a str> {
        let instances = self.instances.get(&(span.is_managed, span.type_name.clone()))?;
        let by_id = || instances.iter().filter(|(_, attributes)| attributes["id"].as_str() == span.id.as_deref());
        let shared = |(_, attributes): &&(&String, &Json)| {
            BTreeSet::from_iter(top_level_texts(attributes)).iter().filter(|text| span.texts.contains(**text)).count()
        };
        by_id().max_by_key(shared).or_else(|| instances.iter().max_by_key(shared)).map(|(address, _)| address.as_str())
    }
}

fn is_name_of(text: &str, id: &str) -> bool {
    names_in(id).contains(&text.to_lowercase())
}
