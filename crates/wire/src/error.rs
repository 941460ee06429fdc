//! A refusal, in AWS's terms.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error code, such as `InvalidVpcID.NotFound`. Each service declares its own with [`codes!`](crate::codes).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Code(&'static str);

impl Code {
    /// A service or action that AWS has and Mocklord lacks.
    pub const NOT_IMPLEMENTED: Self = Self("NotImplemented");
    /// A call that failed through a fault of Mocklord or of its machine.
    pub const INTERNAL: Self = Self("MocklordFailure");

    pub const fn new(text: &'static str) -> Self {
        Self(text)
    }

    pub const fn as_str(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// Declares error codes as constants.
#[macro_export]
macro_rules! codes {
    ($($constant:ident = $text:literal;)*) => {
        $(pub const $constant: $crate::error::Code = $crate::error::Code::new($text);)*
    };
}

/// What AWS would answer in place of a reply: a code, and a message that names the offending value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    code: Code,
    message: String,
    status: Option<u16>,
    hint: Option<String>,
    rule: Option<&'static str>,
    fault: Option<&'static str>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details { code, message: message.into(), status: None, hint: None, rule: None, fault: None }))
    }

    /// A fault on this side. Its status is 400 all the same, since clients retry a 5xx for many minutes.
    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(Code::INTERNAL, message)
    }

    /// Sets the HTTP status, which otherwise is the one in the service's model, or 400.
    pub fn with_status(mut self, status: u16) -> Self {
        self.0.status = Some(status);
        self
    }

    /// The same refusal, as another service would pass it on.
    pub fn with_code(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    /// Adds advice for the log. Clients never see it, since AWS would not give it.
    pub fn with_hint(mut self, hint: String) -> Self {
        self.0.hint = Some(hint);
        self
    }

    /// Names the admission rule that refuses.
    pub fn with_rule(mut self, rule: &'static str) -> Self {
        self.0.rule = Some(rule);
        self
    }

    /// Marks it as injected on the user's request, so that nobody takes it for a mistake of the client.
    pub fn with_fault(mut self, fault: &'static str) -> Self {
        self.0.fault = Some(fault);
        self
    }

    /// The kind of fault that was injected, if that is what this is.
    pub fn fault(&self) -> Option<&'static str> {
        self.0.fault
    }

    pub fn rule(&self) -> Option<&'static str> {
        self.0.rule
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code(), self.message())
    }
}

impl std::error::Error for Error {}

/// An [`Error`] with a code and a formatted message.
#[macro_export]
macro_rules! error {
    ($code:expr, $($message:tt)+) => {
        $crate::error::Error::new($code, format!($($message)+))
    };
}

/// Refuses the call.
#[macro_export]
macro_rules! refuse {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+))
    };
}

/// An integrity rule: refuses the call unless the condition holds, whatever rules the user has turned off.
#[macro_export]
macro_rules! ensure {
    ($holds:expr, $($error:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            $crate::refuse!($($error)+);
        }
    }};
}
