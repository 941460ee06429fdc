//! Makes up a plausible value from a type, a name, and the arguments that the value reaches.

pub mod advice;
#[cfg(test)]
mod tests;
mod uses;

use std::collections::{BTreeMap, BTreeSet};

use ipnet::Ipv4Net;
use mocklord_catalog::samples;
use mocklord_core::ids::Entropy;
use mocklord_core::scope::Scope;
use mocklord_terraform::hcl::{Block, Expression, Form};
use serde_json::{Value as Json, json};

pub use self::uses::{Use, Uses};
use crate::configuration::Module;
use crate::text::words;
use crate::workspace::region;

/// How many items a list gets, which is enough for whatever needs two zones.
const ITEMS: usize = 3;
const MOST_ITEMS: usize = 64;
/// The network that a subnet is taken to be in, if none is known.
const USUAL_NETWORK: Ipv4Net = Ipv4Net::new_assert(std::net::Ipv4Addr::new(10, 0, 0, 0), 16);

pub struct Guesser {
    pub region: String,
    /// How many values each sample has given.
    counts: BTreeMap<&'static str, usize>,
}

/// What is known of a value, or of one of its members.
struct Wanted<'a> {
    /// What it is called, the most telling name first.
    names: Vec<String>,
    /// Each with the members that it reads within this value.
    uses: Vec<(&'a [String], &'a Use)>,
}

impl<'a> Wanted<'a> {
    fn members(&self) -> BTreeSet<&'a str> {
        self.uses.iter().filter_map(|(members, _)| members.first()).map(String::as_str).collect()
    }

    fn member(&self, name: &str) -> Self {
        let uses = self.uses.iter().filter(|(members, _)| members.first().is_some_and(|first| first == name));
        let names = vec![name.into(), format!("{}_{name}", self.names[0])];
        Self { names, uses: uses.map(|&(members, it)| (&members[1..], it)).collect() }
    }

    /// An item of a map, which is read by its key or along with all others.
    fn item(&self, key: &str, keys: &BTreeSet<&str>) -> Self {
        let is_of_any = |members: &[String]| members.first().is_none_or(|first| !keys.contains(&**first));
        let of_any = self.uses.iter().filter(|(members, _)| is_of_any(members)).copied();
        Self { names: self.names.clone(), uses: self.member(key).uses.into_iter().chain(of_any).collect() }
    }

    fn own_uses(&self) -> impl Iterator<Item = &'a Use> {
        self.uses.iter().filter(|(members, _)| members.is_empty()).map(|(_, it)| *it)
    }

    fn items(&self) -> Option<usize> {
        self.uses.iter().filter_map(|(_, it)| it.items).max().map(|items| items.min(MOST_ITEMS))
    }

    fn is_called(&self, endings: &[&str]) -> bool {
        words(&self.names[0]).last().is_some_and(|last| endings.contains(&&**last))
    }
}

impl Guesser {
    /// Its region is the one that the root module's provider, or one of its zones, names.
    pub fn new(root: &Module, usual_region: Option<&str>) -> Self {
        let of_providers = root.blocks("provider").filter_map(|(_, provider)| provider.body.value("region"));
        let named = of_providers.filter_map(|value| value.as_text().or_else(|| default_of(root, value))).next();
        let texts = root.attributes().flat_map(|attribute| attribute.value.walk()).filter_map(Expression::as_text);
        let region = named.or(usual_region).or(texts.filter_map(region::of_zone).next());
        Self::in_region(region.unwrap_or(Scope::DEFAULT_REGION))
    }

    pub fn in_region(region: &str) -> Self {
        Self { region: region.into(), counts: BTreeMap::new() }
    }

    /// Forgets which values it has given.
    pub fn start_again(&mut self) {
        self.counts.clear();
    }

    /// `variable` is the block that declares it, if it is a variable.
    pub fn value(&mut self, name: &str, variable: Option<&Block>, uses: &[Use]) -> Json {
        let wanted = Wanted { names: vec![name.into()], uses: uses.iter().map(|it| (&it.members[..], it)).collect() };
        let mut rules = variable.into_iter().flat_map(|variable| variable.body.blocks("validation"));
        let allowed = rules.find_map(|rule| first_allowed(rule.body.value("condition")?));
        match variable.and_then(|variable| variable.body.value("type")) {
            Some(constraint) => {
                allowed.filter(|_| constraint.as_name().is_some()).unwrap_or_else(|| self.typed(&wanted, constraint))
            }
            None => allowed.unwrap_or_else(|| self.untyped(&wanted)),
        }
    }

    /// By the first of the names that says anything.
    pub fn text(&mut self, names: &[&str]) -> String {
        self.scalar(&Wanted { names: names.iter().map(|&name| name.into()).collect(), uses: Vec::new() })
    }

    /// An object if members are read, a list if it is used or named like one, and otherwise text, which Terraform converts
    /// to a number or a truth value.
    fn untyped(&mut self, wanted: &Wanted) -> Json {
        const LISTS: &[&str] =
            &["ids", "arns", "names", "azs", "zones", "cidrs", "blocks", "subnets", "groups", "ips", "list"];
        let members = wanted.members();
        if !members.is_empty() {
            let object: Json = members.iter().map(|name| (*name, self.untyped(&wanted.member(name)))).collect();
            // A list may lie around the members, or within them.
            let is_list = wanted.own_uses().any(|it| it.items.is_some());
            return if is_list { json!([object]) } else { object };
        }
        match wanted.items() {
            None if wanted.is_called(&["tags", "labels", "map"]) => json!({}),
            None if !wanted.is_called(LISTS) => self.scalar(wanted).into(),
            items => (0..items.unwrap_or_default().max(ITEMS)).map(|_| self.scalar(wanted)).collect(),
        }
    }

