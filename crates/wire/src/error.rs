//! A refusal, in AWS's terms.

use std::fmt;

pub use crate::about::{About, Named};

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

/// What AWS would answer in place of a reply: a code, and a message that names the offending value. It also states
/// what it is [about](About), which clients are not told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    code: Code,
    about: Vec<About>,
    message: String,
    status: Option<u16>,
    query_code: Option<Code>,
    hint: Option<String>,
    rule: Option<&'static str>,
    fault: Option<&'static str>,
}

impl Error {
    pub fn new(code: Code, about: &[About], message: impl Into<String>) -> Self {
        Self::with_text(code, about, message.into())
    }

    /// For [`error!`](crate::error!), so that each of its many uses is only a call.
    #[cold]
    pub fn formatted(code: Code, about: &[About], message: fmt::Arguments) -> Self {
        Self::with_text(code, about, fmt::format(message))
    }

    fn with_text(code: Code, about: &[About], message: String) -> Self {
        let about = about.to_vec();
        Self(Box::new(Details {
            code,
            about,
            message,
            status: None,
            query_code: None,
            hint: None,
            rule: None,
            fault: None,
        }))
    }

    /// A fault on this side. Its status is 400 all the same, since clients retry a 5xx for many minutes.
    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(Code::INTERNAL, &[About::OwnFailure], message)
    }

    /// Sets the HTTP status, which otherwise is the one in the service's model, or 400.
    pub fn with_status(mut self, status: u16) -> Self {
        self.0.status = Some(status);
        self
    }

    /// Sets the code that it had while its service spoke awsQuery, by which clients still know it.
    #[must_use]
    pub fn with_query_code(mut self, code: Code) -> Self {
        self.0.query_code = Some(code);
        self
    }

    /// The same refusal, as another service would pass it on.
    pub fn with_code(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    /// The same refusal, in other words.
    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        self.0.message = message.into();
        self
    }

    /// Adds to what it is about.
    pub fn also_about(mut self, fact: About) -> Self {
        self.0.about.push(fact);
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

    pub fn about(&self) -> &[About] {
        &self.0.about
    }

    /// The resources that the call names and cannot use.
    pub fn missing(&self) -> impl Iterator<Item = &Named> {
        self.about().iter().filter_map(|fact| if let About::Missing(named) = fact { Some(named) } else { None })
    }

    /// Whether it is Mocklord that falls short, so that AWS might take the call.
    pub fn is_own_trouble(&self) -> bool {
        self.about().iter().any(About::is_own_trouble)
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn query_code(&self) -> Option<Code> {
        self.0.query_code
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

/// An [`Error`] with a code, a list of what it is [about](crate::about!), and a formatted message.
#[macro_export]
macro_rules! error {
    ($code:expr, $about:tt, $($message:tt)+) => {
        $crate::error::Error::formatted($code, $crate::about!($about), format_args!($($message)+))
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
