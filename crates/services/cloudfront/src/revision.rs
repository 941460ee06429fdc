//! The ETag by which a change names the revision that it starts from.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;

use super::code;

#[derive(Debug, Clone)]
pub struct Revision {
    etag: String,
    pub time: Timestamp,
}

/// The form of CloudFront's IDs and ETags.
pub fn token(entropy: &mut Entropy, first: char) -> String {
    format!("{first}{}", entropy.text("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 13))
}

impl Revision {
    pub fn new(tx: &mut Tx) -> Result<Self> {
        Ok(Self { etag: tx.generate("etag", |entropy| token(entropy, 'E'))?, time: tx.now() })
    }

    /// That of what AWS manages.
    pub fn managed() -> Self {
        Self { etag: "E23ZP02F085DFQ".into(), time: Timestamp::from_millis(0) }
    }

    pub fn etag(&self) -> Option<String> {
        Some(self.etag.clone())
    }

    pub fn expect(&self, if_match: Option<&str>) -> Result<()> {
        ensure!(
            if_match.is_some(),
            code::INVALID_IF_MATCH_VERSION,
            [IfMatch],
            "The If-Match version is missing or not valid for the resource."
        );
        ensure!(
            if_match == Some(&self.etag),
            code::PRECONDITION_FAILED,
            [IfMatch],
            "The request failed because it didn't meet the preconditions in one or more request-header fields."
        );
        Ok(())
    }

    pub fn advance(&mut self, tx: &mut Tx, if_match: Option<&str>) -> Result<()> {
        self.expect(if_match)?;
        *self = Self::new(tx)?;
        Ok(())
    }
}
