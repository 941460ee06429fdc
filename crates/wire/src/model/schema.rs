//! Static descriptions of services and of the shapes of their requests and replies.

use crate::code;
use crate::error::Code;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Ec2Query,
    AwsQuery,
    /// With the `X-Amz-Target` prefix and the content type of the service.
    AwsJson {
        target: &'static str,
        content_type: &'static str,
    },
}

impl Protocol {
    /// The error code for a request that cannot be parsed.
    pub fn malformed_code(self) -> Code {
        match self {
            Self::Ec2Query | Self::AwsQuery => code::MALFORMED_QUERY_STRING,
            Self::AwsJson { .. } => code::SERIALIZATION_EXCEPTION,
        }
    }

    pub fn unknown_action_code(self) -> Code {
        match self {
            Self::Ec2Query | Self::AwsQuery => code::INVALID_ACTION,
            Self::AwsJson { .. } => code::UNKNOWN_OPERATION_EXCEPTION,
        }
    }
}

/// What AWS's model says of a service as a whole.
#[derive(Debug)]
pub struct ServiceModel {
    /// The name in a credential scope and in ARNs.
    pub name: &'static str,
    pub version: &'static str,
    pub protocol: Protocol,
    pub xml_namespace: &'static str,
    /// Every action that AWS has, built here or not, separated by white space.
    pub actions: &'static str,
    /// The error codes whose HTTP status is not 400.
    pub statuses: &'static [(Code, u16)],
    /// The members that no handler reads, as sorted pairs of shape and member.
    pub unread: &'static [(&'static str, &'static str)],
}

impl ServiceModel {
    pub fn has_action(&self, name: &str) -> bool {
        self.actions.split_ascii_whitespace().any(|action| action == name)
    }

    pub fn status_of(&self, code: Code) -> Option<u16> {
        self.statuses.iter().find_map(|&(known, status)| (known == code).then_some(status))
    }

    pub fn is_unread(&self, shape: &Shape, member: &Member) -> bool {
        self.unread.binary_search(&(shape.name, member.name)).is_ok()
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Type {
    Text,
    Enum(&'static [&'static str]),
    Bool,
    Integer,
    Long,
    Double,
    Time,
    Blob,
    List(&'static Type),
    Map(&'static Type),
    Structure(&'static Shape),
}

impl Type {
    /// What a value of this type is, for an error message.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Text | Self::Enum(_) => "text",
            Self::Bool => "true or false",
            Self::Integer => "a 32-bit integer",
            Self::Long => "a 64-bit integer",
            Self::Double => "a number",
            Self::Time => "a time such as 2026-01-31T12:00:00Z",
            Self::Blob => "base64",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Structure(_) => "a structure",
        }
    }
}

#[derive(Debug)]
pub struct Shape {
    pub name: &'static str,
    pub members: &'static [Member],
}

#[derive(Debug, Clone, Copy)]
pub struct Member {
    /// The name in the model, in JSON and in recordings.
    pub name: &'static str,
    /// The name in a query string.
    pub query: &'static str,
    /// The name in XML.
    pub xml: &'static str,
    /// The name of a list's items in XML, where it is not the protocol's usual one.
    pub item: Option<&'static str>,
    pub ty: Type,
    /// The bounds of a number, or of the length of anything else.
    pub range: (i32, i32),
    pub is_required: bool,
    pub is_sensitive: bool,
    /// Whether clients fill it with a random value to make a retry safe.
    pub is_token: bool,
    /// Whether AWS leaves the list out of a reply when it is empty.
    pub is_sparse: bool,
}

/// Starts the description of a member. The rest is a builder, for generated code.
pub const fn member(name: &'static str) -> Member {
    Member {
        name,
        query: name,
        xml: name,
        item: None,
        ty: Type::Text,
        range: (i32::MIN, i32::MAX),
        is_required: false,
        is_sensitive: false,
        is_token: false,
        is_sparse: false,
    }
}

impl Member {
    pub const fn of(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub const fn query(self, query: &'static str) -> Self {
        Self { query, ..self }
    }

    pub const fn xml(self, xml: &'static str) -> Self {
        Self { xml, ..self }
    }

    pub const fn item(self, item: &'static str) -> Self {
        Self { item: Some(item), ..self }
    }

    pub const fn min(self, min: i32) -> Self {
        Self { range: (min, self.range.1), ..self }
    }

    pub const fn max(self, max: i32) -> Self {
        Self { range: (self.range.0, max), ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub const fn sensitive(self) -> Self {
        Self { is_sensitive: true, ..self }
    }

    pub const fn token(self) -> Self {
        Self { is_token: true, ..self }
    }

    pub const fn sparse(self) -> Self {
        Self { is_sparse: true, ..self }
    }
}
