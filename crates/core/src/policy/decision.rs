//! What the evaluator answers, in the words that AWS's errors use.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    /// With the statements that allow it.
    Allowed(Vec<Citation>),
    Denied(Denial),
    /// With what it turns on, such as `the key aws:SourceIp`.
    Unknown(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Denial {
    /// With the statements that deny it, of which there is at least one.
    Explicit(Vec<Citation>),
    /// These policies would have to allow it, and none of them does.
    Implicit(Layer),
}

/// Names one statement.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Citation {
    pub layer: Layer,
    pub policy: String,
    /// From 0.
    pub index: usize,
    pub id: Option<String>,
}

/// The part that a policy plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    ResourceControl,
    ServiceControl,
    Resource,
    Identity,
    Boundary,
    Session,
}

impl Decision {
    pub fn denial(&self) -> Option<&Denial> {
        if let Self::Denied(denial) = self { Some(denial) } else { None }
    }

    /// The most favourable of several ways to the same end, and the first among equals.
    pub fn best(decisions: impl IntoIterator<Item = Self>) -> Self {
        let mut best: Option<Self> = None;
        for decision in decisions {
            match (&best, &decision) {
                (_, Self::Allowed(_)) => return decision,
                (None, _) | (Some(Self::Denied(_)), Self::Unknown(_)) => best = Some(decision),
                _ => {}
            }
        }
        best.unwrap_or(Self::Denied(Denial::Implicit(Layer::Identity)))
    }
}

impl Denial {
    pub fn layer(&self) -> Layer {
        match self {
            Self::Explicit(citations) => citations[0].layer,
            Self::Implicit(layer) => *layer,
        }
    }

    /// How AWS ends its sentence `User: … is not authorized to perform: …`.
    pub fn as_aws_says(&self, action: &str) -> String {
        match self {
            Self::Explicit(_) if self.layer() == Layer::Identity => {
                format!("with an explicit deny in an {}", self.layer())
            }
            Self::Explicit(_) => format!("with an explicit deny in a {}", self.layer()),
            Self::Implicit(layer) => format!("because no {layer} allows the {action} action"),
        }
    }
}

/// Names the statement that decided, or where one is missing.
impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Explicit(citations) => write!(f, "{} denies it", citations[0]),
            Self::Implicit(layer) => write!(f, "no {layer} allows it"),
        }
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.id {
            Some(id) => write!(f, "statement {id} of {}", self.policy),
            None => write!(f, "statement {} of {}", self.index + 1, self.policy),
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ResourceControl => "resource control policy",
            Self::ServiceControl => "service control policy",
            Self::Resource => "resource-based policy",
            Self::Identity => "identity-based policy",
            Self::Boundary => "permissions boundary",
            Self::Session => "session policy",
        })
    }
}
