//! Reads what a provider would take from its refusal of a value.

const ARN: &str = "arn:aws:iam::123456789012:role/guessed";
/// What an error may say of a value's form, and a value of that form.
const FORMS: &[(&str, &str)] = &[("invalid ARN", ARN), ("valid ARN", ARN), ("CIDR", "203.0.113.0/24"), ("JSON", "{}")];

/// One of the values that an error lists, or one from the middle of the range that it gives.
pub fn value_in(error: &str) -> Option<String> {
    let after = |words: &str| error.split_once(words).map(|(_, rest)| rest);
    if let Some(list) =
        after("one of").and_then(|rest| rest.split_once('[')).and_then(|(_, rest)| rest.split(']').next())
    {
        let mut values = list.split([' ', ',']).map(|value| value.trim_matches(['"', '\\']));
        return values.find(|value| !["", "0", "-1"].contains(value)).map(str::to_owned);
    }
    let range = after("in the range").or(after("between")).or(after("at least")).filter(|_| !error.contains("length"));
    let Some(range) = range else { return FORMS.iter().find(|(sign, _)| error.contains(sign)).map(|it| it.1.into()) };
    let bounds = range.split(", got").next()?.split(|c: char| !c.is_ascii_digit());
    match Vec::from_iter(bounds.filter_map(|number| number.parse::<u64>().ok()))[..] {
        // A bound itself often fails a rule that compares two values.
        [least, most, ..] => Some(least.max(1).saturating_mul(most).isqrt().to_string()),
        [least] => Some(least.to_string()),
        [] => None,
    }
}

#[cfg(test)]
mod tests {
    use super::value_in;

    #[test]
    fn a_list_a_range_and_a_form_give_a_value() {
        for (error, value) in [
            (r#"expected type to be one of ["gp2" "gp3"], got guessed0"#, "gp2"),
            ("expected retention_in_days to be one of [0 1 3 5], got 2", "1"),
            ("expected health_check.0.interval to be in the range (5 - 300), got 1", "38"),
            ("expected size to be at least (20), got 1", "20"),
            (r#""guessed0" is not a valid CIDR block"#, "203.0.113.0/24"),
        ] {
            assert_eq!(value_in(error).as_deref(), Some(value), "{error}");
        }
        assert_eq!(value_in("expected length of name to be in the range (1 - 5), got guessed0"), None);
    }
}
