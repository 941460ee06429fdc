//! The attributes that a pool's users can have. One that has been added never changes or goes.

use mocklord_core::prelude::*;

use super::api::{AttributeDataType as Type, SchemaAttributeType as Attribute};
use super::{api, code, rules};

const MOST_CUSTOM: usize = 50;
const LONGEST_NAME: usize = 20;
const LONGEST_TEXT: f64 = 2048.0;

/// The standard attributes that take any text.
const TEXTS: [&str; 15] = [
    "name",
    "given_name",
    "family_name",
    "middle_name",
    "nickname",
    "preferred_username",
    "profile",
    "picture",
    "website",
    "email",
    "gender",
    "zoneinfo",
    "locale",
    "phone_number",
    "address",
];

/// Those that Cognito sets, and no client can.
pub const FLAGS: [&str; 2] = ["email_verified", "phone_number_verified"];
pub const SUBJECT: &str = "sub";

#[derive(Debug, Clone)]
pub struct Schema(Vec<Attribute>);

fn plain(name: &str, data_type: Type) -> Attribute {
    Attribute {
        name: Some(name.into()),
        attribute_data_type: Some(data_type),
        developer_only_attribute: Some(false),
        mutable: Some(true),
        required: Some(false),
        ..Default::default()
    }
}

fn text(name: &str, shortest: &str, longest: &str) -> Attribute {
    let lengths =
        api::StringAttributeConstraintsType { min_length: Some(shortest.into()), max_length: Some(longest.into()) };
    Attribute { string_attribute_constraints: Some(lengths), ..plain(name, Type::String) }
}

fn name_of(attribute: &Attribute) -> &str {
    attribute.name.as_deref().unwrap_or_default()
}

/// The least and the greatest length of a text, or value of a number.
fn bounds(attribute: &Attribute) -> [Option<f64>; 2] {
    let lengths = attribute.string_attribute_constraints.as_ref().map(|it| [&it.min_length, &it.max_length]);
    let values = attribute.number_attribute_constraints.as_ref().map(|it| [&it.min_value, &it.max_value]);
    let bounds = match attribute.attribute_data_type {
        Some(Type::String) => lengths,
        Some(Type::Number) => values,
        _ => None,
    };
    bounds.map_or([None; 2], |bounds| bounds.map(|bound| bound.as_ref()?.parse().ok()))
}

fn check_bounds(attribute: &Attribute) -> Result<()> {
    let (name, [least, greatest]) = (name_of(attribute), bounds(attribute));
    ensure!(
        greatest.is_none() || least <= greatest,
        code::INVALID,
        [StringAttributeConstraints, NumberAttributeConstraints],
        "Attribute {name} cannot have a maximum that is less than its minimum"
    );
    ensure!(
        attribute.attribute_data_type != Some(Type::String) || greatest <= Some(LONGEST_TEXT),
        code::INVALID,
        [MaxLength],
        "String attributes cannot have a length of more than {LONGEST_TEXT}: {name}"
    );
    Ok(())
}

impl Schema {
    fn standard() -> Self {
        let subject = Attribute { mutable: Some(false), required: Some(true), ..text(SUBJECT, "1", "2048") };
        let since_epoch = api::NumberAttributeConstraintsType { min_value: Some("0".into()), max_value: None };
        let updated =
            Attribute { number_attribute_constraints: Some(since_epoch), ..plain("updated_at", Type::Number) };
        let texts = TEXTS.map(|name| text(name, "0", "2048"));
        let flags = FLAGS.map(|name| plain(name, Type::Boolean));
        Self([subject, text("birthdate", "10", "10"), updated].into_iter().chain(texts).chain(flags).collect())
    }

