//! Reads JSON in pieces, and traces each fault to its line.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Cause;

/// Why a catalog file is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct CatalogError {
    pub line: usize,
    pub cause: String,
}

/// The text of a file, of which every piece is a slice.
pub struct Source<'a>(pub &'a str);

impl<'a> Source<'a> {
    /// The values at the top, with those in an array taken out of it.
    pub fn objects(&self) -> Result<Vec<&'a RawValue>, CatalogError> {
        let mut objects = Vec::new();
        for value in serde_json::Deserializer::from_str(self.0).into_iter::<&RawValue>() {
            let value = value.map_err(|error| self.locate(self.0, &error))?;
            match serde_json::from_str::<Vec<&RawValue>>(value.get()) {
                Ok(items) => objects.extend(items),
                Err(_) => objects.push(value),
            }
        }
        Ok(objects)
    }

    pub fn parse<T: Deserialize<'a>>(&self, object: &'a RawValue) -> Result<T, CatalogError> {
        let piece = object.get();
        if !piece.starts_with('{') {
            return Err(self.refuse(piece, "expected an object".into()));
        }
        serde_json::from_str(piece).map_err(|error| self.locate(piece, &error))
    }

    /// Parses each entry and hands it to `add`.
    pub fn each<T: Deserialize<'a>>(
        &self,
        entries: &[&'a RawValue],
        mut add: impl FnMut(T) -> Result<(), Cause>,
    ) -> Result<(), CatalogError> {
        entries.iter().try_for_each(|entry| add(self.parse(entry)?).map_err(|cause| self.refuse(entry.get(), cause)))
    }

    fn refuse(&self, piece: &str, cause: Cause) -> CatalogError {
        CatalogError { line: self.line_of(piece), cause }
    }

    /// serde_json counts lines from the start of the piece, and puts its count into the message.
    fn locate(&self, piece: &str, error: &serde_json::Error) -> CatalogError {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        CatalogError { line: self.line_of(piece) + error.line().saturating_sub(1), cause: cause.into() }
    }

    fn line_of(&self, piece: &str) -> usize {
        let offset = piece.as_ptr().addr().saturating_sub(self.0.as_ptr().addr());
        1 + self.0.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }
}
