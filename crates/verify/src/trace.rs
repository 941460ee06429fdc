//! What has happened in the run of one stack, as plain data. The run appends to it, and the verdict reads nothing else.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_terraform::plan::Action;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::configuration::Address;
use crate::report::Place;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trace {
    /// What has a value that Mocklord has made up: variables, outputs of remote states, and arguments that read a file.
    pub(crate) made_up: BTreeSet<Address>,
    /// The types of resource that the stack's layers create.
    pub(crate) types_in_layers: BTreeSet<String>,
    pub(crate) may_guess: bool,
    /// Whether a provider works in a region that nobody has named.
    pub(crate) is_region_open: bool,
    /// The attributes that each resource and data source had when it was last in the state, by its address.
    pub(crate) instances: BTreeMap<String, Json>,
    #[serde(default)]
    pub(crate) start: Start,
    pub(crate) commands: Vec<Command>,
    /// How many of the commands belong to earlier checks.
    pub(crate) earlier: usize,
}

impl Trace {
    /// What follows belongs to the next check.
    pub(crate) fn begin_check(&mut self) {
        self.earlier = self.commands.len();
    }

    /// Those of the present check.
    pub(crate) fn latest(&self) -> &[Command] {
        self.commands.get(self.earlier..).unwrap_or_default()
    }

    /// All so far, in the order in which they happened.
    pub(crate) fn incidents(&self) -> impl Iterator<Item = &Incident> {
        self.commands.iter().flat_map(|command| &command.incidents)
    }
}

/// What the run has started from, if not from nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Start {
    /// Whether a state or a plan tells what is deployed of the stack.
    pub has_state: bool,
    /// The names of the resources of other stacks, by what reports call each.
    pub neighbours: BTreeMap<String, Json>,
    /// The arguments that the sandbox has otherwise than a state, by the address of their instance or neighbour.
    pub inexact: BTreeMap<String, BTreeSet<String>>,
    /// What the change does to each instance that it touches.
    pub steps: BTreeMap<String, Step>,
}

impl Start {
    pub fn add(&mut self, other: Self) {
        self.has_state |= other.has_state;
        self.neighbours.extend(other.neighbours);
        self.inexact.extend(other.inexact);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    /// Whether a replacement is made before the old one is destroyed.
    pub creates_first: bool,
    /// The deployed values of the arguments that it updates.
    pub before: BTreeMap<String, Json>,
    /// A guess or an assumption without which it might not happen at all.
    pub made_up_cause: Option<Address>,
}

/// One run of one of Terraform's commands.
#[derive(Clone, Serialize, Deserialize)]
pub struct Command {
    pub incidents: Vec<Incident>,
    pub errors: Vec<Failure>,
    /// Those of `check` blocks that do not hold. Terraform only warns of them.
    pub failed_assertions: Vec<Failure>,
    pub end: End,
    /// The instances that it meant to create, change or destroy.
    pub planned: BTreeSet<String>,
    /// The managed instances in the state after an apply.
    pub applied: Option<BTreeSet<String>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum End {
    Succeeded,
    /// With what it has written to standard error.
    Failed(Vec<String>),
    /// With the instances that it had not finished.
    TimedOut(BTreeSet<String>),
    /// The temporary folder has no room left.
    OutOfSpace,
}

/// An error of Terraform's own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub summary: String,
    pub detail: String,
    pub place: Place,
    /// Whether `validate` finds it too, which knows no variable's value.
    pub is_static: bool,
    pub repair: Option<Repair>,
}

/// What was done so that the next try gets past an error.
#[derive(Clone, Serialize, Deserialize)]
pub enum Repair {
    /// An input was guessed, or guessed anew.
    Input,
    /// The copy has lost this argument or condition.
    LeftOut(Address),
    /// What a `count` or a `for_each` needs was applied first.
    Staged,
}

/// What went wrong with a resource, or was taken on trust, while the relay kept the run going.
#[derive(Clone, Serialize, Deserialize)]
pub struct Incident {
    pub cause: Cause,
    pub type_name: String,
    /// The resource's arguments, or its state if it has none.
    pub values: Json,
    pub outcome: Outcome,
    pub place: Place,
}

/// What became of the resource.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The provider got through with it, perhaps without a rule.
    Real,
    StandIn,
    /// It has a stand-in, and the sandbox keeps a part of it.
    HalfMade,
    /// Terraform takes it to be gone, and the sandbox keeps it.
    NotDeleted,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Cause {
    /// Mocklord cannot judge it, for this reason.
    Unjudged(String),
    /// Mocklord or its machine has failed.
    OwnFailure(String),
    /// It ran against another server, as the user allowed.
    SentElsewhere,
    /// A look-up found nothing, and was given what this describes.
    Assumed(String),
    /// It names something from outside the stack, which was supplied.
    Uses(Supplied),
    /// The sandbox refused a call.
    Refused(Box<Refusal>, Box<Evidence>),
    /// The provider refused by itself, perhaps over the argument at this path.
    Rejected { text: String, path: Vec<String> },
    /// The provider refused a value that may be a guess, and said what it would take. The command is run again.
    Unsuitable { path: Vec<String>, refused: String, better: String },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// The provider's account of it.
    pub text: String,
    /// The same without the resource, which is all that two resources with one fault share.
    pub cause: String,
    pub code: String,
    pub rule: Option<String>,
    pub hint: Option<String>,
    /// Whether the provider kept retrying until it was stopped.
    pub was_retried: bool,
}

/// What a refusal is about, with the values that those things had.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub parameters: Vec<Parameter>,
    /// The resources that are missing or in the way.
    pub resources: Vec<Resource>,
    /// One of those values or resources that is not the stack's own.
    pub unreal: Option<(String, Origin)>,
    /// Whether it could be otherwise in another region.
    pub depends_on_region: bool,
    /// The region of a zone among those values, if that is another one than the call's.
    pub region_of_zone: Option<String>,
}