    /// The standard attributes as a request amends them, and its custom ones.
    pub fn new(cx: &Snapshot, requested: Vec<Attribute>) -> Result<Self> {
        let mut schema = Self::standard();
        for attribute in requested {
            let Some(standard) = schema.0.iter_mut().find(|standard| standard.name == attribute.name) else {
                schema.add_custom(cx, attribute)?;
                continue;
            };
            let keeps_type = attribute.attribute_data_type.is_none()
                || attribute.attribute_data_type == standard.attribute_data_type;
            admit!(
                cx,
                rules::POOL,
                keeps_type && attribute.developer_only_attribute != Some(true),
                code::INVALID,
                [AttributeDataType, DeveloperOnlyAttribute],
                "You can not change AttributeDataType or set developerOnlyAttribute for standard schema attribute {}",
                name_of(standard)
            );
            set_given!(standard, attribute: mutable required string_attribute_constraints number_attribute_constraints);
            cx.admit(rules::POOL, check_bounds(standard))?;
        }
        Ok(schema)
    }

    pub fn add_custom(&mut self, cx: &Snapshot, attribute: Attribute) -> Result<()> {
        let owner = if attribute.developer_only_attribute == Some(true) { "dev:" } else { "" };
        let name = format!("{owner}custom:{}", name_of(&attribute));
        ensure!(
            !self.has(&name),
            code::INVALID,
            [Name, About::value(name_of(&attribute))],
            "Duplicate custom attribute names {name} are not allowed in a user pool schema."
        );
        cx.admit(rules::POOL, self.check_custom(&attribute))?;
        let mut custom = plain(&name, Type::String);
        set_given!(custom, attribute:
            attribute_data_type developer_only_attribute mutable string_attribute_constraints number_attribute_constraints);
        // A configuration that leaves out these empty constraints never settles, as on AWS.
        match custom.attribute_data_type {
            Some(Type::String) => _ = custom.string_attribute_constraints.get_or_insert_default(),
            Some(Type::Number) => _ = custom.number_attribute_constraints.get_or_insert_default(),
            _ => {}
        }
        self.0.push(custom);
        Ok(())
    }

    fn check_custom(&self, attribute: &Attribute) -> Result<()> {
        let name = name_of(attribute);
        ensure!(
            (1..=LONGEST_NAME).contains(&name.chars().count()),
            code::INVALID,
            [Name, About::value(name)],
            "Value '{name}' at 'name' failed to satisfy constraint: Member must have length between 1 and {LONGEST_NAME}"
        );
        ensure!(
            attribute.required != Some(true),
            code::INVALID,
            [Required, Name, About::value(name)],
            "Required custom attributes are not supported currently."
        );
        ensure!(
            self.0.iter().filter(|it| name_of(it).contains("custom:")).count() < MOST_CUSTOM,
            code::INVALID,
            [Schema, CustomAttributes],
            "A user pool cannot have more than {MOST_CUSTOM} custom attributes."
        );
        check_bounds(attribute)
    }

    pub fn attributes(&self) -> &[Attribute] {
        &self.0
    }

    fn find(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|attribute| name_of(attribute) == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn is_immutable(&self, name: &str) -> bool {
        self.find(name).is_some_and(|attribute| attribute.mutable == Some(false))
    }

    /// The names of those that a user has to bring.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|it| it.required == Some(true)).map(name_of).filter(|name| *name != SUBJECT)
    }

    /// Why a user cannot have this value, if that is so.
    pub fn fault(&self, name: &str, value: &str) -> Option<&'static str> {
        let Some(attribute) = self.find(name) else { return Some("Attribute does not exist in the schema.") };
        let measure = match attribute.attribute_data_type {
            Some(Type::String) => value.chars().count() as f64,
            Some(Type::Number) => match value.parse() {
                Ok(number) => number,
                Err(_) => return Some("The value must be a number."),
            },
            _ => return None,
        };
        let [least, greatest] = bounds(attribute);
        let is_outside = least > Some(measure) || greatest.is_some_and(|greatest| greatest < measure);
        is_outside.then_some("The value is outside the attribute's constraints.")
    }
}
