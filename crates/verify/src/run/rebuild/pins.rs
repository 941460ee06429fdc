//! Gives a call the IDs and other values that AWS has generated, in place of those that the sandbox would.
//!
//! Nothing says which resource a call is for. So the call is tried, and of the resources that are being made, it is put down
//! to the one that holds the most of its parameters and has unused values of the same forms as those that it generates.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::net::Ipv4Addr;

use ipnet::Ipv6Net;
use mocklord_core::scope::Scope;
use mocklord_core::store::Values;
use mocklord_engine::cloud::{Call, CallContext, Digest};
use mocklord_engine::sandbox::Sandbox;
use mocklord_terraform::plugin::value::{self, Value};
use tokio::sync::OwnedMutexGuard;

use crate::run::hooks::CallValues;
use crate::state::Instance;
use crate::text::{is_distinctive, scalars, stems, words};
use crate::verdict::parameters::Resource;

/// The name of a generated value that is the ID of what its call creates, whatever its form.
const OWN_ID: &str = "id";
const ONE_ADDRESS: &str = "/32";
const UUID_LENGTH: usize = 36;
/// The fewest digits that follow the prefix of an ID.
const SHORTEST_ID: usize = 8;
/// From this length on, an ID of capitals and digits is known by its first letter alone.
const LONG_ID: usize = 12;

pub struct Pins {
    /// The IDs of all resources that are rebuilt.
    ids: HashSet<String>,
    used: HashSet<String>,
    candidates: BTreeMap<usize, Candidate>,
    /// What each call has been given, until it succeeds.
    offered: BTreeMap<Digest, (usize, Values)>,
    next_number: usize,
}

/// A resource that is being made.
pub struct Candidate {
    scope: Scope,
    type_words: BTreeSet<String>,
    /// Every scalar in it.
    texts: HashSet<String>,
    tokens: Vec<Token>,
    /// Its top-level numbers by their names, such as a revision. Others may have the same.
    counters: Values,
    /// Keeps others of its type waiting until it has its ID, since their calls could not be told from its own.
    turn: Option<OwnedMutexGuard<()>>,
    is_pinned: bool,
}

/// A value that no argument gives, or a part of one.
struct Token {
    text: String,
    /// Those of the attribute's name. For the resource's ID and ARN, those of its type too.
    words: Vec<String>,
    is_identity: bool,
    /// Whether it is all of a top-level attribute.
    is_whole: bool,
}

impl Candidate {
    /// `own` is the state without what is postponed.
    pub fn new(type_name: &str, scope: Scope, own: &Value, config: &Value, turn: Option<OwnedMutexGuard<()>>) -> Self {
        let (own, given) = (value::to_json(own), scalars(&value::to_json(config)));
        let given: HashSet<&str> = given.iter().flat_map(|text| pieces(text)).collect();
        let mut tokens = Vec::new();
        for leaf in Resource::new(&own).leaves() {
            let Some(text) = leaf.value.as_deref() else { continue };
            let is_identity = matches!(leaf.path[..], ["id" | "arn"]);
            let words = words(&if is_identity { format!("{type_name} {}", leaf.path[0]) } else { leaf.path.join(" ") });
            let token = |piece: &str| Token {
                text: piece.into(),
                words: words.clone(),
                is_identity,
                is_whole: piece == text && leaf.path.len() == 1,
            };
            // A provider does not pass on every argument that shows an address.
            tokens.extend(
                pieces(text).filter(|piece| !given.contains(piece) || piece.parse::<Ipv4Addr>().is_ok()).map(token),
            );
        }
        let numbers = own.as_object().into_iter().flatten().filter(|(_, value)| value.is_u64());
        Self {
            counters: numbers.map(|(name, number)| (name.clone(), number.to_string())).collect(),
            scope,
            type_words: stems(type_name),
            texts: scalars(&own).into_iter().collect(),
            tokens,
            turn,
            is_pinned: false,
        }
    }

