//! Whether a refusal is the stack's fault: it is if AWS would refuse whatever the values in doubt really are.

use std::collections::BTreeSet;

use mocklord_terraform::plugin::value::{Value, ValueExt};

use super::doubt::is_label;
use crate::guess::words;
use crate::incident::mentions;

/// Arguments that decide what the others may be.
const DECISIVE: &[&str] = &["engine", "engine_version", "family", "type"];

pub struct Accusation<'a> {
    pub message: &'a str,
    /// The argument that the provider names.
    pub argument: Option<&'a str>,
    pub is_self_contained: bool,
    pub values: &'a Value,
}

impl Accusation<'_> {
    /// The given arguments that it is about: first those whose value it names, then those whose name it does.
    pub fn culprits(&self) -> Vec<&str> {
        let message_words = words(self.message);
        let given = || self.values.members().filter(|(_, value)| value.is_given());
        let is_named = |name: &str| words(name).iter().all(|word| message_words.contains(word));
        let by_value = given().filter(|(_, value)| value.texts().iter().any(|text| mentions(self.message, text)));
        let mut by_value: Vec<_> = by_value.map(|(name, _)| name).collect();
        by_value.sort_by_key(|name| DECISIVE.contains(name));
        self.argument
            .into_iter()
            .chain(by_value)
            .chain(given().map(|(name, _)| name).filter(|name| is_named(name)))
            .collect()
    }

    /// The argument in doubt that may have caused it, if any.
    pub fn excuse<'d>(&self, in_doubt: &BTreeSet<&'d str>) -> Option<&'d str> {
        let culprits = self.culprits();
        let message_words = words(self.message);
        let has_sure_culprit = self.is_self_contained && !culprits.is_empty();
        let may_have_caused = |name: &&str| {
            let is_hinted_at = || {
                words(name)
                    .last()
                    .is_some_and(|last| message_words.iter().any(|word| word == last.trim_end_matches('s')))
            };
            match () {
                () if culprits.contains(name) || mentions(self.message, name) || DECISIVE.contains(name) => true,
                () if is_label(name) => !has_sure_culprit && is_hinted_at(),
                () => !has_sure_culprit,
            }
        };
        in_doubt.iter().copied().find(may_have_caused)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excuse(message: &str, is_self_contained: bool, in_doubt: &'static str) -> Option<&'static str> {
        let members =
            [("instance_class", "db.t9.huge"), ("engine", "postgres"), ("password", "x"), ("subnet_id", "subnet-1")];
        let values = Value::Map(members.map(|(name, value)| (name.into(), value.into())).into());
        Accusation { message, argument: None, is_self_contained, values: &values }.excuse(&[in_doubt].into())
    }

    #[test]
    fn a_doubt_excuses_only_what_it_could_cause() {
        let class = "Invalid DB Instance class: db.t9.huge";
        for innocent in ["tags", "password", "subnet_id"] {
            assert_eq!(excuse(class, true, innocent), None);
        }
        for suspect in ["instance_class", "engine"] {
            assert_eq!(excuse(class, true, suspect), Some(suspect));
        }
        assert_eq!(excuse("MasterUserPassword is too short", true, "password"), Some("password"));
        assert_eq!(excuse("The group and the instance are in different VPCs", false, "subnet_id"), Some("subnet_id"));
        assert_eq!(excuse("The group and the instance are in different VPCs", false, "tags"), None);
    }
}
