//! The values of the provider `random`. They are the same in every run, and the worst that an apply is fairly likely to
//! draw, so that a verdict does not depend on luck.

use data_encoding::{BASE64, BASE64URL_NOPAD, HEXLOWER};
use mocklord_core::ids::Entropy;
use mocklord_terraform::plugin::value::{Value, ValueExt};

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "0123456789";
/// Those of the provider, unless `override_special` gives others.
const SPECIAL: &str = "!@#$%&*()-_=+[]{}<>:?";
/// The characters that are refused most often come first. Any other follows these.
const WORST_FIRST: &str = "@/\" '\\%&:?*;`";
/// One word in five of a pet's name is at least this long.
const LONG_WORD: usize = 8;
/// A longer value is left as the provider has made it.
const LONGEST: usize = 4096;

/// The state with other values, if its type has any. `key` tells the resource from any other.
pub fn draw(type_name: &str, state: &Value, key: &[u8]) -> Option<Value> {
    let mut entropy = Entropy::keyed(&[key]);
    let prefix = state.text("prefix").unwrap_or_default();
    let values: Vec<(&str, Value)> = match type_name {
        "random_password" => vec![("result", text(state, &mut entropy)?.into())],
        "random_string" => both(text(state, &mut entropy)?),
        "random_uuid" => both(entropy.uuid().to_string()),
        "random_id" => id(count(state, "byte_length")?, prefix, &mut entropy),
        "random_pet" => {
            let words = (0..count(state, "length")?).map(|_| entropy.text(LOWER, LONG_WORD));
            let words = Vec::from_iter(state.text("prefix").map(str::to_owned).into_iter().chain(words));
            vec![("id", words.join(state["separator"].as_str()?).into())]
        }
        // With a seed, these two give the same values anyway.
        _ if state.text("seed").is_some() => return None,
        "random_integer" => {
            let (least, most) = (state["min"].as_i64()?, state["max"].as_i64()?);
            let number = least.checked_add_unsigned(entropy.below(most.abs_diff(least).checked_add(1)?))?;
            vec![("id", number.to_string().into()), ("result", number.into())]
        }
        "random_shuffle" => {
            let items = state["input"].items().iter().cycle().take(state["result"].items().len());
            vec![("result", items.cloned().collect())]
        }
        _ => return None,
    };
    let mut drawn = state.clone();
    values.into_iter().for_each(|(name, value)| drawn.set(name, value));
    Some(drawn)
}

fn both(text: String) -> Vec<(&'static str, Value)> {
    vec![("id", text.as_str().into()), ("result", text.into())]
}

fn count(state: &Value, name: &str) -> Option<usize> {
    state[name].as_u64()?.try_into().ok().filter(|count| *count <= LONGEST)
}

/// It starts with no letter, and has each sort of character. Up to half of it are different special ones.
fn text(state: &Value, entropy: &mut Entropy) -> Option<String> {
    let length = count(state, "length")?;
    let mut special: Vec<char> = state.text("override_special").unwrap_or(SPECIAL).chars().collect();
    special.sort_by_key(|character| WORST_FIRST.find(*character).unwrap_or(usize::MAX));
    let least = |sort: &str| count(state, &format!("min_{sort}")).unwrap_or_default();
    let is_allowed = |sort: &str| state[sort].as_bool() != Some(false) || least(sort) > 0;
    let has_digits = is_allowed("numeric") && state["number"].as_bool() != Some(false);
    let sorts =
        [("numeric", DIGITS, has_digits), ("upper", UPPER, is_allowed("upper")), ("lower", LOWER, is_allowed("lower"))];
    let plain = Vec::from_iter(sorts.into_iter().filter(|(_, _, is_allowed)| *is_allowed));
    let alphabet: String = plain.iter().map(|(_, alphabet, _)| *alphabet).collect();

    let room = length.saturating_sub(plain.iter().map(|(sort, ..)| least(sort)).sum());
    let wanted = if alphabet.is_empty() { length } else { special.len().min(length / 2).max(least("special")) };
    let specials = if is_allowed("special") { wanted.min(room) } else { 0 };
    let mut text = String::new();
    let mut spare = room - specials;
    for (sort, alphabet, _) in plain {
        let extra = usize::from(least(sort) == 0).min(spare);
        spare -= extra;
        text += &entropy.text(alphabet, least(sort) + extra);
    }
    text.extend(special.iter().cycle().take(specials));
    text += &entropy.text(&alphabet, spare);
    (text.chars().count() == length).then_some(text)
}

/// In hexadecimal it starts with a digit. In base64 it has a capital, and a `_` or a `/`.
fn id(length: usize, prefix: &str, entropy: &mut Entropy) -> Vec<(&'static str, Value)> {
    let mut bytes = Vec::from_iter((0..length).map(|_| entropy.bytes::<1>()[0]));
    bytes.iter_mut().take(1).for_each(|first| *first %= 0x60);
    if let [first, second, _, _, ..] = &mut bytes[..] {
        *first |= 0b11;
        *second |= 0xf0;
    }
    let decimal = bytes.iter().try_fold(0u128, |number, byte| number.checked_mul(256)?.checked_add((*byte).into()));
    let encoded = [("b64_url", &BASE64URL_NOPAD), ("b64_std", &BASE64), ("hex", &HEXLOWER)];
    let encoded = encoded.map(|(name, encoding)| (name, encoding.encode(&bytes)));
    let texts = encoded.into_iter().chain(decimal.map(|number| ("dec", number.to_string())));
    let prefixed = texts.map(|(name, text)| (name, format!("{prefix}{text}").into()));
    prefixed.chain([("id", BASE64URL_NOPAD.encode(&bytes).into())]).collect()
}

#[cfg(test)]
mod tests {
    use mocklord_terraform::plugin::value;
    use serde_json::{Value as Json, json};

    use super::*;

    fn password(mut arguments: Json) -> String {
        arguments["result"] = "drawn".into();
        draw("random_password", &value::from_json(&arguments), b"key").unwrap().text("result").unwrap().into()
    }

    #[test]
    fn a_password_has_the_worst_of_the_characters_that_it_may_have() {
        let usual = password(json!({"length": 16}));
        assert!(usual.contains('@') && usual.starts_with(|c: char| c.is_ascii_digit()), "{usual}");
        assert_eq!(usual, password(json!({"length": 16})));
        let narrowed = password(json!({"length": 16, "override_special": "!#"}));
        assert_eq!(narrowed.replace(|c: char| c.is_ascii_alphanumeric(), ""), "!#");
        assert!(password(json!({"length": 8, "special": false})).chars().all(|c| c.is_ascii_alphanumeric()));
    }

    #[test]
    fn a_password_keeps_its_length_and_its_minimums() {
        let text = password(json!({"length": 6, "min_upper": 4, "min_special": 2}));
        assert_eq!((text.len(), text.matches(char::is_uppercase).count()), (6, 4));
    }
}