    fn typed(&mut self, wanted: &Wanted, constraint: &Expression) -> Json {
        let (kind, inner) = match &constraint.form {
            Form::Call { function, arguments } => (&**function, arguments.first()),
            _ => (constraint.as_name().unwrap_or("any"), None),
        };
        let item = |guesser: &mut Self, wanted: &Wanted| match inner.filter(|item| item.as_name() != Some("any")) {
            Some(item) => guesser.typed(wanted, item),
            None if wanted.members().is_empty() => guesser.scalar(wanted).into(),
            None => guesser.untyped(wanted),
        };
        match (kind, inner.map(|inner| &inner.form)) {
            ("string", _) => self.scalar(wanted).into(),
            ("number", _) => self.scalar(wanted).parse::<i64>().unwrap_or(1).into(),
            ("bool", _) => false.into(),
            ("list" | "set", form) => {
                let usual = if matches!(form, Some(Form::Call { .. })) { 1 } else { ITEMS };
                (0..wanted.items().unwrap_or_default().max(usual)).map(|_| item(self, wanted)).collect()
            }
            ("map", _) => {
                let of_items = inner.map(member_names).unwrap_or_default();
                let mut keys: BTreeSet<&str> = &wanted.members() - &of_items;
                if keys.is_empty() && !wanted.is_called(&["tags", "labels"]) {
                    keys.insert("guessed");
                }
                keys.iter().map(|key| (*key, item(self, &wanted.item(key, &keys)))).collect()
            }
            ("tuple", Some(Form::List(items))) => items.iter().map(|item| self.typed(wanted, item)).collect(),
            ("object", Some(Form::Object(members))) => {
                let is_optional =
                    |it: &Expression| matches!(&it.form, Form::Call { function, .. } if function == "optional");
                let required = members.iter().filter(|(_, constraint)| !is_optional(constraint));
                let member = |(key, constraint): &(Expression, Expression)| {
                    let name = key.as_name()?;
                    Some((name.to_owned(), self.typed(&wanted.member(name), constraint)))
                };
                required.filter_map(member).collect()
            }
            _ => self.untyped(wanted),
        }
    }

    /// What suits an argument that it reaches, or else its own name.
    fn scalar(&mut self, wanted: &Wanted) -> String {
        let by_use = wanted.own_uses().find_map(|it| it.sample).map(|(_, sample)| sample);
        let by_name = || wanted.names.iter().find_map(|name| samples::for_name(&words(name)));
        let sample = by_use.or_else(by_name).unwrap_or(samples::ANY_TEXT);
        let count = self.counts.entry(sample).or_default();
        let number = std::mem::replace(count, *count + 1);
        if sample == samples::SUBNET_BLOCK {
            let network = wanted.own_uses().find_map(|it| it.network.as_ref()?.parse().ok());
            return subnet(network.unwrap_or(USUAL_NETWORK), number).to_string();
        }
        let zone = format!("{}{}", self.region, samples::zone_letter(&self.region, number));
        let digits = Entropy::keyed(&[wanted.names.concat().as_bytes(), &number.to_le_bytes()]).hex(17);
        let text = sample.replace("{n}", &number.to_string()).replace("{id}", &digits);
        text.replace("{region}", &self.region).replace("{zone}", &zone)
    }
}

/// They are counted from the network's end, since stacks put their own at its start.
fn subnet(network: Ipv4Net, number: usize) -> Ipv4Net {
    let length = network.prefix_len().saturating_add(5).clamp(24, 28);
    let steps = u32::try_from(number).unwrap_or_default().saturating_mul(1 << (32 - length));
    Ipv4Net::new_assert(network.broadcast().to_bits().saturating_sub(steps).into(), length).trunc()
}

/// Those of the objects in a type constraint, which may lie within lists.
fn member_names(constraint: &Expression) -> BTreeSet<&str> {
    match &constraint.form {
        Form::Call { function, arguments } if function != "map" => arguments.iter().flat_map(member_names).collect(),
        Form::Object(members) => members.iter().filter_map(|(key, _)| key.as_name()).collect(),
        _ => BTreeSet::new(),
    }
}

/// The default of the variable that an expression names.
fn default_of<'a>(root: &'a Module, value: &Expression) -> Option<&'a str> {
    let Form::Reference { path, .. } = &value.form else { return None };
    root.declarations(&path.join(".")).find_map(|(_, variable)| variable.body.text("default"))
}

/// The first value of `contains([…], var.x)`.
fn first_allowed(condition: &Expression) -> Option<Json> {
    condition.walk().into_iter().find_map(|expression| match &expression.form {
        Form::Call { function, arguments } if function == "contains" => arguments.first()?.to_json()?.get(0).cloned(),
        _ => None,
    })
}

/// Whether an example's value is one for its reader to replace.
pub fn is_placeholder(value: &Json) -> bool {
    const SIGNS: &[&str] = &["<", "xxx", "x.x", "your", "change", "replace", "todo", "..."];
    match value {
        Json::String(text) => text.is_empty() || SIGNS.iter().any(|sign| text.to_lowercase().contains(sign)),
        Json::Array(items) => items.iter().any(is_placeholder),
        _ => false,
    }
}
