//! Patterns in which `*` stands for any run of characters, and `?` for any one.

use std::iter;

/// As in a policy, where a backslash is a character like any other.
pub fn matches(pattern: &str, text: &str) -> bool {
    covers(pattern.chars(), text.chars(), |it| it == '*', |own, given| own == '?' || own == given)
}

/// As a policy names actions.
pub fn matches_in_any_case(pattern: &str, text: &str) -> bool {
    covers(pattern.chars(), text.chars(), |it| it == '*', |own, given| own == '?' || own.eq_ignore_ascii_case(&given))
}

/// As in a filter, where a backslash makes the next character plain.
pub fn matches_escaped(pattern: &str, text: &str) -> bool {
    let mut rest = pattern.chars();
    // Each character, with whether it is escaped.
    let tokens = iter::from_fn(move || match rest.next()? {
        '\\' => Some((rest.next().unwrap_or('\\'), true)),
        other => Some((other, false)),
    });
    covers(tokens, text.chars(), |it| it == ('*', false), |own, given| own == ('?', false) || own.0 == given)
}

/// For patterns and texts of any alphabet. Only the last wildcard for a run is ever returned to, so many of them cost no
/// more than one.
pub(crate) fn covers<P: Copy, T>(
    mut pattern: impl Iterator<Item = P> + Clone,
    mut text: impl Iterator<Item = T> + Clone,
    is_run: impl Fn(P) -> bool,
    fits_one: impl Fn(P, T) -> bool,
) -> bool {
    let mut resume = None;
    loop {
        let fits = match pattern.next() {
            Some(own) if is_run(own) => {
                resume = Some((pattern.clone(), text.clone()));
                true
            }
            Some(own) => text.next().is_some_and(|given| fits_one(own, given)),
            None if text.clone().next().is_none() => return true,
            None => false,
        };
        if !fits {
            let Some((after_run, start)) = &mut resume else { return false };
            if start.next().is_none() {
                return false;
            }
            (pattern, text) = (after_run.clone(), start.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_as_on_aws() {
        for (pattern, text) in [("*", ""), ("a*c", "abcbc"), ("a?c", "aéc"), (r"a\*", "a*"), ("*-b-*", "a-b-c")] {
            assert!(matches_escaped(pattern, text), "{pattern} should match {text}");
        }
        for (pattern, text) in [("", "a"), ("a*c", "abcb"), ("a?", "a"), (r"a\*", "ab"), ("A", "a")] {
            assert!(!matches_escaped(pattern, text), "{pattern} should not match {text}");
        }
    }

    #[test]
    fn many_stars_do_not_backtrack() {
        assert!(!matches_escaped(&("a*".repeat(500) + "b"), &"a".repeat(2000)));
    }
}