impl Evidence {
    /// Every value and reference.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let values = self.parameters.iter().flat_map(|parameter| &parameter.values);
        values.chain(self.resources.iter().map(|resource| &resource.reference))
    }
}

/// A parameter of the refused call, or of one that has set up a resource which that call names.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// Empty if it was left out.
    pub values: Vec<String>,
    /// The ID of that resource.
    pub of: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Resource {
    pub reference: String,
    /// Whether it is missing, and neither the stack nor AWS would provide it.
    pub is_from_outside: bool,
    /// The Terraform types that add to one of its kind, as a policy does to a bucket.
    pub added_to_by: Vec<String>,
    /// If it is in the way: itself and what it was made for, the nearest first. Each has its Terraform types.
    #[serde(default)]
    pub owners: Vec<(String, Vec<String>)>,
}

/// Where a value or a resource comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Own,
    /// A guess, or a value of a stand-in.
    MadeUp,
    /// One that was made up for a layer.
    Inherited,
    Assumed,
    /// It is not the stack's, and a state has told all that matters of it.
    Known,
    /// The stack would create it, and it has a stand-in.
    StandIn,
    /// It was created in part, or could not be deleted.
    Remains,
}

/// Something that the account would have to hold.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Supplied {
    /// Such as `subnet` or `key-pair`.
    pub kind: String,
    pub name: String,
    /// AWS's answer if it is not there, for the kinds whose absence is a fault until the user declares them.
    pub refusal: Option<Refusal>,
}

impl Incident {
    /// The type that an incident of the AWS provider's own settings has.
    pub const PROVIDER: &str = "provider.aws";

    pub fn address(&self) -> Address {
        let address = Address::of_instance(self.place.address.as_deref().unwrap_or(&self.type_name));
        if self.type_name == Self::PROVIDER { Address::new(&address.module, Self::PROVIDER) } else { address }
    }

    pub fn message(&self) -> Option<&str> {
        self.cause.message()
    }
}

impl Cause {
    /// What the provider has said, if anything.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Unjudged(text) | Self::OwnFailure(text) | Self::Rejected { text, .. } => Some(text),
            Self::Refused(refusal, _) => Some(&refusal.text),
            Self::Uses(supplied) => Some(&supplied.name),
            Self::SentElsewhere | Self::Assumed(_) | Self::Unsuitable { .. } => None,
        }
    }
}

impl Failure {
    pub fn text(&self) -> String {
        mocklord_terraform::output::one_line(&self.summary, &self.detail)
    }

    /// Whether it is about a `count` or a `for_each` that only an apply can work out.
    pub fn needs_earlier_apply(&self) -> bool {
        self.detail.contains("cannot be determined until apply")
    }
}

impl From<&mocklord_terraform::output::Diagnostic> for Failure {
    fn from(diagnostic: &mocklord_terraform::output::Diagnostic) -> Self {
        let range = diagnostic.range.as_ref();
        let place = Place {
            file: range.map(|it| it.filename.clone()),
            line: range.map(|it| it.start.line),
            address: diagnostic.address.clone(),
        };
        Self {
            summary: diagnostic.summary.clone(),
            detail: diagnostic.detail.clone(),
            place,
            is_static: false,
            repair: None,
        }
    }
}
