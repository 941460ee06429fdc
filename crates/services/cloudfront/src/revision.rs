//! The ETag by which a change names the revision that it starts from.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;

use super::code;

/// An ETag follows from the number of its revision. AWS is known to start with these.
const FIRST_ETAGS: [&str; 2] = ["ETVPDKIKX0DER", "E3UN6WX5RRO2AG"];

#[derive(Debug, Clone, Copy)]
pub struct Revision {
    /// How many changes have led to it.
    changes: usize,
    pub time: Timestamp,
}

/// The form of CloudFront's IDs and ETags.
pub fn token(entropy: &mut Entropy, first: char) -> String {
    format!("{first}{}", entropy.text("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 13))
}

impl Revision {
    pub fn first(time: Timestamp) -> Self {
        Self { changes: 0, time }
    }

    pub fn etag(self) -> Option<String> {
        let later = || token(&mut Entropy::keyed(&[self.changes.to_string().as_bytes()]), 'E');
        Some(FIRST_ETAGS.get(self.changes).map_or_else(later, |&etag| etag.into()))
    }

    pub fn expect(self, if_match: Option<&str>) -> Result<()> {
        ensure!(
            if_match.is_some(),
            code::INVALID_IF_MATCH_VERSION,
            [IfMatch],
            "The If-Match version is missing or not valid for the resource."
        );
        ensure!(
            if_match == self.etag().as_deref(),
            code::PRECONDITION_FAILED,
            [IfMatch],
            "The request failed because it didn't meet the preconditions in one or more request-header fields."
        );
        Ok(())
    }

    pub fn advance(&mut self, cx: &Snapshot, if_match: Option<&str>) -> Result<()> {
        self.expect(if_match)?;
        *self = Self { changes: self.changes + 1, time: cx.now() };
        Ok(())
    }
}
