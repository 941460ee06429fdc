//! Actions in identity policies that AWS does not have. IAM takes them, and they allow nothing.

use std::collections::HashSet;

use mocklord_catalog::IamAction;
use mocklord_core::glob;
use mocklord_core::policy::PolicyKind;
use serde_json::Value as Json;

use crate::configuration::Configuration;
use crate::state;
use crate::text::scalars;

/// One for each such action in the instances that are wanted, at its first place.
pub fn notes(state: &Json, configuration: &Configuration, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut notes, mut seen) = (Vec::new(), HashSet::new());
    for instance in state::instances(state).filter(|it| it.is_managed && it.is_of_aws() && is_wanted(&it.address)) {
        let texts = scalars(instance.attributes).into_iter().filter(|text| text.contains("\"Statement\""));
        let statements = texts.filter_map(|text| PolicyKind::Identity.parse(&text).ok()).flat_map(|it| it.statements);
        for action in statements.flat_map(|statement| statement.actions.items).filter(|it| seen.insert(it.clone())) {
            if let Some(nearest) = correction(&action) {
                let place = configuration.place_of(&instance.address);
                notes.push(format!("{place}: AWS lists no action {action}; the nearest is {nearest}"));
            }
        }
    }
    notes
}

/// None if an action fits the pattern.
fn correction(pattern: &str) -> Option<String> {
    let (prefix, name) = pattern.split_once(':').filter(|(prefix, _)| !prefix.contains(['*', '?']))?;
    let prefix = prefix.to_lowercase();
    let fitting = |service: &str| IamAction::names(service).any(|known| glob::matches_in_any_case(name, known));
    if fitting(&prefix) {
        return None;
    }
    let service = match IamAction::names(&prefix).next() {
        Some(_) => &prefix,
        None => nearest(&prefix, IamAction::services())?,
    };
    let name = if fitting(service) { name } else { nearest(name.trim_matches('*'), IamAction::names(service))? };
    Some(format!("{service}:{name}"))
}

fn nearest(text: &str, known: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    let text = text.to_lowercase();
    known.into_iter().min_by_key(|known| strsim::damerau_levenshtein(&text, &known.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::correction;

    #[test]
    fn only_what_fits_no_action_is_corrected() {
        for right in ["*", "s3:*", "S3:getobject", "ec2:Describe*", "*:Get*", "iam:Pass?ole"] {
            assert_eq!(correction(right), None, "{right}");
        }
        for (wrong, right) in [
            ("s3:GetObjekt", "s3:GetObject"),
            ("secretmanager:Get*", "secretsmanager:Get*"),
            ("sqs:SendMessages*", "sqs:SendMessage"),
        ] {
            assert_eq!(correction(wrong).as_deref(), Some(right));
        }
    }
}
