//! What one call needs of its caller.

use std::convert::Infallible;

use mocklord_wire::model::{Fields, Value};

use super::Need;
use crate::policy::UNKNOWN;
use crate::store::Snapshot;
use crate::views;

pub struct Needs<'a> {
    /// The cloud before the call.
    pub cx: &'a Snapshot,
    /// The name of the call's action in the API.
    pub operation: &'static str,
    pub fields: &'a Fields,
    prefix: &'static str,
    /// Absent if anybody may make the call.
    pub own: Option<Need>,
    /// What it needs on each resource that it creates with tags.
    pub tagging: Option<Need>,
    /// The ARNs of what AWS may hold the call against too, though it does not name them.
    pub implied: Vec<String>,
    pub others: Vec<Need>,
    /// The service whose linked role the call creates, in an account that lacks it.
    pub linked_role: Option<&'static str>,
}

impl<'a> Needs<'a> {
    pub fn new(cx: &'a Snapshot, prefix: &'static str, operation: &'static str, fields: &'a Fields) -> Self {
        let own = Some(Need::new(format!("{prefix}:{operation}")));
        let (tagging, implied, others, linked_role) = Default::default();
        Self { cx, operation, fields, prefix, own, tagging, implied, others, linked_role }
    }

    /// One for an action of this service.
    pub fn need(&self, name: &str) -> Need {
        Need::new(format!("{}:{name}", self.prefix))
    }

    /// Changes what the call needs for its own sake.
    pub fn amend(&mut self, amend: impl FnOnce(Need) -> Need) {
        self.own = self.own.take().map(amend);
    }

    /// Policies know the call as this action.
    pub fn rename(&mut self, name: &str) {
        let action = self.need(name).action;
        self.amend(|own| Need { action, ..own });
    }

    /// Tags on something new take this action too.
    pub fn tags_with(&mut self, name: &str) {
        let key = format!("{}:CreateAction", self.prefix);
        self.tagging = Some(self.need(name).with(&key, self.operation));
        self.own.iter_mut().for_each(|own| own.context.set_absent(&key));
    }

    /// A condition key has this parameter's values, if the call gives any.
    pub fn key(&mut self, key: &str, parameter: &str) {
        let values = self.texts(parameter);
        self.own.iter_mut().filter(|_| !values.is_empty()).for_each(|own| own.context.set_all(key, values.clone()));
    }

    /// Like [`key`](Self::key), for one that is absent without its parameter.
    pub fn key_or_absent(&mut self, key: &str, parameter: &str) {
        let values = self.texts(parameter);
        self.own.iter_mut().for_each(|own| own.context.set_all(key, values.clone()));
    }

    /// The call hands a role to a service, which may be [unknown](UNKNOWN). The parameter has the role's name or ARN.
    pub fn passes(&mut self, parameter: &str, service: &str) {
        self.texts(parameter).iter().for_each(|role| self.passes_role(role, service));
    }

    pub fn passes_role(&mut self, role: &str, service: &str) {
        let stored = self.cx.view::<views::RoleArn>(role).map(|it| it.0);
        let of_name = || self.cx.scope().global_arn("iam", format_args!("role{UNKNOWN}/{role}"));
        let arn = stored.unwrap_or_else(|| if role.starts_with("arn:") { role.into() } else { of_name() });
        self.others.push(Need::new("iam:PassRole").on(arn).with("iam:PassedToService", service));
    }

    /// The call hands EC2 the role of an instance profile, by the profile's name or ARN.
    pub fn passes_profile(&mut self, profile: &str) {
        let role = self.cx.view::<views::InstanceProfile>(profile).and_then(|profile| profile.role);
        let some_role = self.cx.scope().global_arn("iam", format_args!("role/{UNKNOWN}"));
        self.passes_role(&role.unwrap_or(some_role), "ec2.amazonaws.com");
    }

    /// The service uses the key in this parameter in the caller's name.
    pub fn uses_key(&mut self, parameter: &str, actions: &[&str]) {
        for key in self.texts(parameter) {
            self.others.extend(Need::of_key(self.cx, self.prefix, &key, actions));
        }
    }

    pub fn text(&self, parameter: &str) -> Option<String> {
        self.texts(parameter).into_iter().next()
    }

    pub fn is_on(&self, parameter: &str) -> bool {
        self.text(parameter).is_some_and(|value| value == "true")
    }

    /// The tags that the call gives, at any depth.
    pub fn tags(&self) -> Vec<(&'a str, &'a str)> {
        let mut tags = Vec::new();
        add_tags(self.fields, &mut tags);
        tags
    }

    /// The values of a parameter at any depth, but for empty ones. Of a structure, those of its own members.
    pub fn texts(&self, parameter: &str) -> Vec<String> {
        let mut texts = Vec::new();
        let Ok(()) = self.fields.try_each(&mut |fields| {
            fields.get(parameter).into_iter().for_each(|value| add_scalars(value, &mut texts));
            Ok::<(), Infallible>(())
        });
        texts
    }
}

fn add_tags<'a>(fields: &'a Fields, tags: &mut Vec<(&'a str, &'a str)>) {
    let text = |tag: &'a Fields, names: [&str; 3]| names.iter().find_map(|name| tag.get(name)?.as_text());
    for (member, value) in fields.iter() {
        let holds_tags = ["Tags", "tags", "TagSet", "AddTags"].contains(&member.name);
        let items = if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
        for item in items {
            match item {
                Value::Map(map) if holds_tags => {
                    tags.extend(map.iter().filter_map(|(key, value)| Some((&**key, value.as_text()?))));
                }
                Value::Structure(tag) if holds_tags => {
                    let value = text(tag, ["Value", "value", "TagValue"]).unwrap_or_default();
                    tags.extend(text(tag, ["Key", "key", "TagKey"]).map(|key| (key, value)));
                }
                Value::Structure(inner) => add_tags(inner, tags),
                _ => {}
            }
        }
    }
}

fn add_scalars(value: &Value, texts: &mut Vec<String>) {
    match value {
        Value::Text(text) if !text.is_empty() => texts.push(text.clone()),
        Value::Bool(flag) => texts.push(flag.to_string()),
        Value::Integer(number) => texts.push(number.to_string()),
        Value::List(items) => items.iter().for_each(|item| add_scalars(item, texts)),
        Value::Structure(fields) => fields.iter().for_each(|(_, value)| add_scalars(value, texts)),
        _ => {}
    }
}
