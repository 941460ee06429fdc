//! Patterns in which `*` stands for any run of characters, and `?` for any one.

/// As in a policy, where a backslash is a character like any other.
pub fn matches(pattern: &str, text: &str) -> bool {
    is_match(pattern, text, false)
}

/// As in a filter, where a backslash makes the next character plain.
pub fn matches_escaped(pattern: &str, text: &str) -> bool {
    is_match(pattern, text, true)
}

/// Only the last `*` is ever returned to, so many of them cost no more than one.
fn is_match(pattern: &str, text: &str, has_escapes: bool) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut resume = None;
    loop {
        let fits = match pattern.next() {
            Some('*') => {
                resume = Some((pattern.clone(), text.clone()));
                true
            }
            Some('?') => text.next().is_some(),
            Some('\\') if has_escapes => text.next() == pattern.next().or(Some('\\')),
            Some(plain) => text.next() == Some(plain),
            None if text.as_str().is_empty() => return true,
            None => false,
        };
        if !fits {
            let Some((after_star, start)) = &mut resume else { return false };
            if start.next().is_none() {
                return false;
            }
            (pattern, text) = (after_star.clone(), start.clone());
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
