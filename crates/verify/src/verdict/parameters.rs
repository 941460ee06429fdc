//! From what an error is about to the arguments of a resource. A provider passes most values on as they are, and calls
//! its arguments much as AWS calls the parameters.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::text::{is_distinctive, mentions, scalar, stems};
use crate::trace::{Cause, Parameter};

/// One scalar of a resource, or an argument that is not set.
#[derive(Clone)]
pub struct Leaf<'a> {
    /// Without the indexes of lists.
    pub path: Vec<&'a str>,
    pub value: Option<String>,
}

impl Leaf<'_> {
    /// Whether it asks for nothing, so that a provider may leave its parameter out.
    pub fn is_blank(&self) -> bool {
        self.value.as_deref().is_none_or(|value| ["", "0", "false"].contains(&value))
    }

    fn is_quoted_in(&self, text: &str) -> bool {
        self.value.as_deref().is_some_and(|value| is_distinctive(value) && mentions(text, value))
    }

    fn is_tag(&self) -> bool {
        self.path.first().is_some_and(|name| name.starts_with("tags"))
    }

    fn shared_words(&self, parameter: &BTreeSet<String>) -> usize {
        stems(&self.path.join(".")).intersection(parameter).count()
    }

    /// `health_check.interval` is named like `HealthCheckIntervalSeconds`, and `ingress.from_port` like `FromPort`.
    fn is_named_like(&self, parameter: &BTreeSet<String>) -> bool {
        let (Some(first), Some(last)) = (self.path.first(), self.path.last()) else { return false };
        if self.is_tag() {
            return parameter.contains("tag");
        }
        let is_short_for_it = stems(last).is_subset(parameter) && !stems(first).is_disjoint(parameter);
        is_short_for_it || parameter.is_subset(&stems(&self.path.join(".")))
    }
}

/// A resource's values, taken apart.
pub struct Resource<'a> {
    leaves: Vec<Leaf<'a>>,
    /// The keys of its maps, each as the value at its own path.
    keys: Vec<Leaf<'a>>,
}

impl<'a> Resource<'a> {
    pub fn new(values: &'a Json) -> Self {
        let mut resource = Self { leaves: Vec::new(), keys: Vec::new() };
        resource.add(values, &mut Vec::new());
        resource
    }

    pub fn leaves(&self) -> &[Leaf<'a>] {
        &self.leaves
    }

