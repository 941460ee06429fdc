//! IDs for things whose real ID no source has.

use sha2::{Digest, Sha256};

/// Hexadecimal digits that follow from the arguments alone. Users' state files hold them, so this must never change.
pub fn digits(kind: &str, region: &str, name: &str) -> String {
    let hash = Sha256::digest(format!("{kind}\n{region}\n{name}"));
    format!("{:016x}", hash.iter().take(8).fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// An ID in EC2's long form, such as `ami-0123456789abcdef0`.
pub fn derive(prefix: &str, region: &str, name: &str) -> String {
    format!("{prefix}-0{}", digits(prefix, region, name))
}

/// Whether an ID is of a kind that the catalog has too, so that it may be the same under every seed.
pub fn has_catalog_prefix(id: &str) -> bool {
    id.starts_with("ami-")
}
