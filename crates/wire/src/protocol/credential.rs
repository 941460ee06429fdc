//! The credential scope of a SigV4 or SigV4a signature. The signature itself is never checked or kept.

/// Who calls which service where.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Credential<'a> {
    pub access_key: &'a str,
    /// Absent in SigV4a, which names its regions apart.
    pub region: Option<&'a str>,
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

    /// From `key/date/region/service/aws4_request`, which in SigV4a has no region.
    pub fn parse(scope: &'a str) -> Option<Self> {
        let (rest, _) = scope.rsplit_once('/')?;
        let (rest, service) = rest.rsplit_once('/')?;
        let (rest, region_or_date) = rest.rsplit_once('/')?;
        if region_or_date.len() == 8 && region_or_date.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(Self { access_key: rest, region: None, service });
        }
        let (access_key, _date) = rest.rsplit_once('/')?;
        Some(Self { access_key, region: Some(region_or_date), service })
    }

    /// The part of the access key that may name an account: all of it, or the 12 digits after `ASIA` if STS issued it.
    pub fn account_part(&self) -> &'a str {
        let key = self.access_key;
        key.strip_prefix("ASIA").and_then(|rest| rest.get(..12)).unwrap_or(key)
    }
}
