//! Words and values within texts.

use std::collections::BTreeSet;

use mocklord_core::arn::Arn;
use serde_json::Value as Json;

/// The words of a name or a sentence in lower case: `db_name` and `DBName` both have `db` and `name`.
pub fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let mut spaced = String::new();
    for (index, character) in characters.iter().enumerate() {
        let follows_lower = index > 0 && !characters[index - 1].is_uppercase();
        // The `s` of `ARNs` starts no word.
        let starts_word = match characters[index + 1..] {
            [next, after, ..] => next.is_lowercase() && (next != 's' || after.is_lowercase()),
            _ => false,
        };
        spaced.extend((character.is_uppercase() && (follows_lower || starts_word)).then_some(' '));
        spaced.extend(character.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The words of a name, in the singular.
pub fn stems(name: &str) -> BTreeSet<String> {
    words(name).iter().map(|word| word.strip_suffix('s').unwrap_or(word).to_owned()).collect()
}

/// Whether a text has this value in it, and not just as part of a longer name.
pub fn mentions(text: &str, value: &str) -> bool {
    let is_of_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let stands_alone =
        |(at, _): (usize, &str)| !text[..at].ends_with(is_of_name) && !text[at + value.len()..].starts_with(is_of_name);
    !value.is_empty() && text.match_indices(value).any(stands_alone)
}

/// Whether two values that are this text can be taken to be one. A short word or a number could be anything.
pub fn is_distinctive(text: &str) -> bool {
    text.len() >= 6 && text.parse::<u64>().is_err()
}

/// A text, a number or a truth value as a request would carry it.
pub fn scalar(value: &Json) -> Option<String> {
    match value {
        Json::String(text) => Some(text.clone()),
        Json::Number(_) | Json::Bool(_) => Some(value.to_string()),
        Json::Null | Json::Array(_) | Json::Object(_) => None,
    }
}

/// Every scalar within a value.
pub fn scalars(value: &Json) -> Vec<String> {
    match value {
        Json::Array(items) => items.iter().flat_map(scalars).collect(),
        Json::Object(members) => members.values().flat_map(scalars).collect(),
        _ => Vec::from_iter(scalar(value)),
    }
}

/// What the sandbox may call the resource that a name or an ARN stands for, in lower case.
pub fn names_in(text: &str) -> Vec<String> {
    let resource = Arn::parse(text).map(|arn| arn.resource);
    let without_type = resource.and_then(|resource| Some(resource.split_once(['/', ':'])?.1));
    let last = resource.and_then(|resource| resource.rsplit(['/', ':']).next());
    [Some(text), without_type, last].into_iter().flatten().map(str::to_lowercase).collect()
}

/// `1 call`, `2 calls`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b, c and 4 more`.
pub fn first_few<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 5;
    let items = Vec::from_iter(items);
    match items.split_at_checked(SHOWN) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_into_words_in_any_style() {
        assert_eq!(words("DBInstanceClass, master_user"), ["db", "instance", "class", "master", "user"]);
        assert_eq!(words("TargetGroupARNs Ipv6CidrBlock"), ["target", "group", "arns", "ipv6", "cidr", "block"]);
        assert_eq!(words("VpcId"), ["vpc", "id"]);
    }
}
