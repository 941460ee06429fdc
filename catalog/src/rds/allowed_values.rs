//! RDS's notation for the values of a parameter or option setting.

use serde::Deserialize;

/// Words and ranges, separated by commas: `none,ddl,all` or `-1-2147483647`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct AllowedValues(pub String);

impl AllowedValues {
    /// Whether each comma-separated item of `value` is one of the words, in any case, or lies in one of the ranges.
    pub fn admit(&self, value: &str) -> bool {
        value.split(',').map(str::trim).all(|item| {
            self.0.split(',').any(|allowed| allowed.trim().eq_ignore_ascii_case(item) || in_range(allowed, item))
        })
    }
}

fn in_range(range: &str, number: &str) -> bool {
    // The first dash may be a minus sign.
    let Some((dash, _)) = range.match_indices('-').find(|&(at, _)| at > 0) else { return false };
    let numbers = [&range[..dash], number, &range[dash + 1..]].map(|text| text.trim().parse::<f64>());
    matches!(numbers, [Ok(low), Ok(number), Ok(high)] if (low..=high).contains(&number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn admits_words_and_ranges() {
        let allowed = AllowedValues("READ-COMMITTED,all,-1-100".into());
        assert!(["read-committed", "-1", "0.5", "all, 100"].iter().all(|value| allowed.admit(value)));
        assert!(!["", "-2", "101", "NaN", "all,none"].iter().any(|value| allowed.admit(value)));
    }
}
