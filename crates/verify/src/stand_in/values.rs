//! The values of a resource that no provider has made. They are well formed, so that what uses them can be judged.

use mocklord_catalog::samples;
use mocklord_core::ids::Entropy;
use mocklord_core::scope::Scope;
use mocklord_core::service::Services;
use mocklord_core::store::Kind;
use mocklord_terraform::plugin::schema::{Block, Type};
use mocklord_terraform::plugin::value::{self, Value, ValueExt};

use crate::guess::Guesser;
use crate::text::is_distinctive;

/// What made-up names start with.
const MADE_UP: &str = "standin";
/// The attributes that hold what a person calls a resource, the likeliest first.
const NAMES: &[&str] = &["name", "bucket", "function_name", "identifier", "cluster_identifier", "family", "alarm_name"];

/// A state in which what the provider would compute is not known yet.
pub fn with_unknowns(mut state: Value, schema: &Block) -> Value {
    for attribute in schema.attributes.iter().filter(|attribute| attribute.is_computed) {
        if state[&*attribute.name].is_nil() {
            state.set(&attribute.name, value::unknown());
        }
    }
    state
}

/// `base`, with every member that `top` gives and knows.
pub fn overlaid(mut base: Value, top: &Value) -> Value {
    top.members().filter(|(_, it)| it.is_given() && !it.is_unknown()).for_each(|(name, it)| base.set(name, it.clone()));
    base
}

/// `known`, with what it does not know yet taken from `later`.
pub fn completed(known: &Value, later: &Value) -> Value {
    match (known, later) {
        _ if known.is_unknown() && !later.is_nil() => later.clone(),
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            items.iter().zip(others).map(|(item, other)| completed(item, other)).collect()
        }
        (Value::Map(_), Value::Map(_)) => {
            Value::Map(known.members().map(|(name, member)| (name.into(), completed(member, &later[name]))).collect())
        }
        _ => known.clone(),
    }
}

/// Whether a value may have become this one, once what was unknown in it was known.
pub fn may_become(early: &Value, late: &Value) -> bool {
    match (early, late) {
        _ if early.is_unknown() => true,
        // A set has no order.
        (Value::Array(items), Value::Array(others)) => {
            items.iter().all(|it| others.iter().any(|other| may_become(it, other)))
        }
        (Value::Map(_), Value::Map(_)) => early.members().all(|(name, member)| may_become(member, &late[name])),
        _ => early == late,
    }
}

/// The kind of an ID as AWS generates them, if it is one that can be supplied.
pub fn kind_of_id(services: Services, text: &str) -> Option<&'static Kind> {
    let (prefix, digits) = text.rsplit_once('-')?;
    let mut kinds = services.kinds().filter(|kind| kind.assumption.is_some());
    kinds.find(|kind| kind.prefix == Some(prefix) && matches!(digits.len(), 8 | 17) && kind.is_well_formed(text))
}

pub struct Filler<'a> {
    services: Services,
    type_name: &'a str,
    scope: &'a Scope,
    /// What makes this resource's values differ from those of any other.
    key: Vec<u8>,
    name: String,
    guesser: Guesser,
    /// The texts that it has made up.
    pub made_up: Vec<String>,
}

impl<'a> Filler<'a> {
    pub fn new(services: Services, type_name: &'a str, scope: &'a Scope, state: &Value, key: Vec<u8>) -> Self {
        let name = NAMES.iter().find_map(|name| state.text(name)).map(str::to_owned);
        let name = name.unwrap_or_else(|| format!("{MADE_UP}{}", Entropy::keyed(&[&key]).hex(9)));
        Self { services, type_name, scope, key, name, guesser: Guesser::in_region(&scope.region), made_up: Vec::new() }
    }

    /// Replaces every unknown value.
    pub fn fill(&mut self, name: &str, value: &mut Value, ty: &Type) {
        match (value, ty) {
            (value, _) if value.is_unknown() => *value = self.make(name, ty),
            (Value::Array(items), Type::List(ty)) => items.iter_mut().for_each(|item| self.fill(name, item, ty)),
            (Value::Array(items), _) => items.iter_mut().for_each(|item| self.fill(name, item, &Type::Other)),
            (value, Type::Map(ty)) => value.members_mut().for_each(|(_, member)| self.fill(name, member, ty)),
            (value, Type::Object(types)) => {
                value
                    .members_mut()
                    .for_each(|(name, member)| self.fill(name, member, types.get(name).unwrap_or(&Type::Other)));
            }
            (value, _) => value.members_mut().for_each(|(name, member)| self.fill(name, member, &Type::Other)),
        }
    }

    /// A list gets an item, since stacks often take the first.
    fn make(&mut self, name: &str, ty: &Type) -> Value {
        match ty {
            Type::Text => self.text(name).into(),
            Type::Number => if name.ends_with("port") { 443 } else { 1 }.into(),
            Type::Bool => false.into(),
            Type::List(item) => vec![self.make(name, item)].into(),
            Type::Map(_) => Value::Map(Vec::new()),
            Type::Object(types) => {
                Value::Map(types.iter().map(|(name, ty)| (name.as_str().into(), self.make(name, ty))).collect())
            }
            Type::Other => Value::Nil,
        }
    }

    fn text(&mut self, attribute: &str) -> String {
        let text = match attribute {
            "region" => return self.scope.region.to_string(),
            "owner_id" | "account_id" | "registry_id" => return self.scope.account.to_string(),
            // The base64 of `stand-in`.
            _ if attribute == "data" || attribute.contains("base64") => return "c3RhbmQtaW4=".into(),
            "response_body" | "body" => "203.0.113.10".into(),
            "id" | "ids" => self.id(),
            "arn" | "arns" | "invoke_arn" | "qualified_arn" | "execution_arn" => {
                samples::arn(self.scope, self.type_name, &self.name)
            }
            _ if NAMES.contains(&attribute) => self.name.clone(),
            _ if attribute.ends_with("dns_name") || attribute.ends_with("domain_name") || attribute == "fqdn" => {
                format!("{MADE_UP}{}.example.com", Entropy::keyed(&[&self.key]).hex(9))
            }
            _ => {
                let text = self.guesser.text(&[attribute]);
                let id = kind_of_id(self.services, &text)
                    .map(|kind| Entropy::keyed(&[&self.key, text.as_bytes()]).id(kind.id_prefix()));
                id.unwrap_or_else(|| {
                    text.replace("guessed", &format!("{MADE_UP}{}", Entropy::keyed(&[&self.key]).hex(4)))
                })
            }
        };
        let is_given_name = text == self.name && !text.starts_with(MADE_UP);
        self.made_up.extend((is_distinctive(&text) && !is_given_name).then(|| text.clone()));
        text
    }

    /// One that can be supplied when another resource names it, if the type has such IDs.
    fn id(&self) -> String {
        let mut kinds = self.services.kinds().filter(|kind| kind.assumption.is_some() && !kind.is_called_by_name);
        let kind = kinds.find(|kind| kind.terraform_types.first() == Some(&self.type_name));
        let entropy = || Entropy::keyed(&[&self.key]);
        let generated = kind.and_then(|kind| kind.prefix).map(|prefix| entropy().id(prefix));
        let sample = || samples::id(self.scope, self.type_name, &self.name, &entropy().hex(9));
        generated.or_else(sample).unwrap_or_else(|| self.name.clone())
    }
}
