//! The credential scope of a SigV4 signature. The signature itself is never checked or kept.

/// Who calls which service where.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Credential<'a> {
    pub access_key: &'a str,
    pub region: &'a str,
    pub service: &'a str,
}

impl<'a> Credential<'a> {
    /// From `AWS4-HMAC-SHA256 Credential=…, SignedHeaders=…, Signature=…`.
    pub fn from_header(authorization: &'a str) -> Option<Self> {
        // Setting up a search costs more than the rest of this, so the usual place is tried first.
        let usual = authorization.strip_prefix("AWS4-HMAC-SHA256 Credential=");
        let rest = usual.or_else(|| Some(authorization.split_once("Credential=")?.1))?;
        Self::parse(&rest[..rest.bytes().position(|byte| matches!(byte, b',' | b' ')).unwrap_or(rest.len())])
    }

    /// From `key/date/region/service/aws4_request`.
    pub fn parse(scope: &'a str) -> Option<Self> {
        let mut parts = scope.rsplitn(5, ['/']).skip(1);
        let (service, region, _date) = (parts.next()?, parts.next()?, parts.next()?);
        Some(Self { access_key: parts.next()?, region, service })
    }

    /// The part of the access key that may name an account: all of it, or the 12 digits after `ASIA` if STS issued it.
    pub fn account_part(&self) -> &'a str {
        let key = self.access_key;
        key.strip_prefix("ASIA").and_then(|rest| rest.get(..12)).unwrap_or(key)
    }
}