    /// Its values in place of the generated ones that have their forms.
    fn pins(&self, generated: &Values, used: &HashSet<String>) -> Values {
        let mut pairs = Vec::new();
        // With the seed that the state was made with, a value may be right by itself.
        let is_given =
            |value: &String| self.texts.contains(value) && self.tokens.iter().all(|token| token.text != *value);
        for (name, value) in generated.iter().filter(|(_, value)| !is_given(value)) {
            let wanted = words(name);
            // One address is generated as a block of its own.
            let (value, ending) =
                value.strip_suffix(ONE_ADDRESS).map_or((&**value, ""), |address| (address, ONE_ADDRESS));
            for token in self.tokens.iter().filter(|token| !used.contains(&token.text)) {
                let shared = token.words.iter().filter(|word| wanted.contains(word)).count();
                let is_namesake = token.is_whole && !token.is_identity && wanted.len() > 1 && shared >= wanted.len();
                let is_own_id =
                    name == OWN_ID && token.is_whole && token.is_identity && !token.text.contains([':', '/']);
                let has_its_form = is_alike(value, &token.text);
                if is_own_id || has_its_form || is_namesake {
                    let fit = (is_own_id, has_its_form, shared, token.is_identity);
                    pairs.push((fit, name, format!("{}{ending}", token.text)));
                }
            }
        }
        pairs.sort_by_key(|(fit, ..)| Reverse(*fit));
        let mut pins = self.counters.clone();
        pins.retain(|name, _| generated.get(name).is_some_and(|value| value.parse::<u64>().is_ok()));
        for (_, name, value) in pairs {
            if !pins.contains_key(name) && pins.values().all(|taken| *taken != value) {
                pins.insert(name.clone(), value);
            }
        }
        pins
    }
}

impl Pins {
    pub fn new<'a>(instances: impl Iterator<Item = &'a Instance<'a>>) -> Self {
        let ids = instances.filter_map(|instance| instance.text("id")).filter(|id| prefix_of(id).is_some());
        let (used, candidates, offered) = Default::default();
        Self { ids: ids.map(str::to_owned).collect(), used, candidates, offered, next_number: 0 }
    }

    /// Returns its number.
    pub fn add(&mut self, candidate: Candidate) -> usize {
        self.next_number += 1;
        self.candidates.insert(self.next_number, candidate);
        self.next_number
    }

    /// Returns whether it has been given any value.
    pub fn remove(&mut self, number: usize) -> bool {
        self.candidates.remove(&number).is_some_and(|candidate| candidate.is_pinned)
    }

    pub fn for_call(&mut self, sandbox: &Sandbox, call: &Call) -> Values {
        let try_with = |values: Values| {
            let context = CallContext { is_admitted: true, values, ..CallContext::live(sandbox.clock.now()) };
            sandbox.cloud.execute(&sandbox.state(), call, context).ok()?.commit.map(|commit| commit.values)
        };
        let Some(generated) = try_with(Values::new()).filter(|values| !values.is_empty()) else { return Values::new() };
        let values = CallValues::of(call);
        let texts = BTreeSet::from_iter(values.all());
        let may_be_for = |candidate: &Candidate| {
            let is_foreign = |text: &&String| self.ids.contains(*text) && !candidate.texts.contains(*text);
            let is_here = candidate.scope == call.scope || call.scope.region == Scope::DEFAULT_REGION;
            is_here && candidate.scope.account == call.scope.account && !texts.iter().any(is_foreign)
        };
        let offers =
            self.candidates.iter().filter(|(_, candidate)| may_be_for(candidate)).map(|(&number, candidate)| {
                let held = texts.iter().filter(|text| candidate.texts.contains(**text));
                let held: usize = held.map(|text| if is_distinctive(text) { 10 } else { 1 }).sum();
                let shared_words = stems(call.action.name).intersection(&candidate.type_words).count();
                ((held, shared_words), candidate.pins(&generated, &self.used), number)
            });
        let is_an_id = |text: &&String| self.ids.contains(*text);
        let best = offers.max_by_key(|(held, pins, _)| (*held, pins.values().filter(is_an_id).count(), pins.len()));
        let Some((_, mut pins, number)) = best else { return Values::new() };
        if try_with(pins.clone()).is_none() {
            pins.retain(|name, value| try_with([(name.clone(), value.clone())].into()).is_some());
        }
        self.offered.insert(Digest::canonical(call), (number, pins.clone()));
        pins
    }

    /// Notes that a call has succeeded with what it was given.
    pub fn confirm(&mut self, call: Digest) {
        let Some((number, pins)) = self.offered.remove(&call).filter(|(_, pins)| !pins.is_empty()) else { return };
        if let Some(candidate) = self.candidates.get_mut(&number) {
            candidate.turn = None;
            candidate.is_pinned = true;
        }
        // A version, or a private address, may be that of another resource too.
        self.used.extend(pins.into_values().filter(|value| !value.contains('.') || value.parse::<Ipv4Addr>().is_ok()));
    }
}

/// A text, and the parts of it that may have been generated by themselves. The later ones come first.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    const LONGEST: usize = 400;
    let parts = text.rsplit(['/', ':']).filter(move |_| text.len() <= LONGEST && !text.contains(' '));
    let within = parts.flat_map(|part| {
        let starts = part.match_indices(['-', '!']).map(|(at, _)| at + 1);
        let uuids = starts.filter_map(|start| part.get(start..start + UUID_LENGTH)).filter(|it| is_uuid(it));
        let suffix =
            part.rsplit_once('-').map(|(_, suffix)| suffix).filter(|_| !is_uuid(part) && prefix_of(part).is_none());
        [part].into_iter().chain(suffix).chain(uuids)
    });
    [text].into_iter().chain(within).filter(|piece| !piece.is_empty())
}