    /// The arguments that a cause is about, the likeliest first.
    pub fn at_issue(&self, cause: &Cause) -> Vec<Leaf<'a>> {
        match cause {
            Cause::Refused(_, evidence) => {
                let own = evidence.parameters.iter().filter(|parameter| parameter.of.is_none());
                let mut leaves: Vec<Leaf> = own.flat_map(|parameter| self.behind(parameter)).collect();
                leaves.extend(evidence.resources.iter().flat_map(|resource| self.holding(&resource.reference)));
                leaves.sort_by_key(|leaf| leaf.value.is_none());
                leaves
            }
            Cause::Rejected { text, path } => self.named_by_provider(text, path),
            Cause::Uses(supplied) => self.holding(&supplied.name),
            _ => Vec::new(),
        }
    }

    /// The arguments that a parameter comes from.
    pub fn behind(&self, parameter: &Parameter) -> Vec<Leaf<'a>> {
        let name = stems(&parameter.name);
        let namesakes = best(self.leaves.iter().filter(|leaf| leaf.is_named_like(&name)), &name);
        if parameter.values.is_empty() {
            return namesakes.into_iter().filter(Leaf::is_blank).collect();
        }
        let mut found = Vec::new();
        for value in &parameter.values {
            // Any argument may be 1 or true, so such a value counts only where the name has nothing better to offer.
            let fits = |leaf: &&Leaf| is_distinctive(value) || leaf.shared_words(&name) > 0 || namesakes.is_empty();
            let same = best(self.with_value(value).filter(fits), &name);
            found.extend(if same.is_empty() { namesakes.clone() } else { same });
        }
        found
    }

    /// The arguments that have one of a parameter's values, where that is no accident.
    pub fn passed_on_as(&self, parameter: &Parameter) -> Vec<Leaf<'a>> {
        let name = stems(&parameter.name);
        let same = parameter.values.iter().flat_map(|value| self.with_value(value));
        same.filter(|leaf| leaf.shared_words(&name) > 0).cloned().collect()
    }

    fn with_value(&self, value: &str) -> impl Iterator<Item = &Leaf<'a>> {
        let has_it = move |leaf: &&Leaf| leaf.value.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(value));
        self.leaves.iter().chain(&self.keys).filter(has_it)
    }

    /// Those that are this name, or else those that have it in them.
    fn holding(&self, name: &str) -> Vec<Leaf<'a>> {
        let having = |holds: &dyn Fn(&str) -> bool| {
            let leaves = self.leaves.iter().filter(|leaf| !leaf.is_tag() && leaf.value.as_deref().is_some_and(holds));
            Vec::from_iter(leaves.cloned())
        };
        let same = having(&|value| value.eq_ignore_ascii_case(name));
        if same.is_empty() { having(&|value| mentions(value, name)) } else { same }
    }

    /// If the provider tells nothing, any argument may be meant.
    fn named_by_provider(&self, text: &str, path: &[String]) -> Vec<Leaf<'a>> {
        let mut found = self.named_without_values(text, path);
        if found.is_empty() {
            found.extend(self.leaves.iter().filter(|leaf| !leaf.is_tag()).cloned());
            found.sort_by_key(|leaf| !leaf.is_quoted_in(text));
        }
        found
    }

    /// Those that a provider's error names, or else those whose values it quotes.
    pub fn named_in(&self, text: &str, path: &[String]) -> Vec<Leaf<'a>> {
        let named = self.named_without_values(text, path);
        let quoted = self.leaves.iter().filter(|leaf| !leaf.is_tag() && leaf.is_quoted_in(text));
        if named.is_empty() { quoted.cloned().collect() } else { named }
    }

    /// Those at the path that the provider gives, and those whose name its text has.
    fn named_without_values(&self, text: &str, path: &[String]) -> Vec<Leaf<'a>> {
        let is_at_path = |leaf: &&Leaf| !path.is_empty() && leaf.path.iter().zip(path).all(|(own, it)| own == it);
        let is_quoted = |leaf: &&Leaf| leaf.is_quoted_in(text);
        let is_named = |leaf: &&Leaf| {
            // It may be one of a list, as in `filename,image_uri`.
            let is_in_quotes = |name: &str| text.split(['"', '`', '\'', ',']).skip(1).any(|part| part == name);
            leaf.path.last().is_some_and(|name| is_in_quotes(name) || name.contains('_') && mentions(text, name))
        };
        let mut found: Vec<&Leaf> = self.leaves.iter().filter(is_at_path).collect();
        if found.iter().any(is_quoted) {
            found.retain(is_quoted);
        }
        found.extend(self.leaves.iter().filter(|leaf| !is_at_path(leaf) && is_named(leaf)));
        found.into_iter().cloned().collect()
    }

    fn add(&mut self, json: &'a Json, path: &mut Vec<&'a str>) {
        match json {
            Json::Array(items) if !items.is_empty() => items.iter().for_each(|item| self.add(item, path)),
            Json::Object(members) if !members.is_empty() => {
                for (name, member) in members {
                    path.push(name);
                    self.keys.extend((path.len() > 1).then(|| Leaf { path: path.clone(), value: Some(name.clone()) }));
                    self.add(member, path);
                    path.pop();
                }
            }
            _ => self.leaves.push(Leaf { path: path.clone(), value: scalar(json) }),
        }
    }
}

/// Those that share the most words with a parameter.
fn best<'a, 'b: 'a>(leaves: impl Iterator<Item = &'a Leaf<'b>>, parameter: &BTreeSet<String>) -> Vec<Leaf<'b>> {
    let scored = Vec::from_iter(leaves.map(|leaf| (leaf.shared_words(parameter), leaf)));
    let most = scored.iter().map(|(score, _)| *score).max();
    scored.into_iter().filter(|(score, _)| Some(*score) == most).map(|(_, leaf)| leaf.clone()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn behind(name: &str, values: &[&str]) -> Vec<String> {
        let resource = json!({
            "ami": "ami-0123abcd",
            "deregistration_delay": 5,
            "health_check": [{"interval": 5, "timeout": null}],
            "policy": "{ }",
            "tags": {"Name": "web"},
        });
        let parameter = Parameter { name: name.into(), values: values.iter().map(|&it| it.into()).collect(), of: None };
        Resource::new(&resource).behind(&parameter).iter().map(|leaf| leaf.path.join(".")).collect()
    }

    #[test]
    fn a_parameter_leads_to_its_argument() {
        assert_eq!(behind("ImageId", &["ami-0123abcd"]), ["ami"]);
        assert_eq!(behind("HealthCheckIntervalSeconds", &["5"]), ["health_check.interval"]);
        assert_eq!(behind("PolicyDocument", &["{}"]), ["policy"]);
        assert_eq!(behind("HealthCheckTimeoutSeconds", &[]), ["health_check.timeout"]);
        assert_eq!(behind("KeyName", &[]), [""; 0]);
    }
}
