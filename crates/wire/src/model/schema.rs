//! Static descriptions of services and of the shapes of their requests and replies.

use super::Pattern;
use crate::code;
use crate::error::Code;
use crate::protocol::rest::{Binding, Route};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Ec2Query,
    AwsQuery,
    /// With the `X-Amz-Target` prefix and the content type of the service.
    AwsJson {
        target: &'static str,
        content_type: &'static str,
    },
    RpcV2Cbor,
    RestJson,
    /// All but S3 put an error inside an `ErrorResponse`.
    RestXml {
        wraps_errors: bool,
    },
}

impl Protocol {
    pub fn is_rest(self) -> bool {
        matches!(self, Self::RestJson | Self::RestXml { .. })
    }

    pub fn is_xml(self) -> bool {
        matches!(self, Self::Ec2Query | Self::AwsQuery | Self::RestXml { .. })
    }

    /// The error code for a request that cannot be parsed.
    pub fn malformed_code(self) -> Code {
        match self {
            Self::Ec2Query | Self::AwsQuery => code::MALFORMED_QUERY_STRING,
            Self::AwsJson { .. } | Self::RpcV2Cbor | Self::RestJson => code::SERIALIZATION_EXCEPTION,
            Self::RestXml { .. } => code::MALFORMED_XML,
        }
    }

    pub fn unknown_action_code(self) -> Code {
        match self {
            Self::Ec2Query | Self::AwsQuery | Self::RestXml { .. } => code::INVALID_ACTION,
            Self::AwsJson { .. } | Self::RpcV2Cbor | Self::RestJson => code::UNKNOWN_OPERATION_EXCEPTION,
        }
    }
}

/// What AWS's model says of a service as a whole.
#[derive(Debug)]
pub struct ServiceModel {
    /// The name in logs and recordings.
    pub name: &'static str,
    /// The name in a credential scope, which several services may share.
    pub signing_name: &'static str,
    pub version: &'static str,
    /// The versions and names of the services that sign as this one does, and are not built.
    pub siblings: &'static [(&'static str, &'static str)],
    /// At least one, with the usual one first.
    pub protocols: &'static [Protocol],
    /// For a REST service, those of all its actions, built here or not.
    pub bindings: &'static [Binding],
    pub xml_namespace: &'static str,
    /// Every action that AWS has, built here or not, separated by white space.
    pub actions: &'static str,
    /// The error codes whose HTTP status is not 400.
    pub statuses: &'static [(Code, u16)],
    /// The members that no handler reads, as sorted pairs of shape and member.
    pub unread: &'static [(&'static str, &'static str)],
}

impl ServiceModel {
    pub fn protocol(&self) -> Protocol {
        self.protocols[0]
    }

    pub fn routes(&self) -> impl Iterator<Item = Route> {
        self.bindings.iter().map(|binding| binding.route)
    }

    pub fn binding(&self, action: &str) -> Option<&'static Binding> {
        self.bindings.iter().find(|binding| binding.route.action == action)
    }

    pub fn sibling(&self, version: &str) -> Option<&'static str> {
        self.siblings.iter().find_map(|&(own, name)| (own == version).then_some(name))
    }

    pub fn has_action(&self, name: &str) -> bool {
        self.actions.split_ascii_whitespace().any(|action| action == name)
    }

    pub fn status_of(&self, code: Code) -> Option<u16> {
        self.statuses.iter().find_map(|&(known, status)| (known == code).then_some(status))
    }

    /// The names of a shape's members that no handler reads.
    pub fn unread_in(&self, shape: &Shape) -> impl Iterator<Item = &'static str> {
        let start = self.unread.partition_point(|(name, _)| *name < shape.name);
        self.unread[start..].iter().take_while(|(name, _)| *name == shape.name).map(|(_, member)| *member)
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
    /// A blob that is streamed, and may be too large for memory.
    Content,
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
            Self::Blob | Self::Content => "base64",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Structure(_) => "a structure",
        }
    }
}

pub struct Shape {
    pub name: &'static str,
    pub members: &'static [Member],
}

/// Without the members, which may hold the shape itself.
impl std::fmt::Debug for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Where a member travels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In the body, beside the others.
    Body,
    /// In an XML body, as a list without an element around its items.
    Flat,
    /// In an attribute of its structure's element.
    Attribute,
    /// As the body's root.
    Root,
    /// As the body's very bytes.
    Raw,
    /// In the path.
    Label,
    /// In the query string, or for a map, in all its pairs that no other member has.
    Query,
    /// In a header, or for a map, in all those that start with its name.
    Header,
}

#[derive(Debug, Clone, Copy)]
pub struct Member {
    /// The name in the model and in recordings.
    pub name: &'static str,
    /// The name in a query string, or of its header or label.
    pub query: &'static str,
    /// The name in XML, and in JSON if it [is renamed](Self::is_renamed_in_json) there.
    pub xml: &'static str,
    /// The name of a list's items in XML, where it is not the protocol's usual one.
    pub item: Option<&'static str>,
    pub ty: Type,
    pub place: Place,
    /// Whether a time is written as `Thu, 01 Jan 2026 00:00:00 GMT`.
    pub is_http_date: bool,
    /// Whether a time is written in JSON as `2026-01-01T00:00:00Z`, and not as a number.
    pub is_iso_date: bool,
    pub is_renamed_in_json: bool,
    /// Whether its structure has members that are XML attributes.
    pub has_attributes: bool,
    /// The bounds of a number, or of the length of anything else.
    pub range: (i32, i32),
    /// The form of its text, or of each text that it holds.
    pub pattern: Option<&'static Pattern>,
    pub is_required: bool,
    /// Whether its value is hidden from people.
    pub is_sensitive: bool,
    /// Whether its value may be another in each run, as a password's is, without making the call another.
    pub is_arbitrary: bool,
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
        place: Place::Body,
        is_http_date: false,
        is_iso_date: false,
        is_renamed_in_json: false,
        has_attributes: false,
        range: (i32::MIN, i32::MAX),
        pattern: None,
        is_required: false,
        is_sensitive: false,
        is_arbitrary: false,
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

    pub const fn json(self, name: &'static str) -> Self {
        Self { xml: name, is_renamed_in_json: true, ..self }
    }

    /// The name in the JSON of a request or a reply.
    pub fn json_name(&self) -> &'static str {
        if self.is_renamed_in_json { self.xml } else { self.name }
    }

    pub const fn item(self, item: &'static str) -> Self {
        Self { item: Some(item), ..self }
    }

    pub const fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub const fn http_date(self) -> Self {
        Self { is_http_date: true, ..self }
    }

    pub const fn iso_date(self) -> Self {
        Self { is_iso_date: true, ..self }
    }

    pub const fn attributes(self) -> Self {
        Self { has_attributes: true, ..self }
    }

    pub const fn min(self, min: i32) -> Self {
        Self { range: (min, self.range.1), ..self }
    }

    pub const fn max(self, max: i32) -> Self {
        Self { range: (self.range.0, max), ..self }
    }

    pub const fn pattern(self, pattern: &'static Pattern) -> Self {
        Self { pattern: Some(pattern), ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub const fn sensitive(self) -> Self {
        Self { is_sensitive: true, is_arbitrary: true, ..self }
    }

    pub const fn masked(self) -> Self {
        Self { is_sensitive: true, ..self }
    }

    pub const fn token(self) -> Self {
        Self { is_token: true, ..self }
    }

    pub const fn sparse(self) -> Self {
        Self { is_sparse: true, ..self }
    }
}
