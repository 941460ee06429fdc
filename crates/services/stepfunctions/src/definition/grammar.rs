//! The fields of each kind of object in the language.
//!
//! Which state takes which field, and the bounds of numbers, are as the project cdk-preflight measured them with
//! `ValidateStateMachineDefinition` in September 2026.

use std::fmt;

use serde_json::Value as Json;

use self::Form::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Language {
    #[default]
    Path,
    Jsonata,
}

impl Language {
    /// The one that a machine or a state names.
    pub fn of(object: &Json) -> Option<Self> {
        [Self::Path, Self::Jsonata].into_iter().find(|language| object["QueryLanguage"] == language.to_string())
    }

    /// The one that alone has a field.
    pub fn owning(field: &str) -> Option<Self> {
        match field {
            "Arguments" | "Condition" | "Items" | "Output" => Some(Self::Jsonata),
            "And" | "Not" | "Or" | "Parameters" | "Result" | "ResultSelector" | "Variable" => Some(Self::Path),
            _ => field.ends_with("Path").then_some(Self::Path),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Path { "JSONPath" } else { "JSONata" })
    }
}

/// What a field holds.
#[derive(Clone, Copy)]
pub enum Form {
    Anything,
    Text,
    Flag,
    Numeric,
    Between(u32, u32),
    OneOf(&'static [&'static str]),
    Path,
    /// A path to a single node.
    Reference,
    PathOrCall,
    /// JSON with paths or expressions in it.
    Template,
    Variables,
    /// The name of a state to go to.
    Transition,
    ErrorNames,
    Nested(&'static Object),
    Handlers(&'static Object),
    Choices,
    Rule,
    Rules,
    Branches,
    Processor,
    States,
}

type Field = (&'static str, Form);

pub struct Object {
    fields: &'static [&'static [Field]],
    /// It has exactly one of each group.
    pub required: &'static [&'static [&'static str]],
    /// It has at most one of each group.
    pub exclusive: &'static [&'static [&'static str]],
}

impl Object {
    const fn new(fields: &'static [&'static [Field]]) -> Self {
        Self { fields, required: &[], exclusive: &[] }
    }

    const fn requiring(self, required: &'static [&'static [&'static str]]) -> Self {
        Self { required, ..self }
    }

    const fn excluding(self, exclusive: &'static [&'static [&'static str]]) -> Self {
        Self { exclusive, ..self }
    }

    pub fn form_of(&self, name: &str) -> Option<Form> {
        let mut fields = self.fields.iter().copied().flatten().chain(&[("Comment", Anything)]);
        fields.find(|(own, _)| *own == name).map(|(_, form)| *form)
    }
}

const MOST: u32 = 99_999_999;
const LANGUAGE: Field = ("QueryLanguage", OneOf(&["JSONPath", "JSONata"]));

const FLOW: &[Field] = &[("StartAt", Transition), ("States", States), LANGUAGE];
const STATE: &[Field] = &[("Type", Text), LANGUAGE];
const FILTERS: &[Field] = &[("InputPath", Path), ("OutputPath", Path), ("Output", Template)];
const ONWARD: &[Field] = &[("Next", Transition), ("End", Flag), ("Assign", Variables)];
const WORK: &[Field] = &[
    ("Parameters", Template),
    ("ResultSelector", Template),
    ("ResultPath", Reference),
    ("Retry", Handlers(&RETRIER)),
    ("Catch", Handlers(&CATCHER)),
];
const LOGIC: &[Field] = &[("Variable", Path), ("And", Rules), ("Or", Rules), ("Not", Rule)];

const OF_FLOW: &[&[&str]] = &[&["StartAt"], &["States"]];

pub const MACHINE: Object =
    Object::new(&[FLOW, &[("Version", OneOf(&["1.0"])), ("TimeoutSeconds", Between(0, MOST))]]).requiring(OF_FLOW);
pub const BRANCH: Object = Object::new(&[FLOW]).requiring(OF_FLOW);
pub const PROCESSOR: Object =
    Object::new(&[FLOW, &[("ProcessorConfig", Nested(&PROCESSOR_CONFIG))]]).requiring(OF_FLOW);
const PROCESSOR_CONFIG: Object =
    Object::new(&[&[("Mode", OneOf(&["INLINE", "DISTRIBUTED"])), ("ExecutionType", OneOf(&["STANDARD", "EXPRESS"]))]]);

pub const INNER_RULE: Object = Object::new(&[LOGIC]);
pub const CHOICE_RULE: Object =
    Object::new(&[LOGIC, &[("Condition", Flag), ("Next", Transition), ("Assign", Variables), ("Output", Template)]]);

const RETRIER: Object = Object::new(&[&[
    ("ErrorEquals", ErrorNames),
    ("IntervalSeconds", Between(0, MOST)),
    ("MaxAttempts", Between(0, MOST)),
    ("BackoffRate", Between(1, u32::MAX)),
    ("MaxDelaySeconds", Between(1, 31_622_400)),
    ("JitterStrategy", OneOf(&["NONE", "FULL"])),
]])
.requiring(&[&["ErrorEquals"]]);

const CATCHER: Object = Object::new(&[&[
    ("ErrorEquals", ErrorNames),
    ("Next", Transition),
    ("ResultPath", Reference),
    ("Output", Template),
    ("Assign", Variables),
]])
.requiring(&[&["ErrorEquals"], &["Next"]]);

const TASK: Object = Object::new(&[
    STATE,
    FILTERS,
    ONWARD,
    WORK,
    &[
        ("Resource", Text),
        ("Arguments", Template),
        ("Credentials", Template),
        ("TimeoutSeconds", Between(1, MOST)),
        ("TimeoutSecondsPath", Path),
        ("HeartbeatSeconds", Between(1, MOST)),
        ("HeartbeatSecondsPath", Path),
    ],
])
.requiring(&[&["Resource"]])
.excluding(&[&["TimeoutSeconds", "TimeoutSecondsPath"], &["HeartbeatSeconds", "HeartbeatSecondsPath"]]);

const MAP: Object = Object::new(&[
    STATE,
    FILTERS,
    ONWARD,
    WORK,
    &[
        ("ItemProcessor", Processor),
        ("Iterator", Processor),
        ("Items", Template),
        ("ItemsPath", Path),
        ("ItemSelector", Template),
        ("ItemReader", Template),
        ("ItemBatcher", Template),
        ("ResultWriter", Template),
        ("Label", Text),
        ("MaxConcurrency", Between(0, u32::MAX)),
        ("MaxConcurrencyPath", Path),
        ("ToleratedFailureCount", Between(0, u32::MAX)),
        ("ToleratedFailureCountPath", Path),
        ("ToleratedFailurePercentage", Between(0, 100)),
        ("ToleratedFailurePercentagePath", Path),
    ],
])
.requiring(&[&["ItemProcessor", "Iterator"]])
.excluding(&[
    &["ItemSelector", "Parameters"],
    &["MaxConcurrency", "MaxConcurrencyPath"],
    &["ToleratedFailureCount", "ToleratedFailureCountPath"],
    &["ToleratedFailurePercentage", "ToleratedFailurePercentagePath"],
]);

const PARALLEL: Object =
    Object::new(&[STATE, FILTERS, ONWARD, WORK, &[("Branches", Branches), ("Arguments", Template)]])
        .requiring(&[&["Branches"]]);

const PASS: Object = Object::new(&[
    STATE,
    FILTERS,
    ONWARD,
    &[("Result", Anything), ("ResultPath", Reference), ("Parameters", Template)],
]);

const WAIT: Object = Object::new(&[
    STATE,
    FILTERS,
    ONWARD,
    &[("Seconds", Between(0, MOST)), ("SecondsPath", Path), ("Timestamp", Text), ("TimestampPath", Path)],
])
.requiring(&[&["Seconds", "SecondsPath", "Timestamp", "TimestampPath"]]);

const CHOICE: Object =
    Object::new(&[STATE, FILTERS, &[("Choices", Choices), ("Default", Transition), ("Assign", Variables)]])
        .requiring(&[&["Choices"]]);

const SUCCEED: Object = Object::new(&[STATE, FILTERS]);

const FAIL: Object =
    Object::new(&[STATE, &[("Error", Text), ("ErrorPath", PathOrCall), ("Cause", Text), ("CausePath", PathOrCall)]])
        .excluding(&[&["Error", "ErrorPath"], &["Cause", "CausePath"]]);

pub fn state(type_name: &str) -> Option<&'static Object> {
    Some(match type_name {
        "Choice" => &CHOICE,
        "Fail" => &FAIL,
        "Map" => &MAP,
        "Parallel" => &PARALLEL,
        "Pass" => &PASS,
        "Succeed" => &SUCCEED,
        "Task" => &TASK,
        "Wait" => &WAIT,
        _ => return None,
    })
}

/// What a choice rule's operator, such as `NumericLessThanPath`, compares with.
pub fn comparison(name: &str) -> Option<Form> {
    const ORDERS: [&str; 5] = ["Equals", "LessThan", "GreaterThan", "LessThanEquals", "GreaterThanEquals"];
    let operator = name.strip_suffix("Path").unwrap_or(name);
    let orders = |operand| operator.strip_prefix(operand).is_some_and(|order| ORDERS.contains(&order));
    let form = match name {
        "IsBoolean" | "IsNull" | "IsNumeric" | "IsPresent" | "IsString" | "IsTimestamp" => Flag,
        "StringMatches" => Text,
        _ if orders("String") || orders("Timestamp") => Text,
        _ if orders("Numeric") => Numeric,
        _ if operator == "BooleanEquals" => Flag,
        _ => return None,
    };
    Some(if operator == name { form } else { Path })
}
