//! The order of version strings.

use std::cmp::Ordering;

/// Compares versions part by part, numbers as numbers: 17.9 comes before 17.10.
pub fn compare_versions(a: &str, b: &str) -> Ordering {
    fn parts(version: &str) -> impl Iterator<Item = Result<u64, &str>> {
        version.split(['.', '-']).map(|part| part.parse().map_err(|_| part))
    }
    parts(a).cmp(parts(b))
}

/// Whether `version` is `series` or lies within it, as 8.0.46 does in 8.0.
pub fn is_within(version: &str, series: &str) -> bool {
    version.strip_prefix(series).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_natural() {
        let versions = ["9.6.24", "12.9", "12.22", "12.22-rds.20250220", "12.22-rds.20250508", "13.1"];
        assert!(versions.is_sorted_by(|a, b| compare_versions(a, b).is_lt()));
    }
}
