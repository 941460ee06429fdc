//! Why a policy cannot be used, in one line.

use std::fmt::Display;

use regorus::unstable::Span;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{}{message}", .place.as_ref().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default())]
pub struct Error {
    place: Option<(String, u32)>,
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { place: None, message: message.into() }
    }

    pub(crate) fn at(span: &Span, message: String) -> Self {
        Self { place: Some((span.source.file().clone(), span.line)), message }
    }

    /// The engine draws the source line between `--> FILE:LINE:COLUMN` and `error: MESSAGE`.
    pub(crate) fn of_engine(error: &impl Display) -> Self {
        let text = format!("{error:#}");
        let place = text.lines().find_map(|line| {
            let (rest, _column) = line.strip_prefix("--> ")?.rsplit_once(':')?;
            let (file, line) = rest.rsplit_once(':')?;
            Some((file.to_owned(), line.parse().ok()?))
        });
        let message = text.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or(text.trim());
        Self { place, message: message.into() }
    }

    /// An error without a place is at the top of this file.
    pub(crate) fn within(self, file: &str) -> Self {
        Self { place: self.place.or(Some((file.into(), 1))), ..self }
    }

    pub(crate) fn is_of_old_syntax(&self) -> bool {
        self.message.contains("keyword is required")
    }
}