fn is_alike(generated: &str, token: &str) -> bool {
    let is_hex = |text: &str| text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let is_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_capitals = |text: &str| text.len() >= LONG_ID && is_word(text) && text == text.to_uppercase();
    if let Ok(address) = generated.parse::<Ipv4Addr>() {
        token.parse::<Ipv4Addr>().is_ok_and(|other| other.is_private() == address.is_private())
    } else if let Ok(block) = generated.parse::<Ipv6Net>() {
        token.parse::<Ipv6Net>().is_ok_and(|other| other.prefix_len() == block.prefix_len())
    } else if is_uuid(generated) {
        is_uuid(token)
    } else if let Some(prefix) = prefix_of(generated) {
        prefix_of(token) == Some(prefix)
    } else if is_capitals(generated) {
        is_capitals(token) && token[..1] == generated[..1]
    } else {
        let has_alphabet = generated.len() < LONG_ID || is_hex(generated) == is_hex(token);
        is_distinctive(generated)
            && is_word(generated)
            && is_word(token)
            && token.len() == generated.len()
            && has_alphabet
    }
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.bytes().all(|it| it == b'-' || it.is_ascii_hexdigit())
}

/// The `subnet` of a subnet's ID.
fn prefix_of(id: &str) -> Option<&str> {
    let (prefix, digits) = id.rsplit_once('-')?;
    let is_random =
        digits.len() >= LONG_ID || digits.len() == SHORTEST_ID && digits.bytes().all(|it| it.is_ascii_hexdigit());
    let is_name = prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    (is_name && is_random && digits.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(prefix)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pins(
        type_name: &str,
        state: serde_json::Value,
        config: serde_json::Value,
        generated: &[(&str, &str)],
    ) -> Vec<String> {
        let (state, config) = (value::from_json(&state), value::from_json(&config));
        let generated = generated.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Candidate::new(type_name, Scope::default(), &state, &config, None)
            .pins(&generated, &HashSet::new())
            .into_values()
            .collect()
    }

    #[test]
    fn a_value_is_found_by_its_form() {
        let state = json!({"id": "vpc-1a2b3c4d", "default_route_table_id": "rtb-0123456789abcdef0", "ipv6_cidr_block": "2a05:d018::/56"});
        let generated = [
            ("ipv6-block", "2600:1f18::/56"),
            ("route-table", "rtb-0fffffffffffffff0"),
            ("vpc", "vpc-0fffffffffffffff0"),
        ];
        assert_eq!(
            pins("aws_vpc", state, json!({}), &generated),
            ["2a05:d018::/56", "rtb-0123456789abcdef0", "vpc-1a2b3c4d"]
        );
    }

    #[test]
    fn what_an_argument_gives_was_not_generated() {
        let state =
            json!({"name": "orders", "arn": "arn:aws:secretsmanager:eu-west-1:111122223333:secret:orders-Ab3dE9"});
        let config = json!({"name": "orders"});
        assert_eq!(pins("aws_secretsmanager_secret", state, config, &[("secret-suffix", "zzzZZZ")]), ["Ab3dE9"]);
    }

    #[test]
    fn a_resources_own_id_is_found_whatever_its_length() {
        let state = json!({"id": "a1b2c3d", "api_id": "0123456789", "route_key": "GET /"});
        let config = json!({"api_id": "0123456789", "route_key": "GET /"});
        assert_eq!(pins("aws_apigatewayv2_route", state, config, &[("id", "zzzzzz")]), ["a1b2c3d"]);
        let candidate =
            Candidate::new("a_route", Scope::default(), &value::from_json(&json!({"id": "a1b2c3"})), &Value::Nil, None);
        let generated =
            [("deployment-id", "yyyyyy"), ("id", "zzzzzz")].map(|(name, value)| (name.into(), value.into()));
        assert_eq!(candidate.pins(&generated.into(), &HashSet::new()), [("id".into(), "a1b2c3".into())].into());
    }

    #[test]
    fn a_number_is_found_by_its_very_name() {
        let state = json!({"family": "web", "revision": 17, "cpu": 256});
        assert_eq!(pins("aws_ecs_task_definition", state, json!({"family": "web"}), &[("revision", "1")]), ["17"]);
    }

    #[test]
    fn a_choice_is_found_by_its_name() {
        let state = json!({"engine_version": "15", "engine_version_actual": "15.3"});
        let config = json!({"engine_version": "15"});
        assert_eq!(pins("aws_db_instance", state, config, &[("engine-version", "15.20")]), ["15.3"]);
    }
}
