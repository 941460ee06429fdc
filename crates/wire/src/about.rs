//! What a refusal is about, as facts that a program can act on without reading the message.

use std::borrow::Cow;

/// One of the things that a refusal rests on. If it were otherwise, the call might pass.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum About {
    /// The members of this name, at any depth, given or left out. They are those of the request, and those of the
    /// requests that set up the resources which it names. Letter case does not matter.
    Parameter(Cow<'static, str>),
    /// Of the several values that such a parameter has, as in a list of tags, the one that is at fault.
    Value(String),
    /// A resource that the call names and cannot use: it is not there, or it does not admit the caller.
    Missing(Named),
    /// A resource that stands in the way, by being there or by how it is set up.
    Conflict(Named),
    /// The account's own settings, defaults or quotas.
    Account,
    /// What the region has on offer.
    Region,
    /// The form of the request, whatever its values are.
    Request,
    /// An action that AWS has and Mocklord lacks, as `service:Action`.
    LackingAction(String),
    /// A feature of an action that Mocklord lacks.
    LackingFeature,
    /// A limit of Mocklord's own, which AWS does not have.
    OwnLimit,
    /// A fault of Mocklord or of its machine.
    OwnFailure,
}

/// A resource, as a refusal names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Named {
    /// `service:type`.
    pub kind: &'static str,
    /// Its ID, name or ARN.
    pub reference: String,
}

impl About {
    /// A parameter that has no constant here: one of another service, or one whose name is only known at run time. Of a
    /// path such as `placement.tenancy`, the last name counts.
    pub fn parameter(path: &str) -> Self {
        let name = path.rsplit('.').find(|part| part.parse::<u32>().is_err()).unwrap_or(path);
        Self::Parameter(name.to_owned().into())
    }

    pub fn value(value: impl ToString) -> Self {
        Self::Value(value.to_string())
    }

    /// Whether it is Mocklord that falls short, so that AWS might take the call.
    pub fn is_own_trouble(&self) -> bool {
        matches!(self, Self::LackingAction(_) | Self::LackingFeature | Self::OwnLimit | Self::OwnFailure)
    }
}

/// Declares the parameters of a service as constants, under the names that they have in its model.
#[macro_export]
macro_rules! parameters {
    ($($name:ident)*) => {
        $(pub const $name: $crate::about::About =
            $crate::about::About::Parameter(::std::borrow::Cow::Borrowed(stringify!($name)));)*
    };
}

/// A list of at least one fact. A bare name is a constant of the calling crate's `parameter_names` module, and anything else
/// is an expression that gives an [`About`].
#[macro_export]
#[allow(clippy::crate_in_macro_def, reason = "the parameters are those of the calling service")]
macro_rules! about {
    (@done [$($done:expr),+]) => { &[$($done),+] };
    (@done [$($done:expr),*] $name:ident $(, $($rest:tt)*)?) => {
        $crate::about!(@done [$($done,)* crate::parameter_names::$name] $($($rest)*)?)
    };
    (@done [$($done:expr),*] $fact:expr $(, $($rest:tt)*)?) => {
        $crate::about!(@done [$($done,)* $fact] $($($rest)*)?)
    };
    ([$($facts:tt)+]) => { $crate::about!(@done [] $($facts)+) };
}
